package rollback

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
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
// another follows, with the next seed and some of the commands left out.
type SyncTrial[S, I any] struct {
	Game   match.Game[S, I]
	Setup  match.Setup // 0 Players means 2
	Frames int64       // the most to play; 0 means 3,600, or the whole Replay

	// Input and Commands, if either is set, play one match in place of generated values: a bot's, say.
	Input    func(state *S, player int, frame int64) I
	Commands func(state *S, frame int64) []match.Command

	// Replay, if set, is the path of a replay or a desync report, which gives the set-up, the first
	// state, the inputs and the commands. Its hashes are not compared, so it stays of use when the
	// rules change, and also when the state's fields do, unless it starts from a saved state.
	Replay string

	// Draw, if set, runs between steps, to show that drawing leaves the state alone.
	Draw func(state *S)
}

// Run returns nil, a *[SyncError] for errors.As, or the reason why the trial could not be played,
// such as a panic in Step.
func (t SyncTrial[S, I]) Run() error {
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
	case t.Replay != "" && scripted:
		return errors.New("rollback: SyncTrial has both a Replay and Input or Commands; set one or the other")
	}
	run := &trialRun[S, I]{rules: rules, draw: t.Draw, setup: t.Setup, left: cmp.Or(t.Frames, 3600)}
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
	rules *stepper.Rules[S, I]
	draw  func(*S)
	setup match.Setup
	start []byte // nil for what Init leaves
	frame int64
	left  int64
}

// play plays one match, until it finishes or next returns io.EOF.
func (r *trialRun[S, I]) play(next func(state *S) (*ledger.Row, error)) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("sync test: the game panicked at frame %d: %v\n\n%s", r.frame, cause, debug.Stack())
		}
	}()
	checker, live, state := syncChecker[S, I]{rules: r.rules}, stepper.New(r.rules, r.setup.Players), r.rules.NewState(r.setup)
	if r.start != nil {
		err = r.rules.Restore(state, r.start)
	}
	if err == nil {
		err = checker.Begin(r.setup, state)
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
	}
	return err
}

func (r *trialRun[S, I]) newRow() *ledger.Row {
	row := &ledger.Row{Cells: make([]byte, r.setup.Players*(r.rules.InputSize+1))}
	for player := range r.setup.Players {
		row.Cell(player, r.rules.InputSize)[0] = 1
	}
	return row
}

func (r *trialRun[S, I]) generated() error {
	for first := r.setup.Seed; r.left > 0; r.setup.Seed++ {
		random, row := rand.New(rand.NewPCG(r.setup.Seed, 0)), r.newRow()
		var kinds []int // a command that resigns must not cut every match short
		for i := range r.rules.Commands {
			if r.setup.Seed == first || random.IntN(2) == 0 {
				kinds = append(kinds, i)
			}
		}
		r.frame = 0
		err := r.play(func(*S) (*ledger.Row, error) {
			r.generate(row, random, kinds)
			return row, nil
		})
		if err != nil {
			return fmt.Errorf("%w\n(the inputs were generated from seed %d; SyncTrial.Input gives your own)", err, r.setup.Seed)
		}
	}
	return nil
}

// generate holds each input for some frames, as a hand does.
func (r *trialRun[S, I]) generate(row *ledger.Row, random *rand.Rand, kinds []int) {
	row.ClearItems()
	for player := range r.setup.Players {
		if random.IntN(8) == 0 {
			copy(row.Cell(player, r.rules.InputSize)[1:], r.rules.Input.Layout().Generate(random))
		}
		if len(kinds) > 0 && random.IntN(16) == 0 {
			i := kinds[random.IntN(len(kinds))]
			body := r.rules.Commands[i].Layout().Generate(random)
			row.Items = append(row.Items, ledger.Item{Kind: ledger.Command + ledger.Kind(i), Player: player, Body: body})
		}
	}
}

func (r *trialRun[S, I]) scripted(input func(*S, int, int64) I, commands func(*S, int64) []match.Command) error {
	return r.play(func(state *S) (*ledger.Row, error) {
		row := r.newRow()
		for player := 0; player < r.setup.Players && input != nil; player++ {
			value := input(state, player, r.frame)
			copy(row.Cell(player, r.rules.InputSize)[1:], r.rules.Input.Append(nil, &value))
		}
		if commands == nil {
			return row, nil
		}
		for _, command := range commands(state, r.frame) {
			item, err := r.rules.Item(command)
			if err == nil && (command.Player < 0 || command.Player >= r.setup.Players) {
				err = fmt.Errorf("there is no player %d", command.Player)
			}
			if err != nil {
				return nil, fmt.Errorf("rollback: SyncTrial.Commands at frame %d: %w", r.frame, err)
			}
			row.Items = append(row.Items, item)
		}
		return row, nil
	})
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
