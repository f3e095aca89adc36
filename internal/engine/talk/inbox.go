package talk

import (
	"cmp"
	"slices"
	"time"

	"github.com/framelock-go/framelock/internal/network/link"
	"github.com/framelock-go/framelock/internal/network/wire"
	"github.com/framelock-go/framelock/match"
)

const (
	maxInboxes = 4096
	// maxUnfinished bounds the sizes of all messages that are partly here. One peer's may come to as much
	// as it can queue.
	maxUnfinished = 4 * maxQueuedBytes
)

// inbox puts together one session's messages on one channel.
type inbox struct {
	from    match.Peer
	session uint64
	channel int

	number  int64  // of the message that comes next
	size    int    // of that message; 0 until a part of it is here
	data    []byte // as much of it as is
	heardAt time.Duration

	announced   int
	owesReceipt bool
	version     int64 // of the route that the last receipt went on
}

func (t *Talk) takePart(envelope wire.Envelope, rest []byte) link.Outcome {
	part, ok := wire.ParsePart(rest)
	if !ok {
		return link.Malformed
	}
	in := t.inboxFor(envelope)
	in.owesReceipt = true
	if part.Oldest > in.number {
		in.await(part.Oldest)
	}
	// Any other part is from before or after a change of route, and its sender goes back to the receipt.
	inTurn := part.Number == in.number && part.Offset == len(in.data)
	if !inTurn || part.Offset > 0 && part.Size != in.size || part.Offset == 0 && !t.hasRoom(in.from, part) {
		return link.Taken
	}
	in.size, in.data, in.heardAt = part.Size, append(in.data, part.Data...), t.pace.Now
	if part.Size > wire.MaxPart && !t.ledger.Started() && t.downloaded < maxDownload {
		t.downloaded += int64(len(part.Data))
		t.ProgressAt = t.pace.Now
	}
	if len(in.data) == in.size {
		t.out.Emit(match.Message{From: in.from, Channel: in.channel, Data: in.data})
		in.await(in.number + 1)
	}
	return link.Taken
}

// await makes a message the next, with none of it here.
func (in *inbox) await(number int64) { in.number, in.size, in.data, in.announced = number, 0, nil, 0 }

func (t *Talk) inboxFor(e wire.Envelope) *inbox {
	for _, in := range t.inboxes {
		if in.from == e.From && in.session == e.Session && in.channel == e.Channel {
			return in
		}
	}
	in := &inbox{from: e.From, session: e.Session, channel: e.Channel, heardAt: t.pace.Now}
	if len(t.inboxes) < maxInboxes {
		t.inboxes = append(t.inboxes, in)
		return in
	}
	oldest := slices.MinFunc(t.inboxes, func(a, b *inbox) int { return cmp.Compare(a.heardAt, b.heardAt) })
	*oldest = *in
	return oldest
}

// hasRoom reports whether the message that begins with a part can be held until it is whole.
func (t *Talk) hasRoom(from match.Peer, first wire.Part) bool {
	if first.Size <= wire.MaxPart {
		return true
	}
	all, theirs := first.Size, first.Size
	for _, in := range t.inboxes {
		all += in.size
		if in.from == from {
			theirs += in.size
		}
	}
	return all <= maxUnfinished && theirs <= maxQueuedBytes
}

func (t *Talk) updateInbox(in *inbox) {
	if len(in.data) > in.announced {
		in.announced = len(in.data)
		t.out.Emit(match.MessageProgress{From: in.from, To: t.config.Self, Channel: in.channel, Bytes: len(in.data), Total: in.size})
	}
	route := t.routes.to(in.from)
	replaced := route != nil && route.Session != in.session
	patience := 2 * max(t.config.StartTimeout, 2*t.config.Timeout) // longer than its sender's
	if replaced {
		patience = t.config.Timeout
	}
	if in.size > 0 && t.pace.Now-max(in.heardAt, t.peers.ExtendedUntil(t.config.Self)) > patience {
		in.await(in.number)
	}
	if route == nil || replaced || !in.owesReceipt && route.Version == in.version {
		return
	}
	envelope := wire.Envelope{From: t.config.Self, To: in.from, Channel: in.channel, Session: in.session}
	if route.via.flows[flowKey{envelope.From, envelope.To, envelope.Channel, wire.KindReceipt}] != nil {
		return // the last is still waiting for the link
	}
	in.owesReceipt, in.version = false, route.Version
	receipt := wire.Receipt{Number: in.number, Bytes: len(in.data)}
	route.via.queue(envelope, wire.KindReceipt, receipt.Append(envelope.Append(nil)), nil)
}
