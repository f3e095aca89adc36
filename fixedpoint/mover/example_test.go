package mover_test

import (
	"fmt"

	"github.com/framelock-go/framelock/fixedpoint"
	"github.com/framelock-go/framelock/fixedpoint/mover"
)

const px = fixedpoint.One

func at(x, y int) fixedpoint.Vec2 {
	return fixedpoint.Vec2{X: fixedpoint.FromInt(x), Y: fixedpoint.FromInt(y)}
}

func box(left, bottom, right, top int) fixedpoint.Shape {
	return fixedpoint.Box{Min: at(left, bottom), Max: at(right, top)}.Shape()
}

// World is the state of a little platformer.
type World struct {
	Hero   mover.Body
	Solids []mover.Solid
}

const lift = 3 // its index in Solids

var names = [...]string{"floor", "ramp", "ledge", "lift", "wall", "shelf"}

func newWorld() World {
	return World{
		Hero: mover.Body{Shape: box(-8, 0, 8, 32), Position: at(21, 0), StepHeight: 8 * px},
		Solids: []mover.Solid{
			{Shape: box(0, -16, 400, 0)},
			{Shape: fixedpoint.MustPolygon(at(60, 0), at(160, 50), at(160, 0))},
			{Shape: box(160, 0, 240, 58)},
			{Shape: box(240, 50, 320, 58)},
			{Shape: box(320, 0, 400, 220)},
			{Shape: box(250, 170, 320, 174), OneWay: true},
		},
	}
}

func (w *World) step(stick fixedpoint.Fixed, jump bool) {
	// Solids move first, and say by how much. This lift rises to 120 while the hero is on it.
	platform := &w.Solids[lift]
	platform.Motion = fixedpoint.Vec2{}
	if w.Hero.Ground.Touching && w.Hero.Ground.Solid == lift && platform.Shape.Bounds().Max.Y < 120*px {
		platform.Motion.Y = px
	}
	platform.Shape = platform.Shape.Move(platform.Motion)

	w.Hero.Velocity.X = stick * 3
	w.Hero.Velocity.Y -= px / 2 // gravity
	if jump && w.Hero.Ground.Touching {
		w.Hero.Velocity.Y = 9 * px
	}
	w.Hero.Move(w.Solids)
}

// The hero runs right: up a ramp, up a step and onto a lift. Then it jumps through a one-way shelf.
func Example() {
	w := newWorld()
	was := ""
	for frame := range 200 {
		w.step(fixedpoint.One, frame == 150)

		now := "in the air"
		if w.Hero.Ground.Touching {
			now = "on the " + names[w.Hero.Ground.Solid]
		}
		if w.Hero.Wall.Touching {
			now += ", against the " + names[w.Hero.Wall.Solid]
		}
		if now != was {
			fmt.Printf("frame %3d at %.1f: %s\n", frame, w.Hero.Position, now)
		}
		was = now
	}
	// Output:
	// frame   0 at {24.0 0.0}: on the floor
	// frame  10 at {54.0 1.0}: on the ramp
	// frame  43 at {153.0 58.0}: on the ledge
	// frame  75 at {249.0 58.0}: on the lift
	// frame  96 at {312.0 79.0}: on the lift, against the wall
	// frame 150 at {312.0 129.0}: in the air, against the wall
	// frame 179 at {312.0 174.0}: on the shelf, against the wall
}
