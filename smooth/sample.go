package smooth

// Session is the part of a match.Session that drawing needs.
type Session[S any] interface {
	State() *S
	Frame() int64
	Previous() (state *S, fraction float64)
	Corrected() (frames int)
}

// Sample is what a session holds of one value after an Update.
type Sample[T Value] struct {
	Frame             int64
	Previous, Current T       // in the states of Frame-1 and Frame
	Fraction          float64 // the part of a frame that has passed, 0 to 1
	Corrected         bool    // the Update changed the past
}

// Read samples the value that pick takes from a state.
func Read[S any, T Value](session Session[S], pick func(state *S) T) Sample[T] {
	previous, fraction := session.Previous()
	return Sample[T]{
		Frame:     session.Frame(),
		Previous:  pick(previous),
		Current:   pick(session.State()),
		Fraction:  fraction,
		Corrected: session.Corrected() > 0,
	}
}

// Value returns the value between the two frames, with no other smoothing.
func (s Sample[T]) Value() T { return Lerp(s.Previous, s.Current, s.Fraction) }

func (s Sample[T]) velocity() shift { return between(s.Previous, s.Current) }

// correctionTo returns how far the past moved between two samples. It compares the same frame in
// both, so that plain movement is never taken for a correction.
func (s Sample[T]) correctionTo(next Sample[T]) shift {
	if next.Frame == s.Frame {
		return between(s.Value(), Lerp(next.Previous, next.Current, s.Fraction))
	}
	// Frames that neither sample saw are bridged at the mean speed, which is exact under gravity.
	unseen := float64(next.Frame - 1 - s.Frame)
	bridge := s.velocity().plus(next.velocity()).times(unseen / 2)
	return between(move(s.Current, bridge), next.Previous)
}
