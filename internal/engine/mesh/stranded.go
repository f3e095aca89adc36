package mesh

import (
	"fmt"

	"github.com/framelock-go/framelock/internal/engine/announce"
	"github.com/framelock-go/framelock/internal/engine/role"
	"github.com/framelock-go/framelock/internal/network/wire"
	"github.com/framelock-go/framelock/match"
)

// When a mesh is cut in two, each side gives the other up. With Config.Reconnect only one goes on: the
// larger, or of two equal ones that with the oldest member. The members of the other are stranded. Each
// stops short of the departure and looks for the match, and makes the departure only if there is none.

// lost reports whether a leaver may be playing on without this peer.
func (m *member) lost() bool {
	return m.state == givenUp && m.unheard && m.ClosedFor == match.ReasonTimeout
}

// outnumbered reports whether it is the leavers' side that goes on.
func (g *group) outnumbered() bool {
	lead, oldest, oldestIsLost := 1, g.Ledger.Own.Lane.ID, false
	for _, m := range g.members {
		switch {
		case m.lost():
			lead--
		case !m.gone():
			lead++
		default:
			continue
		}
		if m.ID < oldest {
			oldest, oldestIsLost = m.ID, m.lost()
		}
	}
	return lead < 0 || lead == 0 && oldestIsLost
}

func (g *group) mayStrand() bool { return g.Config.Reconnect > 0 && !g.Ledger.Finished() }

// Strand implements role.Role. Those who went on may lose the match in turn, and then this peer's state is needed.
func (m *Mesh) Strand(err error) bool {
	strands := m.mayStrand() && !m.entering() && m.Out.Running() && announce.ReasonOf(err) == match.ReasonTimeout
	if strands {
		m.strand(err, true)
	}
	return strands
}

// strand leaves this side too, since each member returns by itself.
func (g *group) strand(cause error, leftOut bool) {
	g.Stranded = &role.Stranding{Cause: fmt.Errorf("match: %w", cause), LeftOut: leftOut}
	for _, r := range g.Peers.All() {
		g.Peers.Close(r, wire.Goodbye{Reason: wire.Left, Text: "it has lost the match", Why: match.ReasonTimeout})
	}
	for _, m := range g.members {
		g.giveUp(m, match.ReasonTimeout, "")
		m.unheard, m.droppedUs = false, nil
	}
}
