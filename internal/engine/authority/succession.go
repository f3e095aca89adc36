package authority

import (
	"slices"
	"time"

	"github.com/framelock-go/framelock/internal/engine/peers"
	"github.com/framelock-go/framelock/internal/engine/role"
	"github.com/framelock-go/framelock/internal/ledger"
	"github.com/framelock-go/framelock/internal/network/link"
	"github.com/framelock-go/framelock/internal/network/wire"
	"github.com/framelock-go/framelock/match"
)

// succession is what an authority keeps for the sake of those before and after it.
type succession struct {
	bid         wire.Bid
	toldUpTo    int // the links up to this number have the bid
	beganAt     time.Duration
	inherited   int64 // the rows that there were then
	handingOver bool

	unheard []unheard
}

// unheard is the link to a client that was timed out while most were silent. They may have elected another
// authority, and this one can learn so only on a link that is still open.
type unheard struct {
	*peers.Remote
	backAt time.Duration // when it was heard again; 0 until then
}

// TakeOver returns the role of a successor that has gathered the log.
func TakeOver(parts *role.Parts, from role.TakeOver) *Authority {
	a := &Authority{Parts: parts, succession: succession{bid: from.Bid, beganAt: parts.Pace.Now, inherited: parts.Ledger.Final()}}
	l, size := a.Ledger, a.Runner.Schema.InputSize
	for _, m := range l.Roster.Members() {
		if a.nextID = m.ID + 1; m.LeftAt != ledger.Never {
			continue
		}
		c := a.newClient(m)
		for i, seat := range m.Seats {
			if last := l.Final() - 1; last >= max(l.Oldest(), m.From) {
				copy(c.accepted[i*(size+1)+1:], l.Row(last).Cell(seat, size)[1:])
			}
		}
		closed := slices.IndexFunc(from.Closed, func(r *peers.Remote) bool { return r.Is(m) })
		switch {
		case m.Peer == a.Config.Self:
			c.state, c.Lane, c.taken = local, l.Own.Lane, l.RestartOwnLane()
		case m.Nonce == 0:
			c.state, c.ClosedFor = gone, role.WhyUnlinked(m)
		case closed >= 0 && from.Closed[closed].Goodbye != nil:
			c.state, c.ClosedFor = gone, from.Closed[closed].Goodbye.Cause()
		case closed >= 0:
			c.state, c.ClosedFor = gone, match.ReasonTimeout
		default:
			c.state = expected
		}
	}
	l.Lanes.Clear()
	l.Own.Outbox.Held = false
	a.Pace.Following, a.Pace.Clock.Slow = false, 0
	return a
}

// updateSuccession tells each new link who decides, and links the clients that are expected.
func (a *Authority) updateSuccession() {
	for _, r := range a.Peers.All() {
		if r.Number > a.toldUpTo && !r.Closed() {
			a.toldUpTo = r.Number
			r.Send(&a.bid)
		}
	}
	safe := int64(-1)
	for _, c := range a.clients {
		if c.state == expected {
			a.link(c)
		}
		if c.state == playing && slices.Contains(a.Config.Successors, c.Peer) {
			safe = max(safe, c.remote.Hashes.Matched, a.Ledger.Oldest())
		}
	}
	// A watcher with a row that no successor holds could not follow the next authority.
	if a.Feed.Limit = ledger.Never; safe >= 0 {
		a.Feed.Limit = safe
	}
	a.unheard = slices.DeleteFunc(a.unheard, func(u unheard) bool { return u.Closed() })
	for i := range a.unheard {
		if u := &a.unheard[i]; u.backAt == 0 && u.Heard == a.Pace.Now {
			u.backAt = u.Heard
		} else if u.backAt > 0 && u.Heard-u.backAt > peers.Linger {
			a.Peers.TimeOut(u.Remote, "the authority has gone on without it")
		}
	}
}

// link looks for an expected client's link, and for its request for rows.
func (a *Authority) link(c *client) {
	if c.remote == nil {
		i := slices.IndexFunc(a.Peers.All(), func(r *peers.Remote) bool { return !r.Closed() && r.Is(c.Member) })
		if i < 0 {
			a.Peers.Call(c.Peer)
			return
		}
		c.remote = a.Peers.All()[i]
		c.remote.Rely(peers.Founder)
	}
	if a.Feed.Resumed(c.remote) {
		c.state = playing
	} else if c.remote.Follows() {
		c.state = loading
	}
}

// takeLaneRestart begins a client's lane again, at a frame for which no row of its last authority came.
func (a *Authority) takeLaneRestart(r *peers.Remote, restart *wire.LaneRestart) link.Outcome {
	for _, c := range a.clients {
		if c.state == expected {
			a.link(c)
		}
	}
	c := a.linkedBy(r)
	switch {
	case c == nil || restart.From > max(a.Ledger.Final(), c.From):
		a.Peers.TimeOut(r, "it holds rows that the match has not kept")
	case c.Rows.Start() != c.From || c.Begun():
		return link.Malformed
	default:
		c.Lane = a.Ledger.Lanes.New(c.Member, restart.From)
		c.taken = c.Rows.Start()
	}
	return link.Taken
}

// takeBid steps down for a successor that has been elected for a later term.
func (a *Authority) takeBid(r *peers.Remote, bid *wire.Bid) link.Outcome {
	if !a.Config.MayDecide(r.Peer) {
		return link.Malformed
	}
	if bid.Stage >= wire.Gathering && bid.Elected && bid.Term > a.bid.Term && a.linkedBy(r) != nil {
		a.stepDown(r, wire.Goodbye{Why: match.ReasonTimeout, Text: "it has taken over"})
	}
	return link.Taken
}

// stepDown ends an authority that a peer has told of another. If it had gone on without that peer, its clients
// hold rows that the match has not kept, and must not elect a successor of their own on them.
func (a *Authority) stepDown(teller *peers.Remote, goodbye wire.Goodbye) {
	if slices.ContainsFunc(a.unheard, func(u unheard) bool { return u.Remote == teller }) {
		for _, r := range a.Peers.All() {
			if r.Follows() && !r.Watches() {
				a.Peers.TimeOut(r, "the match has gone on under another authority")
			}
		}
	}
	a.Out.Fail(role.DroppedBy(teller, goodbye))
}

// isReplaced reports whether a goodbye shows that the match has gone on under another authority. A client
// that is no successor is believed only if no other is left, or any player could end the match.
func (a *Authority) isReplaced(r *peers.Remote, goodbye wire.Goodbye) bool {
	if len(a.Config.Successors) == 0 || r.Watches() || a.linkedBy(r) == nil && !r.Standby {
		return false
	}
	alone := !slices.ContainsFunc(a.clients, func(c *client) bool { return c.remote != r && c.follows(a.Pace.Now) })
	if goodbye.Reason == wire.Replaced {
		return alone || slices.Contains(a.Config.Successors, r.Peer)
	}
	return goodbye.Reason == wire.Dropped && alone
}

// mayBeReplaced reports whether so many members are silent that they could have elected another authority.
func (s *succession) mayBeReplaced(all clients, now time.Duration) bool {
	with, without := 1, len(s.unheard)
	for _, c := range all {
		if c.follows(now) {
			with++
		} else if c.linked() {
			without++
		}
	}
	return without >= with
}

// keepListening takes a client out of the match, and leaves its link open.
func (a *Authority) keepListening(c *client) {
	r := c.remote
	c.state, c.ClosedFor, c.remote = gone, match.ReasonTimeout, nil
	a.Feed.Stop(r)
	r.Abandon()
	r.Standby = true
	a.unheard = append(a.unheard, unheard{Remote: r})
}
