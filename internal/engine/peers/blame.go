package peers

import (
	"fmt"
	"time"

	"github.com/framelock-go/framelock/match"
)

// silentAfter is how long a link has carried nothing when it counts as silent, unless the timeout is shorter still.
const silentAfter = 500 * time.Millisecond

// CutOff reports whether it is likely this peer that has lost its connection: two or more others have
// fallen silent, and none has been heard since.
func (s *Set) CutOff() bool { return s.cutOff }

// Answers reports whether a link is open and has been heard lately.
func (s *Set) Answers(r *Remote) bool {
	return !r.Closed() && s.pace.Now-r.Heard <= min(silentAfter, s.config.Timeout/2)
}

func (s *Set) noteSilence() {
	silent, several := match.OpenSeat, false
	for _, r := range s.all {
		if s.Answers(r) {
			s.cutOff = false
			return
		}
		if !r.Closed() {
			silent, several = r.Peer, several || silent != match.OpenSeat && silent != r.Peer
		}
	}
	s.cutOff = s.cutOff || several
}

// Blame returns an error that gives a peer and a reason as values. The reason may be 0.
func (s *Set) Blame(peer match.Peer, reason match.Reason, format string, args ...any) error {
	return &match.PeerError{Peer: peer, Reason: reason, CutOff: s.cutOff && reason == match.ReasonTimeout, Err: fmt.Errorf(format, args...)}
}
