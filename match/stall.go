package match

import (
	"fmt"
	"time"
)

// Stall is a time in which a player would have seen the match stand still. It is no event: it goes to
// Config.Logger, to Stats and into the replay.
type Stall struct {
	Frame    int64 // the newest state meanwhile
	Duration time.Duration
	Peer     Peer // where the cause lay, which may be the peer that stalled
	Cause    Cause
}

func (s Stall) String() string {
	return fmt.Sprintf("frame %d: stalled for %v by peer %d's %v", s.Frame, s.Duration.Round(time.Millisecond), s.Peer, s.Cause)
}

// Cause is what held a peer up. Later releases may add more.
type Cause int

// The causes of a stall.
const (
	// CauseLink means that the peer kept running, and its packets were late or lost.
	CauseLink Cause = iota + 1
	// CauseMachine means that the peer's game did not call Update in time.
	CauseMachine
	// CauseStep is CauseMachine where the time between two calls grew with the frames that were stepped.
	CauseStep
	// CauseSilence means that the peer was not heard again, so it could be its link or its machine.
	CauseSilence
)

func (c Cause) String() string {
	switch c {
	case CauseLink:
		return "link"
	case CauseMachine:
		return "machine"
	case CauseStep:
		return "Step"
	case CauseSilence:
		return "silence"
	}
	return fmt.Sprintf("cause %d", int(c))
}
