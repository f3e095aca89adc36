package engine

import (
	"slices"

	"github.com/framelock-go/framelock/internal/ledger"
	"github.com/framelock-go/framelock/internal/ledger/field"
	"github.com/framelock-go/framelock/match"
)

// closeFrame makes the next row from whatever has arrived.
func (a *authority) closeFrame() {
	p := a.play
	frame, row := p.log.End(), &p.guess.row
	clear(row.Cells)
	row.ClearItems()
	for _, cl := range a.clients {
		if cl.gone {
			row.Items = append(row.Items, ledger.LeaveItem(cl.Member))
			if a.shipping == cl {
				item, _ := cl.commands.Next()
				a.recall(item)
			}
		} else if frame >= cl.From {
			row.Items = appendArrivals(row.Items, cl.Member, frame)
			a.placeInputs(row, cl, frame)
			a.placeCommands(row, cl, frame)
		}
	}
	row.Items, a.notes = append(row.Items, a.notes...), nil
	p.log.Push().Set(row)
	if p.commit(row); len(row.Items) > 0 {
		a.clients = slices.DeleteFunc(a.clients, func(cl *client) bool { return cl.Cut != ledger.Never })
		a.meet()
	}
}

// placeInputs takes a client's frames up to this one. Their commands queue, however late. The
// newest input stands in for one that has not come.
func (a *authority) placeInputs(row *ledger.Row, cl *client, frame int64) {
	size, fresh := a.schema.inputSize, false
	for ; cl.taken <= frame && cl.taken < cl.rows.End(); cl.taken++ {
		for _, item := range cl.rows.At(cl.taken).Items {
			if !cl.commands.Add(item) {
				a.expel(cl.remote, "it sent more commands than the queue holds")
			}
		}
		fresh = true
	}
	cl.release(cl.taken - 1)
	newest := cl.taken - 1
	for i, player := range cl.Seats {
		cell, accepted := row.Cell(player, size), cl.accepted[i*(size+1):][:size+1]
		if copy(cell, accepted); newest >= cl.From {
			copy(cell, cl.rows.At(newest).Cell(i, size))
		}
		if newest < frame {
			a.game.Predict(cell, frame, int(frame-newest))
		}
		verdict := a.game.CheckInput(player, frame, cell)
		if fresh {
			a.overrule(cl, player, frame, false, verdict)
		}
		if verdict.Refused() {
			copy(cell, accepted)
			if a.game.Predict(cell, frame, 1); a.game.CheckInput(player, frame, cell).Refused() {
				clear(cell[1:])
			}
		}
		copy(accepted, cell)
	}
}

func (a *authority) placeCommands(row *ledger.Row, cl *client, frame int64) {
	cl.commands.NextFrame()
	for item, ok := cl.commands.Next(); ok; item, ok = cl.commands.Next() {
		if item.Large() && a.shipping != nil && (a.shipping != cl || !a.shipped(item)) {
			return
		}
		checked, verdict := a.game.CheckCommand(frame, item)
		if item.Large() && a.shipping == nil && !verdict.Refused() {
			// It is checked again once everyone holds its body, since the state moves on meanwhile.
			if a.shipping, a.shippingAt = cl, a.now; !a.shipped(item) {
				return
			}
		}
		if item.Large() && verdict != (match.Verdict{}) {
			a.recall(item)
		} else if item.Large() {
			a.shipping = nil
		}
		cl.commands.Take()
		cl.commands.Settle()
		if a.overrule(cl, item.Player, frame, true, verdict); !verdict.Refused() {
			row.Items = append(row.Items, checked)
		}
		if cl.remote == nil {
			a.local.outbox.Settle()
		}
	}
}

// shipped sends a large body to every client ahead of its row, and reports whether the row may have
// it now. After a while it may anyway: then only those who are slow wait for it.
func (a *authority) shipped(item ledger.Item) bool {
	all := true
	for _, cl := range a.clients {
		if cl.linked() && cl.remote.Bulk.Backlog() < feedBulkBacklog && !cl.remote.rows.SendAhead(item.Body) {
			all = false
		}
	}
	return all || a.now-a.shippingAt > 2*linger
}

func (a *authority) recall(item ledger.Item) {
	a.shipping = nil
	for _, cl := range a.clients {
		if cl.linked() && item.Large() {
			cl.remote.rows.Recall(item.Body)
		}
	}
}

// overrule tells a client of a verdict that is not a pass.
func (a *authority) overrule(cl *client, player int, frame int64, command bool, verdict match.Verdict) {
	if verdict == (match.Verdict{}) {
		return
	}
	e := match.Overruled{Player: player, Frame: frame, Command: command, Amended: verdict.Amended(), Reason: verdict.Reason()}
	if cl.remote == nil {
		a.emit(e)
		return
	}
	message := field.AppendBool(field.AppendBool(field.AppendCount(field.AppendCount(nil, player), frame), e.Command), e.Amended)
	cl.remote.Urgent.Write(msgOverruled, field.AppendBytes(message, field.Clip(e.Reason)))
}

func readOverruled(r *field.Reader) match.Overruled {
	return match.Overruled{Player: r.Int(match.MaxPlayers - 1), Frame: r.Frame(), Command: r.Bool(), Amended: r.Bool(), Reason: r.Line()}
}
