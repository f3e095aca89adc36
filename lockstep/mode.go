package lockstep

import (
	"time"

	"github.com/framelock-go/framelock/internal/engine/pace"
)

// floorTime is how long a round trip must stay long to count as the link's usual one.
const floorTime = 1500 * time.Millisecond

// mode is the lockstep policy.
type mode struct {
	confirmed  int64
	most       int
	perStall   time.Duration
	roundTrips recent
	spikes     spikes
	delay      steadyDelay
}

func (*mode) Name() string { return "lockstep" }

func (m *mode) Plan(now time.Duration, network pace.Network, fixed int, afresh bool) (delay, window int) {
	m.spikes.add(now, network.Spike)
	if fixed >= 0 {
		return fixed, 0
	}
	if afresh {
		m.delay = steadyDelay{frames: m.needed(network)}
		return m.delay.frames, 0
	}
	// The mean round trip and its jitter remember an outage for long after it. So the delay is built
	// on the best recent round trip, and on the spikes above it that have proved to recur.
	if network.Quickest > 0 {
		m.roundTrips.add(now, int64(network.Quickest))
	}
	least, _, found := m.roundTrips.since(now - floorTime)
	if !found {
		return m.delay.frames, 0
	}
	if !network.Authority { // a client aims its inputs by the mean, so its delay must cover that
		network.RoundTrip, network.Jitter = min(network.RoundTrip, time.Duration(least)), 0
	}
	m.delay.follow(now, m.needed(network))
	return m.delay.frames, 0
}

func (m *mode) needed(network pace.Network) int {
	return min(network.FramesToHideSpike(m.spikes.worthHiding(m.perStall)), m.most)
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
