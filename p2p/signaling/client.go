package signaling

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"sync"
	"time"

	"github.com/coder/websocket"
	"golang.org/x/time/rate"

	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/p2p/internal/address"
	"github.com/framelock-go/framelock/p2p/internal/protocol"
)

const (
	writeTimeout = 10 * time.Second
	partingTime  = time.Second // for a refused client to read why
	maxBacklog   = 2 << 20     // bytes that wait for a client that does not read
	stateCost    = 10          // a state goes to the store and to every member, so it counts as this many messages
)

// client is one WebSocket. Its reader is its only lasting goroutine, which keeps a waiting client small.
type client struct {
	server  *Server
	socket  *websocket.Conn
	request Request
	session string
	place   place
	budget  *rate.Limiter
	ctx     context.Context
	hangUp  context.CancelFunc

	unread io.Reader // the rest of a message that was too large

	// Set on entry, under the room's lock.
	peer   match.Peer
	roomID string

	mu           sync.Mutex
	backlog      [][]byte
	backlogBytes int
	writing      bool
	refused      bool
}

// serve runs a client from its hello to its end, and returns why it was refused, if it was.
func (c *client) serve(in *instance, hello protocol.Hello) error {
	if admit := c.server.config.Admit; admit != nil {
		if err := admit(c.ctx, c.request); err != nil {
			return protocol.Refuse(protocol.Denied, "the server denied entry: %v", err)
		}
	}
	if hello.List != nil {
		return c.servePage(in, *hello.List)
	}
	r, err := c.enter(in, hello)
	if err != nil {
		return err
	}
	defer in.release(r)
	c.server.count(func(s *Stats) { s.Entries++ })
	in.log.Debug("entered", "room", r.key, "peer", c.peer, "addr", c.request.Addr)

	goodbye, err := c.converse(r)
	goodbye = goodbye || (hello.Traits.Browser && pageClosed(err))

	// An instance that has ended still takes its members out if it can, so that nobody waits for them.
	in.check(in.inTurn(c.server.parting, func(ctx context.Context) error {
		return cmp.Or(r.leave(ctx, c, goodbye), in.unlist(ctx, c, r))
	}))
	in.log.Debug("left", "room", r.key, "peer", c.peer, "goodbye", goodbye, "error", err)
	return err
}

// servePage answers a client that only asks for public rooms, and waits for it to hang up.
func (c *client) servePage(in *instance, request protocol.ListRequest) error {
	var page protocol.Page
	err := in.inTurn(in.ctx, func(ctx context.Context) (err error) {
		page, err = in.directory.page(ctx, request)
		return err
	})
	if err != nil {
		in.check(err)
		return errUnavailable
	}
	c.send(protocol.Message{Page: &page})
	ctx, cancel := context.WithTimeout(c.ctx, writeTimeout)
	defer cancel()
	_, _, _ = c.socket.Reader(ctx) // whatever comes next ends the connection
	return nil
}

func (c *client) listEntry(room string) listEntry {
	return listEntry{Room: room, Owner: address.Owner(c.request.Addr).String()}
}

func (c *client) enter(in *instance, hello protocol.Hello) (*room, error) {
	e := entry{hello: hello, at: c.place, watchers: in.limits.Watchers}
	if hello.Resume {
		message, err := c.read()
		if err != nil {
			return nil, err
		}
		if err := checkResume(hello, message.Resume); err != nil {
			return nil, err
		}
		e.resume = message.Resume
	}
	// Not c.ctx: a swap that is cut short may have seated a member whom nobody would take out.
	var r *room
	err := in.inTurn(in.ctx, func(ctx context.Context) (err error) {
		r, err = in.place(ctx, c, e)
		return err
	})
	if _, refused := errors.AsType[*protocol.Refusal](err); err != nil && !refused {
		in.check(err)
		return nil, errUnavailable
	}
	return r, err
}

func checkResume(hello protocol.Hello, resume *protocol.Resume) error {
	if resume == nil || hello.NewCode || resume.Room.Name != hello.Room || resume.Room.Check() != nil {
		return protocol.Refuse(protocol.BadRequest, "a client that resumes must name its room and send its outline")
	}
	return nil
}

var errUnavailable = protocol.Refuse(protocol.Unavailable, "the server is stopping, or cannot reach its store; try again")

func (c *client) converse(r *room) (goodbye bool, err error) {
	for err == nil {
		var message protocol.Message
		if message, err = c.read(); err == nil {
			if message.Leave {
				return true, nil
			}
			err = c.handle(r, message)
		}
	}
	return false, err
}

// pageClosed reports whether a browser ended the connection because its page is gone. A busy
// browser ends a page before the page has said so. A proxy that restarts uses the same code, but
// gives a reason.
func pageClosed(err error) bool {
	closed, ok := errors.AsType[websocket.CloseError](err)
	return ok && closed.Code == websocket.StatusGoingAway && closed.Reason == ""
}

func (c *client) handle(r *room, message protocol.Message) error {
	in := r.instance
	switch {
	case message.Ping:
		c.send(protocol.Message{Pong: &protocol.Pong{ICEServers: c.iceServers()}})
	case message.Signal != nil:
		c.server.count(func(s *Stats) { s.Signals++ })
		_ = in.inTurn(in.ctx, func(ctx context.Context) error { // it fails only if the instance has ended
			r.signal(ctx, c, *message.Signal)
			return nil
		})
	case message.State != nil:
		if err := cmp.Or(message.State.Profile.Check(), message.State.Listing.Check()); err != nil {
			return protocol.Refuse(protocol.BadRequest, "%v", err)
		}
		in.check(in.inTurn(in.ctx, func(ctx context.Context) error { return r.setState(ctx, c, *message.State) }))
	default:
		return protocol.Refuse(protocol.BadRequest, "the message is of no kind that a member may send")
	}
	return nil
}

// read returns the next message that is within the limits.
func (c *client) read() (message protocol.Message, err error) {
	limits := &c.server.config.Limits
	// A deadline on the context would close the socket before the client could be told why.
	idle := time.AfterFunc(limits.Idle, func() {
		c.refuse(protocol.Refuse(protocol.OverLimit, "the client said nothing for %v, which is the server's limit", limits.Idle))
	})
	defer idle.Stop()
	_, reader, err := c.socket.Reader(c.ctx)
	if err != nil {
		return message, err
	}
	data, err := io.ReadAll(io.LimitReader(reader, int64(limits.MessageBytes)+1))
	if err != nil {
		return message, err
	}
	if len(data) > limits.MessageBytes {
		c.unread = reader
		return message, protocol.Refuse(protocol.OverLimit, "a message is over the server's limit of %d bytes", limits.MessageBytes)
	}
	if err := json.Unmarshal(data, &message); err != nil {
		return message, protocol.Refuse(protocol.BadRequest, "a message is not the protocol's JSON: %.200v", err)
	}
	cost := 1 + len(data)/(4<<10)
	if message.State != nil {
		cost = stateCost
	}
	if refusal := c.spend(cost); refusal != nil {
		return message, refusal
	}
	return message, nil
}

func (c *client) spend(messages int) *protocol.Refusal {
	if c.budget.AllowN(time.Now(), min(messages, c.budget.Burst())) {
		return nil
	}
	return protocol.Refuse(protocol.OverLimit, "the client is over the server's limit of %d messages a second", c.server.config.Limits.MessageRate)
}

// takeControlFrame charges for a WebSocket ping or pong, which read never sees, and reports whether
// it was within the limit.
func (c *client) takeControlFrame() bool {
	refusal := c.spend(1)
	if refusal != nil {
		c.refuse(refusal)
	}
	return refusal == nil
}

func (c *client) iceServers() (servers []protocol.ICEServer) {
	if c.server.config.ICEServers == nil {
		return nil
	}
	for _, server := range c.server.config.ICEServers(c.request) {
		servers = append(servers, protocol.ICEServer(server))
	}
	return servers
}

func (c *client) send(message protocol.Message) { c.sendEncoded(protocol.Encode(message)) }

// sendEncoded never blocks, since its callers hold a room's lock.
func (c *client) sendEncoded(data []byte) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.refused {
		c.queue(data)
	}
}

// refuse sends the client's last message, and hangs up unless the client does so first.
func (c *client) refuse(refusal *protocol.Refusal) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.refused {
		return
	}
	c.refused = true
	c.queue(protocol.Encode(protocol.Message{Refusal: refusal}))
	time.AfterFunc(partingTime, c.hangUp)
	c.server.noteRefusal(c.request.Addr, refusal)
}

func (c *client) queue(data []byte) {
	c.backlogBytes += len(data)
	if c.backlogBytes > maxBacklog {
		c.hangUp()
		return
	}
	c.backlog = append(c.backlog, data)
	if !c.writing {
		c.writing = true
		c.server.running.Go(c.write)
	}
}

func (c *client) write() {
	for {
		c.mu.Lock()
		batch := c.backlog
		c.backlog, c.backlogBytes, c.writing = nil, 0, batch != nil
		c.mu.Unlock()
		if batch == nil {
			return
		}
		ctx, cancel := context.WithTimeout(c.ctx, writeTimeout)
		for _, data := range batch {
			if c.socket.Write(ctx, websocket.MessageText, data) != nil {
				c.hangUp()
				break
			}
		}
		cancel()
	}
}

// close ends the connection. After a refusal it first lets the client hang up: closing a socket
// with unread data resets it, and the reset can overtake the refusal.
func (c *client) close(cause error) {
	if refusal, ok := errors.AsType[*protocol.Refusal](cause); ok {
		c.refuse(refusal)
		c.drain()
		if c.unsent() {
			<-c.ctx.Done()
		}
	}
	c.mu.Lock()
	c.refused = true
	c.mu.Unlock()
	c.hangUp()
	_ = c.socket.CloseNow()
}

// drain reads until the connection ends, starting with the rest of a message that was too large.
func (c *client) drain() {
	for {
		if c.unread != nil {
			_, _ = io.Copy(io.Discard, c.unread) // if it fails, so does Reader
		}
		var err error
		if _, c.unread, err = c.socket.Reader(c.ctx); err != nil {
			return
		}
	}
}

func (c *client) unsent() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.writing
}
