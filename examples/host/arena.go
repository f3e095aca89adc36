package main

import (
	"fmt"

	"github.com/framelock-go/framelock/fixedpoint"
	"github.com/framelock-go/framelock/match"
)

// arena is a race for coins. The whole of it is at every peer, as in a mesh.
type arena struct {
	Runners []runner
	Coins   [8]fixedpoint.Vec2
	Random  fixedpoint.Rand
}

type runner struct {
	Pos     fixedpoint.Vec2
	Score   int32
	Fastest int32 // the most that its stick was ever pushed
}

// stick is a player's input. An honest pad stays within maxTilt on each axis.
type stick struct{ X, Y int8 }

const (
	maxTilt   = 50
	arenaSize = 100 * fixedpoint.One
	coinReach = 3 * fixedpoint.One
)

func (s stick) tilt() int32 { return max(int32(s.X), -int32(s.X), int32(s.Y), -int32(s.Y)) }

func (s stick) move(pos *fixedpoint.Vec2) {
	pos.X = fixedpoint.Clamp(pos.X+fixedpoint.Ratio(int(s.X), 100), 0, arenaSize)
	pos.Y = fixedpoint.Clamp(pos.Y+fixedpoint.Ratio(int(s.Y), 100), 0, arenaSize)
}

func newGame(frames int64) match.Game[arena, stick] {
	return match.Game[arena, stick]{
		Name: fmt.Sprintf("coin race/1, %d frames", frames),
		Init: (*arena).init,
		Step: func(a *arena, t *match.Tick[stick]) {
			a.step(t.Inputs)
			if t.Frame+1 == frames {
				t.Finish()
			}
		},
		// Step trusts its inputs. This check runs at the host alone, before any peer confirms them.
		CheckInput: func(_ *arena, _ int, input *stick) match.Verdict {
			if input.tilt() > maxTilt {
				return match.Refuse(fmt.Sprintf("the stick is at %d, and a real one stops at %d", input.tilt(), maxTilt))
			}
			return match.Verdict{}
		},
	}
}

func (a *arena) init(setup match.Setup) {
	a.Random, a.Runners = fixedpoint.NewRand(setup.Seed), make([]runner, setup.Players)
	for i := range a.Runners {
		a.Runners[i].Pos = a.anywhere()
	}
	for i := range a.Coins {
		a.Coins[i] = a.anywhere()
	}
}

func (a *arena) anywhere() fixedpoint.Vec2 {
	return fixedpoint.Vec2{X: a.Random.Between(0, arenaSize), Y: a.Random.Between(0, arenaSize)}
}

func (a *arena) step(sticks []stick) {
	for player, s := range sticks {
		r := &a.Runners[player]
		s.move(&r.Pos)
		r.Fastest = max(r.Fastest, s.tilt())
		if coin := a.nearestCoin(r.Pos); coin.Within(r.Pos, coinReach) {
			r.Score++
			*coin = a.anywhere()
		}
	}
}

func (a *arena) nearestCoin(to fixedpoint.Vec2) *fixedpoint.Vec2 {
	nearest := &a.Coins[0]
	for i := range a.Coins {
		if to.Nearer(a.Coins[i], *nearest) {
			nearest = &a.Coins[i]
		}
	}
	return nearest
}

func (a *arena) leader() (player int, coins int32) {
	for i, r := range a.Runners {
		if r.Score > coins {
			player, coins = i, r.Score
		}
	}
	return player, coins
}
