package replay

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"runtime/debug"

	"github.com/framelock-go/framelock/internal/record"
	"github.com/framelock-go/framelock/internal/state/codec"
	"github.com/framelock-go/framelock/internal/state/plan"
	"github.com/framelock-go/framelock/internal/state/stepper"
	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/snapshot"
)

// Replay is a recorded match, at one of its frames. It is for one goroutine at a time. A panic in the
// game's code comes out as an error, with the frame and the stack.
type Replay[S, I any] struct {
	name    string // opens each error
	src     io.ReaderAt
	file    *record.File
	closer  io.Closer
	closed  bool
	rules   *stepper.Rules[S, I]
	stepper *stepper.Stepper[S, I]

	upgrade *record.Upgrade[S, I] // nil unless the file is matched by name
	initial []byte                // what today's Init leaves, if that stands in for the file's first state

	instance   *codec.Instance[S]
	unloadable map[int]bool // the key frames, by index, that today's rules cannot rebuild

	state  *S
	frame  int64
	cursor *record.Cursor // at frame; nil after a failure, which may have left the state torn
	tick   *match.Tick[I] // of the last step

	stored, encoded []byte
}

// Info returns the file's summary.
func (r *Replay[S, I]) Info() Info { return infoOf(r.file) }

// Frame returns the number of the present state.
func (r *Replay[S, I]) Frame() int64 { return r.frame }

// State returns the present state. It is for reading only, until the replay next moves.
func (r *Replay[S, I]) State() *S { return r.state }

// Hash returns the present state's hash.
func (r *Replay[S, I]) Hash() snapshot.Hash {
	r.encoded = r.rules.State.Append(r.encoded[:0], r.state)
	return r.rules.State.Hash(r.encoded)
}

// TickRate returns the frames a second at which the match ran at the present frame.
func (r *Replay[S, I]) TickRate() int {
	if r.cursor == nil {
		return r.file.TickRate
	}
	return r.cursor.TickRate
}

// Step plays one frame, and returns its Tick, with the inputs, the commands and the effects, until the
// replay next moves. At the last frame it returns io.EOF. It compares no hashes: Verify does.
func (r *Replay[S, I]) Step() (*match.Tick[I], error) {
	if r.frame == r.file.Last && !r.closed {
		return nil, io.EOF
	}
	err := r.do(func() error {
		if err := r.seek(r.frame); err != nil {
			return err
		}
		if err := r.step(); err != nil {
			return err
		}
		return r.repair()
	})
	if err != nil {
		return nil, err
	}
	return r.tick, nil
}

// SeekTo moves to any frame from Info's First to its Last, by stepping from the key frame before it.
// That is fewer than 600 steps, unless the state is large or Config.KeyFrameEvery says otherwise. If
// the state cannot be sent, it steps from the start.
func (r *Replay[S, I]) SeekTo(frame int64) error {
	if frame < r.file.First || frame > r.file.Last {
		return fmt.Errorf("%s: there is no frame %d; the frames are %d to %d", r.name, frame, r.file.First, r.file.Last)
	}
	return r.do(func() error { return r.seek(frame) })
}

// Close closes the file that Open opened. It may be called twice.
func (r *Replay[S, I]) Close() error {
	closer := r.closer
	if r.closed, r.closer = true, nil; closer == nil {
		return nil
	}
	return closer.Close()
}

// do runs all that reads the file or calls the game.
func (r *Replay[S, I]) do(work func() error) (err error) {
	defer func() {
		cause := recover()
		if fault, ok := cause.(plan.Fault); ok {
			err = fmt.Errorf("frame %d: %w", r.frame, fault.Err)
		} else if cause != nil {
			inner, ok := cause.(error)
			if !ok {
				inner = errors.New(fmt.Sprint(cause))
			}
			err = fmt.Errorf("the game panicked at frame %d: %w\n\n%s", r.frame, inner, debug.Stack())
		}
		if err != nil {
			r.cursor, err = nil, fmt.Errorf("%s: %w", r.name, err)
		}
	}()
	if r.closed {
		return fs.ErrClosed
	}
	return work()
}

func (r *Replay[S, I]) seek(frame int64) error {
	err := r.approach(frame)
	for err == nil && r.frame < frame {
		err = r.step()
	}
	return err
}

// approach goes to the last state before a frame that can be had without stepping: the present one, a key
// frame that can be loaded, or the one that Init leaves.
func (r *Replay[S, I]) approach(frame int64) error {
	for i := r.file.KeyBefore(frame); ; i-- {
		key := r.file.Keys[i]
		if r.cursor != nil && key.Frame <= r.frame && r.frame <= frame {
			return nil
		}
		if !r.unloadable[i] {
			// A repair's state, or a first one that was loaded, cannot be reached by stepping.
			err := r.restore(key)
			if !errors.Is(err, codec.ErrUnsendable) || key.Repair || i == 0 && r.file.Loaded {
				return err
			}
			r.unloadable[i], r.cursor = true, nil
		}
		if i == 0 {
			return r.restart()
		}
	}
}

// restart goes to the first frame in a new state, so that what is kept outside the snapshot is as
// it was in the match.
func (r *Replay[S, I]) restart() (err error) {
	first := r.file.Keys[0]
	*r.state = *new(S)
	r.instance, err = r.rules.Start(r.state, r.file.Setup, nil)
	if err != nil {
		return err
	}
	r.frame, r.cursor, r.tick = first.Frame, r.file.From(first), nil
	if r.file.Loaded {
		return r.restore(first)
	}
	return nil
}

func (r *Replay[S, I]) restore(key record.Key) (err error) {
	state := r.initial // it has the fields that were added, which the file's state lacks
	if state == nil || key != r.file.Keys[0] {
		state, err = r.upgraded(r.file.Load(key, r.stored))
		if err != nil {
			return err
		}
	}
	r.frame, r.cursor = key.Frame, r.file.From(key)
	return r.rules.Restore(r.instance, state)
}

// upgraded takes a state as the file gave it, and returns it in today's types.
func (r *Replay[S, I]) upgraded(stored []byte, err error) ([]byte, error) {
	r.stored = stored
	if err != nil || r.upgrade == nil {
		return stored, err
	}
	return r.upgrade.State(stored)
}

func (r *Replay[S, I]) step() (err error) {
	if err := r.cursor.Next(); err != nil {
		return err
	}
	row := &r.cursor.Row
	if r.upgrade != nil {
		row, err = r.upgrade.Row(row)
		if err != nil {
			return fmt.Errorf("frame %d: %w", r.frame, err)
		}
	}
	if _, err := r.stepper.Step(r.state, r.frame, row); err != nil {
		return err
	}
	r.frame++
	return nil
}

// repair takes another peer's state where the peer that recorded did.
func (r *Replay[S, I]) repair() error {
	if key, ok := r.repairHere(); ok {
		return r.restore(key)
	}
	return nil
}

func (r *Replay[S, I]) repairHere() (key record.Key, ok bool) {
	key = r.file.Keys[r.file.KeyBefore(r.frame)]
	return key, key.Repair && key.Frame == r.frame
}
