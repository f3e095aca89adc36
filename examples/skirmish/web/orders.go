//go:build js

package main

import (
	"errors"

	"github.com/framelock-go/framelock/examples/skirmish/battle"
	"github.com/framelock-go/framelock/examples/skirmish/view"
	"github.com/framelock-go/framelock/fixedpoint"
	"github.com/framelock-go/framelock/fixedpoint/pool"
	"github.com/framelock-go/framelock/match"
)

// click is a press on the field that was not a drag.
type click struct {
	Pointer       fixedpoint.Circle
	Select, Order bool // what it may mean; a finger's may mean either
	Add, Fight    bool
}

// point turns a click into a command, and returns its name for the page to mark at once: the
// command itself is stepped only after the input delay.
func (s *seat) point(c click) (name string, err error) {
	if !s.playing() {
		return "", nil
	}
	var command any
	switch own, enemy := view.Pick(s.Session.State(), s.player, c.Pointer); {
	case c.Select && (!c.Order || view.Selects(s.Session.State(), own, c.Pointer.Center)):
		name, command = "select", battle.Select{Unit: own, Add: c.Add}
	case enemy != pool.ID{}:
		name, command = "attack", battle.Attack{Target: enemy}
	case c.Fight:
		name, command = "attack", battle.Move{To: c.Pointer.Center, Fight: true}
	default:
		name, command = "move", battle.Move{To: c.Pointer.Center}
	}
	return name, s.send(command)
}

// send passes on a command, unless this page can give none for now.
func (s *seat) send(command any) error {
	if !s.playing() || s.player == battle.Nobody {
		return nil
	}
	if err := s.Session.Send(s.player, command); !errors.Is(err, match.ErrReconnecting) {
		return err
	}
	return nil
}
