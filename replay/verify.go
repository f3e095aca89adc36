package replay

import (
	"fmt"
	"strings"

	"github.com/framelock-go/framelock/internal/record"
	"github.com/framelock-go/framelock/internal/state/codec"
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
//
// If a migrated file's state has changed, its hashes say nothing of today's. Then Verify compares the
// key frames alone, and in them the fields that both versions have.
//
// Verify shows that a file is consistent with the rules. It does not show who played, or that anybody
// did: a program can make a file that verifies.
func (r *Replay[S, I]) Verify() error {
	return r.do(func() error {
		if err := r.restart(); err != nil {
			return err
		}
		for agreed := int64(-1); ; {
			switch compared, same, err := r.compare(); {
			case err != nil:
				return err
			case !same:
				e := &DivergedError{Frame: r.frame, LastAgreed: agreed}
				r.explain(e)
				return r.blameFloats(e)
			case r.misfinished():
				finish := record.FinishDifference(r.tick.Finished())
				return &DivergedError{Frame: r.frame, LastAgreed: agreed, KeyFrame: r.frame, Differences: []snapshot.Difference{finish}}
			case compared:
				agreed = r.frame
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

// blameFloats adds to a divergence that it was to be expected, if it was.
func (r *Replay[S, I]) blameFloats(e *DivergedError) error {
	recorded, today := r.file.Floats, r.rules.State.Floats()
	if recorded == today || recorded == "" || today == "" {
		return e
	}
	return fmt.Errorf("%w; the fingerprint of floats is %.80q in the file and %q here: %s", e, recorded, today, codec.ExplainFloats(recorded, today))
}

// compare holds the present state against all that the file knows of it.
func (r *Replay[S, I]) compare() (compared, same bool, err error) {
	hashed := r.cursor.Hashed && !r.changesState()
	held := r.file.Holds(r.frame)
	if !hashed && (!held || r.awaitsRepair()) {
		return false, true, nil
	}
	hash := record.ShortHash(r.Hash())
	same = !hashed || hash == r.cursor.Hash
	if same && held {
		same, err = r.equals(r.file.StateAt(r.frame, r.stored))
	}
	if key, repaired := r.repairHere(); repaired && !same && err == nil {
		same, err = r.equals(r.file.Load(key, r.stored))
	}
	return true, same, err
}

// equals reports whether the state that was last hashed equals one as the file gave it.
func (r *Replay[S, I]) equals(stored []byte, err error) (bool, error) {
	if err != nil {
		return false, err
	}
	ours, theirs, err := r.comparable(r.encoded, stored)
	return r.rules.State.Equal(ours, theirs), err
}

// comparable returns today's state and the file's in today's layout, without the fields that only
// today's has.
func (r *Replay[S, I]) comparable(today, stored []byte) (ours, theirs []byte, err error) {
	theirs, err = r.upgraded(stored, nil)
	if err != nil || !r.changesState() {
		return today, theirs, err
	}
	theirs, err = r.upgrade.Common(theirs)
	if err != nil {
		return nil, nil, err
	}
	ours, err = r.upgrade.Common(today)
	return ours, theirs, err
}

// awaitsRepair reports whether the next hash led to a repair. A key frame between two hashes may then
// hold the fault already.
func (r *Replay[S, I]) awaitsRepair() bool {
	for _, key := range r.file.Keys[r.file.KeyBefore(r.frame)+1:] {
		if near := key.Frame-r.frame < int64(r.file.HashEvery); key.Repair || !near {
			return near
		}
	}
	return false
}

// misfinished reports whether the last step called Finish where the recorded one did not, or the
// other way round. A session can end on the finishing frame before the finish is agreed.
func (r *Replay[S, I]) misfinished() bool {
	if _, repaired := r.repairHere(); repaired || r.tick == nil {
		return false
	}
	if r.frame < r.file.Last {
		return r.tick.Finished()
	}
	return r.file.Finished && !r.tick.Finished()
}

// explain plays on to the next whole state, to name fields.
func (r *Replay[S, I]) explain(e *DivergedError) {
	defer func() { _ = recover() }() // a game that has gone astray may panic, and that is not the news
	for !r.file.Holds(r.frame) {
		if r.tick.Finished() || r.step() != nil {
			return
		}
	}
	stored, err := r.file.StateAt(r.frame, nil)
	if err != nil {
		return
	}
	ours, theirs, err := r.comparable(r.rules.State.Append(nil, r.state), stored)
	if err != nil {
		return
	}
	found, _ := r.rules.State.Diff(ours, theirs, maxDifferences) // both are states
	e.KeyFrame = r.frame
	for _, d := range found {
		e.Differences = append(e.Differences, snapshot.Difference(d))
	}
}
