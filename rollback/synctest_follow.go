package rollback

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"runtime/debug"

	"github.com/framelock-go/framelock/internal/ledger"
	"github.com/framelock-go/framelock/internal/state/stepper"
	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/snapshot"
)

// This file is the side of a process that follows a trial. It is sent the rows, so a bot need not
// repeat, and the states, so it can name the field that differs.

// cue tells a follower how to get to a frame: by beginning a match, or by stepping a row. It travels
// as a line of JSON, followed by the bytes of that frame's state.
type cue struct {
	Frame     int64
	Opening   *opening
	Row       *ledger.Row
	Finished  bool
	StateSize int
}

// opening is a match.Setup with bytes for strings, since JSON keeps only those that are UTF-8.
type opening struct {
	Seed     uint64
	Settings []byte
	Choices  [][]byte
	Start    []byte // nil for what Init leaves
}

func openingOf(setup match.Setup, start []byte) *opening {
	o := &opening{Seed: setup.Seed, Settings: []byte(setup.Settings), Start: start}
	for _, choice := range setup.Choices {
		o.Choices = append(o.Choices, []byte(choice))
	}
	return o
}

func (o *opening) setup() match.Setup {
	setup := match.Setup{Players: len(o.Choices), Seed: o.Seed, Settings: string(o.Settings)}
	for _, choice := range o.Choices {
		setup.Choices = append(setup.Choices, string(choice))
	}
	return setup
}

func (c cue) encode(state []byte) []byte {
	c.StateSize = len(state)
	line, _ := json.Marshal(c) // numbers and bytes
	return append(append(line, '\n'), state...)
}

func readCue(from *bufio.Reader) (c cue, state []byte, err error) {
	line, err := from.ReadBytes('\n')
	if err != nil {
		return c, nil, err
	}
	if err := json.Unmarshal(line, &c); err != nil {
		return c, nil, err
	}
	state = make([]byte, c.StateSize)
	_, err = io.ReadFull(from, state)
	return c, state, err
}

// verdict is what a follower found.
type verdict struct {
	Cues        int // how many it followed without a fault
	Frame       int64
	Differences []snapshot.Difference
	Failure     string // why it could not follow
}

func (v verdict) err() error {
	switch {
	case v.Failure != "":
		return errors.New("sync test: in another process: " + v.Failure)
	case len(v.Differences) > 0:
		return &SyncError{Fault: DiffersByProcess, Frame: v.Frame, Differences: v.Differences, finding: processVaries}
	}
	return nil
}

// follow obeys cues until they end, or its state differs from the one that was sent.
func follow[S, I any](game match.Game[S, I], cues io.Reader) (v verdict) {
	defer func() {
		if cause := recover(); cause != nil {
			v.Failure = fmt.Sprintf("the game panicked on its way to frame %d: %v\n\n%s", v.Frame, cause, debug.Stack())
		}
	}()
	rules, err := stepper.Compile(game)
	if err != nil {
		return verdict{Failure: err.Error()}
	}
	f := follower[S, I]{rules: rules}
	for from := bufio.NewReader(cues); ; v.Cues++ {
		c, state, err := readCue(from)
		if errors.Is(err, io.EOF) {
			return v
		}
		var ours outcome
		if err == nil {
			v.Frame = c.Frame
			ours, err = f.obey(c)
		}
		if err != nil {
			v.Failure = err.Error()
			return v
		}
		if !rules.State.Equal(ours.state, state) || ours.finished != c.Finished {
			v.Differences = faultOf(rules, c.Frame, processVaries, outcome{state: state, finished: c.Finished}, ours).Differences
			return v
		}
	}
}

type follower[S, I any] struct {
	rules   *stepper.Rules[S, I]
	stepper *stepper.Stepper[S, I]
	state   *S
}

func (f *follower[S, I]) obey(c cue) (o outcome, err error) {
	if c.Opening != nil {
		setup := c.Opening.setup()
		instance, err := f.rules.NewInstance(setup)
		if err == nil && c.Opening.Start != nil {
			err = f.rules.Restore(instance, c.Opening.Start)
		}
		if err != nil {
			return o, err
		}
		f.stepper, f.state = stepper.New(f.rules, setup.Players), instance.State
	} else {
		result, err := f.stepper.Step(f.state, c.Frame-1, c.Row)
		if err != nil {
			return o, err
		}
		o.finished = result.Finished
	}
	o.state, err = f.rules.State.Encode(nil, f.state)
	return o, err
}
