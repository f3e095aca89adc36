package play

import (
	"errors"

	"github.com/framelock-go/framelock/lockstep"
	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/rollback"
)

// Mode is the flag -mode.
type Mode string

// The two modes.
const (
	Rollback Mode = "rollback"
	Lockstep Mode = "lockstep"
)

func (m Mode) String() string { return string(m) }

// Set takes a mode by its name.
func (m *Mode) Set(name string) error {
	if Mode(name) != Rollback && Mode(name) != Lockstep {
		return errors.New("use rollback or lockstep")
	}
	*m = Mode(name)
	return nil
}

// New returns a session in either mode. Nothing else in a game depends on which.
func New[S, I any](mode Mode, game match.Game[S, I], config match.Config) (session match.Session[S, I], err error) {
	if mode == Lockstep {
		session, err = lockstep.New(game, config)
	} else {
		session, err = rollback.New(game, config)
	}
	if err != nil {
		return nil, err
	}
	return session, nil
}

// Delay returns a fixed delay, or for a negative number the one that follows the network.
func Delay(frames int) match.Delay {
	if frames < 0 {
		return match.Delay{}
	}
	return match.FixedDelay(frames)
}
