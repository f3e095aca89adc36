package talk

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/framelock-go/framelock/internal/network/link"
	"github.com/framelock-go/framelock/internal/network/wire"
	"github.com/framelock-go/framelock/match"
)

const (
	// What may wait for one peer, on all channels together.
	maxQueuedMessages = 1024
	maxQueuedBytes    = 2 * match.MaxMessage

	// window is how far a channel's parts may be ahead of its receipts. It bounds what a peer in between
	// holds of them.
	window = 768 << 10
)

// outbox is this peer's messages to one other on one channel, until their receipts.
type outbox struct {
	to      match.Peer
	channel int

	messages  [][]byte
	oldest    int64 // the number of the first of them
	receipted int   // its bytes that have arrived
	announced int   // as the game was last told

	next, offset int // the message and the byte that go next
	ahead        int // bytes from the receipts to there

	session    uint64 // of the receiver, once these messages have had a route
	version    int64  // of the route that they were sent on
	progressAt time.Duration
	routedAt   time.Duration
}

// limitError is one of package match's errors, in words that fit a message.
type limitError struct {
	kind error
	text string
}

func (e limitError) Error() string { return "match: " + e.text }
func (e limitError) Unwrap() error { return e.kind }

// Send queues a copy of a message for each of some peers, or for none if it returns an error.
func (t *Talk) Send(to []match.Peer, channel int, data []byte) error {
	switch {
	case !t.config.Messages:
		return errors.New("match: SendMessage needs Config.Messages, at every peer")
	case channel < 0 || channel >= match.MaxChannels:
		return fmt.Errorf("match: channel %d is out of range; it must be 0 to %d", channel, match.MaxChannels-1)
	case len(data) > match.MaxMessage:
		return limitError{match.ErrTooLarge, fmt.Sprintf("the message is %d bytes, over the limit of %d", len(data), match.MaxMessage)}
	}
	to = slices.Compact(slices.Sorted(slices.Values(to)))
	to = slices.DeleteFunc(to, func(peer match.Peer) bool { return peer == match.OpenSeat })
	for _, peer := range to {
		if err := t.checkRoom(peer, len(data)); err != nil {
			return err
		}
	}
	data = slices.Clone(data)
	for _, peer := range to {
		out := t.outboxFor(peer, channel)
		if out == nil {
			out = &outbox{to: peer, channel: channel}
			t.outboxes = append(t.outboxes, out)
		}
		if len(out.messages) == 0 {
			out.session, out.progressAt, out.routedAt = 0, t.pace.Now, t.pace.Now
		}
		out.messages = append(out.messages, data)
	}
	return nil
}

func (t *Talk) checkRoom(peer match.Peer, size int) error {
	messages, bytes := 0, 0
	for _, out := range t.outboxes {
		if out.to == peer {
			messages += len(out.messages)
			for _, data := range out.messages {
				bytes += len(data)
			}
		}
	}
	if messages < maxQueuedMessages && bytes+size <= maxQueuedBytes {
		return nil
	}
	return limitError{match.ErrQueueFull, fmt.Sprintf("%d messages of %d bytes are waiting for peer %d, and the limits are %d and %d; try again later",
		messages, bytes, peer, maxQueuedMessages, maxQueuedBytes)}
}

func (t *Talk) outboxFor(peer match.Peer, channel int) *outbox {
	for _, out := range t.outboxes {
		if out.to == peer && out.channel == channel {
			return out
		}
	}
	return nil
}

func (t *Talk) updateOutbox(out *outbox) {
	if len(out.messages) == 0 {
		return
	}
	if out.to == t.config.Self {
		for len(out.messages) > 0 {
			t.out.Emit(match.Message{From: out.to, Channel: out.channel, Data: slices.Clone(out.messages[0])})
			t.delivered(out)
		}
		return
	}
	if out.receipted > out.announced {
		out.announced = out.receipted
		t.announceProgress(out, out.receipted)
	}
	route := t.routes.to(out.to)
	if route != nil {
		out.routedAt = t.pace.Now
	}
	restarted := route != nil && out.session != 0 && route.Session != out.session
	if restarted || t.overdue(out) {
		t.giveUp(out)
	} else if route != nil {
		t.sendParts(out, route)
	}
}

// overdue reports whether a receiver has been waited for long enough. One that is linked may be loading
// its level, and one that is not may be finding a new source, which can take a timeout itself.
func (t *Talk) overdue(out *outbox) bool {
	now := t.pace.Now
	if now < t.peers.ExtendedUntil(out.to) {
		return false
	}
	if now-out.progressAt > max(t.config.StartTimeout, 2*t.config.Timeout) {
		return true
	}
	return t.pace.Moved && now-out.routedAt > 2*t.config.Timeout
}

// Abandon gives up every message that is still on its way.
func (t *Talk) Abandon() {
	for _, out := range t.outboxes {
		t.giveUp(out)
	}
}

func (t *Talk) giveUp(out *outbox) {
	for len(out.messages) > 0 {
		t.out.Emit(match.MessageLost{To: out.to, Channel: out.channel, Data: out.messages[0]})
		out.pop()
	}
}

func (t *Talk) sendParts(out *outbox, route *route) {
	if route.Version != out.version {
		out.rewind()
	}
	out.session, out.version = route.Session, route.Version
	envelope := wire.Envelope{From: t.config.Self, To: out.to, Channel: out.channel, Session: t.session}
	for out.next < len(out.messages) && out.ahead < window {
		data := out.messages[out.next]
		end := min(len(data), out.offset+wire.MaxPart)
		part := wire.Part{Oldest: out.oldest, Number: out.oldest + int64(out.next), Offset: out.offset, Size: len(data), Data: data[out.offset:end]}
		route.via.queue(envelope, wire.KindPart, part.Append(envelope.Append(nil)), nil)
		out.ahead += len(part.Data)
		out.offset = end
		if end == len(data) {
			out.next, out.offset = out.next+1, 0
		}
	}
}

func (t *Talk) takeReceipt(envelope wire.Envelope, rest []byte) link.Outcome {
	receipt, ok := wire.ParseReceipt(rest)
	if !ok {
		return link.Malformed
	}
	out := t.outboxFor(envelope.From, envelope.Channel)
	if out == nil || envelope.Session != t.session {
		return link.Taken
	}
	for len(out.messages) > 0 && out.oldest < receipt.Number {
		t.delivered(out)
	}
	if len(out.messages) > 0 && out.oldest == receipt.Number && out.receipted < receipt.Bytes && receipt.Bytes < len(out.messages[0]) {
		out.ahead -= receipt.Bytes - out.receipted
		out.receipted, out.progressAt = receipt.Bytes, t.pace.Now
		if out.ahead < 0 {
			out.rewind() // it had more from an earlier route than has gone on this one
		}
	}
	return link.Taken
}

func (t *Talk) delivered(out *outbox) {
	t.announceProgress(out, len(out.messages[0]))
	out.pop()
	out.progressAt = t.pace.Now
}

func (t *Talk) announceProgress(out *outbox, bytes int) {
	t.out.Emit(match.MessageProgress{From: t.config.Self, To: out.to, Channel: out.channel, Bytes: bytes, Total: len(out.messages[0])})
}

// pop forgets the oldest message.
func (out *outbox) pop() {
	out.ahead -= len(out.messages[0]) - out.receipted
	out.messages[0] = nil
	out.messages = out.messages[1:]
	out.oldest++
	out.next--
	out.receipted, out.announced = 0, 0
	if out.next < 0 {
		out.rewind()
	}
}

// rewind makes the first byte that has no receipt the next to go.
func (out *outbox) rewind() { out.next, out.offset, out.ahead = 0, out.receipted, 0 }
