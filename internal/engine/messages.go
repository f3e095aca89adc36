package engine

import (
	"github.com/framelock-go/framelock/internal/courier"
	"github.com/framelock-go/framelock/internal/ledger/field"
	"github.com/framelock-go/framelock/internal/network/link"
)

// The messages of the urgent stream, besides link.Frame. docs/protocol.md gives their fields.
const (
	msgTerms link.Kind = iota + 1 // first on every link: the set-up
	msgReady                      // a founder of a mesh is linked to all the others

	// Between the members of a mesh.
	msgOpen     // the sender's lane begins, for or from a member that joined late
	msgSuspects // whom the sender is waiting for
	msgReport   // whom the sender has given up, and how much it holds from each
	msgForward  // one frame of a leaver's lane
	msgExtend   // wait longer for a peer
	msgLast     // the hash of the match's last state

	// Between a follower and its source.
	msgAsk
	msgWelcome
	msgLoaded // the follower has its state and has caught up
	msgCheck  // the hash after the rows so far
	msgOver   // every remaining player holds the last state
	msgOverruled

	// In a diagnosis.
	msgTestimony
	msgWant // send the state of this frame
	msgDone
)

// The outcomes of a message, by their short names.
const (
	taken     = courier.Taken
	later     = courier.Later
	malformed = courier.Malformed
)

// parsed returns the outcome of a message that has been read to its end.
func parsed(r *field.Reader) courier.Outcome {
	if r.Done() {
		return taken
	}
	return malformed
}
