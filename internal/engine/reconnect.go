package engine

import (
	"errors"
	"slices"
	"time"

	"github.com/framelock-go/framelock/internal/engine/announce"
	"github.com/framelock-go/framelock/internal/engine/peers"
	"github.com/framelock-go/framelock/internal/engine/resume"
	"github.com/framelock-go/framelock/internal/ledger"
	"github.com/framelock-go/framelock/internal/network/wire"
	"github.com/framelock-go/framelock/match"
)

// With Config.Reconnect, a session that has lost its match to silence joins it again as a restarted
// program would, with a fresh engine. The old one stands still meanwhile, and answers for the state.
//
//	playing ── silence ──▶ seeking ── a state has loaded ──▶ playing, on the new engine
//	                          ├── no match runs, and the old engine is stranded ──▶ playing, on the old one
//	                          └── refused, or out of time ──▶ ended
//
// An engine that fails for silence before it has its seats is followed by another, within the same time.

// outage is one run of attempts to get back into the match.
type outage struct {
	cause    error
	left     time.Duration // of Config.Reconnect
	seeker   *engine       // nil once it has become the session's engine
	nextTell time.Duration // Reconnecting is due when no more than this is left
	hopeless time.Duration // for how long no peer has been heard that runs the match, or soon may
}

// seeking reports whether the session is between Reconnecting and Reconnected.
func (s *Session[S, I]) seeking() bool { return s.outage != nil && s.outage.seeker != nil }

// active returns the engine that Update runs.
func (s *Session[S, I]) active() *engine {
	if s.seeking() {
		return s.outage.seeker
	}
	return s.engine
}

// lostTo returns why an engine is out of its match, if trying again could mend that.
func lostTo(e *engine) error {
	err := e.Out.Err()
	if err == nil && e.Stranded != nil {
		return e.Stranded.Cause
	}
	if err == nil || e.Ledger.Finished() || announce.ReasonOf(err) != match.ReasonTimeout {
		return nil
	}
	return err
}

// reconnect follows each update, which came a time after the last.
func (s *Session[S, I]) reconnect(gap time.Duration) {
	if s.outage != nil {
		s.outage.left -= gap
	}
	if s.seeking() && s.outage.seeker.Ledger.Started() {
		s.adoptSeeker()
	}
	switch e := s.engine; {
	case s.seeking():
		s.seek(gap)
	case e.Ledger.Started() && lostTo(e) != nil:
		s.beginSeeking(lostTo(e))
	case len(e.Config.Claim.Seats) == 0 || e.Ledger.Own.Lane != nil && e.Ledger.Own.Lane.Begun():
		s.outage = nil
	}
}

func (s *Session[S, I]) beginSeeking(cause error) {
	if s.outage == nil {
		s.outage = &outage{left: s.engine.Config.Reconnect}
	}
	if o := s.outage; o.left > 0 {
		o.cause, o.nextTell, o.hopeless = cause, o.left, s.engine.Config.Timeout
		s.engine.Talk.Abandon()
		s.newSeeker()
		s.tellReconnecting()
	} else {
		s.giveUp()
	}
}

func (s *Session[S, I]) newSeeker() {
	old := s.engine
	config := *old.Config
	config.Join, config.Return, config.ReturnSeed = true, wire.Returning, old.Ledger.Setup.Seed
	if old.Stranded != nil {
		config.Return, config.StrandedAt = wire.Stranded, old.Ledger.Confirmed()
	}
	config.Players = slices.Clone(config.Players)
	for player, peer := range old.Ledger.Roster.Seated(old.Ledger.Confirmed()) {
		if peer != match.OpenSeat && config.Players[player] != config.Self {
			config.Players[player] = peer // a late player can be asked too
		}
	}
	var err error
	if s.outage.seeker, err = s.sequel(config, resume.Brought{}); err != nil {
		old.Out.Overrule(err)
	}
}

func (s *Session[S, I]) tellReconnecting() {
	if o := s.outage; s.seeking() && o.left <= o.nextTell {
		o.nextTell = o.left - time.Second
		s.engine.Out.Emit(match.Reconnecting{Remaining: max(0, o.left), Cause: o.cause})
	}
}

// seek judges an attempt that has no state yet. One that is getting somewhere may run over the time.
func (s *Session[S, I]) seek(gap time.Duration) {
	o, seeker := s.outage, s.outage.seeker
	hope, nobodyPlays := s.survey()
	if o.hopeless += gap; hope {
		o.hopeless = 0
	}
	switch failed := seeker.Out.Err() != nil; {
	case failed && lostTo(seeker) == nil:
		s.endOutage()
		s.engine.Out.Overrule(seeker.Out.Err())
	case nobodyPlays:
		s.engine.Stranded.LeftOut = false
		s.giveUp()
	case o.left <= 0 && (failed || o.hopeless > s.engine.Config.Timeout):
		s.giveUp()
	case failed:
		s.newSeeker()
	}
	s.tellReconnecting()
}

// survey looks at the peers that the seeker hears. hope says that one runs the match, or is stranded too
// and has the better claim to go on with it. nobodyPlays says that this peer should go on itself: it is
// stranded, it hears every other member, and none gives hope.
func (s *Session[S, I]) survey() (hope, nobodyPlays bool) {
	old, links := s.engine, s.outage.seeker.Peers
	heard := slices.DeleteFunc(slices.Clone(links.All()), func(r *peers.Remote) bool { return !links.Answers(r) || r.Terms == nil })
	hope = slices.ContainsFunc(heard, func(r *peers.Remote) bool {
		further := r.Terms.StrandedAt - old.Ledger.Confirmed()
		before := old.Stranded == nil || further > 0 || further == 0 && r.Peer < old.Config.Self
		return r.Terms.Running || r.Terms.Return == wire.Stranded && before
	})
	unheard := old.Ledger.Roster.Find(func(m *ledger.Member) bool {
		return m.LeftAt == ledger.Never && m.Peer != old.Config.Self && !slices.ContainsFunc(heard, func(r *peers.Remote) bool { return r.Peer == m.Peer })
	})
	return hope, !hope && unheard == nil && old.Stranded != nil
}

// giveUp has the old engine do what it would have done without Config.Reconnect.
func (s *Session[S, I]) giveUp() {
	old, sought := s.engine, s.seeking()
	stranded := old.Stranded
	s.endOutage()
	switch {
	case stranded == nil:
	case stranded.LeftOut:
		old.Out.Overrule(stranded.Cause)
	case sought:
		old.Out.Emit(match.Reconnected{Frame: old.Ledger.Confirmed(), Alone: true})
	}
}

func (s *Session[S, I]) endOutage() {
	if s.seeking() {
		s.outage.seeker.Out.End(match.ErrClosed, wire.Goodbye{Reason: wire.Left, Why: match.ReasonTimeout})
	}
	s.outage, s.engine.Stranded = nil, nil
}

func (s *Session[S, I]) adoptSeeker() {
	old, next := s.engine, s.outage.seeker
	s.engine, s.outage.seeker = next, nil
	next.Out.Emit(match.Reconnected{Frame: next.Ledger.Confirmed()})
	if old.Config.Record != nil && next.Recorder.Err() == nil {
		next.Out.Emit(match.RecordFailed{Err: errors.New("a replay cannot hold the gap of a lost connection, and ends there")})
	}
	next.Runner.AnnounceMissed(old.Ledger)
}
