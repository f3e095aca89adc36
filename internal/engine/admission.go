package engine

import (
	"fmt"
	"slices"
	"time"

	"github.com/framelock-go/framelock/internal/ledger"
	"github.com/framelock-go/framelock/internal/network/wire"
)

// renote is how long a sponsor waits for its note to take effect before it tries again.
const renote = 2 * time.Second

func (c *core) refuse(r *remote, why string) {
	c.lose(r, wire.Goodbye{Reason: wire.Refused, Text: why}, false)
}

// judge decides whether a guest may follow this peer. A refusal changes nothing in the match.
func (c *core) judge(r *remote) bool {
	if why := c.mismatch(r, false); why != "" {
		c.lose(r, wire.Goodbye{Reason: wire.Mismatch, Text: why}, false)
		return false
	}
	admitted := func(byDefault bool) bool {
		if c.cfg.Admit == nil {
			return byDefault
		}
		c.calling = "Config.Admit"
		admits := c.cfg.Admit(r.Peer, r.terms.watcher)
		c.calling = ""
		return admits
	}
	_, leads := c.role.(leader)
	switch {
	case r.held:
	case r.terms.watcher:
		if !slices.Contains(c.cfg.Watchers, r.Peer) && !admitted(false) {
			c.refuse(r, "it is not among the watchers")
		}
	case !leads:
		c.lose(r, wire.Goodbye{Reason: wire.Left, Text: "it has no say in who plays"}, false)
	case !r.Guest:
		c.refuse(r, "the match has started; set Config.Join to enter it")
	default:
		if open, why := c.seatsFor(r); why != "" {
			c.refuse(r, why)
		} else if open && !admitted(true) {
			c.refuse(r, "the game did not admit it")
		}
	}
	r.guest.allowed = !r.Closed()
	return r.guest.allowed
}

// seatsFor returns why a guest cannot have the seats that it claims, or "", and whether any of them
// is an open one.
func (c *core) seatsFor(r *remote) (open bool, why string) {
	p, seats := c.play, r.terms.claim.Seats
	if len(seats) == 0 {
		return false, "it asked for no seat"
	}
	if other := p.roster.Find(func(m *ledger.Member) bool { return m.Peer == r.Peer && m.Cut == ledger.Never }); other != nil && !slices.Equal(other.Seats, seats) {
		return false, fmt.Sprintf("peer %d has other players in this match", r.Peer)
	}
	for _, seat := range seats {
		holder := p.roster.Holder(seat)
		switch {
		case holder == nil || holder.Peer == r.Peer && holder.Late() && holder.From >= p.log.End():
			open = true // or as good as: an earlier try of this guest's is being undone
		case c.cfg.HoldSeats == 0 || len(holder.Key) == 0:
			return false, fmt.Sprintf("player %d's seat is taken for good; a rejoin needs Config.HoldSeats, and Config.Token from the start", seat)
		case !holder.Proven(r.guest.proof, r.Nonce, c.table.Nonce()):
			return false, fmt.Sprintf("the token is not the one that holds player %d's seat", seat)
		case !r.guest.allowed && holder.Cut != ledger.Never && float64(p.log.End()-holder.Cut) > c.clock.Frames(c.cfg.HoldSeats):
			return false, fmt.Sprintf("player %d's seat was held for %v, and that is over", seat, c.cfg.HoldSeats)
		case holder.Peer == c.cfg.self && holder.Cut == ledger.Never:
			return false, fmt.Sprintf("player %d plays at the peer that was asked", seat)
		}
	}
	return open, ""
}

// sponsor gets a guest its seats. Whoever still sits in them held the same token, so it is an
// earlier process of the same player, and is dropped without waiting for its timeout.
func (c *core) sponsor(r *remote) {
	g, p := r.guest, c.play
	l, leads := c.role.(leader)
	// It acts only on hearing the guest: a process that has died must not unseat its successor.
	if !leads || r.Heard < c.now || p.finished() || g.notedAt > 0 && c.now-g.notedAt < renote || c.member(r) != nil {
		return
	}
	claim := r.terms.claim
	free := p.roster.Free(r.Peer, claim.Seats)
	notice, calm := l.notice(r)
	if free && (!g.loaded || !calm) || !free && c.now < g.recheckAt {
		return
	}
	if _, why := c.seatsFor(r); why != "" {
		c.refuse(r, why)
	} else if !free {
		g.recheckAt = c.now + quietAfter
		for _, seat := range claim.Seats {
			if holder := p.roster.Holder(seat); holder != nil && holder.Cut == ledger.Never {
				l.drop(holder.Peer, "its player has come back from another process")
			}
		}
	} else if l.note(ledger.AdmitItem(r.Peer, r.Nonce, claim, min(notice, ledger.MaxNotice))) == nil {
		g.notedAt = c.now
	}
}
