package follower

import (
	"cmp"
	"time"

	"github.com/framelock-go/framelock/internal/engine/peers"
	"github.com/framelock-go/framelock/internal/engine/role"
	"github.com/framelock-go/framelock/internal/ledger"
	"github.com/framelock-go/framelock/internal/network/link"
	"github.com/framelock-go/framelock/internal/network/wire"
	"github.com/framelock-go/framelock/match"
)

// gathering is a successor's work between its bid and its first row. Another client may have confirmed
// rows that this one never got, so it takes the longest log among those that it hears.
type gathering struct {
	*standbys
	bid     wire.Bid
	beganAt time.Duration
	from    *standby // whose rows are on their way, or nil
}

// update returns the authority's role once the longest log is here and stepped.
func (g *gathering) update() role.Successor {
	l := g.Ledger
	best, awaited := g.bestReport()
	if g.from != nil && (g.lost(g.from) || g.from.Closed() || !g.ahead(g.from.report)) {
		g.from = nil
	}
	switch {
	case l.Own.Lane.LeftAt != ledger.Never, best != nil && best.report.Final <= l.Final():
		// A later term has begun without this peer, or on other rows than it holds.
		authority, _ := l.Authority()
		g.Out.Fail(g.Peers.Blame(authority, match.ReasonTimeout, "%w: the others have gone on without this peer", match.ErrDropped))
	case g.from != nil:
	case best != nil:
		g.from = best
		best.Send(&wire.LogRequest{From: l.Final(), Inputs: l.InputsAt(l.Final())})
	case !awaited && (l.Finished() || l.Confirmed() == l.Final()):
		g.bid.Stage, g.bid.Term = wire.Deciding, max(g.bid.Term, min(l.Term().Number+1, ledger.MaxTerm))
		return role.TakeOver{Bid: g.bid, Closed: g.closedLinks()}
	}
	return nil
}

// bestReport returns the member whose log is furthest ahead of this peer's, if one is, and whether any
// has yet to report. A member that is lost is not waited for: it may still follow, if its log allows.
func (g *gathering) bestReport() (best *standby, awaited bool) {
	waited := g.Pace.Now - g.beganAt
	early := waited < g.Config.VoteAfter()
	for _, m := range g.members() {
		switch other := g.of(m); {
		case m.Peer == g.Config.Self:
		case other != nil && g.lost(other):
		case other == nil || other.Closed(): // it may have handed over, with a goodbye that came too late
			g.Peers.Call(m.Peer)
			awaited = awaited || early
		case other.report == nil: // every client accepts an elected bid, so its report is only late
			awaited = awaited || early || g.bid.Elected && waited < g.Config.Timeout
		case g.ahead(other.report) && (best == nil || compareLogs(*other.report, *best.report) > 0):
			best = other
		}
	}
	return best, awaited
}

// lost reports whether a member has said goodbye, or been silent for longer than a run of lost packets lasts.
func (g *gathering) lost(other *standby) bool {
	return other.Goodbye != nil || !g.heard(other.Remote) && g.Pace.Now-other.Heard >= g.Config.VoteAfter()
}

func (g *gathering) ahead(report *wire.LogReport) bool {
	return compareLogs(*report, wire.LogReport{Term: g.Ledger.Term().Number, Final: g.Ledger.Final()}) > 0
}

// compareLogs orders logs by term and then by length: a later term's authority had gathered all that
// its clients held.
func compareLogs(a, b wire.LogReport) int {
	return cmp.Or(cmp.Compare(a.Term, b.Term), cmp.Compare(a.Final, b.Final))
}

func (g *gathering) closedLinks() (closed []*peers.Remote) {
	for _, m := range g.members() {
		if other := g.of(m); other != nil && other.Closed() {
			closed = append(closed, other.Remote)
		}
	}
	return closed
}

// takeForward takes a row that this peer asked for while it was gathering. One that comes too late is
// still read, which frees the large bodies that came for it.
func (c *Client) takeForward(r *peers.Remote, forward *wire.Forward) link.Outcome {
	l, g := c.Ledger, c.election.own
	if !l.Started() {
		return link.Malformed
	}
	r.Rows.ExtraRoom = c.roomForARow()
	if c.holdsEnough() {
		return link.NoRoom
	}
	row := l.Draft()
	outcome := r.Rows.Parse(forward.Row, row)
	if outcome != link.Taken || g == nil || g.from == nil || g.from.Remote != r || forward.Frame != l.Final() {
		return outcome
	}
	if outcome = c.commit(row); outcome == link.Taken {
		c.reconcile(forward.Frame)
	}
	return outcome
}
