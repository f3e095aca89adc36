package follower

import (
	"bytes"
	"slices"

	"github.com/framelock-go/framelock/internal/engine/pace"
	"github.com/framelock-go/framelock/internal/engine/peers"
	"github.com/framelock-go/framelock/internal/engine/role"
	"github.com/framelock-go/framelock/internal/ledger"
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
}

// NewClient returns a client that has not reached its authority yet.
func NewClient(parts *role.Parts) *Client { return &Client{subscription: subscribe(parts)} }

// Receive implements role.Role.
func (c *Client) Receive(r *peers.Remote, message wire.Message) link.Outcome {
	if overruled, ok := message.(*wire.Overruled); ok && r == c.source && c.welcomed() {
		c.Out.Emit(match.Overruled(*overruled))
		if overruled.Command && !overruled.Amended {
			c.Ledger.Own.Outbox.Settle()
		}
		return link.Taken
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
		if item.Kind >= ledger.Command && slices.Contains(own.Seats, item.Player) {
			c.Ledger.Own.Outbox.Settle()
		}
	}
}

// Update implements role.Role.
func (c *Client) Update() role.Successor {
	c.hurryOrFail(c.keepSource(c.preferred(), anySession))
	return nil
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
	c.Runner.ReadLocal(func(body []byte) bool { return c.source != nil && c.source.Rows.SendAhead(body) })
}

// AfterSteps implements role.Role.
func (c *Client) AfterSteps() role.Ending {
	c.reportLoaded()
	ending := c.afterSteps(c.justInTime)
	if lane := c.Ledger.Own.Lane; lane != nil && c.welcomed() && !c.source.Closed() {
		c.next = c.source.SendLane(lane, c.next)
		lane.Release(c.Ledger.Final())
	}
	return ending
}

// justInTime aims so far ahead of the authority that this peer's inputs arrive a little early.
func (c *Client) justInTime(position int64, network pace.Network) float64 {
	return float64(position+int64(network.Margin()+1-c.delay)) + c.Pace.Clock.Frames(network.RoundTrip)
}
