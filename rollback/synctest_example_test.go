package rollback_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/framelock-go/framelock/internal/testkit/rig"
	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/rollback"
)

var soundGame = rig.Rules{}.Game()

func TestSync(t *testing.T) { rollback.SyncTest(t, soundGame) }

func ExampleSyncTrial() {
	type World struct{ Jumps int }
	type Pad struct{ Jump bool }

	var held bool // belongs in World
	game := match.Game[World, Pad]{Step: func(w *World, t *match.Tick[Pad]) {
		if t.Inputs[0].Jump && !held {
			w.Jumps++
		}
		held = t.Inputs[0].Jump
	}}

	err := rollback.SyncTrial[World, Pad]{
		Game:  game,
		Input: func(_ *World, _ int, frame int64) Pad { return Pad{Jump: frame >= 30} },
	}.Run()
	if found, ok := errors.AsType[*rollback.SyncError](err); ok {
		fmt.Printf("frame %d: %v: %+v\n", found.Frame, found.Fault, found.Differences)
	}
	// Output: frame 31: state is kept outside the snapshot: [{Path:Jumps A:1 B:0}]
}
