package replica

import (
	"math"

	"github.com/framelock-go/framelock/internal/ring"
)

// cushion is how many inputs wait at the host, with the one that is stepped, so that jitter and a lost
// packet or two do not leave a frame without its input.
const cushion = 3

// maxPending is how many of a client's inputs may be on their way to a frame: two seconds' worth.
func maxPending(tickRate int) int { return 2*tickRate + 2*cushion }

// sentInput is an input, and the frame that its player says it was looking at.
type sentInput[I any] struct {
	input I
	seen  int64
}

// progress says that the state after a frame has used up so many inputs.
type progress struct{ frame, inputs int64 }

// inputQueue gives a seat one of its client's inputs on each frame, so a fast clock gains nothing.
type inputQueue[I any] struct {
	predict   func(last I, ahead int) I
	mergeLate func(earlier, later I) I

	waiting ring.Queue[sentInput[I]]
	taken   int64 // stepped or skipped
	last    I
	missed  int // frames since last
	behind  int64

	unconfirmed ring.Queue[progress] // the host's own input delay keeps these from the state
	stepped     int64

	frames, least int // of this half second, and the fewest inputs that were left after one of them
	steer         steer
}

func (q *inputQueue[I]) received() int64 { return q.taken + int64(q.waiting.Len()) }

func (q *inputQueue[I]) add(input sentInput[I], tickRate int) {
	*q.waiting.Push() = input
	q.skipTo(maxPending(tickRate))
}

// skipTo drops the oldest inputs until at most so many wait.
func (q *inputQueue[I]) skipTo(most int) {
	for q.waiting.Len() > most {
		if q.mergeLate != nil {
			next := q.waiting.At(1)
			next.input = q.mergeLate(q.waiting.At(0).input, next.input)
		}
		q.waiting.Pop(1)
		q.taken++
	}
}

// next returns a frame's input. With none waiting it guesses, and the late one gets a later frame.
func (q *inputQueue[I]) next(frame int64, tickRate int) I {
	q.measure(tickRate)
	if q.waiting.Len() == 0 {
		q.missed++
		if q.predict != nil {
			return q.predict(q.last, q.missed)
		}
		return q.last
	}
	oldest := q.waiting.At(0)
	q.last, q.behind, q.missed = oldest.input, frame-oldest.seen, 0
	q.waiting.Pop(1)
	q.taken++
	*q.unconfirmed.Push() = progress{frame, q.taken}
	return q.last
}

// measure keeps the queue near its cushion: by steering the client's clock, and after a lag spike, or
// against a clock that will not be steered, by skipping inputs.
func (q *inputQueue[I]) measure(tickRate int) {
	if q.frames == 0 {
		q.least = math.MaxInt
	}
	q.least = min(q.least, q.waiting.Len())
	q.frames++
	if q.frames < max(tickRate/2, 2) {
		return
	}
	q.frames, q.steer = 0, steady
	switch excess := q.least - cushion; {
	case excess > max(4, tickRate/15):
		q.skipTo(q.waiting.Len() - excess)
	case excess > 1:
		q.steer = slower
	case excess < -1:
		q.steer = faster
	}
}

// confirm returns how many inputs a confirmed state has used up.
func (q *inputQueue[I]) confirm(state int64) int64 {
	for q.unconfirmed.Len() > 0 && q.unconfirmed.At(0).frame < state {
		q.stepped = q.unconfirmed.At(0).inputs
		q.unconfirmed.Pop(1)
	}
	return q.stepped
}
