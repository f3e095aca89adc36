// Package rollback plays a match by prediction, as GGPO does: a frame is stepped at once with a guess
// for each input that has not come, and when a guess proves wrong, the state is rewound and those
// frames are stepped again. It suits a fighting game, or any game that can step several frames in
// the time of one.
//
// The automatic delay is picked at the start and then kept, since a moving delay ruins practised
// timing. Only a pick that a bad moment made far too long is made again.
package rollback

import (
	"errors"
	"fmt"

	"github.com/framelock-go/framelock/internal/engine"
	"github.com/framelock-go/framelock/internal/state/stepper"
	"github.com/framelock-go/framelock/match"
)

// Session is one peer's side of a rollback match. It implements [match.Session].
type Session[S, I any] struct{ session[S, I] }

type session[S, I any] = *engine.Session[S, I]

var _ match.Session[struct{}, struct{}] = (*Session[struct{}, struct{}])(nil)

// Option changes how a session plays.
type Option func(*choices) error

type choices struct {
	window    int // -1 for the default
	checkSync bool
}

// Window sets how far prediction may run ahead, in frames: 8 by default, and 0 plays like lockstep.
// Under an authority the default grows with the round trip, up to 32.
func Window(frames int) Option {
	return func(c *choices) error {
		if frames < 0 || frames > match.MaxDelay {
			return fmt.Errorf("rollback: Window(%d) is out of range; it must be 0 to %d", frames, match.MaxDelay)
		}
		c.window = frames
		return nil
	}
}

// New checks the game and the set-up, and returns a session. Nothing is sent before its first Update.
func New[S, I any](game match.Game[S, I], config match.Config, options ...Option) (*Session[S, I], error) {
	chosen := choices{window: -1}
	for _, option := range options {
		if option == nil {
			return nil, errors.New("rollback: an option is nil")
		}
		if err := option(&chosen); err != nil {
			return nil, err
		}
	}
	rules, err := stepper.Compile(game)
	if err != nil {
		return nil, err
	}
	inspector, err := inspectorFor(rules, config, chosen.checkSync)
	if err != nil {
		return nil, err
	}
	s, err := engine.New(rules, config, &mode{planner: planner{window: chosen.window}}, inspector)
	if err != nil {
		return nil, err
	}
	return &Session[S, I]{s}, nil
}
