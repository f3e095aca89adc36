// Package view turns a battle into what a screen needs, and a place on the screen into a unit.
// It only reads the state, so it may use floats.
package view

import (
	"encoding/binary"
	"math"

	"github.com/framelock-go/framelock/examples/skirmish/battle"
	"github.com/framelock-go/framelock/fixedpoint"
	"github.com/framelock-go/framelock/fixedpoint/pool"
)

// Sprites appends ten little-endian float32 values for each unit, which static/sprites.js names.
// Thousands of units at each refresh would be too many for JSON.
//
// Each unit is that fraction of the way from where it stood in the state before, so that 20 frames
// a second are smooth on any screen. Only the player's own selection shows.
func Sprites(dst []byte, before, now *battle.World, fraction float64, player int) []byte {
	if before.Time == now.Time {
		fraction = 1 // paused: arrows must hang in the air
	}
	part := fixedpoint.FromFloat64(fraction)
	for id, u := range now.Units.All() {
		at, stats := u.Pos, u.Kind.Stats()
		if was := before.Units.Get(id); was != nil {
			at = was.Pos.Lerp(u.Pos, part)
		}
		facing, struck := now.Field.Hill.Center, math.Inf(1)
		if target := now.Units.Get(u.Target); target != nil {
			facing = target.Pos
			if u.Reload > 0 && u.Pos.Within(facing, stats.Range+fixedpoint.One) {
				struck = float64(stats.Reload-u.Reload) + fraction
			}
		} else if u.Order != battle.Guard {
			facing = u.Goal
		}
		selected := 0.0
		if u.Selected && int(u.Owner) == player {
			selected = 1
		}
		for _, value := range [...]float64{
			float64(id.Slot()), at.X.Float64(), at.Y.Float64(), facing.X.Float64(), facing.Y.Float64(),
			float64(u.Owner), float64(u.Kind), float64(u.Health) / float64(stats.Health), struck, selected,
		} {
			dst = binary.LittleEndian.AppendUint32(dst, math.Float32bits(float32(value)))
		}
	}
	return dst
}

// Pick returns the player's own unit and the enemy's that are nearest to a pointer, if within its reach.
func Pick(w *battle.World, player int, pointer fixedpoint.Circle) (own, enemy pool.ID) {
	for id, u := range w.Units.All() {
		best := &enemy
		if int(u.Owner) == player {
			best = &own
		}
		if rival := w.Units.Get(*best); pointer.Contains(u.Pos) && (rival == nil || pointer.Center.Nearer(u.Pos, rival.Pos)) {
			*best = id
		}
	}
	return own, enemy
}

// Selects reports whether a finger's tap on a unit of the player's own means to select it, and not to
// give an order there. A finger is wider than a unit, so once some are selected it must be squarely
// on one that is not.
func Selects(w *battle.World, own pool.ID, tap battle.Vec) bool {
	tapped := w.Units.Get(own)
	if tapped == nil {
		return false
	}
	for _, u := range w.Units.All() {
		if u.Selected && u.Owner == tapped.Owner {
			return !tapped.Selected && tapped.Pos.Within(tap, fixedpoint.Half)
		}
	}
	return true
}
