package replay_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/internal/testkit/rig"
	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/replay"
)

func TestVerifyNamesTheFirstFrameThatTodaysCodePlaysDifferently(t *testing.T) {
	game := rig.Rules{Frames: 1300}.Game()
	at := func(frame int64, change func(*rig.World, *testTick)) testGame {
		return after(game, func(w *rig.World, t *testTick) {
			if w.Frame == frame {
				change(w, t)
			}
		})
	}
	heal := func(w *rig.World, _ *testTick) { w.Units[17].HP++ }
	otherInit := game
	otherInit.Init = func(w *rig.World, setup match.Setup) {
		game.Init(w, setup)
		heal(w, nil)
	}
	const healed = "Units[17].HP is 41 here and 40 in the file"

	for name, c := range map[string]struct {
		today     testGame
		hashEvery int
		frame     int64
		want      string
	}{
		"a lasting change": {at(777, heal), 1, 777, "frame 777 differs from the recording: by frame 1200, " + healed},
		"on a key frame":   {at(600, heal), 1, 600, "frame 600 differs from the recording: " + healed},
		"near the end":     {at(1250, heal), 1, 1250, "frame 1250 differs from the recording: by frame 1300, " + healed},
		"in Init":          {otherInit, 1, 0, "frame 0 differs from the recording: " + healed},
		"for one frame":    {at(777, func(w *rig.World, _ *testTick) { w.Scratch++ }), 1, 777, "frame 777 differs from the recording"},
		"with few hashes": {
			at(777, heal), 10, 780, "frame 780 differs from the recording: by frame 1200, " + healed + "; frame 770 was the last to agree",
		},
		"an early finish": {
			at(90, func(_ *rig.World, t *testTick) { t.Finish() }), 1, 90,
			"frame 90 differs from the recording: Tick.Finish is called here and not called in the file",
		},
		"no finish": {rig.Rules{}.Game(), 1, 1300, "frame 1300 differs from the recording: Tick.Finish is not called here and called in the file"},
		"a panic that follows from it": {after(at(777, heal), func(w *rig.World, _ *testTick) {
			if w.Frame == 800 {
				panic("astray")
			}
		}), 1, 777, "frame 777 differs from the recording"},
	} {
		t.Run(name, func(t *testing.T) {
			file, _ := recorded(t, game, match.Config{HashEvery: c.hashEvery})
			require.NoError(t, opened(t, game, file).Verify())

			r := opened(t, c.today, file)
			require.NoError(t, r.SeekTo(1200)) // Verify starts over from anywhere
			err := r.Verify()
			var diverged *replay.DivergedError
			require.ErrorAs(t, err, &diverged)
			assert.Equal(t, c.frame, diverged.Frame)
			assert.EqualError(t, err, "replay: "+c.want)
		})
	}
}
