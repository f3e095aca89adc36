package replica

import (
	"iter"
	"math"
	"time"

	"github.com/framelock-go/framelock/internal/engine/pace"
	"github.com/framelock-go/framelock/smooth"
)

// Thing returns a thing's newest value: the host's, or for the client's own thing the predicted one.
func (c *Client[I, V]) Thing(id ID) (value V, inView bool) {
	t := c.scene.byID[id]
	if t == nil {
		return value, false
	}
	return c.valueOf(t), true
}

// Things yields every thing in view, as [Client.Thing] gives it.
func (c *Client[I, V]) Things() iter.Seq2[ID, V] {
	return func(yield func(ID, V) bool) {
		for _, t := range c.scene.slots {
			if t != nil && !yield(t.id, c.valueOf(t)) {
				return
			}
		}
	}
}

func (c *Client[I, V]) valueOf(t *thing[V]) V {
	if t == c.predictor.own {
		return c.predictor.current
	}
	return t.newest().value
}

// Own returns the thing that the host lists with [View.Own], if it is in view.
func (c *Client[I, V]) Own() (id ID, inView bool) {
	if c.own == nil {
		return 0, false
	}
	return c.own.id, true
}

// Read samples the part of a thing that pick takes, for drawing. The client's own thing is as predicted.
// Any other is as it was ClientConfig.Delay ago, between two updates. Give the sample to a smooth.Follower
// after every Update to have corrections eased, or draw its Value.
func Read[I, V any, T smooth.Value](c *Client[I, V], id ID, pick func(thing *V) T) (sample smooth.Sample[T], inView bool) {
	t, p := c.scene.byID[id], &c.predictor
	switch t {
	case nil:
		return sample, false
	case p.own:
		sample = smooth.Sample[T]{Frame: p.read, Previous: pick(&p.previous), Current: pick(&p.current), Fraction: 1, Corrected: p.corrected}
		if c.reading() {
			sample.Fraction = c.clock.Fraction()
		}
		return sample, true
	}
	at := func(frame int64) T {
		from, to, fraction := t.around(frame)
		return smooth.Lerp(pick(from), pick(to), fraction)
	}
	frame := c.playhead.shown()
	return smooth.Sample[T]{Frame: frame, Previous: at(frame - 1), Current: at(frame), Fraction: c.playhead.at - float64(frame-1)}, true
}

// playhead is the host's frame that a client draws the others at. It runs evenly, a little behind updates
// that come unevenly.
type playhead struct {
	delay   time.Duration
	at      float64
	newest  int64 // the frame of the newest update
	heardAt time.Duration
}

// shown returns the frame that is being drawn, or drawn towards.
func (p *playhead) shown() int64 { return int64(math.Ceil(p.at)) }

func (p *playhead) hear(frame int64, now time.Duration) {
	if frame > p.newest {
		p.newest, p.heardAt = frame, now
	}
}

func (p *playhead) advance(now, gap time.Duration, clock *pace.Clock) {
	target := float64(p.newest) + clock.Frames(now-p.heardAt-p.delay)
	next := p.at + clock.Frames(gap)
	// It closes a gap within about half a second, at no more than a tenth off its speed. After an outage it jumps.
	off := (target - next) / clock.Frames(time.Second/2)
	if off > 0.5 {
		next = target
	} else {
		next += clock.Frames(gap) * min(max(off, -0.1), 0.1)
	}
	p.at = max(p.at, min(next, float64(p.newest)))
}
