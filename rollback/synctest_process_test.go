//go:build !js

package rollback_test

import (
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/internal/testkit/rig"
	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/rollback"
)

func TestSyncInProcesses(t *testing.T) {
	trial := rollback.SyncTrial[rig.World, rig.Pad]{Game: soundGame}
	if err := trial.RunInProcesses(t, 8); err != nil {
		t.Fatal(err)
	}
}

// inMapOrder is steady within a process, and differs between any two.
var inMapOrder = func() []int32 {
	numbers := map[int32]bool{}
	for i := range int32(100) {
		numbers[i] = true
	}
	return slices.Collect(maps.Keys(numbers))
}()

func TestATableInMapOrderShowsOnlyInAnotherProcess(t *testing.T) {
	trial := farmTrial{Frames: 400, Game: at100(func(f *farm, _ *farmTick) { f.Rows = slices.Clone(inMapOrder) })}
	require.NoError(t, trial.Run())
	t.Run("in Step", func(t *testing.T) {
		err := trial.RunInProcesses(t, 3)
		requireFault(t, err, rollback.DiffersByProcess, 100, "Rows[")
		require.ErrorContains(t, err, "in another process")
	})
	t.Run("in Init (a+b)", func(t *testing.T) {
		trial.Game.Init = func(f *farm, _ match.Setup) { f.Score = int64(os.Getpid()) }
		requireFault(t, trial.RunInProcesses(t, 2), rollback.DiffersByProcess, 0, "Score")
	})
}

func TestOtherProcessesGetTheSetUpAndTheInputsOfEachTrialInATest(t *testing.T) {
	t.Chdir(t.TempDir())
	game := farmGame(func(f *farm, t *farmTick) {
		f.Score += int64(t.Inputs[0].Stick) + int64(len(t.Arrivals))
		if f.Frame == 150 {
			t.Finish()
		}
	})
	game.Init = func(f *farm, setup match.Setup) {
		f.Score = int64(setup.Seed) + int64(setup.Settings[0]) + int64(len(setup.Choices[1]))
	}
	trial := farmTrial{Game: game, Frames: 400, Setup: match.Setup{Seed: 5, Settings: "\xff", Choices: []string{"", "\xfe"}}}
	require.NoError(t, trial.RunInProcesses(t, 2))

	trial.Input = func(*farm, int, int64) rig.Pad { return rig.Pad{Stick: int8(rand.Int())} }
	require.NoError(t, trial.RunInProcesses(t, 2))

	trial.Game = at100(func(f *farm, _ *farmTick) { f.Score = int64(os.Getpid()) })
	requireFault(t, trial.RunInProcesses(t, 2), rollback.DiffersByProcess, 100, "Score")
}

func TestAProcessThatCannotFollowSaysWhy(t *testing.T) {
	follows := os.Getenv("FRAMELOCK_SYNC_CALL") != ""
	trial := farmTrial{Frames: 200, Game: at100(func(*farm, *farmTick) {
		if follows {
			panic("no such row")
		}
	})}
	t.Run("a panic", func(t *testing.T) {
		require.ErrorContains(t, trial.RunInProcesses(t, 2), "in another process: the game panicked on its way to frame 100: no such row")
	})
	t.Run("a test that goes another way", func(t *testing.T) {
		require.False(t, follows, "the level is missing")
		require.ErrorContains(t, trial.RunInProcesses(t, 2), "the level is missing")
	})
	require.ErrorContains(t, trial.RunInProcesses(t, 1), "it takes 2 to 64")
}
