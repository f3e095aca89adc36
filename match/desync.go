package match

import (
	"fmt"
	"strings"

	"github.com/framelock-go/framelock/snapshot"
)

// Desync means that two peers hold different confirmed states. It comes from the same Update as
// ErrDesync, unless repair is on or this peer is the authority.
type Desync struct {
	Frame      int64 // the first compared state that differs
	LastAgreed int64 // the last compared state that did not; -1 if none
	Peer       Peer  // a peer whose state differs from this one's

	// Differences are the first 64 places where the states differ. A is ours, B is theirs. There
	// are none if the other side went away before it had sent its state.
	Differences []snapshot.Difference

	// InputsDiffer means that the peers stepped different inputs or commands into Frame. The fault
	// is then a lying peer's, and not the game's.
	InputsDiffer bool

	// Odd are the peers that differ from the majority, the trusted peer or the authority. It is
	// empty when nobody can tell, as between two equals.
	Odd []Peer

	// Report is a file for the game's developer: the set-up, both platforms, the last inputs and
	// both states. "framelock replay" opens it without the game's code.
	Report []byte
}

func (e Desync) String() string {
	var b strings.Builder
	fmt.Fprintf(&b, "frame %d: ", e.Frame)
	if e.InputsDiffer {
		fmt.Fprintf(&b, "the inputs differ from peer %d's; ", e.Peer)
	}
	if len(e.Differences) == 0 {
		fmt.Fprintf(&b, "the hash differs from peer %d's", e.Peer)
	} else {
		first := e.Differences[0]
		fmt.Fprintf(&b, "%s is %s here and %s at peer %d", first.Path, first.A, first.B, e.Peer)
	}
	if more := len(e.Differences) - 1; more > 0 {
		fmt.Fprintf(&b, ", and %d more", more)
	}
	if e.LastAgreed < e.Frame-1 {
		fmt.Fprintf(&b, "; frame %d was the last to agree", e.LastAgreed)
	}
	for _, peer := range e.Odd {
		fmt.Fprintf(&b, "; peer %d is the odd one out", peer)
	}
	return b.String()
}
