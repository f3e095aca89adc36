package engine

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/framelock-go/framelock/internal/engine/resume"
	"github.com/framelock-go/framelock/internal/engine/setup"
	"github.com/framelock-go/framelock/internal/record"
	"github.com/framelock-go/framelock/internal/state/stepper"
	"github.com/framelock-go/framelock/match"
)

// prepareFiles reads the save that a session was given, and checks that its recording can be written.
func prepareFiles[S, I any](rules *stepper.Rules[S, I], config *setup.Config) (resume.Brought, error) {
	if config.Record != nil {
		header := record.Header{Game: rules.Game.Name, Setup: match.Setup{Settings: config.Settings}, Shape: record.ShapeOf(rules)}
		if err := header.Check(); err != nil {
			return resume.Brought{}, fmt.Errorf("match: Config.Record cannot hold this match: %w", err)
		}
	}
	if err := rules.State.NeverSendable(); err != nil && (config.Join || config.Repair.Times() > 0 || config.Resume != nil) {
		return resume.Brought{}, fmt.Errorf("match: Config.Join, Repair and Resume need a state that can be sent: %w", err)
	}
	if err := rules.State.NeverSendable(); err != nil && config.Reconnect > 0 {
		return resume.Brought{}, fmt.Errorf("match: Config.Reconnect needs a state that can be sent: %w", err)
	}
	if config.Resume == nil {
		return resume.Brought{}, nil
	}
	point, err := resume.Load(rules, config.Resume, len(config.Players))
	if err != nil {
		return resume.Brought{}, fmt.Errorf("match: Config.Resume: %w", err)
	}
	config.Resume = nil // it is the caller's memory
	return resume.Bring(point, rules.State.Layout()), nil
}

// Setup returns what Init was given.
func (s *Session[S, I]) Setup() match.Setup {
	if !s.engine.Ledger.Started() {
		return match.Setup{}
	}
	start := s.engine.Ledger.Setup
	start.Choices = slices.Clone(start.Choices)
	return start
}

// Save writes the confirmed state as a save.
func (s *Session[S, I]) Save(w io.Writer) error {
	if err := s.canWrite("Save", w); err != nil {
		return err
	}
	l := s.engine.Ledger
	frame := l.Confirmed()
	if err := s.timeline.Sendable(frame); err != nil {
		return fmt.Errorf("match: Save: %w", err)
	}
	save := record.Save{
		Header: s.engine.Recorder.Header(), Frame: frame, Players: l.Roster.Seated(frame),
		Finished: l.Finished(), Bytes: s.timeline.Bytes(nil, frame),
	}
	save.TickRate = l.Roster.TickRate(frame)
	if err := save.Write(w); err != nil {
		return fmt.Errorf("match: Save: %w", err)
	}
	return nil
}

// Clip writes the last confirmed frames as a replay.
func (s *Session[S, I]) Clip(w io.Writer, last time.Duration) error {
	if err := s.canWrite("Clip", w); err != nil {
		return err
	}
	if s.past.Keep == 0 {
		return errors.New("match: Clip needs Config.KeepLast, which says how much of the past to keep")
	}
	l := s.engine.Ledger
	s.past.Update(l, s.timeline) // an Update that panicked has not
	file := s.past.Write(w, s.engine.Recorder.Header(), last)
	file.End(l.Finished(), s.rules.State.Hash(s.timeline.Bytes(nil, l.Confirmed())))
	return file.Err()
}

func (s *Session[S, I]) canWrite(method string, w io.Writer) error {
	switch {
	case w == nil:
		return fmt.Errorf("match: %s was given a nil writer", method)
	case !s.engine.Ledger.Started():
		return fmt.Errorf("match: %s has no state to write before Started", method)
	}
	return nil
}
