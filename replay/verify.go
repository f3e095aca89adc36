package replay

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/framelock-go/framelock/internal/record"
	"github.com/framelock-go/framelock/snapshot"
)

const maxDifferences = 64

// DivergedError means that today's code does not play the match as it was recorded.
type DivergedError struct {
	Frame      int64 // the first compared state that differs
	LastAgreed int64 // the last compared state that did not; -1 if none

	// Differences are the first 64 places where the states differ at KeyFrame: the first frame, from
	// Frame on, whose whole state the file holds. A is today's, B is the file's. There are none if no
	// such frame comes, or if the difference has passed by then.
	KeyFrame    int64
	Differences []snapshot.Difference
}

func (e *DivergedError) Error() string {
	var b strings.Builder
	fmt.Fprintf(&b, "frame %d differs from the recording", e.Frame)
	if len(e.Differences) > 0 {
		if b.WriteString(": "); e.KeyFrame != e.Frame {
			fmt.Fprintf(&b, "by frame %d, ", e.KeyFrame)
		}
		first := e.Differences[0]
		fmt.Fprintf(&b, "%s is %s here and %s in the file", first.Path, first.A, first.B)
	}
	if more := len(e.Differences) - 1; more > 0 {
		fmt.Fprintf(&b, ", and %d more", more)
	}
	if e.LastAgreed >= 0 && e.LastAgreed < e.Frame-1 {
		fmt.Fprintf(&b, "; frame %d was the last to agree", e.LastAgreed)
	}
	return b.String()
}

// Verify plays the whole match with today's code, from what Init leaves unless the recording began
// with a loaded state, and holds each state and the finish against the file. If all agree, the
// replay is left at its last frame. If not, errors.As finds a *[DivergedError].
//
// A file that is cut verifies as far as it goes. Where the peer that recorded was repaired, today's
// state may be either the one that it had or the one that it took.
func (r *Replay[S, I]) Verify() error {
	return r.do(func() error {
		if err := r.restart(); err != nil {
			return err
		}
		diverged := &DivergedError{LastAgreed: -1}
		for {
			compared, same, err := r.compare(diverged)
			if err != nil {
				return err
			}
			if !same {
				return r.explain(diverged)
			}
			if compared {
				diverged.LastAgreed = r.frame
			}
			if err := r.repair(); err != nil || r.frame == r.file.Last {
				return err
			}
			if err := r.step(); err != nil {
				return err
			}
		}
	})
}

// restart goes to the first frame in a new state, so that what is kept outside the snapshot is as
// it was in the match.
func (r *Replay[S, I]) restart() error {
	first := r.file.Keys[0]
	r.frame, r.cursor, r.tick = first.Frame, r.file.From(first), nil
	if *r.state = *new(S); r.rules.Game.Init != nil {
		r.rules.Game.Init(r.state, r.Info().Setup)
	}
	if r.file.Loaded {
		return r.restore(first)
	}
	return nil
}

// compare holds the present state against all that the file knows of it.
func (r *Replay[S, I]) compare(e *DivergedError) (compared, same bool, err error) {
	stored, err := r.storedHere()
	if err != nil {
		return false, false, err
	}
	key, keyed := r.keyHere()
	repaired := keyed && key.Repair
	if compared, same = r.cursor.Hashed || stored != nil, true; compared {
		hash := record.ShortHash(r.Hash())
		sameHash, sameState := r.cursor.Hashed && hash == r.cursor.Hash, stored != nil && bytes.Equal(r.encoded, stored)
		same = (sameHash || !r.cursor.Hashed) && (sameState || stored == nil) || repaired && (sameHash || sameState)
	}
	// A session can end on the finishing frame before the finish is agreed.
	finished, last := r.tick != nil && r.tick.Finished(), r.frame == r.file.Last
	if same && r.tick != nil && !repaired && (finished && !last || !finished && last && r.file.Finished) {
		words := map[bool]string{true: "called", false: "not called"}
		e.KeyFrame, e.Differences = r.frame, []snapshot.Difference{{Path: "Tick.Finish", A: words[finished], B: words[!finished]}}
		same = false
	}
	return compared, same, nil
}

// storedHere returns the present frame's state as the file has it, or nil.
func (r *Replay[S, I]) storedHere() (state []byte, err error) {
	if d := r.file.Desync; d != nil && d.Frame == r.frame && d.Sides[0].State != nil {
		return d.Sides[0].State, nil
	}
	if key, ok := r.keyHere(); ok {
		r.stored, err = r.file.Load(key, r.stored)
		return r.stored, err
	}
	return nil, nil
}

// explain plays on to the next whole state, to name fields.
func (r *Replay[S, I]) explain(e *DivergedError) (err error) {
	e.Frame = r.frame
	defer func() { _, err = recover(), e }() // a game that has gone astray may panic, and that is not the news
	for e.Differences == nil {
		stored, err := r.storedHere()
		if stored != nil {
			found, _ := r.rules.State.Diff(r.rules.State.Append(nil, r.state), stored, maxDifferences) // both are states
			e.KeyFrame = r.frame
			for _, d := range found {
				e.Differences = append(e.Differences, snapshot.Difference(d))
			}
		}
		if stored != nil || err != nil || r.tick.Finished() || r.step() != nil {
			break
		}
	}
	return e
}
