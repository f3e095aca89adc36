package battle

import (
	"slices"
	"strings"
	"unicode"

	"github.com/framelock-go/framelock/fixedpoint"
	"github.com/framelock-go/framelock/fixedpoint/pool"
)

// The commands. They come from other peers, so any value of them must be harmless.
type (
	// Select chooses the sender's units in an area, and the one named, for the orders that follow.
	Select struct {
		Area fixedpoint.Box
		Unit pool.ID
		Add  bool // to those already chosen
	}

	// Move sends the chosen units to a place. With Fight they take on whom they meet on the way.
	Move struct {
		To    Vec
		Fight bool
	}

	// Attack sends the chosen units after an enemy, and on to where it stood.
	Attack struct{ Target pool.ID }

	// Pause stops the battle or lets it go on. Anyone may do either. Frames, orders and chat go on.
	Pause struct{ On bool }

	// Chat says something to all.
	Chat struct{ Text string }

	// Resign gives up the sender's army, in a battle with [PartySettings].
	Resign struct{}
)

// Line is something that a player said.
type Line struct {
	Player int
	Text   string
}

// The longest texts, in characters.
const (
	MaxChat = 120
	maxName = 20
)

const chatLines = 6

func (w *World) obey(player int, command any) {
	switch c := command.(type) {
	case Select:
		for id, u := range w.Units.All() {
			if int(u.Owner) == player {
				u.Selected = c.Add && u.Selected || id == c.Unit || c.Area.Contains(u.Pos)
			}
		}
	case Move:
		order := March
		if c.Fight {
			order = Advance
		}
		w.send(player, c.To, order, pool.ID{})
	case Attack:
		if target := w.Units.Get(c.Target); target != nil && int(target.Owner) != player {
			w.send(player, target.Pos, Hunt, c.Target)
		}
	case Pause:
		if w.PausedBy = Nobody; c.On {
			w.PausedBy = player
		}
	case Resign:
		w.Armies[player].Gone = true
	case Chat:
		if text := clean(c.Text, MaxChat); text != "" {
			w.Chat = append(slices.Delete(w.Chat, 0, max(len(w.Chat)+1-chatLines, 0)), Line{player, text})
		}
	}
}

// clean cuts a text short, and takes out what could drive a terminal.
func clean(text string, limit int) string {
	var kept []rune
	for _, r := range strings.Trim(text, " ") {
		if len(kept) < limit && !unicode.IsControl(r) {
			kept = append(kept, r)
		}
	}
	return string(kept)
}

// send gives each chosen unit its own place at the goal: the group's shape, drawn together if it is
// scattered. All share one route there.
func (w *World) send(player int, to Vec, order Order, target pool.ID) {
	chosen := func(u *Unit) bool { return u.Selected && int(u.Owner) == player }
	var sum Vec
	count := 0
	for _, u := range w.Units.All() {
		if chosen(u) {
			sum, count = sum.Add(u.Pos), count+1
		}
	}
	if count == 0 {
		return
	}
	middle, room := sum.Div(fixedpoint.FromInt(count)), fixedpoint.Sqrt(fixedpoint.FromInt(count))*3/4
	spread := room
	for _, u := range w.Units.All() {
		if chosen(u) {
			spread = max(spread, u.Pos.Distance(middle))
		}
	}
	to = w.Field.nearestOpen(to)
	for _, u := range w.Units.All() {
		if chosen(u) {
			u.Goal = w.Field.stopAtWalls(to, u.Pos.Sub(middle).Scale(room.Div(spread)))
			u.Order, u.Target, u.Route = order, target, w.Field.tileAt(to)
		}
	}
}
