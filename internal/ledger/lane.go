package ledger

import (
	"fmt"

	"github.com/framelock-go/framelock/match"
)

// MaxLaneLead is how far a lane may run ahead of the final rows, in frames. Two peers at the largest
// delay and window stay well within it.
const MaxLaneLead = 2048

// Lane is one member's own inputs and commands, frame by frame, on their way into the final rows.
type Lane struct {
	*Member
	Rows   *Log
	Budget Budget

	// ClosedAt is the first frame that the lane will never have, or Never. It is known as soon as a
	// departure is agreed; Member.LeftAt follows once that frame's row is final.
	ClosedAt int64
	// ClosedFor is why, in the same way ahead of Member.Reason.
	ClosedFor match.Reason
}

// Lacks reports whether a frame's row cannot be made until more of this lane arrives.
func (l *Lane) Lacks(frame int64) bool { return l.Rows.End() <= frame && frame < l.ClosedAt }

// Begun reports whether the member's first input has come.
func (l *Lane) Begun() bool { return l.Rows.End() > l.From }

// Release forgets the frames before this one, but not the newest, from which the next are guessed.
func (l *Lane) Release(frame int64) { l.Rows.Release(min(frame, l.Rows.End()-1)) }

// Own is this peer's players. Their lane is provisional until the final rows repeat it, which in a
// mesh they always do.
type Own struct {
	Lane   *Lane  // nil until they are seated
	Outbox Outbox // their commands
	// Proposals are items of the engine's own. They do not wait behind commands.
	Proposals []Item
}

// Propose adds an item for the next row that this peer has a say in.
func (o *Own) Propose(item Item) error {
	if len(o.Proposals) >= MaxQueued {
		return fmt.Errorf("match: %w", match.ErrQueueFull)
	}
	o.Proposals = append(o.Proposals, item)
	return nil
}

// Queue adds a command that waits for a frame of the lane.
func (o *Own) Queue(item Item) error {
	if !o.Outbox.Add(item) {
		return fmt.Errorf("match: %w: it holds %d commands or %d bytes", match.ErrQueueFull, MaxQueued, MaxQueuedBytes)
	}
	return nil
}
