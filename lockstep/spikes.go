package lockstep

import (
	"math"
	"time"
)

const (
	spikeStep  = 4 * time.Millisecond
	spikeSteps = 125 // a spike of more than half a second is an outage, which no delay should hide

	// memory is the time in which a spike loses about two thirds of its weight.
	memory = 40 * time.Second

	defaultDelayPerStall = 4 * time.Millisecond
)

// spikes remembers how much later than usual inputs have arrived, as a voice call's jitter buffer does.
type spikes struct {
	over [spikeSteps + 1]float64 // by step: how many recent spikes were longer than that
	at   time.Duration
}

// add notes the worst spike since the last call.
func (s *spikes) add(now, spike time.Duration) {
	kept := math.Exp(-float64(now-s.at) / float64(memory))
	s.at = now
	for step := range s.over {
		s.over[step] *= kept
		if spike > time.Duration(step)*spikeStep {
			s.over[step]++
		}
	}
}

// worthHiding returns the extra delay that costs least, if one stall a minute costs as much as
// perStall of delay. An outage stalls the match at any delay, so it has no say.
func (s *spikes) worthHiding(perStall time.Duration) (best time.Duration) {
	least := math.Inf(1)
	for step, over := range s.over {
		delay := time.Duration(step) * spikeStep
		stallsAMinute := over * float64(time.Minute) / float64(memory)
		if cost := float64(delay) + stallsAMinute*float64(perStall); cost < least {
			best, least = delay, cost
		}
	}
	return best
}
