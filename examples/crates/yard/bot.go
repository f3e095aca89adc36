package yard

import "math"

// Bot returns the pad of a simple player, and only reads the world. It runs to the nearest crate, hooks
// it, and jumps into its own barge with it. When it is held up, it tries a jump.
func Bot(w *World, player int) Pad {
	if len(w.Crates) == 0 {
		return Pad{}
	}
	d := w.Dockers[player]
	heading := d.Side
	if d.Hooked == nil {
		crate, _ := d.nearest(w.Crates)
		heading = crate.Body.GetPosition().X - d.Body.GetPosition().X
	}
	heldUp := math.Abs(d.Body.GetLinearVelocity().X) < 0.5 && w.FramesLeft%90 < 10
	return Pad{Left: heading < 0, Right: heading > 0, Jump: heldUp, Hook: !heldUp}
}
