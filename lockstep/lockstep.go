// Package lockstep plays a match in strict lockstep: a frame is stepped only once every input for it
// is held, so no state is ever taken back and Step runs once a frame. An input delay hides the
// network. It suits an RTS, or any game whose step is too dear to repeat.
//
// The automatic delay follows the network slowly, since players mind a delay that varies more than
// a long one.
package lockstep

import (
	"errors"
	"fmt"

	"github.com/framelock-go/framelock/internal/engine"
	"github.com/framelock-go/framelock/internal/state/stepper"
	"github.com/framelock-go/framelock/match"
)

// Session is one peer's side of a lockstep match. It implements [match.Session].
type Session[S, I any] struct{ session[S, I] }

type session[S, I any] = *engine.Session[S, I]

var _ match.Session[struct{}, struct{}] = (*Session[struct{}, struct{}])(nil)

// Option changes how a session plays.
type Option func(*mode) error

// DelayLimit keeps the automatic delay within that many frames. On a link that needs more, the match
// slows down instead.
func DelayLimit(frames int) Option {
	return func(m *mode) error {
		if frames < 0 || frames > match.MaxDelay {
			return fmt.Errorf("lockstep: DelayLimit(%d) is out of range; it must be 0 to %d", frames, match.MaxDelay)
		}
		m.most = frames
		return nil
	}
}

// New checks the game and the set-up, and returns a session. Nothing is sent before its first Update.
func New[S, I any](game match.Game[S, I], config match.Config, options ...Option) (*Session[S, I], error) {
	m := &mode{most: match.MaxDelay}
	for _, option := range options {
		if option == nil {
			return nil, errors.New("lockstep: an option is nil")
		}
		if err := option(m); err != nil {
			return nil, err
		}
	}
	rules, err := stepper.Compile(game)
	if err != nil {
		return nil, err
	}
	s, err := engine.New(rules, config, m, nil)
	if err != nil {
		return nil, err
	}
	return &Session[S, I]{s}, nil
}
