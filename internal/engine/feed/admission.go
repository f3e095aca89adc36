package feed

import (
	"fmt"
	"slices"
	"time"

	"github.com/framelock-go/framelock/internal/engine/peers"
	"github.com/framelock-go/framelock/internal/ledger"
	"github.com/framelock-go/framelock/internal/network/wire"
	"github.com/framelock-go/framelock/match"
)

const (
	// proposeAgainAfter is how long a sponsor waits for its proposal to take effect.
	proposeAgainAfter = 2 * time.Second
	// recheckAfter is how long it waits for a seat that it has had cleared.
	recheckAfter = 500 * time.Millisecond
)

// Sponsor is a role that has a say in the rows, and so can give a guest its seats.
type Sponsor interface {
	// Unseat removes the member at a peer, if there is one.
	Unseat(peer match.Peer, why string)
	// Notice returns the frames from a guest's admission to its first input, or false if this is no
	// time to admit anyone.
	Notice(r *peers.Remote) (frames int, ok bool)
}

func (f *Feed) refuse(g *guest, why string) {
	f.peers.Close(g.Remote, wire.Goodbye{Reason: wire.Refused, Text: why})
}

// sendElsewhere closes the link of a guest that another source could serve, or this one at a later try.
func (f *Feed) sendElsewhere(g *guest, why string) {
	f.peers.Close(g.Remote, wire.Goodbye{Reason: wire.Left, Text: why, Why: match.ReasonTimeout})
}

// judge allows a guest to follow this peer, or closes its link. A refusal changes nothing in the match.
func (f *Feed) judge(g *guest, sponsor Sponsor) {
	mismatch := f.peers.Mismatch(g.Remote, false)
	switch {
	case mismatch != "":
		f.peers.Close(g.Remote, wire.Goodbye{Reason: wire.Mismatch, Text: mismatch})
	case g.Needed() && sponsor == nil: // each has asked the other
		f.sendElsewhere(g, "it is looking for a source itself")
	case g.Needed():
	case g.Watches():
		if !slices.Contains(f.config.Watchers, g.Peer) && !f.gameAdmits(g, false) {
			f.refuse(g, "it is not among the watchers")
		}
	case sponsor == nil:
		f.sendElsewhere(g, "it has no say in who plays")
	case f.turnAwayIfDropped(g):
	case !g.MayJoin:
		f.refuse(g, "the match has started; set Config.Join to enter it")
	default:
		open, why := f.checkClaim(g)
		if why != "" {
			f.refuse(g, why)
		} else if open && !f.gameAdmits(g, true) {
			f.refuse(g, "the game did not admit it")
		}
	}
	if !g.Closed() {
		g.state = allowed
	}
}

// turnAwayIfDropped closes the link of a guest at a peer that the game has dropped, and reports whether it has.
func (f *Feed) turnAwayIfDropped(g *guest) bool {
	banned := f.ledger.Roster.Banned(g.Peer)
	if banned {
		f.peers.Close(g.Remote, wire.Goodbye{Reason: wire.Kicked, Text: "the game has dropped it for good"})
	}
	return banned
}

func (f *Feed) gameAdmits(g *guest, byDefault bool) bool {
	if f.config.Admit == nil {
		return byDefault
	}
	f.out.Calling = "Config.Admit"
	admits := f.config.Admit(g.Peer, g.Watches())
	f.out.Calling = ""
	return admits
}

// checkClaim returns why a guest cannot have the seats that it claims, or "", and whether any of
// them is an open one.
func (f *Feed) checkClaim(g *guest) (open bool, why string) {
	roster, final, seats := f.ledger.Roster, f.ledger.Final(), g.Terms.Claim.Seats
	if len(seats) == 0 {
		return false, "it asked for no seat"
	}
	other := roster.Find(func(m *ledger.Member) bool { return m.Peer == g.Peer && m.LeftAt == ledger.Never })
	if other != nil && !slices.Equal(other.Seats, seats) {
		return false, fmt.Sprintf("peer %d has other players in this match", g.Peer)
	}
	for _, seat := range seats {
		holder := roster.Holder(seat)
		switch {
		case holder == nil || holder.Vacated(seat):
			open = true
		case holder.Peer == g.Peer && holder.Late() && holder.From >= final:
			open = true // an earlier try of this guest's is being undone
		case roster.Banned(holder.Peer):
			return false, fmt.Sprintf("player %d was dropped, and Session.OpenSeat has not opened its seat", seat)
		case f.config.HoldSeats == 0 || len(holder.Key) == 0:
			return false, fmt.Sprintf("player %d's seat is taken for good; a rejoin needs Config.HoldSeats, and Config.Token from the start", seat)
		case !holder.Proven(g.request.Proof, g.Nonce, f.peers.Self().Nonce):
			return false, fmt.Sprintf("the token is not the one that holds player %d's seat", seat)
		case g.state == asking && holder.LeftAt < f.ledger.Confirmed() && f.pace.Real-holder.LeftTime > f.config.HoldSeats:
			return false, fmt.Sprintf("player %d's seat was held for %v, and that is over", seat, f.config.HoldSeats)
		case holder.Peer == f.config.Self && holder.LeftAt == ledger.Never:
			return false, fmt.Sprintf("player %d plays at the peer that was asked", seat)
		}
	}
	return open, ""
}

// seat works towards a guest's seats: it has them cleared, and then proposes its admission.
func (f *Feed) seat(g *guest, sponsor Sponsor) {
	now, roster, claim := f.pace.Now, f.ledger.Roster, g.Terms.Claim
	pending := g.proposedAt > 0 && (now-g.proposedAt < proposeAgainAfter || f.ledger.Final() <= g.proposedFor)
	// It acts only on hearing the guest: a process that has died must not unseat its successor.
	if g.Heard < now || pending || f.ledger.Finished() || roster.Member(g.Identity) != nil || f.turnAwayIfDropped(g) {
		return
	}
	free := roster.Free(g.Peer, claim.Seats)
	notice, calm := sponsor.Notice(g.Remote)
	if free && (g.state != caughtUp || !calm) || !free && now < g.recheckAt {
		return
	}
	if _, why := f.checkClaim(g); why != "" {
		f.refuse(g, why)
	} else if !free {
		f.clearSeats(g, sponsor)
	} else if f.ledger.Own.Propose(ledger.AdmitItem(g.Identity, claim, min(notice<<g.request.Tries, ledger.MaxNotice))) == nil {
		g.proposedAt, g.proposedFor = now, f.pace.Due+int64(f.pace.Delay)
	}
}

// clearSeats drops whoever still sits in a guest's seats. That one held the same token, so it is an
// earlier process of the same player, and nobody need wait for its timeout.
func (f *Feed) clearSeats(g *guest, sponsor Sponsor) {
	g.recheckAt = f.pace.Now + recheckAfter
	for _, seat := range g.Terms.Claim.Seats {
		if holder := f.ledger.Roster.Holder(seat); holder != nil && holder.LeftAt == ledger.Never {
			sponsor.Unseat(holder.Peer, "its player has come back from another process")
		}
	}
}
