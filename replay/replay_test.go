package replay_test

import (
	"io"
	"io/fs"
	"math/rand/v2"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/internal/testkit/rig"
	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/replay"
	"github.com/framelock-go/framelock/snapshot"
)

func TestPlayingGivesEveryStateAndInputOfTheMatch(t *testing.T) {
	game := rig.Rules{Frames: 1500}.Game()
	file, hashes := recorded(t, game, match.Config{Settings: "stage=2", Choices: map[int]string{1: "red"}})
	r := opened(t, game, file)

	info := r.Info()
	assert.Contains(t, info.Platform, "go1.")
	assert.Equal(t, replay.Info{
		Game: "rig/1", Mode: "lockstep", Platform: info.Platform, TickRate: 60,
		Setup: match.Setup{Players: 2, Seed: 42, Settings: "stage=2", Choices: []string{"", "red"}},
		Last:  1500, Duration: 25 * time.Second, Finished: true, Hash: hashes[1500],
	}, info)

	shots := 0
	for frame := range info.Last {
		require.Equal(t, hashes[frame], r.Hash(), "frame %d", frame)
		tick, err := r.Step()
		require.NoError(t, err)
		require.Equal(t, []rig.Pad{pad(0, frame), pad(1, frame)}, tick.Inputs)
		shots += len(tick.Effects())
	}
	assert.Positive(t, shots)
	assert.Equal(t, info.Hash, r.Hash())
	_, err := r.Step()
	assert.Same(t, io.EOF, err)
}

func TestASeekInEitherDirectionTakesUnder600Steps(t *testing.T) {
	game := rig.Rules{Frames: 2000}.Game()
	file, hashes := recorded(t, game, match.Config{})
	steps := 0
	r := opened(t, after(game, func(*rig.World, *testTick) { steps++ }), file)

	targets := []int64{2000, 0, 599, 600, 601, 600, 599, 1199, 1999, 1800, 1800}
	for random := rand.New(rand.NewPCG(1, 1)); len(targets) < 100; {
		targets = append(targets, random.Int64N(2001))
	}
	for _, frame := range targets {
		steps = 0
		require.NoError(t, r.SeekTo(frame))
		require.Equal(t, frame, r.Frame())
		require.Equal(t, hashes[frame], r.Hash(), "frame %d", frame)
		require.Less(t, steps, 600)
	}

	require.NoError(t, r.SeekTo(500))
	steps = 0
	require.NoError(t, r.SeekTo(503))
	assert.Equal(t, 3, steps, "a short way ahead is stepped from where the replay is")
	for _, frame := range []int64{-1, 2001} {
		require.ErrorContains(t, r.SeekTo(frame), "the frames are 0 to 2000")
		assert.Equal(t, hashes[503], r.Hash())
	}
}

func TestAReplayThatStartsFromASavedStateHoldsIt(t *testing.T) {
	codec, err := snapshot.NewCodec[rig.World]()
	require.NoError(t, err)
	saved := rig.World{Frame: 5000, Sum: 99, Trail: []uint16{1, 2, 3}}
	game := rig.Rules{Frames: 5100}.Game()
	file, hashes := recorded(t, game, match.Config{StartState: codec.Append(nil, &saved)})

	r := opened(t, game, file)
	assert.Equal(t, codec.Hash(&saved), r.Hash())
	require.NoError(t, r.Verify())
	assert.Equal(t, hashes[100], r.Hash())
}

func TestAFileOnDiskIsWrittenOpenedAndClosed(t *testing.T) {
	game, path := rig.Rules{Frames: 700}.Game(), filepath.Join(t.TempDir(), "match.replay")
	_, err := replay.Open(game, path)
	require.ErrorIs(t, err, fs.ErrNotExist)
	_, err = replay.Open(game, filepath.Dir(path))
	require.ErrorContains(t, err, "it is a folder")

	w, err := replay.Create(path)
	require.NoError(t, err)
	events := playLocally(t, game, match.Config{Record: w}, pad, nil)
	require.NoError(t, w.Close())

	r, err := replay.Open(game, path)
	require.NoError(t, err)
	require.NoError(t, r.Verify())
	assert.Contains(t, events, match.Finished{Frame: r.Frame(), Hash: r.Hash()})
	require.NoError(t, r.Close())
	require.NoError(t, r.Close())
	assert.ErrorIs(t, r.SeekTo(0), fs.ErrClosed)
}

func TestAPanicInTheGameIsAnErrorAndLeavesNoTornState(t *testing.T) {
	game := rig.Rules{Frames: 100}.Game()
	file, hashes := recorded(t, game, match.Config{})
	armed := true
	r := opened(t, after(game, func(w *rig.World, _ *testTick) {
		if armed && w.Frame == 50 {
			panic(io.ErrNoProgress)
		}
	}), file)

	err := r.SeekTo(60)
	require.ErrorIs(t, err, io.ErrNoProgress)
	require.ErrorContains(t, err, "panicked at frame 49")
	armed = false
	_, err = r.Step()
	require.NoError(t, err)
	assert.Equal(t, hashes[50], r.Hash())
}
