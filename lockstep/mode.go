package lockstep

import (
	"time"

	"github.com/framelock-go/framelock/internal/engine/pace"
)

// mode is the lockstep policy.
type mode struct {
	confirmed int64
	most      int
	delay     follower
}

func (*mode) Name() string { return "lockstep" }

func (m *mode) Plan(now time.Duration, network pace.Network, fixed int, afresh bool) (delay, window int) {
	if fixed >= 0 {
		return fixed, 0
	}
	needed := min(network.FramesToHide(), m.most)
	if afresh {
		m.delay = follower{frames: needed, goal: needed, since: now}
	}
	return m.delay.follow(now, needed), 0
}

func (m *mode) Begin(frame int64, _ int) { m.confirmed = frame }

func (*mode) Revise(pace.Stage, bool) int { return 0 }

func (m *mode) Step(stage pace.Stage, _ int) bool {
	if m.confirmed >= stage.Final() || !stage.Step(stage.Row(m.confirmed)) {
		return false
	}
	m.confirmed++
	return true
}

func (m *mode) Confirmed() int64 { return m.confirmed }
