package battle

import (
	"github.com/framelock-go/framelock/fixedpoint"
	"github.com/framelock-go/framelock/match"
)

var taunts = [...]string{"Good luck, have fun.", "That hill is mine.", "Forward!", "Hold the line!", "Is that all you have?"}

// Bots returns the read function for a session at which bots play every local player but human,
// who may be Nobody.
func Bots(session match.Session[World, Input], seed uint64, human int) func(player int, frame int64) Input {
	return func(player int, frame int64) Input {
		if player != human {
			for _, order := range BotOrders(session.State(), seed, player, frame) {
				_ = session.Send(player, order) // a handful of small orders cannot fill the queue
			}
		}
		return Input{}
	}
}

// BotOrders returns what a bot sends for a frame. It looks only at the ground and the bases, which
// never change, so a seed gives one battle whatever the input delay.
func BotOrders(w *World, seed uint64, player int, frame int64) []any {
	const every = 4 * TickRate
	if frame%every != int64(player) {
		return nil
	}
	r := fixedpoint.NewRand(seed ^ uint64(frame+1)<<32)
	hill, home := w.Field.Hill, w.Armies[player].Base
	onHill := hill.Center.Add(fixedpoint.FromAngle(r.Between(0, fixedpoint.TwoPi)).Scale(hill.Radius / 2))
	orders := []any{Select{Area: w.Field.Bounds}, Move{To: onHill, Fight: true}}
	if frame > every && r.IntN(3) == 0 {
		// The newest recruits raid another's base.
		enemy := (player + 1 + r.IntN(max(len(w.Armies)-1, 1))) % len(w.Armies)
		recruits := fixedpoint.Circle{Center: home, Radius: hill.Radius}.Bounds()
		orders = append(orders, Select{Area: recruits}, Move{To: w.Armies[enemy].Base, Fight: true})
	}
	if frame < every {
		orders = append(orders, Chat{taunts[player%len(taunts)]})
	} else if r.IntN(12) == 0 {
		orders = append(orders, Chat{taunts[1+r.IntN(len(taunts)-1)]})
	}
	return orders
}
