// Package lockstep plays a match in strict lockstep: a frame is stepped only once every input for it
// is held, so no state is ever taken back and Step runs once a frame. An input delay hides the
// network. It suits an RTS, or any game whose step is too costly to repeat.
//
// The automatic delay covers the network and those of its spikes that recur. It moves slowly, since
// players mind a delay that varies more than a long one.
//
// Test that the game is deterministic with rollback.SyncTest, which serves both modes.
package lockstep

import (
	"errors"
	"fmt"
	"time"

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

// DelayPerStall trades the automatic delay against stalls: the delay grows by as much as this for
// each stall a minute that it thereby avoids. It is 4 ms by default, so a spike of 120 ms is hidden if
// it comes more than 30 times a minute. With 0 the delay covers only the link's usual state.
func DelayPerStall(worth time.Duration) Option {
	return func(m *mode) error {
		if worth < 0 || worth > time.Second {
			return fmt.Errorf("lockstep: DelayPerStall(%v) is out of range; it must be 0 to 1s", worth)
		}
		m.perStall = worth
		return nil
	}
}

// New checks the game and the set-up, and returns a session. Nothing is sent before its first Update.
func New[S, I any](game match.Game[S, I], config match.Config, options ...Option) (*Session[S, I], error) {
	m := &mode{most: match.MaxDelay, perStall: defaultDelayPerStall}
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
