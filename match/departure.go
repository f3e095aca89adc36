package match

import "fmt"

// Departure is why a player left, from Session.WhyLeft. All but CutOff is the same at every peer.
type Departure struct {
	Peer   Peer  // where it played
	Frame  int64 // as in Left
	Reason Reason

	// CutOff means that it is likely this peer that lost its connection, and not the player's: the
	// others, two or more, all fell silent at once. Between two peers nobody can tell, and it is false.
	CutOff bool
}

// Reason is why a peer is out of a match. It is 0 if that is not known. Later releases may add more.
type Reason int

// The reasons. Where the peers of a mesh have seen different ones, the last of this list counts.
const (
	// ReasonTimeout means that it fell silent or held up the match: its link failed, or its process died or hung.
	ReasonTimeout Reason = iota + 1
	// ReasonQuit means that it called Close.
	ReasonQuit
	// ReasonFailed means that its game panicked, its state differed, or it broke the protocol.
	ReasonFailed
	// ReasonDropped means that another peer called Drop.
	ReasonDropped
)

// String returns words that follow a name: "timed out", "quit", "failed" or "was dropped".
func (r Reason) String() string {
	switch r {
	case 0:
		return "left"
	case ReasonTimeout:
		return "timed out"
	case ReasonQuit:
		return "quit"
	case ReasonFailed:
		return "failed"
	case ReasonDropped:
		return "was dropped"
	}
	return fmt.Sprintf("left for reason %d", int(r))
}
