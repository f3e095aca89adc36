package fixedpoint

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestRandGivesTheReferenceStream(t *testing.T) {
	// SplitMix64's first two outputs for the seed 0.
	assert.Equal(t, Rand{0xe220a8397b1dcdaf, 0x6e789e6aa1b965f4}, NewRand(0))
	for _, r := range []Rand{{}, {1, 2}, NewRand(7)} {
		reference := rand.NewPCG(r.hi, r.lo)
		for range 1000 {
			require.Equal(t, reference.Uint64(), r.Uint64())
		}
	}
}

func TestRangesHaveNoBias(t *testing.T) {
	// For three quarters of 2^64, a remainder favours the first third and a bare product every third number.
	r, low, thirds := NewRand(1), 0, 0
	for range 30000 {
		n := r.Between(Min, 1<<62-1)
		if n < -1<<62 {
			low++
		}
		if uint64(n-Min)%3 == 0 {
			thirds++
		}
	}
	assert.InDelta(t, 10000, low, 400)
	assert.InDelta(t, 10000, thirds, 400)
}

func TestRangesReachBothEndsAndNoFarther(t *testing.T) {
	r, seen := NewRand(2), map[Vec2]bool{}
	for range 500 {
		seen[Vec2{r.Between(-1, 1), Fixed(r.IntN(2))}] = true
		require.True(t, r.Chance(One) && !r.Chance(0))
	}
	assert.Equal(t, map[Vec2]bool{{-1, 0}: true, {0, 0}: true, {1, 0}: true, {-1, 1}: true, {0, 1}: true, {1, 1}: true}, seen)
	twin := r
	assert.Equal(t, Fixed(twin.Uint64()), r.Between(Min, Max))
	assert.Panics(t, func() { r.IntN(0) })
	assert.Panics(t, func() { r.Between(1, 0) })
}

func TestShuffleGivesEveryOrderEquallyOften(t *testing.T) {
	r, counts := NewRand(3), map[[4]int]int{}
	for range 24000 {
		deck := [4]int{1, 2, 3, 4}
		r.Shuffle(len(deck), func(i, j int) { deck[i], deck[j] = deck[j], deck[i] })
		counts[deck]++
	}
	require.Len(t, counts, 24)
	for deck, n := range counts {
		assert.InDelta(t, 1000, n, 130, "%v", deck)
	}
}
