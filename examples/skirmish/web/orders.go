//go:build js

package main

import (
	"github.com/framelock-go/framelock/examples/internal/bridge"
	"github.com/framelock-go/framelock/examples/skirmish/battle"
	"github.com/framelock-go/framelock/examples/skirmish/view"
	"github.com/framelock-go/framelock/fixedpoint"
	"github.com/framelock-go/framelock/fixedpoint/pool"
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
	switch own, enemy := view.Pick(s.session.State(), s.player, c.Pointer); {
	case c.Select && (own != pool.ID{} || !c.Order):
		name, command = "select", battle.Select{Unit: own, Add: c.Add}
	case enemy != pool.ID{}:
		name, command = "attack", battle.Attack{Target: enemy}
	case c.Fight:
		name, command = "attack", battle.Move{To: c.Pointer.Center, Fight: true}
	default:
		name, command = "move", battle.Move{To: c.Pointer.Center}
	}
	_, err = s.send(command)
	return name, err
}

func (s *seat) send(command any) (bridge.None, error) {
	if !s.playing() || s.player == battle.Nobody {
		return bridge.None{}, nil
	}
	return bridge.None{}, s.session.Send(s.player, command)
}
