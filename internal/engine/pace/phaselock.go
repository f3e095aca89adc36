package pace

import "math"

// phaseLock tells a loop that runs at the frame rate, with any jitter and hitches, from one that runs
// a little beside it. It follows where in a frame the calls fall, and watches whether that moves.
type phaseLock struct {
	offset  float64 // of the last call from where calls usually fall, -0.5 to 0.5 frames
	slide   float64 // how far that place has lately moved, in frames
	sliding bool
}

// called takes the frames since the last call.
func (l *phaseLock) called(frames float64) {
	l.offset += frames
	l.offset -= math.Floor(l.offset + 0.5)
	moved := l.offset / 8
	l.offset -= moved
	l.slide += moved - l.slide/2048
	if slide := math.Abs(l.slide); slide > 0.6 {
		l.sliding = true
	} else if slide < 0.2 {
		l.sliding = false
	}
}
