package engine

import (
	"errors"
	"fmt"
	"time"

	"github.com/framelock-go/framelock/internal/engine/recent"
	"github.com/framelock-go/framelock/internal/engine/resume"
	"github.com/framelock-go/framelock/internal/state/timeline"
)

// trainingPast is how far a session can be rewound if its Config.KeepLast does not say.
const trainingPast = 10 * time.Second

// Trainer moves a local session about in time. Package training documents its methods.
//
// Going back is resuming: the session gets a new engine, which starts from the earlier state as it
// would from a save. Only the game's own state is kept, so that Init does not run again.
type Trainer interface {
	Mark() (*resume.Point, error)
	GoTo(mark *resume.Point) error
	Rewind(frames int) (int, error)
	SetPaused(paused bool)
	Paused() bool
	Step()
}

// TrainerOf returns the trainer of a session, which must be local.
func TrainerOf(session any) (Trainer, error) {
	s, ours := session.(interface{ trainer() (Trainer, error) })
	if !ours {
		return nil, fmt.Errorf("a %T is not a session of package lockstep or rollback", session)
	}
	return s.trainer()
}

func (s *Session[S, I]) trainer() (Trainer, error) {
	if s.engine.Config.Transport != nil {
		return nil, errors.New("the session has a Config.Transport, and only a local match can go back or pause")
	}
	if s.past.Keep == 0 {
		s.past.Keep = trainingPast
	}
	if s.engine.Ledger.Started() && !s.updating {
		s.past.Update(s.engine.Ledger, s.timeline)
	}
	return trainer[S, I]{s}, nil
}

type trainer[S, I any] struct{ s *Session[S, I] }

func (t trainer[S, I]) SetPaused(paused bool) {
	p := t.s.engine.Pace
	p.Held, p.HeldFrames = paused, 0
}

func (t trainer[S, I]) Paused() bool { return t.s.engine.Pace.Held }

func (t trainer[S, I]) Step() {
	p := t.s.engine.Pace
	p.Held = true
	p.HeldFrames++
}

func (t trainer[S, I]) Mark() (*resume.Point, error) {
	if err := t.ready(); err != nil {
		return nil, err
	}
	frame := t.s.engine.Ledger.Confirmed()
	if err := t.s.timeline.Sendable(frame); err != nil {
		return nil, err
	}
	return t.pointAt(frame, t.s.timeline.Bytes([]byte{}, frame)), nil
}

// pointAt keeps the present speed, which is the player's wish and no part of the state.
func (t trainer[S, I]) pointAt(frame int64, state []byte) *resume.Point {
	l := t.s.engine.Ledger
	return &resume.Point{Frame: frame, Setup: l.Setup, TickRate: l.Roster.TickRate(l.Confirmed()), Vacant: make([]bool, l.Setup.Players), State: state}
}

func (t trainer[S, I]) GoTo(mark *resume.Point) error {
	if err := t.ready(); err != nil {
		return err
	}
	t.s.past.Clear()
	return t.restart(recent.Way{Frame: mark.Frame, State: mark.State})
}

func (t trainer[S, I]) Rewind(frames int) (int, error) {
	if err := t.ready(); err != nil {
		return 0, err
	}
	past, l := &t.s.past, t.s.engine.Ledger
	past.Update(l, t.s.timeline)
	frames = int(min(int64(frames), l.Confirmed()-past.Oldest()))
	if frames == 0 {
		return 0, nil
	}
	if err := t.s.timeline.Loadable(past.StateBefore(l.Confirmed() - int64(frames))); err != nil {
		return 0, err
	}
	return frames, t.restart(past.CutAt(l.Confirmed() - int64(frames)))
}

func (t trainer[S, I]) ready() error {
	switch e := t.s.engine; {
	case e.Out.Err() != nil:
		return e.Out.Err()
	case t.s.updating:
		return errors.New("it was called from inside Update")
	case !e.Ledger.Started():
		return errors.New("the session has no state before Started")
	}
	return nil
}

// restart makes the end of a way the session's first state.
func (t trainer[S, I]) restart(way recent.Way) (err error) {
	s, old := t.s, t.s.engine
	old.Recorder.End(false) // before follow steps the game
	defer func() {
		if cause := recover(); cause != nil {
			s.engine = old
			s.recovered(cause)
		}
		err = s.engine.Out.Err()
	}()
	point := t.pointAt(way.Frame+int64(len(way.Rows)), t.follow(way))
	next, err := s.sequel(*old.Config, resume.Bring(point, s.rules.State.Layout()))
	if err != nil {
		old.Out.Fail(err)
		return nil
	}
	next.Pace.Clock, next.Pace.Held = old.Pace.Clock, old.Pace.Held
	s.engine = next
	s.engine.update(0)
	s.past.Adopt(s.engine.Ledger)
	s.past.Update(s.engine.Ledger, s.timeline)
	return nil
}

// follow returns the state that a way leads to. Its steps are of confirmed frames, so they emit no effects.
func (t trainer[S, I]) follow(way recent.Way) []byte {
	states := t.s.timeline
	if len(way.Rows) == 0 {
		return way.State
	}
	if err := states.Begin(way.Frame, way.State, false); err != nil {
		panic(timeline.Failure{Err: fmt.Errorf("match: %w", err)})
	}
	for _, row := range way.Rows {
		states.Step(row)
		states.Release(states.Frame(), states.Frame())
	}
	return states.Bytes([]byte{}, states.Frame())
}
