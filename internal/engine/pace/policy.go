package pace

import (
	"math"
	"time"

	"github.com/framelock-go/framelock/internal/ledger"
	"github.com/framelock-go/framelock/internal/network/link"
)

// Stage is the game and its inputs, as a policy sees them.
type Stage interface {
	// Frame returns the number of the newest state.
	Frame() int64
	// Final returns the first frame whose row may still change.
	Final() int64
	// Row returns the best that is known of a frame, guessed where an input has not come. It is
	// valid until the next call.
	Row(frame int64) *ledger.Row
	// Step steps the newest state and snapshots the result. It returns false, and does nothing, if
	// that state is the match's last.
	Step(row *ledger.Row) bool
	// Rewind makes an unconfirmed frame, or the confirmed one, the newest again.
	Rewind(frame int64)
}

// Policy is one mode of play. The engine gathers inputs and compares hashes in the same way for
// both; a Policy decides what to step, and how late.
type Policy interface {
	// Name must be equal at every peer.
	Name() string
	// Plan returns the input delay and how far prediction may run ahead, in frames. It is called a
	// few times a second. fixed is the player's own choice of delay, or -1; afresh asks for a new
	// choice, as at the start.
	Plan(now time.Duration, network Network, fixed int, afresh bool) (delay, window int)
	// Begin starts at a confirmed state, and forgets all that was stepped before.
	Begin(frame int64, width int)
	// Revise brings the frames stepped so far in line with what is now known, and returns how many
	// it took back. Unless guessesChanged, only rows that have become final can differ.
	Revise(stage Stage, guessesChanged bool) (rewound int)
	// Step steps one frame, if it may run at most window frames past the final rows.
	Step(stage Stage, window int) bool
	// Confirmed returns the newest state that was stepped from final rows alone.
	Confirmed() int64
}

// Network is the worst of the links that this peer's inputs cross.
type Network struct {
	Period    time.Duration // of a frame
	RoundTrip time.Duration
	Jitter    time.Duration
	Loss      float64
	LoopTime  time.Duration // the slower of the two ends', or the gap between packets on a thin link

	// Since the last plan, on any link: the best round trip of an input, or 0 if there was none, and
	// how much longer than usual the worst took.
	Quickest, Spike time.Duration

	Alone     bool // no input of this peer's has to cross a link before it is final
	Authority bool // inputs go to an authority, and come back as final rows
}

// slowestLoop is the longest time between Updates that a delay makes up for. A machine that is
// slower is overloaded, and more delay would not help it.
const slowestLoop = 100 * time.Millisecond

func (n Network) frames(d time.Duration) float64 { return float64(d) / float64(n.Period) }

// Transit returns the frames from reading an input until its row can be final, if nothing is lost.
func (n Network) Transit() int {
	if n.Alone {
		return 0
	}
	frames := n.frames(n.RoundTrip)
	if !n.Authority {
		frames /= 2
	}
	return int(math.Ceil(frames - 0.1))
}

// Margin returns the frames to allow on one crossing, so that loss, jitter and a slow loop make
// about one input in five hundred late.
func (n Network) Margin() int {
	if n.Alone {
		return 0
	}
	repeats := link.Copies(n.Loss, 0.002, 6) - 1
	perPacket := max(1, n.frames(min(n.LoopTime, slowestLoop)))
	return max(1, int(float64(repeats)*perPacket+2*n.frames(n.Jitter)+perPacket-0.5))
}

// FramesToHideSpike returns the frames of delay that hide the network and a spike on top.
func (n Network) FramesToHideSpike(spike time.Duration) int {
	if n.Alone {
		return 0
	}
	// A spike is timed up to the acknowledgement, whose own lateness stalls nobody in a mesh. The
	// allowance for that is 0.6 frames.
	frames := n.Transit() + int(math.Ceil(n.frames(spike)-0.6))
	if n.Authority {
		early := n.Margin() + 1 // how long before their frames its inputs are there
		frames = n.Transit() + int(math.Ceil(n.frames(spike))) + early
	}
	return max(frames, n.FramesToHide())
}

// FramesToHide returns the frames of delay and prediction that together hide the network.
func (n Network) FramesToHide() int {
	if n.Authority {
		return n.Transit() + 2*n.Margin() + 1
	}
	return n.Transit() + n.Margin()
}
