package smooth

import (
	"cmp"
	"math"
	"slices"
	"time"
)

// Easing says how a correction is hidden. Sizes are in the value's own units. The zero value eases
// every correction over 200 ms. A negative field counts as 0.
type Easing struct {
	Ignore float64 // a smaller correction is not worth hiding, and shows at once
	Snap   float64 // a larger correction, or move in one frame, is a teleport and shows at once; 0 means none is

	// A correction takes from Shortest, if tiny, to Longest, if its size is Large or more.
	Large    float64
	Shortest time.Duration // 0 means 100 ms, or Longest if that is less
	Longest  time.Duration // 0 means 200 ms, or Shortest if that is more

	// With either cap, corrections go as fast as the caps allow and take as long as that needs.
	MaxSpeed float64 // units a second
	MaxStep  float64 // units in one Draw
}

func (e *Easing) teleport(s shift) bool { return e.Snap > 0 && s.size() > e.Snap }

func (e *Easing) capped() bool { return e.MaxSpeed > 0 || e.MaxStep > 0 }

func (e *Easing) duration(size float64) time.Duration {
	longest := cmp.Or(max(e.Longest, 0), max(200*time.Millisecond, e.Shortest))
	shortest := min(cmp.Or(max(e.Shortest, 0), 100*time.Millisecond), longest)
	if size < e.Large {
		return shortest + time.Duration(float64(longest-shortest)*size/e.Large)
	}
	return longest
}

func (e *Easing) allowance(elapsed time.Duration) float64 {
	step := math.Inf(1)
	if e.MaxSpeed > 0 {
		step = e.MaxSpeed * elapsed.Seconds()
	}
	if e.MaxStep > 0 {
		step = min(step, e.MaxStep)
	}
	return step
}

// offset is how far the drawn value still lies from the true one. Each correction fades on its own
// clock, so a run of them never keeps an old one alive. The fade is linear, which has the smallest
// largest step.
type offset struct{ fades []fade }

type fade struct {
	rest shift
	left time.Duration
}

// maxFades bounds the work when corrections come and no time passes.
const maxFades = 64

func (o *offset) add(e *Easing, s shift) {
	size := s.size()
	switch last := len(o.fades) - 1; {
	case !(size > 0) || math.IsInf(size, 0) || size < e.Ignore: // a NaN would otherwise stay on screen
	case e.teleport(s) || e.teleport(s.plus(o.total())):
		o.clear()
	case last >= 0 && e.capped() || last == maxFades-1:
		o.fades[last].rest = o.fades[last].rest.plus(s)
	default:
		o.fades = append(o.fades, fade{s, e.duration(size)})
	}
}

func (o *offset) pass(e *Easing, elapsed time.Duration) {
	for i := range o.fades {
		f := &o.fades[i]
		gone := float64(elapsed) / float64(f.left)
		if e.capped() {
			gone = e.allowance(elapsed) / f.rest.size()
		} else {
			f.left -= elapsed
		}
		if gone < 1 {
			f.rest = f.rest.times(1 - gone)
		} else {
			f.left = 0
		}
	}
	o.fades = slices.DeleteFunc(o.fades, func(f fade) bool { return f.left <= 0 })
}

func (o *offset) total() (sum shift) {
	for _, f := range o.fades {
		sum = sum.plus(f.rest)
	}
	return sum
}

func (o *offset) clear() { o.fades = o.fades[:0] }
