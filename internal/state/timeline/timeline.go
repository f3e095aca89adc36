// Package timeline is the typed half of a session: the live state, the snapshot of each frame, and
// every call into the game's code. The rest of the engine sees only bytes.
package timeline

import (
	"fmt"

	"github.com/framelock-go/framelock/internal/ledger"
	"github.com/framelock-go/framelock/internal/state/codec"
	"github.com/framelock-go/framelock/internal/state/graph"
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
	prepared  *codec.Instance[S] // the live state, from Init on
	stepper   *stepper.Stepper[S, I]
	history   *history.History[S]
	frame     int64
	last      bool // the newest state is the match's last
	torn      bool // the live state is in the middle of a step
	effects   effects
	viewErr   error // why a copy could not be made; the next step ends the session with it

	confirmed, previous view[S]
}

// view is a second copy of the state, filled only when the game asks for it.
type view[S any] struct {
	spare *codec.Instance[S] // nil until first used, unless it needs Init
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

// Prepare runs Init, and returns the state's plain hash. It is the last time that Init runs, since a
// slow one would hold up the match.
func (t *Timeline[S, I]) Prepare(setup match.Setup) snapshot.Hash {
	var spares []*codec.Instance[S]
	if t.rules.State.NeedsInit() {
		spares = make([]*codec.Instance[S], 2)
	}
	t.enter("Init", 0)
	prepared, err := t.rules.Start(new(S), setup, spares)
	t.check(err, 0)
	t.setup, t.stepper, t.prepared = setup, stepper.New(t.rules, setup.Players), prepared
	if spares != nil {
		t.confirmed.spare, t.previous.spare = spares[0], spares[1]
	}
	t.history, err = history.New(t.rules.State, prepared.State, 0)
	t.check(err, 0)
	t.leave()
	if c := t.rules.State; c.Plain != nil {
		if _, fixed := c.FixedSize(); !fixed {
			return c.Hash(t.history.Append(nil, 0)) // PlainHash would keep a tree, which only a recording needs
		}
	}
	return t.history.PlainHash(0)
}

// aRule is the game's code that runs inside a snapshot.
const aRule = "a function in Game.Snapshot"

// check ends the session if a snapshot of a frame could not be taken or restored.
func (t *Timeline[S, I]) check(err error, frame int64) {
	if err != nil {
		panic(Failure{fmt.Errorf("match: frame %d: %w", frame, err)})
	}
}

// Begin makes a state the newest and the confirmed one: the given bytes, or if there are none what
// Prepare left. It also serves for a repair.
func (t *Timeline[S, I]) Begin(frame int64, data []byte, last bool) error {
	if data != nil || frame > 0 {
		if err := t.load(frame, data); err != nil {
			t.leave()
			return err
		}
	}
	t.state, t.frame, t.last, t.torn = t.prepared.State, frame, last, false
	t.confirmed.valid, t.previous.valid = false, false
	t.effects.rewind(frame)
	if t.inspector != nil {
		return t.inspector.Begin(t.setup, t.state)
	}
	return nil
}

// load starts a new history, from bytes unless they are nil.
func (t *Timeline[S, I]) load(frame int64, data []byte) error {
	t.torn = true
	if data != nil {
		t.enter(aRule, frame)
		if err := t.prepared.Load(data); err != nil {
			return err
		}
		t.enter("Restored", frame)
		t.rules.Restored(t.prepared.State)
	}
	t.enter(aRule, frame)
	loaded, err := history.New(t.rules.State, t.prepared.State, frame)
	if err != nil {
		return err
	}
	if c := t.rules.State; data != nil && c.Graph != nil && loaded.Hash(frame) != c.Hash(data) {
		found, _ := c.Diff(data, loaded.Append(nil, frame), 1) // both are states, and they differ
		return fmt.Errorf("the state of frame %d did not load as it was sent: %s was %s and is %s; look at Game.Restored, and at the load of a "+
			"snapshot.Custom rule", frame, found[0].Path, found[0].A, found[0].B)
	}
	t.history = loaded
	t.leave()
	return nil
}

// Sendable returns an error, with the field and the rule that mends it, unless another process could
// rebuild a kept state from its bytes.
func (t *Timeline[S, I]) Sendable(frame int64) error {
	if t.rules.State.Graph == nil {
		return nil
	}
	return t.Loadable(t.Bytes(nil, frame))
}

// Loadable is Sendable for a state's bytes.
func (t *Timeline[S, I]) Loadable(data []byte) error { return t.prepared.Loadable(data) }

// Frame returns the number of the newest state.
func (t *Timeline[S, I]) Frame() int64 { return t.frame }

// Last reports whether the newest state came from a step that called Finish.
func (t *Timeline[S, I]) Last() bool { return t.last }

// Step steps the newest state and snapshots the result, unless it is the last.
func (t *Timeline[S, I]) Step(row *ledger.Row) bool {
	if t.last {
		return false
	}
	t.check(t.viewErr, t.frame)
	t.enter("Step", t.frame)
	t.torn = true
	if t.inspector == nil {
		t.step(row)
	} else if err := t.inspector.Step(t.state, t.frame, row, func() *tick.Private { return t.step(row) }); err != nil {
		panic(Failure{err})
	}
	t.enter(aRule, t.frame+1)
	t.check(t.history.Save(t.state), t.frame+1)
	t.torn = false
	t.leave()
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
	t.enter(aRule, frame)
	t.frame, t.torn = frame, true
	t.check(t.history.Rewind(frame, t.state), frame)
	t.torn = false
	t.enter("Restored", frame)
	t.rules.Restored(t.state)
	t.leave()
	t.last, t.previous.valid = false, false
	t.effects.rewind(frame)
}

// Confirm settles the effects: those that a rewind took away, and those before a confirmed frame.
func (t *Timeline[S, I]) Confirm(frame int64) { t.effects.confirm(frame) }

// Hash returns the hash of a kept state that peers compare. Frames come in ascending order.
func (t *Timeline[S, I]) Hash(frame int64) snapshot.Hash { return t.history.Hash(frame) }

// PlainHash is Hash for the one that files and events hold: that of all the state's bytes.
func (t *Timeline[S, I]) PlainHash(frame int64) snapshot.Hash { return t.history.PlainHash(frame) }

// Bytes appends the canonical bytes of a kept state.
func (t *Timeline[S, I]) Bytes(dst []byte, frame int64) []byte {
	caller, callerFrame := t.Running()
	t.enter(aRule, frame)
	dst = t.history.Append(dst, frame)
	t.enter(caller, callerFrame)
	return dst
}

// Keeps reports whether a frame's state is kept.
func (t *Timeline[S, I]) Keeps(frame int64) bool { return t.history.Keeps(frame) }

// Size returns the bytes that the snapshots take.
func (t *Timeline[S, I]) Size() int { return t.history.Size() }

// Release forgets the states before a frame, except that of hashed, which is no later, and the one
// before the newest.
func (t *Timeline[S, I]) Release(hashed, frame int64) {
	t.history.Release(min(hashed, t.frame-1))
	if frame > hashed {
		t.history.Thin(min(frame, t.frame-1))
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
	if !t.history.Keeps(t.frame - 1) {
		return t.look(&t.previous, t.frame)
	}
	return t.look(&t.previous, t.frame-1)
}

func (t *Timeline[S, I]) look(v *view[S], frame int64) *S {
	if frame < 0 || frame == t.frame && !t.torn {
		return t.state
	}
	if !v.valid || v.frame != frame {
		v.valid = false
		if err := t.fill(v, frame); err != nil {
			t.viewErr = err
			return t.state
		}
		v.frame, v.valid = frame, true
	}
	return v.spare.State
}

func (t *Timeline[S, I]) fill(v *view[S], frame int64) (err error) {
	if v.spare == nil {
		v.spare, err = t.rules.State.NewSpare(new(S), graph.Shared{})
		if err != nil {
			return err
		}
	}
	// With a hook, the fields that snapshots leave out are caches, which it would rebuild in shared memory.
	if err := t.history.Copy(frame, v.spare, t.rules.Game.Restored == nil); err != nil {
		return err
	}
	t.rules.Restored(v.spare.State)
	return nil
}
