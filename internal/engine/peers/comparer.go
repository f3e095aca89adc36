package peers

import (
	"math"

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
	older   pendingCheck // for a frame before heard; it counts if that is past Matched
}

type pendingCheck struct {
	frame int64
	check uint32
}

var noCheck = pendingCheck{frame: math.MinInt64}

// Restart forgets what was heard, and takes the frames up to matched as equal. It is not Active.
func (c *Comparer) Restart(matched int64) {
	*c = Comparer{Matched: matched, Round: c.Round, heard: matched, older: noCheck}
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
		c.older = pendingCheck{frame, check}
		return
	}
	c.pending.Truncate(maxPending - 1)
	*c.pending.Push() = pendingCheck{frame, check}
	c.heard = frame
}

// Compare checks what it can against the ledger, and returns a frame at which the chains differ.
func (c *Comparer) Compare(l *ledger.Ledger) (frame int64, differ bool) {
	for c.pending.Len() > 0 && c.pending.At(0).frame <= l.Confirmed() {
		if !c.match(l, *c.pending.At(0)) {
			return c.pending.At(0).frame, true
		}
		c.pending.Pop(1)
	}
	if c.older.frame > c.Matched && c.older.frame <= l.Confirmed() && !c.match(l, c.older) {
		return c.older.frame, true
	}
	return 0, false
}

func (c *Comparer) match(l *ledger.Ledger, theirs pendingCheck) bool {
	if theirs.frame >= l.Oldest() && l.Entry(theirs.frame).Check() != theirs.check {
		return false
	}
	c.Matched = max(c.Matched, theirs.frame)
	return true
}

// Full reports whether one more check would push out another.
func (c *Comparer) Full() bool { return c.pending.Len() >= maxPending-1 }

// NextRound ends a diagnosis that left the frames up to agreed as they were. It forgets the checks
// that the peer sent before, unless they are still valid.
func (c *Comparer) NextRound(agreed int64, stillValid bool) {
	c.Round++
	c.Matched, c.older = min(c.Matched, agreed), noCheck
	if !stillValid {
		c.pending.Truncate(0)
		c.heard = c.Matched
	}
}

// Heard returns the newest frame that the peer has sent a hash for.
func (c *Comparer) Heard() int64 { return c.heard }
