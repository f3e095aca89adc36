package stalls

import (
	"cmp"
	"slices"
	"time"

	"github.com/framelock-go/framelock/internal/engine/peers"
	"github.com/framelock-go/framelock/internal/network/wire"
	"github.com/framelock-go/framelock/match"
)

// wait is a run of Updates in which one frame was due and could not be stepped.
type wait struct {
	active   bool
	frame    int64
	duration time.Duration
	suspects []suspect
}

// suspect is a peer that was waited for.
type suspect struct {
	peer    match.Peer
	remote  *peers.Remote // nil if there was no link
	awaited time.Duration
	silence time.Duration // its longest meanwhile

	// The longest of each kind that it has told of meanwhile.
	hitch, wait wire.Holdup
}

func (w *wait) begin(frame int64) { *w = wait{active: true, frame: frame, suspects: w.suspects[:0]} }

func (w *wait) awaited(peer match.Peer, r *peers.Remote, now, gap time.Duration) {
	i := slices.IndexFunc(w.suspects, func(s suspect) bool { return s.peer == peer })
	if i < 0 {
		i, w.suspects = len(w.suspects), append(w.suspects, suspect{peer: peer, remote: r})
	}
	s := &w.suspects[i]
	s.awaited += gap
	if s.remote != nil {
		s.silence = max(s.silence, now-s.remote.Heard)
	}
}

func (w *wait) excuse(r *peers.Remote, holdup *wire.Holdup) {
	i := slices.IndexFunc(w.suspects, func(s suspect) bool { return s.remote == r })
	if !w.active || i < 0 {
		return
	}
	longest := &w.suspects[i].wait
	if holdup.Hitch > 0 {
		longest = &w.suspects[i].hitch
	}
	if holdup.Duration > longest.Duration {
		*longest = *holdup
	}
}

// unanswered reports whether a peer that is still linked has been silent throughout a long wait.
func (w *wait) unanswered(now time.Duration) bool {
	return w.active && w.duration >= noticeable && slices.ContainsFunc(w.suspects, func(s suspect) bool {
		return s.remote != nil && !s.remote.Closed() && now-s.remote.Heard >= w.duration
	})
}

// blame names the peer and the cause of a wait that has a suspect. An excuse counts if it explains half of it.
func (w *wait) blame(self match.Peer, now time.Duration) match.Stall {
	s := slices.MaxFunc(w.suspects, func(a, b suspect) int {
		return cmp.Or(cmp.Compare(a.awaited, b.awaited), cmp.Compare(a.silence, b.silence))
	})
	stall := match.Stall{Frame: w.frame, Duration: w.duration, Peer: s.peer, Cause: match.CauseLink}
	half := w.duration / 2
	blamesOurLink := s.wait.Peer == self && s.wait.Cause == match.CauseLink
	switch {
	case s.hitch.Duration >= half:
		stall.Cause = s.hitch.Cause
	case s.silence < half && s.wait.Duration >= half && !blamesOurLink:
		stall.Peer, stall.Cause = s.wait.Peer, s.wait.Cause // it was heard all along, and waited itself
	case w.allFellSilent():
		stall.Peer = self
	case s.remote == nil || s.remote.Closed() || now-s.remote.Heard >= w.duration:
		stall.Cause = match.CauseSilence
	case time.Duration(s.remote.Status.LoopMS)*time.Millisecond >= w.duration:
		stall.Cause = match.CauseMachine // its loop is always that slow
	}
	return stall
}

// allFellSilent reports whether several peers were awaited and none was heard, which points at this
// peer's own link.
func (w *wait) allFellSilent() bool {
	return len(w.suspects) > 1 && !slices.ContainsFunc(w.suspects, func(s suspect) bool { return s.silence < w.duration/2 })
}
