// Package timeline is the typed half of a session: the live state, the snapshot of each frame, and
// every call into the game's code. The rest of the engine sees only bytes.
package timeline

import (
	"fmt"

	"github.com/framelock-go/framelock/internal/ledger"
	"github.com/framelock-go/framelock/internal/state/history"
	"github.com/framelock-go/framelock/internal/state/stepper"
	"github.com/framelock-go/framelock/internal/tick"
	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/snapshot"
)

// Inspector watches each step of a local game, for the sync test.
type Inspector[S any] interface {
	// Begin is given the first state.
	Begin(setup match.Setup, state *S) error
	// Step calls step once, which turns the live state into the next. An error ends the session.
	Step(state *S, frame int64, row *ledger.Row, step func() *tick.Private) error
}

// Failure is a panic that carries an error out of Update as it is.
type Failure struct{ Err error }

// Timeline is one game's states.
type Timeline[S, I any] struct {
	Callbacks[S, I]

	inspector Inspector[S]
	setup     match.Setup
	stepper   *stepper.Stepper[S, I]
	history   *history.History[S]
	frame     int64
	last      bool // the newest state is the match's last
	torn      bool // the live state is in the middle of a step
	effects   effects

	confirmed, previous view[S]
}

// view is a second copy of the state, filled only when the game asks for it.
type view[S any] struct {
	state *S
	frame int64
	valid bool
}

// New returns a timeline at frame -1, with a zero state. It tells of effects through emit. The
// inspector may be nil.
func New[S, I any](rules *stepper.Rules[S, I], inspector Inspector[S], emit func(match.Event)) *Timeline[S, I] {
	t := &Timeline[S, I]{inspector: inspector, frame: -1, effects: effects{emit: emit}}
	t.rules, t.state = rules, new(S)
	return t
}

// Prepare runs Init, and returns the canonical bytes' hash.
func (t *Timeline[S, I]) Prepare(setup match.Setup) snapshot.Hash {
	t.enter("Init", 0)
	t.setup, t.stepper, t.prepared = setup, stepper.New(t.rules, setup.Players), t.rules.NewState(setup)
	t.leave()
	t.history = history.New(t.rules.State, t.prepared, 0)
	return t.history.Hash(0)
}

// Begin makes a state the newest and the confirmed one: the given bytes, or if there are none what
// Prepare left. It also serves for a repair.
func (t *Timeline[S, I]) Begin(frame int64, data []byte, last bool) error {
	if data != nil {
		t.enter("Restored", frame)
		err := t.rules.Restore(t.prepared, data)
		if t.leave(); err != nil {
			return err
		}
	}
	if data != nil || frame > 0 {
		t.history = history.New(t.rules.State, t.prepared, frame)
	}
	t.state, t.frame, t.last = t.prepared, frame, last
	t.confirmed.valid, t.previous.valid = false, false
	t.effects.rewind(frame)
	if t.inspector != nil {
		return t.inspector.Begin(t.setup, t.state)
	}
	return nil
}

// Frame returns the number of the newest state.
func (t *Timeline[S, I]) Frame() int64 { return t.frame }

// Last reports whether the newest state came from a step that called Finish.
func (t *Timeline[S, I]) Last() bool { return t.last }

// Step steps the newest state and snapshots the result, unless it is the last.
func (t *Timeline[S, I]) Step(row *ledger.Row) bool {
	if t.last {
		return false
	}
	t.enter("Step", t.frame)
	t.torn = true
	if t.inspector == nil {
		t.step(row)
	} else if err := t.inspector.Step(t.state, t.frame, row, func() *tick.Private { return t.step(row) }); err != nil {
		panic(Failure{err})
	}
	t.torn = false
	t.leave()
	t.history.Save(t.state)
	t.frame++
	return true
}

func (t *Timeline[S, I]) step(row *ledger.Row) *tick.Private {
	result, err := t.stepper.Step(t.state, t.frame, row)
	if err != nil {
		panic(Failure{fmt.Errorf("match: %w", err)})
	}
	t.last = result.Finished
	if len(result.Effects) > 0 {
		t.effects.stepped(t.frame, result.Effects)
	}
	return result
}

// Rewind makes an earlier state the newest.
func (t *Timeline[S, I]) Rewind(frame int64) {
	t.history.Rewind(frame, t.state)
	t.enter("Restored", frame)
	t.rules.Restored(t.state)
	t.leave()
	t.frame, t.last, t.previous.valid = frame, false, false
	t.effects.rewind(frame)
}

// Confirm settles the effects: those that a rewind took away, and those before a confirmed frame.
func (t *Timeline[S, I]) Confirm(frame int64) { t.effects.confirm(frame) }

// Hash returns the hash of a kept state. Frames come in ascending order.
func (t *Timeline[S, I]) Hash(frame int64) snapshot.Hash { return t.history.Hash(frame) }

// Bytes appends the canonical bytes of a kept state.
func (t *Timeline[S, I]) Bytes(dst []byte, frame int64) []byte { return t.history.Append(dst, frame) }

// Oldest returns the first frame that is kept.
func (t *Timeline[S, I]) Oldest() int64 { return t.history.Oldest() }

// Size returns the bytes that the snapshots take.
func (t *Timeline[S, I]) Size() int { return t.history.Size() }

// Release forgets the states before a frame, but not the one before the newest.
func (t *Timeline[S, I]) Release(frame int64) {
	if frame = min(frame, t.frame-1); frame > t.history.Oldest() {
		t.history.Release(frame)
	}
}

// State returns the live state.
func (t *Timeline[S, I]) State() *S { return t.state }

// Confirmed returns the state of the confirmed frame.
func (t *Timeline[S, I]) Confirmed(frame int64) *S { return t.look(&t.confirmed, frame) }

// Previous returns the state before the newest, or the newest if there is none.
func (t *Timeline[S, I]) Previous() *S {
	if t.frame < 0 {
		return t.state
	}
	return t.look(&t.previous, max(t.frame-1, t.history.Oldest()))
}

func (t *Timeline[S, I]) look(v *view[S], frame int64) *S {
	if frame < 0 || frame == t.frame && !t.torn {
		return t.state
	}
	if v.state == nil {
		v.state = t.rules.NewState(t.setup)
	}
	if !v.valid || v.frame != frame {
		t.history.Load(frame, v.state)
		t.rules.Restored(v.state)
		v.frame, v.valid = frame, true
	}
	return v.state
}
