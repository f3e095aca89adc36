package mesh

import (
	"slices"

	"github.com/framelock-go/framelock/internal/engine/peers"
	"github.com/framelock-go/framelock/internal/engine/role"
	"github.com/framelock-go/framelock/internal/ledger"
	"github.com/framelock-go/framelock/internal/network/link"
	"github.com/framelock-go/framelock/internal/network/wire"
	"github.com/framelock-go/framelock/match"
)

// The survivors of a mesh hold different amounts of a leaver's lane, and the one that holds the most
// may have confirmed it all. So each stops listening to those it has given up, and names them with
// how much it holds. It gives up whomever another names, and forwards what another lacks. The
// leavers' lanes end where the longest copy does, once every survivor has named all of them and
// those inputs are here. Their reasons spread in the same way, and the weightiest counts.

// secondHand is the reason of a member that only follows another's word.
const secondHand = "the others gave it up"

// group is the other members, and the agreement on who has left.
type group struct {
	*role.Parts
	members members
	givenUp int // how many members this peer has given up so far
}

// giveUp stops listening to a member, for good.
func (g *group) giveUp(leaver *member, reason match.Reason, why string) {
	if leaver.gone() {
		return
	}
	leaver.giveUp(reason)
	g.givenUp++
	if r := g.Peers.Find(leaver.Identity); r != nil {
		goodbye := wire.Goodbye{Reason: wire.Dropped, Text: why, Why: reason}
		if reason == match.ReasonDropped {
			goodbye.Reason = wire.Kicked
		}
		g.Peers.Close(r, goodbye)
		r.Abandon()
	}
}

// undecided reports whether there is a leaver whose lane's end is not agreed yet.
func (g *group) undecided() bool {
	return g.members.any(func(m *member) bool { return m.state == givenUp })
}

func (g *group) diagnosing() bool {
	return g.members.any(func(m *member) bool { return g.Diagnoses.Involves(m.remote) })
}

func (g *group) agreeOnDepartures() {
	for _, survivor := range g.members {
		for _, held := range survivor.leavers {
			// A member that no row has admitted here yet is given up once one has.
			if leaver := g.members.withID(held.Member); leaver != nil && leaver != survivor && !survivor.gone() {
				g.follow(leaver, held.Reason)
			}
		}
	}
	if !g.members.any((*member).gone) {
		return
	}
	for _, survivor := range g.members {
		if survivor.reachable() {
			g.sendLeavers(survivor)
			g.forward(survivor)
		}
	}
	// Those who have left over a desync that ends the match must not be stepped as forfeits meanwhile.
	ending := g.members.any(func(m *member) bool { return g.Diagnoses.EndsMatch(m.remote) })
	owed := g.members.any(func(m *member) bool { return !m.gone() && g.owesLeavers(m) })
	switch {
	case !g.undecided() || ending || owed:
	case g.mayStrand() && g.outnumbered():
		peer := g.members.find((*member).lost).Peer
		g.strand(g.Peers.Blame(peer, match.ReasonTimeout, "%w: peer %d fell silent, and may be playing on", match.ErrDropped, peer), false)
	default:
		g.closeLanes()
	}
}

// follow takes a survivor's word that it has given a member up.
func (g *group) follow(leaver *member, reason match.Reason) {
	if !leaver.gone() {
		leaver.unheard = leaver.state == playing
		g.giveUp(leaver, reason, secondHand)
	}
	if leaver.state == givenUp {
		leaver.ClosedFor = max(leaver.ClosedFor, reason)
	}
}

// sendLeavers tells a survivor whom this peer has given up, if that has changed.
func (g *group) sendLeavers(to *member) {
	if to.leaversSent == g.givenUp {
		return
	}
	to.leaversSent = g.givenUp
	var message wire.Leavers
	for _, leaver := range g.members {
		if leaver.gone() {
			message.Held = append(message.Held, wire.HeldLane{Member: leaver.ID, End: leaver.Rows.End(), Reason: leaver.ClosedFor})
		}
	}
	to.remote.Send(&message)
}

// forward sends a survivor the leavers' inputs that it lacks.
func (g *group) forward(to *member) {
	for _, leaver := range g.members {
		end, said := to.holds(leaver)
		if !leaver.gone() || !said {
			continue
		}
		for frame := max(end, leaver.forwarded[to.ID], leaver.Rows.Start()); frame < leaver.Rows.End(); frame++ {
			row := to.remote.Rows.Append(nil, leaver.Rows.At(frame))
			to.remote.Send(&wire.Forward{Member: leaver.ID, Frame: frame, Seats: len(leaver.Seats), Row: row})
			leaver.forwarded[to.ID] = frame + 1
		}
	}
}

func (g *group) takeForward(r *peers.Remote, message *wire.Forward) link.Outcome {
	leaver := g.members.withID(message.Member)
	if leaver != nil && leaver.state == givenUp && message.Frame == leaver.Rows.End() {
		return role.TakeForward(g.Parts, r, leaver.Lane, message)
	}
	// Another survivor was quicker. The row is still read, since that frees the bodies sent ahead of it.
	return r.Rows.Parse(message.Row, &ledger.Row{Cells: make([]byte, g.Runner.Schema.Width(message.Seats))})
}

// owesLeavers reports whether a survivor has yet to name a leaver, or to forward what it holds of one.
func (g *group) owesLeavers(survivor *member) bool {
	return g.members.any(func(leaver *member) bool {
		end, said := survivor.holds(leaver)
		return leaver.state == givenUp && (!said || end > leaver.Rows.End())
	})
}

// closeLanes ends the leavers' lanes where they end here, which by now is the longest copy.
func (g *group) closeLanes() {
	for _, m := range g.members {
		if m.state == givenUp {
			m.depart()
		}
		m.clearDebt(g.Pace.Now)
	}
	g.Ledger.Lanes.Changed()
	g.Runner.PickDelay()
}

// forgetDeparted drops those whose departure every survivor has confirmed.
func (g *group) forgetDeparted() {
	past := func(m *member) bool { return m.LeftAt < g.Ledger.Agreed() }
	for m := g.members.find(past); m != nil; m = g.members.find(past) {
		g.Ledger.Lanes.Remove(m.Lane)
		g.members = slices.DeleteFunc(g.members, func(other *member) bool { return other == m })
	}
}
