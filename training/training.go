// Package training is a fighting game's training mode, and a developer's frame advance. It lets a local
// session mark a state, go back to it, rewind, pause and step one frame, while the game's loop goes on
// calling Update as ever.
//
// After going back, the session is as one that was resumed there: Frame and read go on from that frame,
// effects are emitted again, and a match that had finished runs again. Queued commands and the inputs
// that were read ahead are dropped, Stats start anew, and Config.Record's replay ends.
package training

import (
	"errors"
	"fmt"

	"github.com/framelock-go/framelock/internal/engine"
	"github.com/framelock-go/framelock/internal/engine/resume"
	"github.com/framelock-go/framelock/match"
)

// Controls are the training mode of one session. Call them between its Updates, from its goroutine.
type Controls struct{ trainer engine.Trainer }

// Of returns the controls of a session of either mode that has no Config.Transport. From then on the
// session keeps ten seconds to rewind through, unless Config.KeepLast gives another time.
func Of[S, I any](session match.Session[S, I]) (*Controls, error) {
	trainer, err := engine.TrainerOf(session)
	if err != nil {
		return nil, fmt.Errorf("training: %w", err)
	}
	return &Controls{trainer}, nil
}

// Mark is a state to go back to, any number of times. It stays valid for as long as its session.
type Mark struct {
	point *resume.Point
	owner engine.Trainer
}

// Frame returns the number of the marked state, or -1 for the zero Mark.
func (m Mark) Frame() int64 {
	if m.point == nil {
		return -1
	}
	return m.point.Frame
}

// Mark keeps a copy of the present state.
func (c *Controls) Mark() (Mark, error) {
	point, err := c.trainer.Mark()
	if err != nil {
		return Mark{}, fmt.Errorf("training: Mark: %w", err)
	}
	return Mark{point, c.trainer}, nil
}

// GoTo makes a marked state the present one, at once. Nothing before it can be rewound to.
func (c *Controls) GoTo(mark Mark) error {
	if mark.owner != c.trainer {
		return errors.New("training: GoTo was given a Mark that this session did not make")
	}
	if err := c.trainer.GoTo(mark.point); err != nil {
		return fmt.Errorf("training: GoTo: %w", err)
	}
	return nil
}

// Rewind goes back some frames at once, or as far as the past is kept, and returns how many it went.
// It restores an earlier state and steps from there, through at most half of the time that is kept.
func (c *Controls) Rewind(frames int) (int, error) {
	if frames < 0 {
		return 0, fmt.Errorf("training: Rewind was given %d frames; Step goes forward", frames)
	}
	frames, err := c.trainer.Rewind(frames)
	if err != nil {
		return 0, fmt.Errorf("training: Rewind: %w", err)
	}
	return frames, nil
}

// Pause stops the session's clock: Update steps nothing until Play or Step.
func (c *Controls) Pause() { c.trainer.SetPaused(true) }

// Play lets the clock run again. The time of the pause is not made up for.
func (c *Controls) Play() { c.trainer.SetPaused(false) }

// Paused reports whether the clock is stopped.
func (c *Controls) Paused() bool { return c.trainer.Paused() }

// Step pauses the session, and has the next Update read and step one more frame.
func (c *Controls) Step() { c.trainer.Step() }
