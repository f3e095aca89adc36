package main

import (
	"github.com/framelock-go/framelock/fixedpoint"
	"github.com/framelock-go/framelock/replica"
)

// sighting is all that a thin client knows of a runner or a coin.
type sighting struct {
	Pos  fixedpoint.Vec2
	Coin bool
}

const (
	sight     = 30 * fixedpoint.One
	firstCoin = 128 // the ids below are the players'
)

// newThinGame is the same race, under fog of war.
func newThinGame(frames int64) replica.Game[arena, stick, sighting] {
	return replica.Game[arena, stick, sighting]{
		Game: newGame(frames),
		View: (*arena).view,
		Move: func(own *sighting, s stick) { s.move(&own.Pos) },
	}
}

func (a *arena) view(viewer replica.Viewer, view *replica.View[sighting]) {
	eye := a.Runners[viewer.Player].Pos
	for player, r := range a.Runners {
		switch id := replica.ID(player); {
		case player == viewer.Player:
			view.Own(id, sighting{Pos: r.Pos})
		case r.Pos.Within(eye, sight/3):
			view.Add(id, sighting{Pos: r.Pos}, 4)
		case r.Pos.Within(eye, sight):
			view.Add(id, sighting{Pos: r.Pos}, 1)
		}
	}
	for i, coin := range a.Coins {
		if coin.Within(eye, sight) {
			view.Add(firstCoin+replica.ID(i), sighting{Pos: coin, Coin: true}, 8)
		}
	}
}

// foggedBot runs for the nearest coin in its view, or with none there for a corner. The cheater is as in bot.
func foggedBot(client *replica.Client[stick, sighting]) stick {
	id, inView := client.Own()
	if !inView {
		return stick{}
	}
	if client.Player() == cheater && client.Frame()%30 < 20 {
		return stick{X: 127}
	}
	own, _ := client.Thing(id)
	corner := fixedpoint.Fixed(client.Frame()/120 + int64(client.Player()))
	goal, found := fixedpoint.Vec2{X: corner % 2 * arenaSize, Y: corner / 2 % 2 * arenaSize}, false
	for _, thing := range client.Things() {
		if thing.Coin && (!found || own.Pos.Nearer(thing.Pos, goal)) {
			goal, found = thing.Pos, true
		}
	}
	way := goal.Sub(own.Pos)
	return stick{toward(way.X), toward(way.Y)}
}
