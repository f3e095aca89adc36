package pace

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

// run calls a clock at a rate for a time, each call up to jitter late, and returns each call's frames.
func run(c *Clock, hz float64, length, jitter time.Duration) (frames []int) {
	random := rand.New(rand.NewPCG(1, 1))
	var last time.Duration
	for i := 1; last < length; i++ {
		now := time.Duration(float64(i)*1e9/hz) + time.Duration(random.Float64()*float64(jitter))
		c.Called(now - last)
		frames, last = append(frames, c.Advance(now-last)), now
	}
	return frames
}

func total(frames []int) (sum int) {
	for _, n := range frames {
		sum += n
	}
	return sum
}

func TestTheClockKeepsItsRateAtAnyLoopRate(t *testing.T) {
	for _, hz := range []float64{7, 30, 57, 60, 64, 144} {
		c := NewClock(60)
		assert.InDelta(t, 3600, total(run(&c, hz, time.Minute, 0)), 9, "%v Hz", hz)
	}
}

func TestALoopAtTheFrameRateStepsOnceInEachCallDespiteJitter(t *testing.T) {
	c := NewClock(60)
	frames := run(&c, 60, time.Minute, 6*time.Millisecond)
	assert.Equal(t, [2]int{1, 1}, [2]int{slices.Min(frames), slices.Max(frames)})
}

func TestAHitchIsMadeUpForInBoundedSteps(t *testing.T) {
	c := NewClock(60)
	assert.Equal(t, 15, c.Advance(time.Minute))
	assert.Equal(t, 46+60, total(run(&c, 60, time.Second-time.Millisecond, 0)), "it owes a second at most")
}

func TestAFollowingClockBendsToASmallLeadAndJumpsALargeOne(t *testing.T) {
	c := NewClock(60)
	c.Follow(&Lead{Frames: 3, Known: true}, 1)
	assert.InDelta(t, maxBend, c.Slow, 1e-9)
	assert.Zero(t, c.Owed())

	c = NewClock(60)
	c.Follow(&Lead{Frames: -30, Known: true}, 1)
	assert.Zero(t, c.Slow)
	assert.InDelta(t, 30, c.Owed(), 1e-9)
}

func TestOnlyAClockThatIsClearlyAheadSlowsDown(t *testing.T) {
	var s Slowdown
	assert.Zero(t, s.Slow(0.5, 1))
	assert.Zero(t, s.Slow(-5, 1))
	assert.InDelta(t, maxBend, s.Slow(5, 1), 1e-9)
}
