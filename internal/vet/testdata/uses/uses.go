// Package uses calls into other modules.
package uses

import (
	"example.com/physics/v2"
	"github.com/hajimehoshi/ebiten/v2"
	"github.com/hajimehoshi/ebiten/v2/inpututil"

	"game/uses/input"

	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/snapshot"
)

type World struct {
	Space *physics.Space
	N     int
}

var jumping bool

var Game = match.Game[World, bool]{Snapshot: []snapshot.Rule{snapshot.Floats()}, Step: func(w *World, _ *match.Tick[bool]) {
	w.Space.Step()                          // want 3 findings on the clock, writes outside the state
	w.N = physics.Stamp() + physics.Stamp() // want physics.Stamp leads into a dependency, to physics.go:27: time.Now
	w.N = physics.Stamp()                   // want physics.Stamp leads
	w.N = physics.Stamp()                   //framelock:ignore it is overwritten
	w.N = physics.Started                   // want the value of physics.Started leads
	w.N = w.Space.Count() + ebiten.TPS()

	_ = ebiten.IsKeyPressed(1)                  // want reads a device
	_ = inpututil.IsKeyJustPressed(1)           // want reads a device
	w.N, _ = ebiten.CursorPosition()            // want reads a device
	w.N = ebiten.StandardGamepadAxisValue(0, 0) // want reads a device
	w.N = ebiten.ActualTPS()                    // want clock
	_ = jumping && ebiten.Running()
	_ = ebiten.NewImage(1, 1)
	_ = input.Current().Held()
	input.Current().Clear() // want write to current
}}

func Update() {
	input.Current().Update()
	jumping = ebiten.IsKeyPressed(2) // want reads a device
	_ = ebiten.IsKeyPressed(3)
}

type app struct{}

func (app) Update() int { return ebiten.ActualTPS() }

func Main() { ebiten.RunGame(app{}) }
