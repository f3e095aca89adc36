package engine

import (
	"slices"

	"github.com/framelock-go/framelock/internal/courier"
	"github.com/framelock-go/framelock/internal/ledger"
)

// lane is one member's own inputs, frame by frame, on their way into the final rows.
type lane struct {
	*ledger.Member
	rows   *ledger.Log
	cut    int64 // as Member.Cut, but known as soon as it is agreed
	budget ledger.Budget
}

// newLane returns an empty lane whose first frame is the member's, or since if that is later.
func (c *core) newLane(m *ledger.Member, since int64) *lane {
	return &lane{Member: m, rows: ledger.NewLog(max(m.From, since), c.schema.width(len(m.Seats))), cut: ledger.Never}
}

// release forgets the frames before this one, but not the newest, from which the next are guessed.
func (l *lane) release(frame int64) { l.rows.Release(min(frame, l.rows.End()-1)) }

// extendLane takes the lane's next frame, which parse reads into the row given.
func (c *core) extendLane(r *remote, l *lane, repeat bool, parse func(*ledger.Row) courier.Outcome) courier.Outcome {
	frame := l.rows.End()
	row := l.rows.Push()
	outcome, fault := parse(row), ""
	if outcome == taken {
		fault = c.laneFault(l, row, frame, repeat)
	}
	if outcome != taken || fault != "" {
		l.rows.Truncate(frame)
	}
	if fault != "" {
		c.expel(r, fault)
	}
	c.play.guess.changed = c.play.guess.changed || !repeat
	return outcome
}

// laneFault returns what no honest peer would have put into this frame of its lane, or "".
func (c *core) laneFault(l *lane, row *ledger.Row, frame int64, repeat bool) string {
	if frame > max(c.play.log.End(), l.From)+maxLane {
		return "it sent inputs for frames far in the future"
	}
	if (!repeat || frame == l.rows.Start()) && !c.schema.validCells(row.Cells, true) {
		return "it sent bytes that are no input of this game"
	}
	l.budget.NextFrame()
	for _, item := range row.Items {
		note := !c.cfg.star && (item.Kind == ledger.Admit || item.Kind == ledger.Rate)
		switch {
		case !l.budget.Open():
			return "it sent commands faster than the limit"
		case note:
		case !slices.Contains(l.Seats, item.Player):
			return "it sent a command for another peer's player"
		case !c.schema.validCommand(item):
			return "it sent bytes that are no command of this game"
		}
		l.budget.Spend(item)
	}
	return ""
}

// takeLane takes the next frame of a member's lane from that member.
func (c *core) takeLane(r *remote, l *lane, payload []byte) courier.Outcome {
	return c.extendLane(r, l, len(payload) == 0, func(row *ledger.Row) courier.Outcome { return r.rows.Read(payload, row) })
}

// guesser makes rows from lanes. Where a lane has not come that far, or there is none, it predicts.
type guesser struct {
	lanes   []*lane // by member
	last    []byte  // the newest final row's cells
	changed bool    // something has come that a guess did not foresee
	partial bool    // some present players have no lane here
	row     ledger.Row

	schema *schema
	game   game
}

func newGuesser(s *schema, g game, members *ledger.Roster, players int, frame int64) guesser {
	gu := guesser{schema: s, game: g, last: make([]byte, s.width(players)), row: ledger.Row{Cells: make([]byte, s.width(players))}}
	for _, m := range members.Members() {
		for _, seat := range m.Seats {
			if m.Present(frame) {
				gu.last[s.width(seat)] = 1
			}
		}
	}
	return gu
}

// compose fills a row for a frame at or after end, the first that is not final.
func (g *guesser) compose(row *ledger.Row, frame, end int64) {
	size := g.schema.inputSize
	copy(row.Cells, g.last)
	row.ClearItems()
	if g.partial && g.schema.predicts {
		for player := range len(row.Cells) / (size + 1) {
			g.game.Predict(row.Cell(player, size), frame, int(frame-end)+1)
		}
	}
	for _, l := range g.lanes {
		switch {
		case l.Cut != ledger.Never || frame < l.From:
		case frame >= l.cut:
			for _, seat := range l.Seats {
				clear(row.Cell(seat, size))
			}
			if frame == l.cut {
				row.Items = append(row.Items, ledger.LeaveItem(l.Member))
			}
		default:
			g.place(row, l, frame)
		}
	}
}

func (g *guesser) place(row *ledger.Row, l *lane, frame int64) {
	size, newest := g.schema.inputSize, min(frame, l.rows.End()-1)
	row.Items = appendArrivals(row.Items, l.Member, frame)
	if newest < l.rows.Start() {
		for _, seat := range l.Seats {
			row.Cell(seat, size)[0] = 1
		}
		return
	}
	own := l.rows.At(newest)
	for i, seat := range l.Seats {
		cell := row.Cell(seat, size)
		if copy(cell, own.Cell(i, size)); newest < frame && g.schema.predicts {
			g.game.Predict(cell, frame, int(frame-newest))
		}
	}
	if newest == frame && len(own.Items) > 0 {
		row.Items = append(row.Items, own.Items...)
	}
}

// appendArrivals announces a late member's players on their first frame.
func appendArrivals(items []ledger.Item, m *ledger.Member, frame int64) []ledger.Item {
	if frame == m.From && m.Late() {
		for i, seat := range m.Seats {
			items = append(items, ledger.Item{Kind: ledger.Arrival, Player: seat, Body: []byte(m.Choices[i])})
		}
	}
	return items
}
