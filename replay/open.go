package replay

import (
	"cmp"
	"errors"
	"fmt"
	"io"

	"github.com/framelock-go/framelock/internal/record"
	"github.com/framelock-go/framelock/internal/state/stepper"
	"github.com/framelock-go/framelock/match"
)

// Open opens a file of this game, at its first state. The file stays open until Close.
func Open[S, I any](game match.Game[S, I], path string) (*Replay[S, I], error) {
	file, size, err := record.OpenPath(path)
	if err != nil {
		return nil, fmt.Errorf("replay: %w", err)
	}
	r, err := open(game, file, size, "replay: "+path)
	if err != nil {
		_ = file.Close() // it was only read
		return nil, err
	}
	r.closer = file
	return r, nil
}

// New is Open for a file that lies elsewhere, such as in a bytes.Reader.
func New[S, I any](game match.Game[S, I], r io.ReaderAt, size int64) (*Replay[S, I], error) {
	return open(game, r, size, "replay")
}

func open[S, I any](game match.Game[S, I], src io.ReaderAt, size int64, name string) (*Replay[S, I], error) {
	rules, err := stepper.Compile(game)
	if err != nil {
		return nil, err
	}
	r := &Replay[S, I]{name: name, rules: rules}
	rules.Game.Step = func(state *S, tick *match.Tick[I]) {
		r.tick = tick
		game.Step(state, tick)
	}
	if err := r.do(func() error { return r.begin(src, size) }); err != nil {
		return nil, err
	}
	return r, nil
}

func (r *Replay[S, I]) begin(src io.ReaderAt, size int64) (err error) {
	if r.file, err = record.Open(src, size); err != nil {
		return err
	}
	switch err := r.checkGame(); {
	case err != nil:
		return err
	case len(r.file.Keys) == 0 && r.file.Cut:
		return fmt.Errorf("%w before its first state", ErrCut)
	case len(r.file.Keys) == 0:
		return errors.New(`this report has no earlier state to play from; "framelock replay info" shows what it holds`)
	}
	r.stepper, r.frame = stepper.New(r.rules, r.file.Setup.Players), r.file.First
	r.state = r.rules.NewState(r.file.Setup)
	return r.seek(r.file.First)
}

func (r *Replay[S, I]) checkGame() error {
	if name := r.rules.Game.Name; r.file.Game != name {
		return fmt.Errorf("%w: the file is of %.80q, and this is %q", ErrGame, r.file.Game, name)
	}
	today := record.ShapeOf(r.rules)
	return cmp.Or(r.file.FitsState(today), r.file.FitsInputs(today))
}
