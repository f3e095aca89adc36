package follower

import (
	"bytes"
	"slices"

	"github.com/framelock-go/framelock/internal/engine/pace"
	"github.com/framelock-go/framelock/internal/engine/peers"
	"github.com/framelock-go/framelock/internal/engine/role"
	"github.com/framelock-go/framelock/internal/network/link"
	"github.com/framelock-go/framelock/internal/network/wire"
	"github.com/framelock-go/framelock/match"
)

// Client is the role of a player under an authority. It sends its lane there, and steps ahead on it
// until the authority's rows come. The rollback that follows from a difference is the policy's, as
// for any wrong guess.
type Client struct {
	subscription
	next  int64 // the frame of its lane that the authority gets next
	delay int   // that its clock is set for

	election election
	elects   bool // the match has successors, and this peer has had an authority
}

// NewClient returns a client that has not reached its authority yet.
func NewClient(parts *role.Parts) *Client {
	parts.Ledger.Decides = false
	return &Client{subscription: subscribe(parts), election: election{standbys: standbys{Parts: parts}}}
}

// FormerAuthority returns the client that the authority of a term becomes. If it has a state it has
// handed over, and keeps its seats. If not, it has been started again, and asks for them.
func FormerAuthority(parts *role.Parts, term int) *Client {
	c, l := NewClient(parts), parts.Ledger
	if !l.Started() {
		for _, r := range c.Peers.All() {
			r.Release() // the lobby took them for founders
		}
		// Others may have taken the lobby for their authority. They close that link, and will need one later.
		c.Peers.SayReturning()
		c.renew()
		return c
	}
	c.first, c.counted, c.delay = &wire.Welcome{Frame: l.First}, l.Final(), c.Pace.Delay
	c.elects, c.election.term, c.election.resigned, c.election.vacant, c.election.ledAt = true, term, true, true, c.Pace.Now
	l.Lanes.Add(l.Own.Lane)
	l.Lanes.Partial = true
	return c
}

// Receive implements role.Role.
func (c *Client) Receive(r *peers.Remote, message wire.Message) link.Outcome {
	if overruled, ok := message.(*wire.Overruled); ok && r == c.source && c.Ledger.Started() {
		c.Out.Emit(match.Overruled(*overruled))
		return link.Taken
	}
	if len(c.Config.Successors) > 0 {
		if forward, ok := message.(*wire.Forward); ok {
			return c.takeForward(r, forward)
		}
		if outcome := c.election.take(r, message); outcome != link.Later {
			return outcome
		}
	}
	outcome := c.subscription.Receive(r, message)
	if outcome != link.Taken {
		return outcome
	}
	if c.Ledger.Own.Lane == nil {
		c.lookForSeat()
	}
	if _, isRow := message.(*wire.Frame); isRow && c.Ledger.Own.Lane != nil {
		c.reconcile(c.Ledger.Final() - 1)
	}
	return link.Taken
}

func (c *Client) lookForSeat() {
	l, seat := c.Ledger, c.seat()
	if seat == nil {
		return
	}
	l.Own.Lane, c.next = l.Lanes.New(seat, 0), seat.From
	l.Lanes.Add(l.Own.Lane)
	l.Lanes.Partial = true
	c.Runner.PickDelay()
	c.delay = c.Pace.Delay
}

// reconcile holds a final row against what this client sent for its frame.
func (c *Client) reconcile(frame int64) {
	own, row, size := c.Ledger.Own.Lane, c.Ledger.Row(frame), c.Runner.Schema.InputSize
	if frame < own.From {
		return
	}
	for i, seat := range own.Seats {
		if frame >= own.Rows.End() || !bytes.Equal(own.Rows.At(frame).Cell(i, size), row.Cell(seat, size)) {
			c.Pace.Counts.Replaced++
			break
		}
	}
	for _, item := range row.Items {
		if item.Settles() && slices.Contains(own.Seats, item.Player) {
			c.Ledger.Own.Outbox.Settle()
		}
	}
}

// Closed implements role.Role. Another client's word that the match has gone on without this one counts
// only while the authority is silent, or any player could drop any other.
func (c *Client) Closed(r *peers.Remote, goodbye wire.Goodbye, theirs bool) {
	e := &c.election
	inDoubt := c.Ledger.Own.Lane != nil && !e.heard(e.leader(c.source)) && !c.Diagnoses.Involves(c.source)
	if inDoubt && r.Standby && theirs && goodbye.Reason == wire.Dropped {
		c.Out.Fail(role.DroppedBy(r, goodbye))
	}
	ended := theirs && goodbye.Reason != wire.Dropped && goodbye.Reason != wire.Kicked && goodbye.Reason != wire.Mismatch
	if r == c.source || !ended || len(c.Config.Successors) == 0 { // a successor that ends is no reason for a new nonce
		c.subscription.Closed(r, goodbye, theirs)
	}
}

// Update implements role.Role.
func (c *Client) Update() role.Successor {
	if len(c.Config.Successors) == 0 || c.over {
		c.hurryOrFail(c.keepSource(c.preferred(), anySession))
		return nil
	}
	c.election.keepLinks(c.source)
	if c.elects = c.elects || c.source != nil; c.elects {
		return c.elect()
	}
	c.hurryOrFail(c.keepSource(c.candidates, c.decides))
	return nil
}

// decides reports whether a session has said that it is the authority, or is the first one's lobby.
func (c *Client) decides(r *peers.Remote) bool {
	inLobby := !r.Terms.Running && r.Terms.Return == wire.NotReturning
	return c.election.at(r).bid.Stage == wire.Deciding || inLobby && c.Config.Authority == match.AuthorityAt(r.Peer)
}

// hurryOrFail is what a player does without a source: it has nothing to watch, so it steps the
// rows that it holds at once.
func (s *subscription) hurryOrFail(outlook prospect) {
	switch outlook {
	case draining:
		s.Pace.JumpTo(s.Ledger.Final())
	case hopeless:
		s.Out.Fail(s.cause)
	}
}

// FrameDue implements role.Role.
func (c *Client) FrameDue() {
	// A shorter delay must not leave the pad unread for a while, as it does in a mesh: the inputs would
	// then be late at the authority. The clock goes ahead by as much instead.
	if c.Ledger.Own.Lane != nil {
		c.Pace.Due += int64(max(0, c.delay-c.Pace.Delay))
	}
	c.delay = c.Pace.Delay
	if outbox := &c.Ledger.Own.Outbox; outbox.Held && c.source != nil {
		outbox.Held = c.Ledger.Term().Authority != c.source.Identity
	}
	c.Runner.ReadLocal(func(body []byte) bool { return c.source != nil && c.source.Rows.SendAhead(body) })
}

// AfterSteps implements role.Role.
func (c *Client) AfterSteps() role.Ending {
	c.reportLoaded()
	ending := c.afterSteps(c.justInTime)
	if lane := c.Ledger.Own.Lane; lane != nil && c.source != nil && !c.source.Closed() {
		c.next = c.source.SendLane(lane, c.next)
		lane.Release(c.Ledger.Final())
	}
	return ending
}

// justInTime aims so far ahead of the authority that this peer's inputs arrive a little early.
func (c *Client) justInTime(position int64, network pace.Network) float64 {
	return float64(position+int64(network.Margin()+1-c.delay)) + c.Pace.Clock.Frames(network.RoundTrip)
}
