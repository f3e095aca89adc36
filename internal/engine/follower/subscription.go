// Package follower has the three roles that are given their final rows: a [Watcher], an authority's
// [Client], and a [Joiner] on its way into a mesh. Each holds a subscription to one source:
//
//	searching ── a candidate answers ──▶ asking ── its Welcome ──▶ catchingUp ── few rows left ──▶ caughtUp
//
// The first state is loaded while catching up (rows.go). From any state, a source that is lost leads
// back to searching, under a new nonce and with all that is confirmed (search.go). A client with
// successors keeps its nonce, and elects its next source instead (election.go).
package follower

import (
	"slices"
	"time"

	"github.com/framelock-go/framelock/internal/engine/feed"
	"github.com/framelock-go/framelock/internal/engine/pace"
	"github.com/framelock-go/framelock/internal/engine/peers"
	"github.com/framelock-go/framelock/internal/engine/role"
	"github.com/framelock-go/framelock/internal/ledger"
	"github.com/framelock-go/framelock/internal/network/link"
	"github.com/framelock-go/framelock/internal/network/wire"
	"github.com/framelock-go/framelock/match"
)

type state int

const (
	searching state = iota
	asking
	catchingUp
	caughtUp
)

// subscription is what the three roles share: the hold on a source, and the rows that it sends.
type subscription struct {
	*role.Parts
	role.Defaults

	state      state
	source     *peers.Remote // nil while searching
	candidates []match.Peer  // the first is the one to ask; those that said goodbye are out
	tried      []match.Peer  // those that were asked in vain since the last welcome
	countdown  role.Countdown
	lead       pace.Lead

	over          bool // the source has said that every player holds the last state
	finishesAlone bool // this peer holds it, and nobody is left to say so

	searchedAt time.Duration // when the present search began
	servedAt   time.Duration // when it last heard a source that was serving it
	excusedAt  time.Duration // when a call of Extend last ran; the timeouts count from there
	tries      int           // entries into a mesh that were undone
	lostLink   bool          // one besides the source's has closed, and opens again only under a new nonce
	cause      error         // why the last source was lost

	first    *wire.Welcome // that announced the first state
	received int           // bytes of that state, as last announced
	loadedAt time.Duration // the time of the Update that ran Init

	unstepped int   // bytes of the rows that are held and not confirmed
	counted   int64 // rows before this one are out of unstepped
}

func subscribe(parts *role.Parts) subscription {
	now := parts.Pace.Now
	return subscription{Parts: parts, candidates: parts.Config.SourcesToAsk(), searchedAt: now, servedAt: now}
}

func (s *subscription) welcomed() bool { return s.state >= catchingUp }

// Receive implements role.Role.
func (s *subscription) Receive(r *peers.Remote, message wire.Message) link.Outcome {
	if _, isBid := message.(*wire.Bid); isBid || role.ForLobby(message) {
		return link.Taken
	}
	if r != s.source {
		return link.Later
	}
	if welcome, ok := message.(*wire.Welcome); ok {
		return s.takeWelcome(welcome)
	}
	if !s.welcomed() {
		return link.Malformed
	}
	switch message := message.(type) {
	case *wire.Frame:
		return s.takeRow(message)
	case *wire.FeedCheck:
		r.Hashes.Hear(s.Ledger.Final(), message.Check)
	case *wire.MatchOver:
		s.over = true
	case *wire.Marks, *wire.StateRequest, *wire.DiagnosisDone:
		return link.Later // for when this peer has a state
	default:
		return link.Malformed
	}
	return link.Taken
}

// afterSteps agrees on what the source's checks have matched, and keeps the clock at the frame that
// aim gives for the source's position.
func (s *subscription) afterSteps(aim func(position int64, network pace.Network) float64) role.Ending {
	l, r := s.Ledger, s.source
	for ; s.counted < l.Confirmed(); s.counted++ {
		s.unstepped -= rowSize(l.Row(s.counted))
	}
	if s.finishesAlone {
		return role.Told
	}
	if !s.welcomed() {
		return role.Playing
	}
	diagnosing := s.Diagnoses.Involves(r)
	if !diagnosing {
		l.Agree(r.Hashes.Matched)
	}
	if !r.Closed() {
		s.steer(aim)
	}
	switch {
	case !l.Finished() || diagnosing:
	case s.holdsLastState() && (s.over || r.Closed() && !s.endInDoubt()):
		return role.Told
	case l.Final() > l.Confirmed():
		s.Diagnoses.Open(r, l.Confirmed(), s) // the match has finished here, and the source plays on
	}
	return role.Playing
}

// reportLoaded tells the source once this peer has stepped nearly all the rows that are due. The
// Update that ran Init cannot know: the rows that came meanwhile are still unread.
func (s *subscription) reportLoaded() {
	l := s.Ledger
	near := int64(2*s.Pace.Clock.MaxSteps() + s.Pace.Delay)
	if s.state == catchingUp && s.Pace.Now > s.loadedAt && !s.source.Closed() && l.Final()-l.Confirmed() <= near {
		s.state = caughtUp
		s.source.Send(&wire.Loaded{})
	}
}

// justBehind aims far enough behind the source that its rows, and their checks, are here in time.
func justBehind(position int64, network pace.Network) float64 {
	return float64(position - int64(network.Margin()+feed.CheckEvery))
}

func (s *subscription) steer(aim func(position int64, network pace.Network) float64) {
	p, r := s.Pace, s.source
	if position, ok := r.TakePosition(s.Ledger.Final()); ok {
		target := aim(position, s.Peers.Network(r))
		lead := float64(p.Due) + p.Clock.Owed() - target
		if p.Paused {
			p.Paused, p.Due = false, min(p.Due, int64(target))
			p.Clock.Shift(target - float64(p.Due) - p.Clock.Owed())
			lead = 0
		}
		s.lead.Sample(lead)
		r.Lead.Sample(float64(p.Due-position) - p.Clock.Frames(r.RoundTrip/2))
	}
	if s.over || s.Ledger.Final() > p.Due+ledger.MaxUnagreed {
		p.Paused = false // a source that has finished sends no position
	}
	p.Clock.Follow(&s.lead, p.GapFrames())
}

// WaitingFor implements role.Role.
func (s *subscription) WaitingFor() []match.Peer {
	switch {
	case s.state == searching:
		return slices.Clone(s.candidates)
	case !s.Ledger.Started() || s.Pace.Paused || s.Pace.Stalled:
		return []match.Peer{s.source.Peer}
	}
	return nil
}

// MayExtend implements role.Role.
func (s *subscription) MayExtend(peer match.Peer) bool { return slices.Contains(s.candidates, peer) }

// Awaited implements role.Role.
func (*subscription) Awaited() bool { return true }
