package pool

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestPoolBehavesLikeAMapThatNeverReusesAKey(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	var p Pool[int]
	model, issued := map[ID]int{}, []ID{{}}
	for n := range 5000 {
		id := issued[max(len(issued)-1-r.IntN(60), 0)]
		want, alive := model[id]
		if value := p.Get(id); alive {
			require.Equal(t, want, *value)
		} else {
			require.Nil(t, value)
		}
		if r.IntN(3) > 0 {
			require.Equal(t, alive, p.Remove(id))
			delete(model, id)
		} else {
			id = p.Add(n)
			require.False(t, slices.Contains(issued, id))
			require.Equal(t, id, FromUint64(id.Uint64()))
			model[id], issued = n, append(issued, id)
		}
		require.Equal(t, len(model), p.Len())
	}
	seen, last := map[ID]int{}, -1
	for id, value := range p.All() {
		require.Greater(t, id.Slot(), last)
		seen[id], last = *value, id.Slot()
	}
	assert.Equal(t, model, seen)

	p.Clear()
	p.Add(1)
	for id := range model {
		require.Nil(t, p.Get(id))
	}
}

func TestMadeUpIDsFindNothing(t *testing.T) {
	var p Pool[int]
	p.Remove(p.Add(1))
	for _, id := range []ID{{}, {0, 2}, {1, 0}, {1, 1}, {99, 1}, {math.MaxUint32, math.MaxUint32}} {
		assert.Nil(t, p.Get(id))
		assert.False(t, p.Remove(id))
	}
}

func TestASlotThatRunsOutOfIDsIsRetired(t *testing.T) {
	var p Pool[int]
	first := p.Add(1)
	p.slots[0].generation = math.MaxUint32
	require.True(t, p.Remove(ID{0, math.MaxUint32}))
	for range 20 {
		p.Add(2)
	}
	assert.Nil(t, p.Get(first))
}

func TestALoopMayRemoveAndAdd(t *testing.T) {
	var p Pool[int]
	ids := []ID{p.Add(0), p.Add(1), p.Add(2), p.Add(3)}
	var met []int
	for id, value := range p.All() {
		if met = append(met, *value); id == ids[0] {
			p.Add(4)
			p.Remove(ids[0])
			p.Remove(ids[2])
		}
	}
	assert.Equal(t, []int{0, 1, 3, 4}, met)
}

// A state that was restored from a snapshot has other capacities than one that was played.
func TestEvenAStalePointerActsTheSameAtAnyCapacity(t *testing.T) {
	play := func(p Pool[int]) []int {
		first := p.Add(0)
		for range 50 {
			stale := p.Get(first)
			p.Add(0)
			*stale++
		}
		return p.values
	}
	assert.Equal(t, play(Pool[int]{}), play(Pool[int]{values: make([]int, 0, 99), slots: make([]slot, 0, 99)}))
}

func BenchmarkRemoveAddGet(b *testing.B) {
	var p Pool[[4]int64]
	ids := make([]ID, 1<<14)
	for i := range ids {
		ids[i] = p.Add([4]int64{})
	}
	for i := 0; b.Loop(); i = (i + 7919) % len(ids) {
		p.Remove(ids[i])
		ids[i] = p.Add([4]int64{})
		p.Get(ids[i])[0]++
	}
}
