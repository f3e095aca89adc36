package engine

import (
	"encoding/binary"
	"time"

	"github.com/framelock-go/framelock/internal/courier"
	"github.com/framelock-go/framelock/internal/ledger"
	"github.com/framelock-go/framelock/internal/ledger/field"
	"github.com/framelock-go/framelock/internal/network/link"
	"github.com/framelock-go/framelock/match"
)

const (
	checkEvery = 4 // rows between two hashes in a feed

	// A feed waits while this much is unacknowledged. The rows wait in the log instead, and a
	// follower that falls off its end is dropped: nobody ever waits for one.
	feedBacklog     = 32 << 10
	feedBulkBacklog = 1 << 20
)

// guest is a peer that follows this one: it gets a state, then the final rows.
type guest struct {
	resumes bool   // it has a state already, and the rows before next
	inputs  uint64 // if it resumes: Mark.Inputs at next
	proof   []byte

	allowed  bool
	welcomed bool
	loaded   bool
	next     int64 // the row that it gets next
	overAt   int64 // the urgent stream's length after msgOver; 0 if not sent

	notedAt, recheckAt time.Duration // for a player on its way in
}

func (c *core) takeFromGuest(r *remote, kind link.Kind, payload []byte) courier.Outcome {
	reader := field.NewReader(payload)
	switch {
	case kind == msgLoaded && r.guest != nil:
		r.guest.loaded = true
	case kind == msgLoaded:
	case r.guest != nil || r.comparing:
		return malformed
	default:
		r.guest = &guest{resumes: reader.Bool(), next: reader.Frame(), inputs: reader.Uint64(), proof: []byte(reader.Text(64))}
	}
	return parsed(&reader)
}

func (c *core) watchDelay() int64 {
	if c.cfg.WatchDelay == 0 {
		return 0
	}
	return min(int64(c.clock.Frames(c.cfg.WatchDelay)), maxWatchFrames)
}

// shown returns the newest state that a guest may know of. Its rows are those that every player holds.
func (c *core) shown(r *remote) int64 {
	p := c.play
	if r.terms.watcher && (!p.finished() || p.agreed < p.confirmed()) {
		return p.agreed - c.watchDelay()
	}
	return p.agreed
}

// member returns the place that a remote session has in the roster, or nil.
func (c *core) member(r *remote) *ledger.Member {
	return c.play.roster.Find(func(m *ledger.Member) bool { return m.Nonce == r.Nonce && m.Peer == r.Peer })
}

// serve moves each guest on: judged, welcomed, fed, and if it is a player, admitted.
func (c *core) serve() {
	for _, r := range c.remotes {
		g := r.guest
		if g == nil || r.Closed() || !g.allowed && !c.judge(r) || !g.welcomed && !c.welcome(r) {
			continue
		}
		if !r.held && !r.terms.watcher {
			c.sponsor(r)
		}
		if !r.Closed() {
			c.feed(r, c.finished)
		}
	}
}

// feed sends a guest its next rows, and after the last of a match that is over, says so.
func (c *core) feed(r *remote, over bool) {
	g, p := r.guest, c.play
	end := c.shown(r)
	if !c.cfg.star && !r.terms.watcher {
		if m := c.member(r); m != nil {
			end = min(end, m.Admitted+1) // from there it makes the rows itself
		}
	}
	if g.next < p.log.Start() {
		c.expel(r, "it fell too far behind")
		return
	}
	for g.next < end && r.Urgent.Backlog() < feedBacklog && r.Bulk.Backlog() < feedBulkBacklog {
		row := p.log.At(g.next)
		r.rows.Send(row)
		if g.next++; g.next%checkEvery == 0 || len(row.Items) > 0 || p.ledger.At(g.next).Last {
			c.sendCheck(r)
		}
	}
	if over && g.overAt == 0 && g.next >= p.confirmed() {
		r.Urgent.Write(msgOver, nil)
		g.overAt = r.Urgent.Written()
	}
}

func (c *core) sendCheck(r *remote) {
	var short [4]byte
	binary.LittleEndian.PutUint32(short[:], c.play.ledger.At(r.guest.next).Short())
	r.Urgent.Write(msgCheck, short[:])
}

// dropGuest drops the watchers and would-be players at a peer, and reports whether there were any.
func (c *core) dropGuest(peer match.Peer) (found bool) {
	for _, r := range c.remotes {
		if r.Peer == peer && r.guest != nil && !r.held && !r.Closed() {
			c.expel(r, "its source dropped it")
			found = true
		}
	}
	return found
}
