package check

import (
	"github.com/framelock-go/framelock/internal/network/wire"
	"github.com/framelock-go/framelock/internal/ring"
)

const maxPending = 1 << 15

// Comparer holds one peer's hashes until this peer has confirmed the same frames.
type Comparer struct {
	// Matched is the newest frame at which the two chains were equal.
	Matched int64
	// Round counts the diagnoses that the two have been through. A hash from an earlier round may
	// be of a state that has since been repaired.
	Round uint8

	heard   int64
	pending ring.Queue[claim]
}

type claim struct {
	frame int64
	short uint32
}

// NewComparer starts with the frames up to matched taken as equal.
func NewComparer(matched int64) Comparer { return Comparer{Matched: matched, heard: matched} }

// HearPacket takes a check from a packet's header.
func (c *Comparer) HearPacket(check wire.Check) {
	if check.Round == c.Round&3 {
		c.Hear(wire.Expand(check.Frame, wire.CheckBits, c.heard), check.Hash)
	}
}

// Hear takes the peer's short hash of a frame.
func (c *Comparer) Hear(frame int64, short uint32) {
	if frame <= c.heard {
		return
	}
	c.pending.Truncate(maxPending - 1)
	*c.pending.Push() = claim{frame, short}
	c.heard = frame
}

// Compare checks what it can against the ledger, and returns a frame at which the chains differ.
func (c *Comparer) Compare(l *Ledger) (frame int64, differ bool) {
	for c.pending.Len() > 0 && c.pending.At(0).frame <= l.Newest() {
		theirs := *c.pending.At(0)
		if theirs.frame >= l.Oldest() && l.At(theirs.frame).Short() != theirs.short {
			return theirs.frame, true
		}
		c.pending.Pop(1)
		c.Matched = theirs.frame
	}
	return 0, false
}

// NextRound ends a diagnosis that left the frames up to agreed as they were. It forgets what the
// peer said before, unless its hashes still stand.
func (c *Comparer) NextRound(agreed int64, stand bool) {
	c.Round++
	if c.Matched = min(c.Matched, agreed); !stand {
		c.pending.Truncate(0)
		c.heard = c.Matched
	}
}

// Heard returns the newest frame that the peer has sent a hash for.
func (c *Comparer) Heard() int64 { return c.heard }
