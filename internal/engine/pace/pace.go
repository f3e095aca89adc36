// Package pace decides when a frame is due and how late inputs are. It has the session's time, the
// clock that turns time into frames, the steering that keeps clocks together, and the seam to the
// two modes, which pick the delay and the window.
package pace

import (
	"time"

	"github.com/framelock-go/framelock/match"
)

const (
	planInterval = 250 * time.Millisecond

	// A delay picked from a handshake that met a hitch is picked again, if within settleTime the
	// network proves better by settleFrames, or at any time by farFrames.
	settleTime   = 3 * time.Second
	settleFrames = 3
	farFrames    = 12
)

// Pace is one session's timing.
type Pace struct {
	// Now is the session's own time. It counts an unusual gap between two Updates as one second at
	// most, since a peer that was not listening cannot blame the others for silence.
	Now time.Duration
	// Gap is what the present Update has added to Now.
	Gap time.Duration
	// Real is Now with every gap counted in full.
	Real time.Duration

	Clock Clock
	// Due is the state that the clock has come to.
	Due int64
	// Paused is set until the role lets the clock go.
	Paused bool
	// Held is set while a local game has stopped the clock. Then only HeldFrames more become due.
	Held       bool
	HeldFrames int
	// Following is set while the clock follows another peer's. Then it runs on through a stall.
	Following bool
	// Stalled is set if the last Update could not step a frame that was due.
	Stalled bool
	// Moved is set once a frame has been due.
	Moved bool

	Policy        Policy
	Delay, Window int
	// Counts holds the rollbacks, stalls and replaced inputs so far.
	Counts match.Stats

	called       bool
	countedStall bool
	nextPlan     time.Duration
	pickedAt     time.Duration
	pickedFor    int // the network's FramesToHide when the delay was picked
}

// New returns the timing of a session that has not been updated yet.
func New(tickRate int, policy Policy) *Pace { return &Pace{Clock: NewClock(tickRate), Policy: policy} }

// Tick lets the time since the last Update pass.
func (p *Pace) Tick(gap time.Duration) {
	if p.called {
		p.Clock.Called(gap)
	}
	p.called = true
	p.Gap = min(gap, max(time.Second, 2*p.Clock.LoopTime()))
	p.Real += gap
	p.Now += p.Gap
}

// FramesDue lets time pass on the clock, and returns the frames to step now.
func (p *Pace) FramesDue(gap time.Duration) int {
	if !p.Held {
		return p.Clock.Advance(gap)
	}
	frames := min(p.HeldFrames, p.Clock.StepsAllowed())
	p.HeldFrames -= frames
	return frames
}

// GapFrames returns Gap in frames.
func (p *Pace) GapFrames() float64 { return p.Clock.Frames(p.Gap) }

// JumpTo moves the clock on to a frame, unless it is there already.
func (p *Pace) JumpTo(frame int64) { p.Clock.Shift(max(0, float64(frame-p.Due)-p.Clock.Owed())) }

// CountRollback counts a rollback of some frames.
func (p *Pace) CountRollback(frames int) {
	p.Counts.Rollbacks++
	p.Counts.RolledBack += int64(frames)
	p.Counts.DeepestRollback = max(p.Counts.DeepestRollback, frames)
}

// CountStall notes, once in each Update, whether the player sees a stall.
func (p *Pace) CountStall(stalling bool) {
	if p.countedStall {
		p.Counts.Stalled += p.Gap
	} else if stalling {
		p.Counts.Stalls++
	}
	p.countedStall = stalling
}

// Stalling reports whether the player sees a stall now.
func (p *Pace) Stalling() bool { return p.countedStall }

// PlanIsDue reports whether it is time to call Plan again.
func (p *Pace) PlanIsDue() bool { return p.Now >= p.nextPlan }

// Plan asks the policy for the delay and the window. afresh asks for a new pick, as at the start.
func (p *Pace) Plan(network Network, chosen match.Delay, afresh bool) {
	fixed, ok := chosen.Fixed()
	if !ok {
		fixed = -1
	}
	needed := network.FramesToHide()
	better := p.pickedFor - needed
	settling := p.Now-p.pickedAt < settleTime
	switch {
	case afresh:
		p.pickedAt, p.pickedFor = p.Now, needed
	case !network.Alone && (better >= farFrames || better >= settleFrames && settling):
		afresh, p.pickedFor = true, needed
	}
	delay, window := p.Policy.Plan(p.Now, network, fixed, afresh)
	p.Delay, p.Window = min(delay, match.MaxDelay), min(window, match.MaxDelay)
	p.nextPlan = p.Now + planInterval
}
