package replay_test

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/internal/testkit/rig"
	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/replay"
)

// recordLong records a game whose state is 4 KiB that do not compress.
func recordLong(t testing.TB, frames int64) (game testGame, path string, size int64) {
	game, path = rig.Rules{Frames: frames, Terrain: 4 << 10}.Game(), filepath.Join(t.TempDir(), "long.replay")
	w, err := replay.Create(path)
	require.NoError(t, err)
	playLocally(t, game, match.Config{Record: w}, pad, nil)
	require.NoError(t, w.Close())
	info, err := os.Stat(path)
	require.NoError(t, err)
	return game, path, info.Size()
}

// openMeasured returns an open replay and the heap that it holds on to.
func openMeasured(t testing.TB, game testGame, path string) (r *testReplay, held int64) {
	heap := func() int64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.GC() // the first only empties the pools
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	before := heap()
	r, err := replay.Open(game, path)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, r.Close()) })
	return r, heap() - before
}

func TestOpeningHoldsLittleOfALongFile(t *testing.T) {
	game, path, size := recordLong(t, 10*60*60)
	_, held := openMeasured(t, game, path)
	assert.Less(t, held, size/10)
}

func BenchmarkAnHour(b *testing.B) {
	const frames = 60 * 60 * 60
	game, path, size := recordLong(b, frames)
	steps := 0
	r, held := openMeasured(b, after(game, func(*rig.World, *testTick) { steps++ }), path)

	b.Run("open", func(b *testing.B) {
		b.ReportAllocs()
		for b.Loop() {
			r, err := replay.Open(game, path)
			require.NoError(b, err)
			require.NoError(b, r.Close())
		}
		b.ReportMetric(float64(size), "file-B")
		b.ReportMetric(float64(held), "held-B")
	})
	b.Run("seek", func(b *testing.B) {
		random, most := rand.New(rand.NewPCG(1, 1)), 0
		for b.Loop() {
			steps = 0
			require.NoError(b, r.SeekTo(random.Int64N(frames+1)))
			most = max(most, steps)
		}
		require.LessOrEqual(b, most, 600)
		b.ReportMetric(float64(most), "most-steps")
	})
	b.Run("verify", func(b *testing.B) {
		for b.Loop() {
			require.NoError(b, r.Verify())
		}
	})
}
