package bench

import (
	"fmt"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/framelock-go/framelock/internal/record"
	"github.com/framelock-go/framelock/internal/testkit/allocations"
	"github.com/framelock-go/framelock/match"
)

// counter is a replay file that keeps only its length.
type counter int

func (c *counter) Write(p []byte) (int, error) {
	*c += counter(len(p))
	return len(p), nil
}

func allocatesNothing[S any](t *testing.T, name string, game match.Game[S, pad], v variant) {
	t.Run(name, func(t *testing.T) {
		const ticks = 2 * record.KeyInterval // with a replay's key frames in them
		table := newTable(t, game, v)
		table.play(ticks)
		before := table.total()
		assert.Zero(t, allocations.InSecondRun(func() { table.play(ticks) }), "allocations in %d ticks", ticks)
		if each := table.since(before, 2*ticks); !v.lockstep {
			assert.Greater(t, each.rolledBack, 0.3, "frames rolled back a tick")
		}
	})
}

func TestATickAllocatesNothing(t *testing.T) {
	w, replay := gameW[[4 * kib]byte](), new(counter)
	allocatesNothing(t, "workload W", w, variant{})
	if testing.Short() {
		return
	}
	allocatesNothing(t, "every 60th frame hashed", w, variant{hashEvery: 60})
	allocatesNothing(t, "lockstep", w, variant{lockstep: true})
	allocatesNothing(t, "8 peers", w, variant{peers: 8})
	allocatesNothing(t, "an authority", w, variant{peers: 4, authority: true, window: 16})
	allocatesNothing(t, "a large state", gameW[[100 * kib]byte](), variant{})
	allocatesNothing(t, "slices", gameOfArmies, variant{})
	allocatesNothing(t, "recording", w, variant{record: replay})
	assert.Greater(t, int(*replay), 8*4*kib, "bytes recorded")
	allocatesNothing(t, "all at once, while drawing", gameOfArmies, variant{peers: 8, record: replay, draw: true})
}

func TestATickSendsOnePacketOfAtMost24Bytes(t *testing.T) {
	const ticks = 3600
	table := newTable(t, gameW[[4 * kib]byte](), variant{})
	table.play(120)
	before := table.total()
	table.play(ticks)
	each := table.since(before, ticks)
	assert.InDelta(t, 1, each.packets, 0.001)
	assert.LessOrEqual(t, each.bytes, 24.0)
	t.Logf("%.4f packets and %.2f bytes a tick", each.packets, each.bytes)
}

func liveHeap() float64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC() // the second frees what the first took out of pools
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}

func holdsAtMostSixStates[S any](t *testing.T, name string, game match.Game[S, pad], v variant) {
	t.Run(fmt.Sprintf("%s, window %d", name, v.window), func(t *testing.T) {
		empty := liveHeap()
		table := newTable(t, game, v)
		table.play(4*v.lag + 60)
		states := (liveHeap() - empty) / float64(table.peers) / mib
		assert.LessOrEqual(t, states, 6.0)
		assert.GreaterOrEqual(t, table.sessions[0].Stats().DeepestRollback, v.lag-1)
		t.Logf("a peer holds %.2f times the state", states)
	})
}

func TestAPeerHoldsAtMostSixTimesAMebibyteState(t *testing.T) {
	holdsAtMostSixStates(t, "array", gameW[[mib]byte](), variant{window: 8, lag: lag})
	if testing.Short() {
		return
	}
	holdsAtMostSixStates(t, "array, drawing", gameW[[mib]byte](), variant{window: 8, lag: lag, draw: true})
	holdsAtMostSixStates(t, "padded structs", paddedW(mib), variant{window: 8, lag: lag})
	holdsAtMostSixStates(t, "slice, drawing", sliceW(mib), variant{window: 8, lag: lag, draw: true})
	holdsAtMostSixStates(t, "array, drawing", gameW[[mib]byte](), variant{window: match.MaxDelay, lag: 100, draw: true})
}
