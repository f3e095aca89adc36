// Package quiet silences a call into another module, which calls it back.
package quiet

import (
	"math/rand/v2"

	"example.com/physics/v2"

	"github.com/framelock-go/framelock/match"
)

type World struct{}

func (*World) Touch(int) { _ = rand.Int() } // want physics.Space.Step > quiet.World.Touch

var Game = match.Game[World, bool]{Step: func(w *World, _ *match.Tick[bool]) {
	space := physics.Space{Listener: w}
	space.Step() //framelock:ignore it only counts and times itself
}}
