package rollback

import (
	"bytes"
	"fmt"
	"reflect"
	"slices"

	"github.com/framelock-go/framelock/internal/ledger"
	"github.com/framelock-go/framelock/internal/record"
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
	rules   *stepper.Rules[S, I]
	setup   match.Setup
	stepper *stepper.Stepper[S, I]

	initial    []byte   // what Init leaves
	current    []byte   // the live state, as the last step left it
	recent     []played // up to a window of frames, the newest last
	rolledBack *S
	scratch    []byte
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

func (c *syncChecker[S, I]) Begin(setup match.Setup, state *S) error {
	c.setup, c.stepper, c.recent = setup, stepper.New(c.rules, setup.Players), nil
	c.current = c.rules.State.Append(nil, state)
	c.rolledBack = c.rules.NewState(setup)
	c.initial = c.rules.State.Append(nil, c.rolledBack)
	return c.expect(c.initial, c.rules.NewState(setup), 0, initVaries)
}

func (c *syncChecker[S, I]) Step(state *S, frame int64, row *ledger.Row, step func() *tick.Private) error {
	if err := c.expect(c.current, state, frame, viewWrites); err != nil {
		return err
	}
	now := played{frame: frame, before: c.current, outcome: c.outcomeOf(step(), state)}
	now.row.Set(row)
	if c.current, c.recent = now.state, append(c.recent, now); len(c.recent) > defaultWindow {
		c.recent = slices.Delete(c.recent, 0, 1)
	}
	again, err := c.afresh(&now)
	if err != nil {
		return err
	}
	if !again.equal(now.outcome) {
		return c.diagnose(&now, again, again)
	}
	return c.rollBack()
}

func (c *syncChecker[S, I]) afresh(p *played) (outcome, error) {
	state := c.rules.NewState(c.setup)
	if err := c.expect(c.initial, state, 0, initVaries); err != nil {
		return outcome{}, err
	}
	if err := c.restore(state, p); err != nil {
		return outcome{}, err
	}
	return c.repeat(state, p), nil
}

func (c *syncChecker[S, I]) rollBack() error {
	if err := c.restore(c.rolledBack, &c.recent[0]); err != nil {
		return err
	}
	for i := range c.recent {
		p := &c.recent[i]
		if odd := c.repeat(c.rolledBack, p); !odd.equal(p.outcome) {
			again, err := c.afresh(p)
			if err != nil {
				return err
			}
			return c.diagnose(p, odd, again)
		}
	}
	return nil
}

// diagnose explains an odd outcome. If fresh states give the same one again and again, the step
// itself repeats, and the difference came from outside the snapshot.
func (c *syncChecker[S, I]) diagnose(p *played, odd, fresh outcome) error {
	found := restoreLoses
	for i := 0; i < tries && found == restoreLoses; i++ {
		again, err := c.afresh(p)
		if err != nil {
			return err
		}
		if !again.equal(fresh) {
			found = stepVaries
		}
	}
	return faultOf(c.rules, p.frame+1, found, p.outcome, odd)
}

func (c *syncChecker[S, I]) restore(state *S, p *played) error {
	if err := c.rules.Restore(state, p.before); err != nil || c.rules.Game.Restored == nil {
		return err
	}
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

func (o outcome) equal(other outcome) bool {
	return (o.panicked == nil) == (other.panicked == nil) && bytes.Equal(o.state, other.state) &&
		o.finished == other.finished && reflect.DeepEqual(o.effects, other.effects)
}

func (c *syncChecker[S, I]) expect(want []byte, state *S, frame int64, found finding) error {
	if c.scratch = c.rules.State.Append(c.scratch[:0], state); bytes.Equal(c.scratch, want) {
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
