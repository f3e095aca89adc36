package peers

import (
	"github.com/framelock-go/framelock/internal/ledger"
	"github.com/framelock-go/framelock/internal/network/wire"
	"github.com/framelock-go/framelock/internal/ring"
)

const maxPending = 1 << 15

// Comparer holds one peer's hashes until this peer has confirmed the same frames.
type Comparer struct {
	// Active is set while the two sessions are in one match, and each has a state.
	Active bool
	// Matched is the newest frame at which the two chains were equal.
	Matched int64
	// Round counts the diagnoses that the two have been through. A hash from an earlier round may
	// be of a state that has since been repaired.
	Round uint8

	heard   int64
	pending ring.Queue[pendingCheck]
}

type pendingCheck struct {
	frame int64
	check uint32
}

// Restart forgets what was heard, and takes the frames up to matched as equal. It is not Active.
func (c *Comparer) Restart(matched int64) {
	*c = Comparer{Matched: matched, Round: c.Round, heard: matched}
}

// HearPacket takes a check from a packet's header.
func (c *Comparer) HearPacket(check wire.Check) {
	if check.Round == c.Round&3 {
		c.Hear(wire.Expand(check.Frame, wire.CheckBits, c.heard), check.Hash)
	}
}

// Hear takes the peer's check of a frame.
func (c *Comparer) Hear(frame int64, check uint32) {
	if frame <= c.heard {
		return
	}
	c.pending.Truncate(maxPending - 1)
	*c.pending.Push() = pendingCheck{frame, check}
	c.heard = frame
}

// Compare checks what it can against the ledger, and returns a frame at which the chains differ.
func (c *Comparer) Compare(l *ledger.Ledger) (frame int64, differ bool) {
	for c.pending.Len() > 0 && c.pending.At(0).frame <= l.Confirmed() {
		theirs := *c.pending.At(0)
		if theirs.frame >= l.Oldest() && l.Entry(theirs.frame).Check() != theirs.check {
			return theirs.frame, true
		}
		c.pending.Pop(1)
		c.Matched = theirs.frame
	}
	return 0, false
}

// NextRound ends a diagnosis that left the frames up to agreed as they were. It forgets the checks
// that the peer sent before, unless they are still valid.
func (c *Comparer) NextRound(agreed int64, stillValid bool) {
	c.Round++
	if c.Matched = min(c.Matched, agreed); !stillValid {
		c.pending.Truncate(0)
		c.heard = c.Matched
	}
}

// Heard returns the newest frame that the peer has sent a hash for.
func (c *Comparer) Heard() int64 { return c.heard }
