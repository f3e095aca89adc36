package engine

import (
	"fmt"
	"slices"
	"time"

	"github.com/framelock-go/framelock/internal/check"
	"github.com/framelock-go/framelock/internal/clock"
	"github.com/framelock-go/framelock/internal/courier"
	"github.com/framelock-go/framelock/internal/ledger/field"
	"github.com/framelock-go/framelock/internal/network/link"
	"github.com/framelock-go/framelock/internal/network/wire"
	"github.com/framelock-go/framelock/internal/transfer"
	"github.com/framelock-go/framelock/match"
)

// remote is a session at another peer, and all that passes between it and this one.
type remote struct {
	*link.Link
	rows  courier.Courier
	terms *terms        // nil until they come
	since time.Duration // when it opened
	held  bool          // the role answers for it: it times its silence, and keeps it past its goodbye

	stayed bool // it left only after the last frame, and so stays in the stats

	hashes    check.Comparer
	comparing bool
	lead      clock.Lead // of our clock over its

	guest   *guest  // set if it follows this peer
	client  *client // set if this peer is its authority
	party   party
	repairs int
	sending *transfer.Sender
	getting *transfer.Receiver
}

// mayOpen judges a hello. Once the last state is confirmed here, a new session at a known peer is
// that peer's next match, which must not be taken for a guest of this one.
func (c *core) mayOpen(expected, successor bool) bool {
	return !c.started || expected && !c.finished && (!successor || !c.play.finished())
}

func (c *core) opened(l *link.Link) {
	c.remotes = append(c.remotes, &remote{Link: l, rows: courier.New(l), since: c.now})
	l.Urgent.Write(msgTerms, c.terms.append(nil))
}

func (c *core) otherVersion(peer match.Peer, version int) {
	if !c.started && slices.Contains(append(c.cfg.others(), c.cfg.sources()...), peer) {
		c.fail(fmt.Errorf("%w: peer %d speaks version %d of the protocol, and this peer version %d", match.ErrMismatch, peer, version, wire.Version), wire.Left)
	}
}

// receive takes the waiting packets, and hands out their messages.
func (c *core) receive() {
	if c.table == nil {
		return
	}
	c.table.Receive(c.now)
	for _, r := range c.remotes {
		if c.err != nil || r.Closed() {
			continue
		}
		c.drain(r, &r.Bulk, transfer.PiecesPerUpdate*2)
		c.drain(r, &r.Urgent, 1<<16)
		if r.News.HasCheck && r.comparing {
			r.hashes.HearPacket(r.News.Check)
		}
		r.News.HasCheck = false
		switch {
		case r.Goodbye != nil:
			c.lose(r, *r.Goodbye, true)
		case r.Fault() != "":
			c.expel(r, r.Fault())
		case !r.held && c.now-r.Heard > c.silenceAllowed(r):
			c.expel(r, "it went silent")
		}
	}
}

func (c *core) silenceAllowed(r *remote) time.Duration {
	if r.guest != nil && !r.guest.loaded {
		return max(c.cfg.Timeout, c.cfg.StartTimeout)
	}
	return c.cfg.Timeout
}

func (c *core) drain(r *remote, stream *link.Stream, most int) {
	for ; most > 0 && c.err == nil && !r.Closed(); most-- {
		kind, payload, ok := stream.Peek()
		if !ok {
			return
		}
		var outcome courier.Outcome
		switch {
		case c.finished:
		case stream == &r.Bulk:
			outcome = c.takeBulk(r, kind, payload)
		default:
			outcome = c.take(r, kind, payload)
		}
		if outcome == malformed {
			c.table.Discarded.Malformed++
			c.expel(r, fmt.Sprintf("it sent a malformed or untimely message of kind %d", kind))
		}
		if outcome != taken || r.Closed() {
			return
		}
		stream.Pop()
	}
}

func (c *core) take(r *remote, kind link.Kind, payload []byte) courier.Outcome {
	switch {
	case kind == msgTerms:
		reader := field.NewReader(payload)
		t := readTerms(&reader)
		if r.terms == nil && reader.Done() {
			r.terms = t
		} else if reader.Done() {
			r.terms.running = t.running // nothing else may change once it has been compared
		}
		return parsed(&reader)
	case r.terms == nil:
		return malformed
	case kind == msgAsk || kind == msgLoaded:
		return c.takeFromGuest(r, kind, payload)
	case kind >= msgTestimony && r.comparing:
		return c.takeFromParty(r, kind, payload)
	}
	return c.role.take(r, kind, payload)
}

func (c *core) takeBulk(r *remote, kind link.Kind, payload []byte) courier.Outcome {
	switch {
	case kind == courier.Body || kind == courier.Discard:
		return r.rows.TakeBulk(kind, payload)
	case kind != transfer.Offer && kind != transfer.Piece:
		return malformed
	case r.getting == nil:
		return later // the welcome that announces it is still on its way
	}
	if err := r.getting.Take(kind, payload); err != nil {
		c.expel(r, err.Error())
	}
	return taken
}

// expel closes a link for the other side's fault.
func (c *core) expel(r *remote, why string) {
	c.lose(r, wire.Goodbye{Reason: wire.Dropped, Text: why}, false)
}

// lose closes a link, on their goodbye or with ours, and tells the role.
func (c *core) lose(r *remote, goodbye wire.Goodbye, theirs bool) {
	if r.Closed() {
		return
	}
	c.cfg.Logger.Info("a link has closed", "peer", c.cfg.self, "to", r.Peer, "by them", theirs, "reason", goodbye.Text)
	if r.stayed = r.held && c.started && c.play.finished(); theirs {
		r.Close(wire.Goodbye{Reason: wire.Left})
	} else {
		r.Close(goodbye)
	}
	if !c.finished {
		c.role.lost(r, goodbye, theirs)
	}
}

// flush sends what is due on every link.
func (c *core) flush() {
	if c.table == nil || c.err != nil {
		return
	}
	// One packet a frame; but while inputs are missing, or before they flow, none waits for a frame.
	interval := c.clock.Period() * 3 / 2
	if !c.started || c.play.stalled {
		interval /= 2
	}
	interval = max(4*time.Millisecond, min(interval, 100*time.Millisecond))
	open := c.remotes[:0]
	for _, r := range c.remotes {
		if r.Closed() && !r.held && !r.stayed && r.party.inquiry == nil {
			continue
		}
		if open = append(open, r); r.Closed() {
			continue
		}
		if r.sending != nil && r.sending.Pump(&r.Bulk) {
			r.sending = nil
		}
		r.Flush(c.now, c.beat(r, interval))
	}
	clear(c.remotes[len(open):])
	c.remotes = open
	if err := c.table.Err(); err != nil {
		c.fail(fmt.Errorf("the transport failed: %w", err), wire.Left)
	}
}

// beat returns this peer's news for one link. It is valid until the next call.
func (c *core) beat(r *remote, interval time.Duration) *link.Beat {
	b := &c.timing.beat
	*b = link.Beat{Delay: c.timing.delay, LoopTime: c.clock.LoopTime(), Interval: interval}
	if !c.started {
		return b
	}
	p := c.play
	if b.HasCheck = r.comparing && r.guest == nil; b.HasCheck { // a follower gets its hashes between its rows
		frame := p.confirmed()
		b.Check = wire.Check{Frame: uint16(frame), Round: r.hashes.Round, Hash: p.ledger.At(frame).Short()}
	}
	b.HasPosition, b.Position = !p.held && !p.finished(), uint16(p.due+int64(c.clock.Owed()))
	if r.guest != nil && (r.terms.watcher || !c.cfg.star) {
		b.Position = uint16(c.shown(r))
	}
	return b
}
