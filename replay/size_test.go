package replay_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/internal/record"
	"github.com/framelock-go/framelock/internal/testkit/rig"
	"github.com/framelock-go/framelock/match"
)

func keyFramesOf(t *testing.T, file []byte) (frames []int64) {
	f, err := record.Open(bytes.NewReader(file), int64(len(file)))
	require.NoError(t, err)
	for _, key := range f.Keys {
		frames = append(frames, key.Frame)
	}
	return frames
}

func TestKeyFramesLieFurtherApartTheLargerTheyAre(t *testing.T) {
	small, _ := recorded(t, rig.Rules{Frames: 1900, Terrain: 30 << 10}.Game(), match.Config{})
	assert.Equal(t, []int64{0, 600, 1200, 1800, 1900}, keyFramesOf(t, small))

	game := rig.Rules{Frames: 1900, Terrain: 100 << 10}.Game()
	large, hashes := recorded(t, game, match.Config{})
	frames := keyFramesOf(t, large)
	require.Len(t, frames, 3)
	assert.InDelta(t, 25*60, frames[1], 30, "100 KiB is 25 seconds' worth")

	r := opened(t, game, large)
	require.NoError(t, r.Verify())
	for _, frame := range []int64{frames[1] + 2, frames[1], frames[1] - 1} {
		require.NoError(t, r.SeekTo(frame))
		assert.Equal(t, hashes[frame], r.Hash())
	}
}

func TestAMatchThatEndsWhileAKeyFrameIsBeingCompressedKeepsIt(t *testing.T) {
	type field struct {
		Day   int
		Grass [1 << 18]byte
	}
	for last := 600; last < 612; last += 3 {
		game := match.Game[field, int8]{Step: func(f *field, tick *match.Tick[int8]) {
			f.Day++
			if f.Day == last {
				tick.Finish()
			}
		}}
		var file bytes.Buffer
		playLocally(t, game, match.Config{Record: &file}, func(int, int64) int8 { return 0 }, nil)
		assert.Contains(t, keyFramesOf(t, file.Bytes()), int64(600))
		require.NoError(t, opened(t, game, file.Bytes()).Verify(), "to frame %d", last)
	}
}

func TestCommandsAndStatesAreCompressed(t *testing.T) {
	var file bytes.Buffer
	game := meadowGame
	game.Step = func(m *meadow, tick *match.Tick[crook]) {
		tick.Commands = nil
		meadowGame.Step(m, tick)
	}
	game.Init = func(m *meadow, _ match.Setup) { m.Said = []string{strings.Repeat("green grass, ", 2000)} }
	playLocally(t, game, match.Config{Record: &file}, func(int, int64) crook { return crook{} }, func(s match.Session[meadow, crook]) {
		_ = s.Send(0, say{fmt.Sprint("the flock is on the hill, and all is well on day ", s.Frame())}) // refused after the finish
	})
	assert.Less(t, file.Len(), 620*55/2)
	require.NoError(t, opened(t, game, file.Bytes()).Verify())
}

func TestLargeSettingsAreRecorded(t *testing.T) {
	game, settings := rig.Rules{Frames: 5}.Game(), strings.Repeat("x", 5<<20)
	file, _ := recorded(t, game, match.Config{Settings: settings})
	r := opened(t, game, file)
	require.NoError(t, r.Verify())
	assert.Len(t, r.Info().Setup.Settings, len(settings))
}

func TestASettingSpacesKeyFramesWhateverTheirSize(t *testing.T) {
	game := rig.Rules{Frames: 10, Terrain: 200 << 10}.Game()
	file, _ := recorded(t, game, match.Config{KeyFrameEvery: 3})
	assert.Equal(t, []int64{0, 3, 6, 9, 10}, keyFramesOf(t, file))
	require.NoError(t, opened(t, game, file).Verify())
}
