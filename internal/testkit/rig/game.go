// Package rig is the test bench of the protocol: one small game, and a match of any number of peers
// that play it in virtual time. While it runs, it holds every peer to what a session promises.
package rig

import (
	"math/rand/v2"
	"slices"

	"github.com/framelock-go/framelock/fixedpoint"
	"github.com/framelock-go/framelock/internal/ledger/field"
	"github.com/framelock-go/framelock/match"
)

// World is the test game's state. Sum depends on all that every step has seen.
type World struct {
	Frame   int64
	Sum     uint64
	Units   [20]Unit
	Trail   []uint16 // grows and shrinks
	Scratch int32    // overwritten by each step, so a fault in it lasts one frame
	Terrain []byte   // as large as a test likes, and does not compress
}

// Unit is something for a difference to be found in.
type Unit struct {
	HP int32
	X  fixedpoint.Fixed
}

// Pad is the test game's input.
type Pad struct {
	Stick int8
	Fire  bool
}

// Order is a command. A player numbers its own from 0.
type Order struct {
	Serial int
	Data   []byte
}

// Stop is a command that finishes the match.
type Stop struct{}

// Shot is the effect of a Fire that is held on every eighth frame.
type Shot struct{ Player int }

// Rules are the test game's parameters.
type Rules struct {
	Frames  int64 // the match finishes at this state; 0 means only on a Stop
	Terrain int
}

// Game returns the test game.
func (r Rules) Game() match.Game[World, Pad] {
	return match.Game[World, Pad]{Name: "rig/1", Init: r.init, Step: r.step, Commands: []any{Order{}, Stop{}}}
}

func (r Rules) init(w *World, setup match.Setup) {
	w.Sum = field.Mix(setup.Seed, uint64(setup.Players))
	for _, choice := range setup.Choices {
		w.mix([]byte(choice))
	}
	for i := range w.Units {
		w.Units[i].HP = 40
	}
	if r.Terrain > 0 {
		w.Terrain = make([]byte, r.Terrain)
		_, _ = rand.NewChaCha8([32]byte{}).Read(w.Terrain) // never fails
	}
}

func (w *World) mix(data []byte) {
	w.Sum = field.Mix(w.Sum, uint64(len(data)))
	for _, b := range data {
		w.Sum = w.Sum*31 + uint64(b)
	}
}

func (r Rules) step(w *World, t *match.Tick[Pad]) {
	w.Frame, w.Scratch = w.Frame+1, int32(t.Frame)
	for player, pad := range t.Inputs {
		word := uint64(uint8(pad.Stick)) << 2
		if pad.Fire {
			if word |= 2; t.Frame%8 == 0 {
				t.Emit(Shot{player})
			}
		}
		if t.Present(player) {
			word |= 1
		}
		w.Sum = field.Mix(w.Sum, word)
		w.Units[player%len(w.Units)].X += fixedpoint.Fixed(pad.Stick) * (fixedpoint.One / 64)
	}
	for _, arrival := range t.Arrivals {
		w.mix(append([]byte(arrival.Choice), byte(arrival.Player)))
	}
	for _, command := range t.Commands {
		w.Sum = field.Mix(w.Sum, uint64(command.Player))
		if order, ok := command.Value.(Order); ok {
			w.mix(order.Data)
		} else {
			t.Finish()
		}
	}
	if w.Trail = append(w.Trail, uint16(w.Sum)); t.Frame%7 == 0 {
		w.Trail = slices.Delete(w.Trail, 0, min(len(w.Trail), 7))
	}
	if w.Frame == r.Frames {
		t.Finish()
	}
}

// PadAt returns a player's input for a frame. It changes about every fourth frame.
func PadAt(seed uint64, player int, frame int64) Pad {
	key := field.Mix(seed, uint64(player))
	word := field.Mix(key, uint64((frame+int64(key%4))/4))
	return Pad{Stick: int8(word) / 2, Fire: word>>8&3 == 0}
}
