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
	return openPath(game, path, (*Replay[S, I]).requireSameGame)
}

// New is Open for a file that lies elsewhere, such as in a bytes.Reader.
func New[S, I any](game match.Game[S, I], r io.ReaderAt, size int64) (*Replay[S, I], error) {
	return open(game, r, size, "replay", (*Replay[S, I]).requireSameGame)
}

// OpenMigrated is Open for a file that may be of another version of the game: its Game.Name need be
// equal only up to the last "/". States, inputs and commands are matched to today's types by name, as a
// save is, and Game.Migrate completes each state.
//
// Today's rules play the old inputs, so the match may go another way. Verify tells.
func OpenMigrated[S, I any](game match.Game[S, I], path string) (*Replay[S, I], error) {
	return openPath(game, path, (*Replay[S, I]).matchByName)
}

// NewMigrated is OpenMigrated for a file that lies elsewhere.
func NewMigrated[S, I any](game match.Game[S, I], r io.ReaderAt, size int64) (*Replay[S, I], error) {
	return open(game, r, size, "replay", (*Replay[S, I]).matchByName)
}

func openPath[S, I any](game match.Game[S, I], path string, fit func(*Replay[S, I]) error) (*Replay[S, I], error) {
	file, size, err := record.OpenPath(path)
	if err != nil {
		return nil, fmt.Errorf("replay: %w", err)
	}
	r, err := open(game, file, size, "replay: "+path, fit)
	if err != nil {
		_ = file.Close() // it was only read
		return nil, err
	}
	r.closer = file
	return r, nil
}

// open takes in fit the way to hold the file against the game.
func open[S, I any](game match.Game[S, I], src io.ReaderAt, size int64, name string, fit func(*Replay[S, I]) error) (*Replay[S, I], error) {
	rules, err := stepper.Compile(game)
	if err != nil {
		return nil, err
	}
	r := &Replay[S, I]{name: name, src: src, rules: rules}
	rules.Game.Step = func(state *S, tick *match.Tick[I]) {
		r.tick = tick
		game.Step(state, tick)
	}
	if err := r.do(func() error { return r.begin(size, fit) }); err != nil {
		return nil, err
	}
	return r, nil
}

func (r *Replay[S, I]) begin(size int64, fit func(*Replay[S, I]) error) (err error) {
	r.file, err = record.Open(r.src, size)
	if err != nil {
		return err
	}
	switch err := fit(r); {
	case err != nil:
		return err
	case len(r.file.Keys) == 0 && r.file.Cut:
		return fmt.Errorf("%w before its first state", ErrCut)
	case len(r.file.Keys) == 0:
		return errors.New(`this report has no earlier state to play from; "framelock replay info" shows what it holds`)
	}
	r.stepper, r.frame = stepper.New(r.rules, r.file.Setup.Players), r.file.First
	r.instance, err = r.rules.NewInstance(r.file.Setup)
	if err != nil {
		return err
	}
	r.state, r.unloadable = r.instance.State, map[int]bool{}
	if r.changesState() && !r.file.Loaded {
		r.initial = r.rules.State.Append([]byte{}, r.state)
	}
	return r.seek(r.file.First)
}

func (r *Replay[S, I]) requireSameGame() error {
	if name := r.rules.Game.Name; r.file.Game != name {
		return fmt.Errorf("%w: the file is of %.80q, and this is %q", ErrGame, r.file.Game, name)
	}
	today := record.ShapeOf(r.rules)
	return cmp.Or(r.file.FitsState(today), r.file.FitsInputs(today))
}

func (r *Replay[S, I]) matchByName() (err error) {
	r.upgrade, err = record.NewUpgrade(r.rules, &r.file.Header)
	if err != nil {
		return err
	}
	return r.upgrade.MatchCommands(r.file.Sent)
}

// changesState reports whether the file's states are not today's, byte for byte.
func (r *Replay[S, I]) changesState() bool { return r.upgrade != nil && r.upgrade.ChangesState() }
