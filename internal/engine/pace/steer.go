package pace

import "math"

// maxBend is the most that steering changes the speed by. A player does not notice it.
const maxBend = 0.04

// Lead is how many frames this clock is ahead of where it should be, smoothed.
type Lead struct {
	Frames float64
	Known  bool
}

// Sample takes one measurement.
func (l *Lead) Sample(frames float64) {
	if !l.Known {
		l.Frames, l.Known = frames, true
	}
	l.Frames += (frames - l.Frames) / 4
}

// Slowdown keeps equals together: whoever is ahead slows down, and nobody speeds up.
type Slowdown struct {
	active bool
	drift  float64 // how much faster this machine's clock has proved to be
}

// Slow returns the share of speed to give up, with the lead as it is after some more frames.
//
// Two loops that both step whole frames can be half a frame apart, and gain nothing by trading
// places, so a smaller lead is left alone. Once it has had to slow down, it also learns how much
// faster this machine's clock runs, which keeps the mean lead near zero. It aims at a small lead, so
// that a drift learned by mistake is unlearned, and two peers do not take turns for ever.
func (s *Slowdown) Slow(lead, frames float64) float64 {
	if lead > 0.7 {
		s.active = true
	}
	if !s.active {
		return 0
	}
	if math.Abs(lead) < 2 {
		s.drift = min(maxBend*3/4, s.drift+(lead-0.2)*frames*1e-4)
	}
	if s.drift < 0 || lead < -2 {
		*s = Slowdown{}
		return 0
	}
	return max(0, min(maxBend, s.drift+lead*0.02))
}

// jumpFrom is the lead, in frames, that would take too long to bend away.
const jumpFrom = 6

// Follow steers toward another peer's clock, faster or slower, after some more frames have passed.
// The lead is from the exact position, so it is kept up to date between samples.
func (c *Clock) Follow(lead *Lead, frames float64) {
	lead.Frames -= c.Slow * frames
	if math.Abs(lead.Frames) > max(jumpFrom, float64(c.perSecond)/10) {
		c.Shift(-lead.Frames)
		*lead = Lead{}
	}
	c.Slow = 0
	if beyond := math.Abs(lead.Frames) - 0.25; beyond > 0 {
		c.Slow = math.Copysign(min(maxBend, beyond*0.02), lead.Frames)
	}
}
