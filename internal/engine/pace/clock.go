package pace

import (
	"math"
	"time"
)

// Clock turns the times of a game loop's calls into whole frames, and bends its speed by a few
// percent to stay with the other peers.
type Clock struct {
	// Slow is the share of its speed that the clock gives up. It is negative to gain on others.
	Slow float64
	// Budget, unless it is 0, is the most frames that the game lets one call step.
	Budget int

	period    time.Duration
	perSecond int
	owed      float64 // frames due and not yet handed out; negative while ahead
	loop      float64 // the mean time between calls, in seconds
	lock      phaseLock
}

// NewClock returns a clock that expects to be called once a frame.
func NewClock(perSecond int) Clock {
	c := Clock{loop: 1 / float64(perSecond)}
	c.SetRate(perSecond)
	return c
}

// SetRate sets the frames a second.
func (c *Clock) SetRate(perSecond int) {
	c.perSecond, c.period = perSecond, time.Second/time.Duration(perSecond)
}

// Rate returns the frames a second.
func (c *Clock) Rate() int { return c.perSecond }

// Period returns the time of one frame.
func (c *Clock) Period() time.Duration { return c.period }

// Frames returns a time in frames.
func (c *Clock) Frames(d time.Duration) float64 { return float64(d) * 1e-9 * float64(c.perSecond) }

// LoopTime returns the mean time between calls.
func (c *Clock) LoopTime() time.Duration { return time.Duration(c.loop * 1e9) }

// MaxSteps returns the most frames for any peer to step in one call: a quarter of a second's.
func (c *Clock) MaxSteps() int { return max(4, c.perSecond/4) }

// StepsAllowed is MaxSteps within this peer's budget.
func (c *Clock) StepsAllowed() int {
	if c.Budget > 0 {
		return min(c.Budget, c.MaxSteps())
	}
	return c.MaxSteps()
}

// Called notes the time since the last call. One hitch hardly moves the mean.
func (c *Clock) Called(gap time.Duration) {
	c.loop += (min(float64(gap)*1e-9, 2*c.loop+1e-3) - c.loop) / 32
	if !c.nearRate() {
		c.lock.sliding = true
		return
	}
	wasInStep := c.inStep()
	c.lock.called(c.Frames(gap))
	if wasInStep && !c.inStep() {
		c.owed = max(c.owed, 1) // Fraction has been 1 so far, and the picture must not jump back
	}
}

// nearRate reports whether the loop runs so near the frame rate that most calls step one frame.
func (c *Clock) nearRate() bool { return math.Abs(c.loop*float64(c.perSecond)-1) < 0.05 }

// inStep reports whether the loop runs at the frame rate, so that there is nothing to interpolate.
func (c *Clock) inStep() bool { return !c.lock.sliding }

// Advance lets time pass and returns the frames to step now. It owes a second at most.
func (c *Clock) Advance(gap time.Duration) int {
	c.owed = max(c.owed, min(c.owed+c.Frames(gap)*(1-c.Slow), float64(c.perSecond)+1))
	// A loop at or near the frame rate would step 0, 2, 0, 2 as its jitter crosses a frame's edge,
	// which the player sees as judder. So it keeps to one frame a call for as long as it can.
	frames := int(c.owed + 1e-3)
	switch {
	case c.inStep() && c.owed > 0.1 && c.owed < 1.9:
		frames = 1
	case c.inStep():
		frames = int(c.owed + 0.5)
	case c.nearRate() && c.owed > 0.8 && c.owed < 2.2:
		frames = 1
	}
	frames = max(0, min(frames, c.StepsAllowed()))
	c.owed -= float64(frames)
	return frames
}

// Owed returns the frames, whole and part, that are due and not yet handed out.
func (c *Clock) Owed() float64 { return c.owed }

// Phase is Owed as another peer would notice it. A loop in step acts on whole frames only. Any other
// sends in the first call after a frame is due, so its packets are late by half a call on average.
func (c *Clock) Phase() float64 {
	if c.inStep() {
		return math.Trunc(c.owed)
	}
	return c.owed - min(1, c.loop*float64(c.perSecond))/2
}

// Shift moves the clock on by some frames, or back.
func (c *Clock) Shift(frames float64) { c.owed += frames }

// DropOwed drops the whole frames that are owed: time spent waiting for a peer is not made up for.
func (c *Clock) DropOwed() {
	if c.owed >= 1 {
		c.owed -= math.Floor(c.owed)
	}
}

// Fraction returns the part of a frame that has passed since the last was handed out.
func (c *Clock) Fraction() float64 {
	if c.inStep() {
		return 1
	}
	return max(0, min(1, c.owed))
}
