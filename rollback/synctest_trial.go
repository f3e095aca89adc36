package rollback

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"runtime/debug"

	"github.com/framelock-go/framelock/internal/ledger"
	"github.com/framelock-go/framelock/internal/record"
	"github.com/framelock-go/framelock/internal/state/stepper"
	"github.com/framelock-go/framelock/internal/tick"
	"github.com/framelock-go/framelock/match"
)

// SyncTrial is a [SyncTest] with choices. Only Game is needed.
//
// With none of Input, Commands and Replay, inputs and commands are generated from Setup.Seed. They
// range over their whole types, as a peer's may. If a match finishes before Frames are played,
// another follows, with the next seed and some of the commands left out. In the second half of the
// frames, players leave and arrive.
type SyncTrial[S, I any] struct {
	Game   match.Game[S, I]
	Setup  match.Setup // 0 Players means 2
	Frames int64       // the most to play; 0 means 3,600, or the whole Replay

	// Input and Commands, if either is set, play one match in place of generated values: a bot's, say.
	Input    func(state *S, player int, frame int64) I
	Commands func(state *S, frame int64) []match.Command

	// Present, if set, says who takes part in each frame. A player who is present after an absence
	// is in Tick.Arrivals, with its choice from Setup. Under Input or Commands nobody leaves without it.
	Present func(player int, frame int64) bool

	// Replay, if set, is the path of a replay or a desync report, which gives the set-up, the first
	// state, the inputs and the commands. Its hashes are not compared, so it stays of use when the
	// rules change, and also when the state's fields do, unless it starts from a saved state.
	Replay string

	// Sendable makes it an error if a state could not be sent to a player who joins, as when
	// snapshot.Types lacks a type. Without it, such a state is only rolled back.
	Sendable bool

	// Draw, if set, runs between steps, to show that drawing leaves the state alone.
	Draw func(state *S)
}

// Run returns nil, a *[SyncError] for errors.As, or the reason why the trial could not be played,
// such as a panic in Step.
func (t SyncTrial[S, I]) Run() error { return t.run(nil) }

// run plays the trial, and sends each frame to the other processes, if there are any.
func (t SyncTrial[S, I]) run(others *processes) error {
	rules, err := stepper.Compile(t.Game)
	if err != nil {
		return err
	}
	scripted, players := t.Input != nil || t.Commands != nil, cmp.Or(t.Setup.Players, 2)
	switch {
	case t.Frames < 0:
		return fmt.Errorf("rollback: SyncTrial.Frames is negative: %d", t.Frames)
	case players < 0 || players > match.MaxPlayers:
		return fmt.Errorf("rollback: SyncTrial.Setup.Players is %d; it must be 1 to %d, or 0 for 2", players, match.MaxPlayers)
	case len(t.Setup.Choices) > players:
		return fmt.Errorf("rollback: SyncTrial.Setup has %d choices for %d players", len(t.Setup.Choices), players)
	case t.Replay != "" && (scripted || t.Present != nil):
		return errors.New("rollback: SyncTrial has both a Replay and Input, Commands or Present; set one or the other")
	}
	run := &trialRun[S, I]{
		rules: rules, draw: t.Draw, present: t.Present, others: others, sendable: t.Sendable,
		setup: t.Setup, left: cmp.Or(t.Frames, 3600),
	}
	run.setup.Players, run.setup.Choices = players, make([]string, players)
	copy(run.setup.Choices, t.Setup.Choices)
	switch {
	case t.Replay != "":
		return run.recorded(t.Replay, t.Frames)
	case scripted:
		return run.scripted(t.Input, t.Commands)
	}
	return run.generated()
}

// trialRun plays a trial's matches through a syncChecker.
type trialRun[S, I any] struct {
	rules    *stepper.Rules[S, I]
	draw     func(*S)
	present  func(player int, frame int64) bool
	others   *processes
	sendable bool
	setup    match.Setup
	start    []byte // nil for what Init leaves
	frame    int64
	left     int64
}

// play plays one match, until it finishes or next returns io.EOF.
func (r *trialRun[S, I]) play(next func(state *S) (*ledger.Row, error)) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("sync test: the game panicked at frame %d: %v\n\n%s", r.frame, cause, debug.Stack())
		}
	}()
	instance, err := r.rules.NewInstance(r.setup)
	if err != nil {
		return err
	}
	checker, live, state := syncChecker[S, I]{rules: r.rules, sendable: r.sendable}, stepper.New(r.rules, r.setup.Players), instance.State
	if r.start != nil {
		err = r.rules.Restore(instance, r.start)
	}
	if err == nil {
		err = checker.Begin(r.setup, state)
	}
	if err == nil {
		err = r.others.send(cue{Frame: r.frame, Opening: openingOf(r.setup, r.start)}, checker.current)
	}
	for finished := false; err == nil && !finished && r.left > 0; r.frame, r.left = r.frame+1, r.left-1 {
		if r.draw != nil {
			r.draw(state)
		}
		row, failure := next(state)
		if errors.Is(failure, io.EOF) {
			return nil
		} else if failure != nil {
			return failure
		}
		err = checker.Step(state, r.frame, row, func() *tick.Private {
			result, err := live.Step(state, r.frame, row)
			if err != nil {
				panic(err) // a recorded int that is too wide for this processor
			}
			finished = result.Finished
			return result
		})
		if err == nil {
			err = r.others.send(cue{Frame: r.frame + 1, Row: row, Finished: finished}, checker.current)
		}
	}
	return err
}

func (r *trialRun[S, I]) recorded(path string, frames int64) error {
	src, size, err := record.OpenPath(path)
	if err != nil {
		return fmt.Errorf("rollback: SyncTrial.Replay: %w", err)
	}
	defer src.Close()
	cursor, err := r.load(src, size)
	if err != nil {
		return fmt.Errorf("rollback: SyncTrial.Replay: %s: %w", path, err)
	}
	r.left = cmp.Or(frames, r.left)
	return r.play(func(*S) (*ledger.Row, error) { return &cursor.Row, cursor.Next() })
}

func (r *trialRun[S, I]) load(src io.ReaderAt, size int64) (*record.Cursor, error) {
	file, err := record.Open(src, size)
	if err != nil {
		return nil, err
	}
	if file.First == file.Last {
		return nil, errors.New("it holds no frames")
	}
	today := record.ShapeOf(r.rules)
	if err = file.FitsInputs(today); err == nil && file.Loaded {
		if err = file.FitsState(today); err == nil {
			r.start, err = file.Load(file.Keys[0], nil)
		}
	}
	r.setup, r.frame, r.left = file.Setup, file.First, file.Last-file.First
	return file.From(file.Keys[0]), err
}
