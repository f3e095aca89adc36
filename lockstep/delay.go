package lockstep

import (
	"math"
	"time"

	"github.com/framelock-go/framelock/internal/ring"
)

const (
	// A delay that is too short stalls the match, so it goes up soon. One that is too long is merely
	// felt, so it comes down only after a spell in which less would have done throughout.
	raiseAfter    = 500 * time.Millisecond
	lowerAfter    = 8 * time.Second
	lowerFarAfter = 1500 * time.Millisecond // if it is far too long
	restAfter     = 5500 * time.Millisecond // between two small changes
)

// steadyDelay moves the delay after what the network needs, and no more often than it must.
type steadyDelay struct {
	frames    int
	needs     recent
	changedAt time.Duration
	falling   bool
}

// follow is called a few times a second. The delay falls in small steps, since the pad goes unread
// for as many frames as it falls by.
func (d *steadyDelay) follow(now time.Duration, needed int) {
	d.needs.add(now, int64(needed))
	rested := now-d.changedAt >= restAfter || d.changedAt == 0
	least, _, _ := d.needs.since(now - raiseAfter)
	_, lately, _ := d.needs.since(now - lowerFarAfter)
	_, most, _ := d.needs.since(now - lowerAfter)
	frames := int64(d.frames)
	switch {
	case least > frames && (rested || least >= frames+2):
		frames = least
	case frames > lately+lately/4+2:
		frames -= max(1, (frames-lately)/5)
	case most < frames && (rested || d.falling):
		frames--
	}
	d.falling = int(frames) < d.frames
	if int(frames) != d.frames {
		d.frames, d.changedAt = int(frames), now
	}
}

// recent is the values of the last lowerAfter.
type recent struct{ values ring.Queue[timed] }

type timed struct {
	at    time.Duration
	value int64
}

func (r *recent) add(now time.Duration, value int64) {
	for r.values.Len() > 0 && r.values.At(0).at < now-lowerAfter {
		r.values.Pop(1)
	}
	*r.values.Push() = timed{now, value}
}

func (r *recent) since(from time.Duration) (least, most int64, found bool) {
	least = math.MaxInt64
	for i := r.values.Len() - 1; i >= 0 && r.values.At(i).at >= from; i-- {
		value := r.values.At(i).value
		least, most, found = min(least, value), max(most, value), true
	}
	return least, most, found
}
