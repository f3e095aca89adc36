package engine

import (
	"time"

	"github.com/framelock-go/framelock/internal/network/link"
	"github.com/framelock-go/framelock/internal/policy"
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

// timing is the policy's choice of delay and window, and the count of what the network has cost.
type timing struct {
	policy        policy.Policy
	delay, window int
	nextPlan      time.Duration
	pickedAt      time.Duration
	pickedFor     int // the network's Cover then
	beat          link.Beat

	stalling bool
	counts   match.Stats
}

func (t *timing) rolledBack(frames int) {
	t.counts.Rollbacks++
	t.counts.RolledBack += int64(frames)
	t.counts.DeepestRollback = max(t.counts.DeepestRollback, frames)
}

func (t *timing) stall(stalling bool, gap time.Duration) {
	if t.stalling {
		t.counts.Stalled += gap
	} else if stalling {
		t.counts.Stalls++
	}
	t.stalling = stalling
}

// replan asks the policy for the delay and the window.
func (c *core) replan(afresh bool) {
	t := &c.timing
	fixed, ok := c.cfg.InputDelay.Fixed()
	if !ok {
		fixed = -1
	}
	network := policy.Network{Period: c.clock.Period(), Alone: true}
	for _, r := range c.remotes {
		if r.held && r.guest == nil && !r.Closed() {
			network = worse(network, c.network(r))
		}
	}
	if afresh {
		t.pickedAt, t.pickedFor = c.now, network.Cover()
	} else if better := t.pickedFor - network.Cover(); !network.Alone && (better >= farFrames || better >= settleFrames && c.now-t.pickedAt < settleTime) {
		afresh, t.pickedFor = true, network.Cover()
	}
	delay, window := t.policy.Plan(c.now, network, fixed, afresh)
	t.delay, t.window, t.nextPlan = min(delay, match.MaxDelay), min(window, match.MaxDelay), c.now+planInterval
	if len(c.cfg.claim.Seats) == 0 {
		t.delay = 0
	}
	if c.local.lane == nil {
		t.window = 0 // there is nothing to gain from a guess
	}
}

// network describes one link for the policy.
func (c *core) network(r *remote) policy.Network {
	return policy.Network{
		Period: c.clock.Period(), RoundTrip: r.RoundTrip, Jitter: r.Jitter, Loss: r.Loss(), Authority: c.cfg.star,
		LoopTime: max(c.clock.LoopTime(), time.Duration(r.Status.LoopMS)*time.Millisecond),
	}
}

func worse(a, b policy.Network) policy.Network {
	if a.Alone || b.Cover() > a.Cover() {
		return b
	}
	return a
}
