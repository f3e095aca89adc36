package p2p

import (
	"context"
	"encoding/json"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/framelock-go/framelock/p2p/internal/protocol"
	"github.com/framelock-go/framelock/p2p/internal/wait"
)

const (
	keepAliveEvery = 15 * time.Second
	keepAliveWait  = 10 * time.Second
	probeWait      = 1500 * time.Millisecond // for the answer on a connection that is suspect
	lastLook       = 200 * time.Millisecond  // a busy page may run its timers before its messages
	stateEvery     = 100 * time.Millisecond  // so that a game may call Share on every frame
	maxOutgoing    = 2048                    // messages; a hub answers 256 offers at once
	maxIncoming    = 4 << 20                 // bytes of one message: a room of the greatest size
)

// serverConn is one connection to the signaling server.
type serverConn struct {
	socket       *socket
	ctx          context.Context
	cut          context.CancelFunc
	outgoing     chan *protocol.Message
	stateChanged chan struct{}
	suspect      chan struct{} // there is cause to think that it has broken
	heard        atomic.Int64  // counts the messages
	dialTime     time.Duration // how long it took to make, which shows how slow the way or this process is
}

func newServerConn(ctx context.Context, s *socket) *serverConn {
	c := &serverConn{
		socket:       s,
		outgoing:     make(chan *protocol.Message, maxOutgoing),
		stateChanged: make(chan struct{}, 1),
		suspect:      make(chan struct{}, 1),
	}
	c.ctx, c.cut = context.WithCancel(ctx)
	return c
}

func (c *serverConn) close() {
	c.cut()
	c.socket.close()
}

// enter sends resume, unless it is nil, and returns the server's welcome.
func (c *serverConn) enter(ctx context.Context, resume *protocol.Resume) (*protocol.Welcome, error) {
	if resume != nil {
		if err := c.socket.write(ctx, protocol.Encode(protocol.Message{Resume: resume})); err != nil {
			return nil, err
		}
	}
	message, err := c.read(ctx)
	if err != nil {
		return nil, err
	}
	welcome := message.Welcome
	if welcome == nil || welcome.Room.Check() != nil || welcome.Room.Member(welcome.Self) == nil {
		return nil, fmt.Errorf("it does not speak %s", protocol.Version)
	}
	return welcome, nil
}

// read returns the next message, or the server's refusal as an error.
func (c *serverConn) read(ctx context.Context) (message protocol.Message, err error) {
	data, err := c.socket.read(ctx)
	if err != nil {
		return message, err
	}
	c.heard.Add(1)
	if err := json.Unmarshal(data, &message); err != nil {
		return message, fmt.Errorf("it does not speak %s: %w", protocol.Version, err)
	}
	if message.Refusal != nil {
		return message, message.Refusal
	}
	return message, nil
}

// send never blocks. A connection that is so far behind is cut, and whoever needed it tries again.
func (c *serverConn) send(message protocol.Message) {
	select {
	case c.outgoing <- &message:
	default:
		c.cut()
	}
}

// write sends the queued messages, and the newest state when it has changed.
func (c *serverConn) write(state func() protocol.State) {
	defer c.cut()
	var rested <-chan time.Time
	for stateChanged := c.stateChanged; ; {
		var message *protocol.Message
		select {
		case message = <-c.outgoing:
		case <-stateChanged:
			message = &protocol.Message{State: new(state())}
			stateChanged, rested = nil, time.After(stateEvery)
		case <-rested:
			stateChanged = c.stateChanged
			continue
		case <-c.ctx.Done():
			return
		}
		if c.socket.write(c.ctx, protocol.Encode(message)) != nil {
			return
		}
	}
}

// keepAlive cuts a connection on which a ping gets no answer. After a change of address TCP says nothing
// for minutes, and the match has seconds.
func (c *serverConn) keepAlive() {
	defer c.cut()
	var answerBy time.Time // zero while no ping is out
	var heard int64
	for {
		pause, patience := keepAliveEvery, keepAliveWait
		if !answerBy.IsZero() {
			pause = time.Until(answerBy)
		}
		select {
		case <-time.After(pause):
			if !answerBy.IsZero() {
				if c.heard.Load() == heard && (!wait.Sleep(c.ctx, lastLook) || c.heard.Load() == heard) {
					return
				}
				answerBy = time.Time{}
				continue
			}
		case <-c.suspect:
			patience = min(max(probeWait, 2*c.dialTime), keepAliveWait)
		case <-c.ctx.Done():
			return
		}
		if answerBy.IsZero() || c.heard.Load() != heard || time.Until(answerBy) > patience {
			heard, answerBy = c.heard.Load(), time.Now().Add(patience)
			c.send(protocol.Message{Ping: true})
		}
	}
}
