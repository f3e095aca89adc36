package p2p

import (
	"context"
	"encoding/json"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/framelock-go/framelock/p2p/internal/protocol"
)

const (
	keepAliveEvery = 15 * time.Second
	keepAliveWait  = 10 * time.Second
	probeWait      = 1500 * time.Millisecond // for the answer when there is cause to doubt the line
	lastLook       = 200 * time.Millisecond  // a busy page may run its timers before its messages
	stateEvery     = 100 * time.Millisecond  // so that a game may call Share on every frame
	maxOutgoing    = 2048                    // messages; a hub answers 256 offers at once
	maxIncoming    = 4 << 20                 // bytes of one message: a room of the greatest size
)

// line is one connection to the signaling server.
type line struct {
	socket   *socket
	ctx      context.Context
	cut      context.CancelFunc
	outgoing chan *protocol.Message
	stale    chan struct{} // the state has changed
	doubted  chan struct{}
	heard    atomic.Int64  // counts the messages
	dialTime time.Duration // how long it took to make, which shows how slow the way or this process is
}

func newLine(ctx context.Context, s *socket) *line {
	l := &line{
		socket:   s,
		outgoing: make(chan *protocol.Message, maxOutgoing),
		stale:    make(chan struct{}, 1),
		doubted:  make(chan struct{}, 1),
	}
	l.ctx, l.cut = context.WithCancel(ctx)
	return l
}

// read returns the next message, or the server's refusal as an error.
func (l *line) read(ctx context.Context) (message protocol.Message, err error) {
	data, err := l.socket.read(ctx)
	if err != nil {
		return message, err
	}
	l.heard.Add(1)
	if err := json.Unmarshal(data, &message); err != nil {
		return message, fmt.Errorf("it does not speak %s: %w", protocol.Version, err)
	}
	if message.Refusal != nil {
		return message, message.Refusal
	}
	return message, nil
}

// send never blocks. A line that is so far behind is cut, and whoever needed it tries again.
func (l *line) send(message protocol.Message) {
	select {
	case l.outgoing <- &message:
	default:
		l.cut()
	}
}

// write sends the queued messages, and the newest state when it has changed.
func (l *line) write(state func() protocol.State) {
	defer l.cut()
	var rested <-chan time.Time
	for stale := l.stale; ; {
		var message *protocol.Message
		select {
		case message = <-l.outgoing:
		case <-stale:
			message = &protocol.Message{State: new(state())}
			stale, rested = nil, time.After(stateEvery)
		case <-rested:
			stale = l.stale
			continue
		case <-l.ctx.Done():
			return
		}
		if l.socket.write(l.ctx, protocol.Encode(message)) != nil {
			return
		}
	}
}

// watch cuts a line on which a ping gets no answer. After a change of address TCP says nothing
// for minutes, and the match has seconds.
func (l *line) watch() {
	defer l.cut()
	var answerBy time.Time // zero while no ping is out
	var heard int64
	for {
		wait, patience := keepAliveEvery, keepAliveWait
		if !answerBy.IsZero() {
			wait = time.Until(answerBy)
		}
		select {
		case <-time.After(wait):
			if !answerBy.IsZero() {
				if l.heard.Load() == heard && (!sleep(l.ctx, lastLook) || l.heard.Load() == heard) {
					return
				}
				answerBy = time.Time{}
				continue
			}
		case <-l.doubted:
			patience = min(max(probeWait, 2*l.dialTime), keepAliveWait)
		case <-l.ctx.Done():
			return
		}
		if answerBy.IsZero() || l.heard.Load() != heard || time.Until(answerBy) > patience {
			heard, answerBy = l.heard.Load(), time.Now().Add(patience)
			l.send(protocol.Message{Ping: true})
		}
	}
}
