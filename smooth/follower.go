package smooth

import "time"

// Follower draws one value. The zero value draws between frames and eases every correction over
// 200 ms. Its fields may be changed between draws. Once its trail has grown it allocates nothing.
type Follower[T Value] struct {
	Easing

	// Delay draws the value as it was this long ago, so that frames which come late or in bunches
	// still move evenly. 50 to 100 ms suits a watcher, or a client of a 20 Hz host.
	Delay time.Duration

	// Extrapolate keeps the value moving for at most this long when the frames run out. It then
	// waits there, and the overshoot is eased like a correction once frames come again.
	Extrapolate time.Duration

	last   Sample[T]
	drawn  time.Time     // the now of the last Draw
	clock  time.Duration // since the first Draw; it never goes back
	trail  trail[T]
	offset offset
}

// Draw returns the value to draw at now. Call it after every Update, even one that is not drawn:
// a sample tells only of the last Update's correction.
func (f *Follower[T]) Draw(now time.Time, sample Sample[T]) T {
	if f.teleport(sample.velocity()) {
		sample.Previous = sample.Current
	}
	// The state before a match starts is blank, and a frame that falls is another match's.
	if len(f.trail.points) == 0 || f.last.Frame < 0 || sample.Frame < f.last.Frame {
		f.Reset()
		f.trail.add(point[T]{at: f.clock, value: sample.Value()})
	} else {
		f.follow(max(now.Sub(f.drawn), 0), sample)
	}
	f.last, f.drawn = sample, now

	playhead := f.playhead()
	f.trail.forget(playhead)
	return move(f.trail.at(playhead), f.trail.beyond(playhead, f.Extrapolate).plus(f.offset.total()))
}

// Correcting reports whether the last Draw was still hiding part of a correction.
func (f *Follower[T]) Correcting() bool { return len(f.offset.fades) > 0 }

// Reset forgets the past, so that the next Draw jumps to its sample: for a respawn or a new round.
func (f *Follower[T]) Reset() {
	f.trail.points = f.trail.points[:0]
	f.offset.clear()
}

func (f *Follower[T]) playhead() time.Duration { return f.clock - max(f.Delay, 0) }

func (f *Follower[T]) follow(elapsed time.Duration, sample Sample[T]) {
	shown := f.playhead()
	f.clock += elapsed
	f.offset.pass(&f.Easing, elapsed)
	if sample.Corrected {
		correction := f.last.correctionTo(sample)
		f.trail.shift(correction)
		f.offset.add(&f.Easing, correction.times(-1))
	}
	value, end := sample.Value(), *f.trail.newest()
	if sample.Frame == f.last.Frame && sample.Fraction <= f.last.Fraction {
		f.trail.newest().value = value // a stall: the trail ends where it did
		return
	}
	if shown > end.at {
		// The frames had run out. Go on from the time that was last shown, not from the stall's start.
		f.offset.add(&f.Easing, f.trail.beyond(shown, f.Extrapolate))
		f.trail.add(point[T]{at: shown, value: end.value})
	}
	teleport := f.teleport(between(end.value, value))
	if teleport && f.Delay <= 0 {
		f.offset.clear()
	}
	f.trail.add(point[T]{f.clock, value, teleport})
}
