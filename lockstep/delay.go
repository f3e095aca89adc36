package lockstep

import "time"

const (
	// A delay that is too short stalls the match, so it goes up soon. One that is too long is
	// merely felt, so it comes down only after a spell in which less would have done throughout.
	raiseAfter = 750 * time.Millisecond
	lowerAfter = 8 * time.Second
	restAfter  = 5500 * time.Millisecond // between two changes, unless the match is stalling badly
)

// follower moves the delay after what the network needs.
type follower struct {
	frames int
	goal   int // frames comes down to this one frame at a time, since each step leaves the pad unread for a frame

	changedAt time.Duration
	since     time.Duration // the need has been on one side of the delay since
	side      int
	nearest   int // the need that came closest to the delay in that time
}

func (f *follower) follow(now time.Duration, needed int) int {
	if f.frames > f.goal && needed <= f.goal {
		f.frames, f.changedAt = f.frames-1, now
		return f.frames
	}
	f.goal = f.frames
	side := min(max(needed-f.frames, -1), 1)
	if side != f.side {
		f.side, f.since, f.nearest = side, now, needed
	}
	rested := now-f.changedAt >= restAfter || f.changedAt == 0
	switch {
	case side > 0:
		if f.nearest = min(f.nearest, needed); now-f.since >= raiseAfter && (rested || f.nearest >= f.frames+2) {
			f.frames, f.goal, f.changedAt, f.side = f.nearest, f.nearest, now, 0
		} else if now-f.since >= raiseAfter {
			f.since, f.nearest = now, needed
		}
	case side < 0:
		if f.nearest = max(f.nearest, needed); now-f.since >= lowerAfter && rested {
			f.goal, f.side = f.nearest, 0
		}
	}
	return f.frames
}
