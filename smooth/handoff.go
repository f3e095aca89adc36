package smooth

import (
	"slices"
	"sync"
	"time"
)

// Handoff carries what is to be drawn, a P, from the goroutine that calls Update to the one that draws.
// One calls Put and the other Take, and neither waits for the other's work. So the picture goes on
// moving through a slow Step.
type Handoff[S, P any] struct {
	fill func(picture *P, state *S)

	// Put's own.
	filling *pictures[P]
	frame   int64
	putAt   time.Time
	gaps    []time.Duration // for each frame, of the last few Puts that had new ones

	mu      sync.Mutex
	waiting *pictures[P]
	fresh   bool // waiting has not been taken

	taken taken[P] // Take's own
}

// keptGaps is enough for their median to pass over a stall and the bunch of frames after it.
const keptGaps = 5

// pictures is what a session held after one Update.
type pictures[P any] struct {
	previous, current P
	frame             int64
	corrected         int
	since             time.Time     // when the frame was first put
	period            time.Duration // after which the next is expected; 0 if that is not known
}

// NewHandoff returns a handoff that makes its pictures with fill. That must overwrite the picture, whose
// slices it may reuse, and leave it sharing no memory with the state.
func NewHandoff[S, P any](fill func(picture *P, state *S)) *Handoff[S, P] {
	h := &Handoff[S, P]{fill: fill, filling: new(pictures[P]), waiting: new(pictures[P]), frame: -1}
	h.taken.pictures = &pictures[P]{frame: -1}
	return h
}

// Put is for after every Update, with the time at which that returned. It fills two pictures if the
// session has a new frame or a correction, and otherwise does nothing.
func (h *Handoff[S, P]) Put(now time.Time, session Session[S]) {
	frame, corrected := session.Frame(), session.Corrected()
	if frame < 0 || frame == h.frame && corrected == 0 {
		return
	}
	if frame != h.frame {
		h.noteFrame(now, frame)
	}
	p := h.filling
	previous, _ := session.Previous()
	h.fill(&p.previous, previous)
	h.fill(&p.current, session.State())
	p.frame, p.corrected, p.since, p.period = frame, corrected, h.putAt, h.period()

	h.mu.Lock()
	defer h.mu.Unlock()
	if h.fresh {
		p.corrected = max(p.corrected, h.waiting.corrected)
	}
	h.filling, h.waiting, h.fresh = h.waiting, p, true
}

func (h *Handoff[S, P]) noteFrame(now time.Time, frame int64) {
	if h.frame >= 0 && frame > h.frame {
		if len(h.gaps) == keptGaps {
			h.gaps = slices.Delete(h.gaps, 0, 1)
		}
		h.gaps = append(h.gaps, now.Sub(h.putAt)/time.Duration(frame-h.frame))
	}
	h.frame, h.putAt = frame, now
}

// period returns the usual time between frames. The session's own fraction would not do: it runs from
// when a frame was due, so a slow Step would make the picture stand and then jump.
func (h *Handoff[S, P]) period() time.Duration {
	var sorted [keptGaps]time.Duration
	count := copy(sorted[:], h.gaps)
	slices.Sort(sorted[:count])
	return sorted[count/2]
}

// Take returns the newest pictures, for [Read] or for drawing by hand, until the next Take. now is from
// the same clock as Put's. The fraction runs from the time that the frame was put, at the pace at which
// frames have lately come, and Corrected covers every Update since the last Take. Before the match has
// started, the frame is -1 and the pictures are zero.
func (h *Handoff[S, P]) Take(now time.Time) Session[P] {
	t := &h.taken
	t.corrected = 0
	h.mu.Lock()
	if h.fresh {
		t.pictures, h.waiting, h.fresh = h.waiting, t.pictures, false
	}
	h.mu.Unlock()

	t.fraction = 1
	if t.period > 0 {
		t.fraction = min(max(float64(now.Sub(t.since))/float64(t.period), 0), 1)
	}
	return t
}

// taken is pictures as a Session.
type taken[P any] struct {
	*pictures[P]
	fraction float64
}

func (t *taken[P]) State() *P               { return &t.current }
func (t *taken[P]) Frame() int64            { return t.frame }
func (t *taken[P]) Previous() (*P, float64) { return &t.previous, t.fraction }
func (t *taken[P]) Corrected() int          { return t.corrected }
