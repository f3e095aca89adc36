package rollback

import (
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/framelock-go/framelock/internal/ledger"
	"github.com/framelock-go/framelock/internal/record"
	"github.com/framelock-go/framelock/internal/state/codec"
	"github.com/framelock-go/framelock/internal/state/history"
	"github.com/framelock-go/framelock/internal/state/plan"
	"github.com/framelock-go/framelock/internal/state/stepper"
	"github.com/framelock-go/framelock/internal/tick"
	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/snapshot"
)

const (
	// tries is how often a step must repeat before its fault counts as hidden state. A map of two
	// entries has the same order seven times in eight.
	tries = 200

	maxDifferences = 64
)

// syncChecker is the sync test, as a timeline.Inspector.
//
// It steps each frame again in two ways, since each misses what the other finds. A fresh state has
// nothing outside the snapshot, like a joiner's. A state that is rolled back has whatever the later
// frames left there, and in package variables.
type syncChecker[S, I any] struct {
	rules    *stepper.Rules[S, I]
	setup    match.Setup
	stepper  *stepper.Stepper[S, I]
	sendable bool // a state that is not is a fault

	initial []byte       // what Init leaves
	first   []byte       // the live state at the start
	current []byte       // the live state, as the last step left it
	recent  []played     // up to a window of frames, the newest last
	rows    []ledger.Row // all of a graph's match, in case a fresh state can be had only by stepping
	scratch []byte

	rolledBack *S
	history    *history.History[S] // of that; nil until the first step
}

// played is one step of the live state.
type played struct {
	frame  int64
	before []byte
	row    ledger.Row
	outcome
}

// outcome is all that comes of a step.
type outcome struct {
	state    []byte
	finished bool
	effects  []tick.Effect
	panicked any
}

func (c *syncChecker[S, I]) Begin(setup match.Setup, state *S) (err error) {
	defer plan.Catch(&err)
	c.setup, c.stepper, c.recent, c.rows, c.history = setup, stepper.New(c.rules, setup.Players), nil, nil, nil
	c.current = c.rules.State.Append(nil, state)
	c.first, c.initial = c.current, c.rules.State.Append(nil, c.rules.NewState(setup))
	c.rolledBack, err = c.fromStart()
	return err
}

func (c *syncChecker[S, I]) Step(state *S, frame int64, row *ledger.Row, step func() *tick.Private) (err error) {
	defer plan.Catch(&err)
	if err := c.expect(c.current, state, frame, viewWrites); err != nil {
		return err
	}
	now := played{frame: frame, before: c.current, outcome: c.outcomeOf(step(), state)}
	now.row.Set(row)
	c.current, c.recent = now.state, append(c.recent, now)
	if len(c.recent) > defaultWindow {
		c.recent = slices.Delete(c.recent, 0, 1)
	}
	if c.rules.State.Graph != nil {
		c.rows = append(c.rows, now.row)
	}
	switch again, err := c.afresh(&now); {
	case errors.Is(err, codec.ErrUnsendable) && c.sendable:
		return fmt.Errorf("sync test: frame %d: %w", frame, err)
	case errors.Is(err, codec.ErrUnsendable): // nobody can join with it, and it plays all the same
	case err != nil:
		return err
	case !c.same(again, now.outcome):
		return c.diagnose(&now, again)
	}
	return c.rollBack()
}

func (c *syncChecker[S, I]) newInstance() (*codec.Instance[S], error) {
	instance, err := c.rules.NewInstance(c.setup)
	if err != nil {
		return nil, err
	}
	return instance, c.expect(c.initial, instance.State, 0, initVaries)
}

// fromStart returns a new state that is as the live one was at the start.
func (c *syncChecker[S, I]) fromStart() (*S, error) {
	instance, err := c.newInstance()
	if err != nil {
		return nil, err
	}
	if c.rules.State.Equal(c.first, c.initial) {
		return instance.State, nil
	}
	err = c.rules.Restore(instance, c.first)
	if errors.Is(err, codec.ErrUnsendable) { // so it was not loaded, and came from Init
		err = c.expect(c.first, instance.State, 0, initVaries)
	}
	return instance.State, err
}

// afresh steps a frame in a new state that is loaded from its bytes.
func (c *syncChecker[S, I]) afresh(p *played) (outcome, error) {
	instance, err := c.newInstance()
	if err == nil {
		err = instance.Load(p.before)
	}
	if err == nil {
		err = c.restored(instance.State, p)
	}
	if err != nil {
		return outcome{}, err
	}
	return c.repeat(instance.State, p), nil
}

// byStepping is afresh for a state that cannot be loaded.
func (c *syncChecker[S, I]) byStepping(p *played) (outcome, error) {
	state, err := c.fromStart()
	if err != nil {
		return outcome{}, err
	}
	first := c.recent[len(c.recent)-1].frame + 1 - int64(len(c.rows))
	for frame := first; frame < p.frame; frame++ {
		_, _ = c.stepper.Step(state, frame, &c.rows[frame-first]) // the live step decoded this row
	}
	return c.repeat(state, p), nil
}

// rollBack restores the oldest recent frame as a session does, and steps them all again.
func (c *syncChecker[S, I]) rollBack() (err error) {
	oldest := &c.recent[0]
	if c.history == nil {
		c.history, err = history.New(c.rules.State, c.rolledBack, oldest.frame)
	}
	if err == nil {
		c.history.Release(oldest.frame)
		err = c.history.Rewind(oldest.frame, c.rolledBack)
	}
	if err == nil {
		err = c.restored(c.rolledBack, oldest)
	}
	for i := 0; i < len(c.recent) && err == nil; i++ {
		p := &c.recent[i]
		if odd := c.repeat(c.rolledBack, p); !c.same(odd, p.outcome) {
			return c.diagnose(p, odd)
		}
		err = c.history.Save(c.rolledBack)
	}
	return err
}

// diagnose explains an odd outcome. If fresh states give the same one again and again, the step
// itself repeats, and the difference came from outside the snapshot.
func (c *syncChecker[S, I]) diagnose(p *played, odd outcome) error {
	next, times := c.afresh, tries
	fresh, err := next(p)
	if errors.Is(err, codec.ErrUnsendable) {
		next, times = c.byStepping, min(tries, max(8, 100*tries/len(c.rows)))
		fresh, err = next(p)
	}
	found := restoreLoses
	for i := 0; i < times && err == nil && found == restoreLoses; i++ {
		var again outcome
		again, err = next(p)
		if !c.same(again, fresh) {
			found = stepVaries
		}
	}
	if err != nil {
		return err
	}
	return faultOf(c.rules, p.frame+1, found, p.outcome, odd)
}

// restored runs the game's hook on a state that has been set back to before a step, and checks the result.
func (c *syncChecker[S, I]) restored(state *S, p *played) error {
	if c.rules.State.Graph != nil {
		if err := c.expect(p.before, state, p.frame, loadLoses); err != nil {
			return err
		}
	}
	if c.rules.Game.Restored == nil {
		return nil
	}
	c.rules.Restored(state)
	return c.expect(p.before, state, p.frame, hookWrites)
}

// repeat takes a panic for an outcome, since the live step had none.
func (c *syncChecker[S, I]) repeat(state *S, p *played) (o outcome) {
	defer func() { o.panicked = recover() }()
	result, _ := c.stepper.Step(state, p.frame, &p.row) // the live step decoded this row
	return c.outcomeOf(result, state)
}

func (c *syncChecker[S, I]) outcomeOf(result *tick.Private, state *S) outcome {
	encoded := c.rules.State.Append(make([]byte, 0, len(c.current)), state)
	return outcome{state: encoded, finished: result.Finished, effects: append([]tick.Effect(nil), result.Effects...)}
}

func (c *syncChecker[S, I]) same(o, other outcome) bool {
	return (o.panicked == nil) == (other.panicked == nil) && c.rules.State.Equal(o.state, other.state) &&
		o.finished == other.finished && reflect.DeepEqual(o.effects, other.effects)
}

func (c *syncChecker[S, I]) expect(want []byte, state *S, frame int64, found finding) error {
	c.scratch = c.rules.State.Append(c.scratch[:0], state)
	if c.rules.State.Equal(c.scratch, want) {
		return nil
	}
	return faultOf(c.rules, frame, found, outcome{state: want}, outcome{state: c.scratch})
}

func faultOf[S, I any](rules *stepper.Rules[S, I], frame int64, found finding, a, b outcome) *SyncError {
	e := &SyncError{Fault: found.fault, Frame: frame, finding: found}
	add := func(path, a, b string) {
		if len(e.Differences) < maxDifferences {
			e.Differences = append(e.Differences, snapshot.Difference{Path: path, A: a, B: b})
		}
	}
	if b.panicked != nil {
		add("Step", "fine", fmt.Sprintf("a panic (%v)", b.panicked))
		return e
	}
	differences, _ := rules.State.Diff(a.state, b.state, maxDifferences) // both are what Append gave
	for _, d := range differences {
		add(d.Path, d.A, d.B)
	}
	if a.finished != b.finished {
		finish := record.FinishDifference(a.finished)
		add(finish.Path, finish.A, finish.B)
	}
	if !reflect.DeepEqual(a.effects, b.effects) {
		add("Tick.Effects", spell(a.effects), spell(b.effects))
	}
	return e
}

func spell(effects []tick.Effect) string {
	var values []any
	for _, effect := range effects {
		values = append(values, effect.Value)
	}
	return fmt.Sprintf("%+v", values)
}
