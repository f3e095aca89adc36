package p2p

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/framelock-go/framelock/p2p/internal/protocol"
	"github.com/framelock-go/framelock/p2p/internal/wait"
)

// serverListener is told what the signaling server says. The client holds no lock when it calls.
type serverListener interface {
	// resume returns this peer's place in the room, or nil if it should enter as a newcomer.
	resume() *protocol.Resume
	// onWelcome may refuse the place that the server gives. The client cannot send yet.
	onWelcome(*protocol.Welcome) error
	// onConnected follows onWelcome, once the client can send.
	onConnected()
	onChange(*protocol.Change)
	onSignal(protocol.Signal)
	// onDisconnected reports whether to connect again.
	onDisconnected(cause error) bool
}

// client keeps this peer connected to the signaling server, through one connection after another,
// and keeps the server told of this peer's state. It knows nothing of links.
type client struct {
	config   Config
	hello    protocol.Hello
	listener serverListener
	ctx      context.Context
	running  *sync.WaitGroup
	probe    serverProbe
	missed   chan struct{} // a link needs the server, and there is no connection

	mu      sync.Mutex
	conn    *serverConn // nil while the server is out of reach
	lostAt  time.Time
	lostErr error
	servers []protocol.ICEServer
	state   protocol.State // what the server should know of this peer
}

// connect makes the first connection, and keeps one up from then on.
func (c *client) connect(caller context.Context) error {
	ctx, cancel := context.WithTimeout(caller, c.config.ConnectTimeout)
	defer cancel()
	conn, err := c.dial(ctx)
	if err != nil {
		return explainDial(caller, ctx, c.config.URL, c.config.ConnectTimeout, err)
	}
	c.running.Go(func() { c.stayConnected(conn) })
	return nil
}

// explainDial words the failure of a first connection, whose ctx was the caller's with a timeout.
func explainDial(caller, ctx context.Context, url string, timeout time.Duration, err error) error {
	refusal, refused := errors.AsType[*protocol.Refusal](err)
	switch {
	case refused && refusal.Reason == protocol.Unavailable:
		return fmt.Errorf("%w at %s: %w", ErrNoServer, url, err)
	case refused:
		return err
	case caller.Err() != nil:
		return fmt.Errorf("%w: the signaling server at %s has not answered", caller.Err(), url)
	case ctx.Err() != nil:
		return fmt.Errorf("%w at %s: no answer in %v", ErrNoServer, url, timeout)
	}
	return fmt.Errorf("%w at %s (is `framelock serve` running there?): %w", ErrNoServer, url, err)
}

// dial makes one connection, and takes the server's welcome.
func (c *client) dial(ctx context.Context) (*serverConn, error) {
	resume := c.listener.resume()
	began := time.Now()
	s, err := dialSocket(ctx, c.config.URL, c.greeting(resume).Subprotocols())
	if err != nil {
		return nil, err
	}
	conn := newServerConn(c.ctx, s)
	welcome, err := conn.enter(ctx, resume)
	if err == nil {
		err = c.listener.onWelcome(welcome)
	}
	if err != nil {
		conn.close()
		return nil, err
	}
	conn.dialTime = time.Since(began)
	c.adopt(conn, welcome)
	c.listener.onConnected()
	return conn, nil
}

func (c *client) greeting(resume *protocol.Resume) protocol.Hello {
	hello := c.hello
	state := c.ownState()
	hello.Profile, hello.Listing = state.Profile, state.Listing
	hello.Resume = resume != nil
	if hello.Resume && hello.NewCode {
		hello.Code, hello.NewCode = resume.Room.Code, false
	}
	return hello
}

func (c *client) adopt(conn *serverConn, welcome *protocol.Welcome) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.conn, c.servers = conn, welcome.ICEServers
	known := protocol.State{Profile: welcome.Room.Member(welcome.Self).Profile}
	if c.state != known {
		notify(conn.stateChanged)
	}
}

// disconnected notes that there is no connection, and reports whether to try for another.
func (c *client) disconnected(cause error) bool {
	c.mu.Lock()
	justNow := c.conn != nil
	if justNow {
		c.conn, c.lostAt = nil, time.Now()
	}
	c.lostErr = fmt.Errorf("%w: %w", ErrNoServer, cause)
	c.mu.Unlock()
	again := c.listener.onDisconnected(cause)
	if justNow && again {
		c.config.Logger.Warn("p2p: lost the signaling server", "error", cause)
	}
	return again
}

// serve passes on a connection's messages, and returns why it ended.
func (c *client) serve(conn *serverConn) error {
	defer conn.close()
	c.running.Go(conn.keepAlive)
	c.running.Go(func() { c.probe.calibrate(conn.ctx, c.config, conn.socket) })
	c.running.Go(func() { conn.write(c.ownState) })
	for {
		message, err := conn.read(conn.ctx)
		switch {
		case errors.Is(err, context.Canceled):
			return errors.New("it stopped answering")
		case err != nil:
			return err
		case message.Change != nil:
			c.listener.onChange(message.Change)
		case message.Signal != nil:
			c.listener.onSignal(*message.Signal)
		case message.Pong != nil:
			c.mu.Lock()
			c.servers = message.Pong.ICEServers
			c.mu.Unlock()
		}
	}
}

// outage returns why the server is out of reach, if it has been so for longer than a limit.
func (c *client) outage(now time.Time, limit time.Duration) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.conn == nil && now.Sub(c.lostAt) > limit {
		return c.lostErr
	}
	return nil
}

func (c *client) iceServers() (servers []ICEServer) {
	if c.config.ICEServers != nil {
		return c.config.ICEServers
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, server := range c.servers {
		servers = append(servers, ICEServer(server))
	}
	return servers
}

func (c *client) ownState() protocol.State {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.state
}

// changeState has the server told of the new state, now or when it is back.
func (c *client) changeState(change func(*protocol.State)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	change(&c.state)
	if c.conn != nil {
		notify(c.conn.stateChanged)
	}
}

// current returns the connection, or nil.
func (c *client) current() *serverConn {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.conn
}

// signal sends a signal if the server is there. If not, the link tries again later.
func (c *client) signal(signal protocol.Signal) {
	if conn := c.current(); conn != nil {
		conn.send(protocol.Message{Signal: &signal})
	}
}

// checkConnection has the server pinged now: what silenced a link may have broken this too.
func (c *client) checkConnection() {
	if conn := c.current(); conn != nil {
		notify(conn.suspect)
	} else {
		notify(c.missed)
	}
}

// leave waits for the server to hang up, so that the room's name is free when Close returns.
func (c *client) leave() {
	if conn := c.current(); conn != nil {
		conn.send(protocol.Message{State: new(c.ownState())}) // it may hold the news that the room has started
		conn.send(protocol.Message{Leave: true})
		wait.Sleep(conn.ctx, closeTime)
	}
}
