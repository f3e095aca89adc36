package main

import (
	"math"

	"github.com/framelock-go/framelock/fixedpoint"
)

// cheater is the player whose client has been tampered with.
const cheater = 0

// bot runs for the nearest coin that it sees. For two frames in three, the cheater pushes its
// stick further than a real one goes.
func bot(a *arena, player int, frame int64) stick {
	if player == cheater && frame%30 < 20 {
		return stick{X: math.MaxInt8}
	}
	pos := a.Runners[player].Pos
	way := a.nearestCoin(pos).Sub(pos)
	return stick{toward(way.X), toward(way.Y)}
}

func toward(distance fixedpoint.Fixed) int8 {
	if distance.Abs() < coinReach/2 {
		return 0
	}
	return int8(distance.Sign()) * maxTilt
}
