package authority

import (
	"slices"
	"time"

	"github.com/framelock-go/framelock/internal/engine/feed"
	"github.com/framelock-go/framelock/internal/ledger"
	"github.com/framelock-go/framelock/internal/network/wire"
	"github.com/framelock-go/framelock/match"
)

// sendAheadLimit is how long a large command waits for every client to hold its body. After that,
// only those who are slow wait for it.
const sendAheadLimit = 2 * time.Second

// closeFrame makes the next row from whatever has arrived.
func (a *Authority) closeFrame() {
	frame, row := a.Ledger.Final(), a.Ledger.Draft()
	clear(row.Cells)
	if a.bid.Term > a.Ledger.Term().Number {
		row.Items = append(row.Items, ledger.TakeoverItem(ledger.Term{Number: a.bid.Term, Authority: a.Peers.Self()}))
	}
	for _, c := range a.clients {
		if c.state == gone {
			row.Items = append(row.Items, ledger.LeaveItem(c.Member, c.ClosedFor))
			if a.sending == c {
				item, _ := c.commands.Next()
				a.recall(item)
			}
		} else if frame >= c.From {
			row.Items = ledger.AppendArrivals(row.Items, c.Member, frame)
			fresh := a.takeFrames(c, frame)
			a.placeInputs(row, c, frame, fresh)
			a.placeCommands(row, c, frame)
		}
	}
	row.Items = append(row.Items, a.Ledger.Own.Proposals...)
	a.Ledger.Own.Proposals = nil
	if row = a.Ledger.Commit(); len(row.Items) > 0 {
		a.clients = slices.DeleteFunc(a.clients, func(c *client) bool { return c.LeftAt != ledger.Never })
		a.meet()
	}
}

// takeFrames takes a client's frames up to this one, and reports whether there were any. Their
// commands queue, however late.
func (a *Authority) takeFrames(c *client, frame int64) (fresh bool) {
	c.late.Cells = c.late.Cells[:0]
	for ; c.taken <= frame && c.taken < c.Rows.End(); c.taken++ {
		for _, item := range c.Rows.At(c.taken).Items {
			if !c.commands.Add(item) {
				a.Peers.Expel(c.remote, "it sent more commands than the queue holds")
			}
		}
		if c.taken < frame && a.Runner.Schema.MergesLate {
			a.mergeLate(c, c.Rows.At(c.taken), frame)
		}
		fresh = true
	}
	c.Release(c.taken - 1)
	return fresh
}

func (a *Authority) mergeLate(c *client, row *ledger.Row, frame int64) {
	if len(c.late.Cells) == 0 {
		c.late.Cells = append(c.late.Cells, row.Cells...)
		return
	}
	size := a.Runner.Schema.InputSize
	for i := range c.Seats {
		a.Runner.Game.MergeLate(c.late.Cell(i, size), row.Cell(i, size), frame)
	}
}

// placeInputs fills a client's cells. Its newest input stands in for one that has not come.
func (a *Authority) placeInputs(row *ledger.Row, c *client, frame int64, fresh bool) {
	game, size, newest := a.Runner.Game, a.Runner.Schema.InputSize, c.taken-1
	before := ledger.Row{Cells: c.accepted}
	for i, player := range c.Seats {
		cell, accepted := row.Cell(player, size), before.Cell(i, size)
		if newest >= c.Rows.Start() {
			copy(cell, c.Rows.At(newest).Cell(i, size))
		} else {
			copy(cell, accepted)
		}
		if c.state == local {
			row.Items = a.appendPresence(row.Items, c, i, accepted[0] != 0, cell[0] != 0)
		}
		if cell[0] == 0 {
			clear(accepted)
			continue
		}
		if newest < frame {
			game.Predict(cell, frame, int(frame-newest))
		}
		if len(c.late.Cells) > 0 {
			game.MergeLate(c.late.Cell(i, size), cell, frame)
			copy(cell, c.late.Cell(i, size))
		}
		verdict := game.CheckInput(player, frame, cell)
		if fresh {
			a.overrule(c, match.Overruled{Player: player, Frame: frame}, verdict)
		}
		if verdict.Refused() {
			copy(cell[1:], accepted[1:])
			game.Predict(cell, frame, 1)
			if game.CheckInput(player, frame, cell).Refused() {
				clear(cell[1:])
			}
		}
		copy(accepted, cell)
	}
}

// placeCommands adds as many of a client's commands as its budget allows. A large one is checked,
// sent ahead to all, and checked again once they hold it, since the state moves on meanwhile. Only
// one is on its way at a time.
func (a *Authority) placeCommands(row *ledger.Row, c *client, frame int64) {
	c.commands.NextFrame()
	for item, ok := c.commands.Next(); ok; item, ok = c.commands.Next() {
		if item.Large() && a.sending != nil && (a.sending != c || !a.sendAhead(item)) {
			return
		}
		checked, verdict := item, match.Refuse("the player is absent")
		if row.Cell(item.Player, a.Runner.Schema.InputSize)[0] != 0 {
			checked, verdict = a.Runner.Game.CheckCommand(frame, item)
		}
		if item.Large() && a.sending == nil && !verdict.Refused() {
			a.sending, a.sendingAt = c, a.Pace.Now
			if !a.sendAhead(item) {
				return
			}
		}
		if item.Large() && verdict != (match.Verdict{}) {
			a.recall(item)
		} else if item.Large() {
			a.sending = nil
		}
		c.commands.Take()
		c.commands.Settle()
		a.overrule(c, match.Overruled{Player: item.Player, Frame: frame, Command: true}, verdict)
		if verdict.Refused() {
			checked = ledger.RefusalItem(item.Player)
		}
		row.Items = append(row.Items, checked)
		if c.state == local {
			a.Ledger.Own.Outbox.Settle()
		}
	}
}

// sendAhead sends a large body to every client ahead of its row, and reports whether the row may
// have it now.
func (a *Authority) sendAhead(item ledger.Item) bool {
	delivered := true
	for _, c := range a.clients {
		if c.linked() && c.remote.Bulk.Backlog() < feed.MaxBulkBacklog && !c.remote.Rows.SendAhead(item.Body) {
			delivered = false
		}
	}
	return delivered || a.Pace.Now-a.sendingAt > sendAheadLimit
}

// recall tells the clients that the body on its way will get no row.
func (a *Authority) recall(item ledger.Item) {
	a.sending = nil
	for _, c := range a.clients {
		if c.linked() && item.Large() {
			c.remote.Rows.Recall(item.Body)
		}
	}
}

// overrule tells a client of a verdict that is not a pass.
func (a *Authority) overrule(c *client, event match.Overruled, verdict match.Verdict) {
	if verdict == (match.Verdict{}) {
		return
	}
	event.Amended, event.Reason = verdict.Amended(), verdict.Reason()
	if c.state == local {
		a.Out.Emit(event)
		return
	}
	message := wire.Overruled(event)
	c.remote.Send(&message)
}
