package engine

import (
	"github.com/framelock-go/framelock/internal/engine/resume"
	"github.com/framelock-go/framelock/internal/engine/role"
	"github.com/framelock-go/framelock/internal/engine/setup"
)

// sequel returns a fresh engine for the game that the present one runs: to go back in time, or back into
// a match. It leaves the game alone until it has a first state, and the caller installs it then.
func (s *Session[S, I]) sequel(config setup.Config, save resume.Brought) (*engine, error) {
	old := s.engine
	config.Record, config.Ready = nil, nil
	parts, err := role.NewParts(&config, s.timeline, old.Runner.Schema, old.Pace.Policy, old.Out.Sibling(), save)
	if err != nil {
		return nil, err
	}
	parts.Peers.Succeed(old.Peers)
	parts.Pace.Counts, parts.Runner.Departures = old.Pace.Counts, old.Runner.Departures
	parts.Runner.TakeOver = func() {
		parts.Recorder.Succeed(old.Recorder)
		s.timeline.JumpEffects(parts.Ledger.Oldest())
		parts.Runner.TakeOver = func() {} // lets go of the old engine
	}
	next := newEngine(parts)
	next.trace = old.trace
	return next, nil
}
