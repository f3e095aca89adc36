package follower

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/framelock-go/framelock/internal/engine/peers"
	"github.com/framelock-go/framelock/internal/engine/role"
	"github.com/framelock-go/framelock/internal/ledger"
	"github.com/framelock-go/framelock/internal/network/wire"
	"github.com/framelock-go/framelock/match"
)

// Closed implements role.Role.
func (s *subscription) Closed(r *peers.Remote, goodbye wire.Goodbye, theirs bool) {
	why, started := goodbye.Text, s.Ledger.Started()
	if theirs && goodbye.Reason == wire.Kicked && (r == s.source || !s.Config.Watcher && s.mayKick(r.Peer)) {
		s.Out.Fail(role.DroppedBy(r, goodbye))
		return
	}
	if r != s.source {
		s.lostLink = s.lostLink || !r.Follows()
		if theirs && goodbye.Reason == wire.Mismatch && !started && slices.Contains(s.candidates, r.Peer) {
			s.Out.Fail(s.Peers.Blame(r.Peer, 0, "%w: %s", match.ErrMismatch, why))
		}
		return
	}
	switch {
	case !theirs && started:
		s.cause = s.sourceError(goodbye.Cause(), why)
	case !theirs:
		s.cause = s.Peers.Blame(r.Peer, 0, "%w: peer %d's match was not taken: %s", match.ErrRefused, r.Peer, why)
	case s.Diagnoses.Involves(r) && goodbye.Reason != wire.Left:
		s.Diagnoses.RuleOutRepair(r)
	case goodbye.Reason == wire.Mismatch:
		s.Out.Fail(s.Peers.Blame(r.Peer, 0, "%w: %s", match.ErrMismatch, why))
	case goodbye.Reason == wire.Desync:
		s.Out.Emit(match.Desync{Frame: goodbye.Frame, LastAgreed: goodbye.Frame - 1, Peer: r.Peer})
		s.Out.End(s.Peers.Blame(r.Peer, 0, "%w: peer %d's match ended on one at frame %d", match.ErrDesync, r.Peer, goodbye.Frame), goodbye)
	case goodbye.Reason == wire.Dropped:
		s.Out.Fail(role.DroppedBy(r, goodbye))
	case goodbye.Reason == wire.Refused:
		s.Out.Fail(refusal(r, goodbye))
	case goodbye.Reason == wire.HandedOver || goodbye.Why == match.ReasonTimeout && len(s.Config.Successors) > 0:
		s.cause = s.sourceError(match.ReasonTimeout, cmp.Or(why, "it lost the match"))
		return // it may yet be the authority
	default:
		s.cause = s.sourceError(goodbye.Cause(), cmp.Or(why, "it left"))
	}
	s.strikeSource()
}

// mayKick reports whether a peer has a say in whether this one plays.
func (s *subscription) mayKick(peer match.Peer) bool {
	member := s.Ledger.Mesh() && s.Ledger.Roster != nil && !s.Ledger.Roster.Free(peer, nil)
	return member || slices.Contains(s.candidates, peer)
}

// sourceSaid reports whether a goodbye is the source's, for a reason and outside a diagnosis.
func (s *subscription) sourceSaid(reason wire.Reason, r *peers.Remote, goodbye wire.Goodbye, theirs bool) bool {
	return r == s.source && theirs && goodbye.Reason == reason && !s.Diagnoses.Involves(r)
}

// strikeSource takes the source off the candidates. The next one gets a whole timeout.
func (s *subscription) strikeSource() {
	s.strike(s.source.Peer)
	if s.Ledger.Started() {
		s.servedAt = s.Pace.Now
	}
}

func refusal(r *peers.Remote, goodbye wire.Goodbye) error {
	return &match.PeerError{Peer: r.Peer, Reason: goodbye.Why, Err: fmt.Errorf("%w: peer %d says: %s", match.ErrRefused, r.Peer, goodbye.Text)}
}

// sourceError returns the error to end with, should no other source be found.
func (s *subscription) sourceError(reason match.Reason, why string) error {
	peer := s.source.Peer
	if authority, ok := s.Ledger.Authority(); ok && (peer == authority || !s.Config.Watcher) {
		return s.Peers.Blame(peer, reason, "%w: peer %d: %s", match.ErrAuthorityLost, peer, why)
	}
	kind := match.ErrTimeout
	if s.Ledger.Started() {
		kind = match.ErrDropped
	}
	switch {
	case s.Config.Reconnect > 0 && len(s.Config.Sources) == 0 && s.othersPlay():
		reason = match.ReasonTimeout // those who have come since, or come back, are worth asking
	case reason == match.ReasonDropped:
		reason = match.ReasonQuit // it is not this peer that was dropped
	}
	return s.Peers.Blame(peer, reason, "%w: no source is left; the last was peer %d, and %s", kind, peer, why)
}

// othersPlay reports whether the match has a member besides the source.
func (s *subscription) othersPlay() bool {
	other := func(m *ledger.Member) bool { return m.LeftAt == ledger.Never && m.Peer != s.source.Peer }
	return s.Ledger.Started() && s.Ledger.Roster.Find(other) != nil
}
