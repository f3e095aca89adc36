package main

import (
	"github.com/framelock-go/framelock/fixedpoint"
	"github.com/framelock-go/framelock/match"
)

// World is all that changes during a match.
type World struct {
	Knot  fixedpoint.Fixed // left of 0 is good for player 0
	Speed fixedpoint.Fixed
	Luck  fixedpoint.Rand
}

// Pad is what one player does on one frame.
type Pad struct{ Pull bool }

const (
	goal = 20 * fixedpoint.One
	grip = fixedpoint.One * 9 / 10
)

var game = match.Game[World, Pad]{
	Name: "tug/1",
	Init: func(w *World, setup match.Setup) { w.Luck = fixedpoint.NewRand(setup.Seed) },
	Step: step,
	// A pull lasts one frame, so the best guess for a pad that has not arrived is no pull.
	Predict: func(Pad, int) Pad { return Pad{} },
}

func step(w *World, t *match.Tick[Pad]) {
	for player, pad := range t.Inputs {
		if !pad.Pull {
			continue
		}
		strength := w.Luck.Between(fixedpoint.One/10, fixedpoint.One/5)
		if player == 0 {
			strength = -strength
		}
		w.Speed += strength
	}
	w.Knot += w.Speed
	w.Speed = w.Speed.Mul(grip)
	if w.Knot.Abs() >= goal {
		t.Finish()
	}
}
