// Package talk carries the game's own messages beside the match, on each link's side stream. It is the
// same in every role, and nothing of it is stepped or recorded.
//
// Linked peers tell each other whom they reach (routes.go). A message goes in parts along the route to
// its receiver (outbox.go), which puts it together and sends receipts back (inbox.go). A peer in between
// only passes both on. The sender keeps a message until its last receipt, and sends the rest again when
// the route changes, so a message outlasts the peer that was passing it on. On each link the channels
// take turns (neighbour.go), so that chat overtakes a map.
package talk

import (
	"slices"
	"time"

	"github.com/framelock-go/framelock/internal/engine/announce"
	"github.com/framelock-go/framelock/internal/engine/pace"
	"github.com/framelock-go/framelock/internal/engine/peers"
	"github.com/framelock-go/framelock/internal/engine/setup"
	"github.com/framelock-go/framelock/internal/ledger"
	"github.com/framelock-go/framelock/internal/network/link"
	"github.com/framelock-go/framelock/internal/network/wire"
	"github.com/framelock-go/framelock/match"
)

const (
	// A peer takes no more from a link while it holds this much of that link's to pass on.
	maxRelayed = 8 << 20

	// A peer that has yet to start says this often how far its downloads have come. No more than
	// maxDownload of them count as progress, so that nobody can put the start off for ever.
	downloadInterval = 250 * time.Millisecond
	maxDownload      = 4 * match.MaxMessage
)

// Guests is the feed, which knows whom this peer has let in.
type Guests interface {
	Sent(r *peers.Remote) (frame int64, fed bool)
}

// Talk is one session's messages. Without Config.Messages it does nothing.
type Talk struct {
	// ProgressAt is when a long message last came nearer to this peer or a linked one that has yet to start.
	ProgressAt time.Duration

	config *setup.Config
	ledger *ledger.Ledger
	pace   *pace.Pace
	peers  *peers.Set
	guests Guests
	out    *announce.Announcer

	session    uint64 // the nonce that this session began with
	neighbours []*neighbour
	routes     routes
	outboxes   []*outbox
	inboxes    []*inbox

	downloaded, toldDownloaded int64
	toldDownloadedAt           time.Duration
}

// New returns the messages of a session that has sent nothing yet.
func New(config *setup.Config, l *ledger.Ledger, p *pace.Pace, set *peers.Set, guests Guests, out *announce.Announcer) *Talk {
	return &Talk{config: config, ledger: l, pace: p, peers: set, guests: guests, out: out, session: set.Self().Nonce}
}

// Take takes a message of a link's side stream. That of a peer which is not let in yet waits.
func (t *Talk) Take(r *peers.Remote, kind wire.Kind, payload []byte) link.Outcome {
	if !t.config.Messages {
		return link.Taken
	}
	from := t.neighbourAt(r)
	if from == nil {
		return link.Later
	}
	switch kind {
	case wire.KindRoutes:
		return t.takeRoutes(from, payload)
	case wire.KindPart, wire.KindReceipt:
		return t.takeAddressed(from, kind, payload)
	case wire.KindDownload:
		return t.takeDownload(from, payload)
	}
	return link.Malformed
}

func (t *Talk) takeAddressed(from *neighbour, kind wire.Kind, payload []byte) link.Outcome {
	envelope, rest, ok := wire.ParseEnvelope(payload)
	switch {
	case !ok:
		return link.Malformed
	case !t.speaksFor(from, envelope.From):
		return link.Taken // an honest peer may not have heard yet that the other now plays
	case envelope.To != t.config.Self:
		return t.passOn(from, kind, envelope, rest)
	case kind == wire.KindPart:
		return t.takePart(envelope, rest)
	}
	return t.takeReceipt(envelope, rest)
}

// passOn queues a part or a receipt for the next link. One with no route is dropped: its sender sends it
// again when it hears of a new one.
func (t *Talk) passOn(from *neighbour, kind wire.Kind, envelope wire.Envelope, rest []byte) link.Outcome {
	if t.routes.stale {
		t.findRoutes()
	}
	route := t.routes.to(envelope.To)
	if route == nil || !t.relays(from, route.via) || envelope.Hops == wire.MaxHops {
		return link.Taken
	}
	if from.relayed > maxRelayed {
		return link.NoRoom
	}
	envelope.Hops++
	route.via.queue(envelope, kind, append(envelope.Append(nil), rest...), from)
	return link.Taken
}

func (t *Talk) takeDownload(from *neighbour, payload []byte) link.Outcome {
	download, ok := wire.ParseDownload(payload)
	if !ok {
		return link.Malformed
	}
	if download.Bytes >= from.downloaded+wire.MaxPart && download.Bytes <= maxDownload {
		from.downloaded, from.DownloadedAt = download.Bytes, t.pace.Now
		if from.Needed() {
			t.ProgressAt = t.pace.Now
		}
	}
	return link.Taken
}

// Update announces progress and losses, and fills each link's side stream for the next packets.
func (t *Talk) Update() {
	if !t.config.Messages {
		return
	}
	t.updateNeighbours()
	if t.routes.stale {
		t.findRoutes()
	}
	for _, in := range t.inboxes {
		t.updateInbox(in)
	}
	for _, out := range t.outboxes {
		t.updateOutbox(out)
	}
	t.tellDownload()
	for _, n := range t.neighbours {
		n.fill()
	}
}

// LastWords puts what is queued into the links of a session that is ending, for their last packets.
func (t *Talk) LastWords() {
	for _, out := range t.outboxes {
		if route := t.routes.to(out.to); route != nil && route.Version == out.version {
			t.sendParts(out, route)
		}
	}
	for _, n := range t.neighbours {
		n.fill()
	}
}

func (t *Talk) tellDownload() {
	if t.downloaded == t.toldDownloaded || t.pace.Now-t.toldDownloadedAt < downloadInterval {
		return
	}
	t.toldDownloaded, t.toldDownloadedAt = t.downloaded, t.pace.Now
	for _, n := range t.neighbours {
		n.Side.Write(wire.KindDownload, wire.Download{Bytes: t.downloaded}.Append(nil))
	}
}

// Reachable returns the other peers that a message has a route to, in ascending order.
func (t *Talk) Reachable() (reached []match.Peer) {
	for _, route := range t.routes.all {
		reached = append(reached, route.Peer)
	}
	return slices.Clip(reached)
}
