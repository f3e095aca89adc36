package main

import (
	"fmt"
	"io"
	"os"

	"github.com/framelock-go/framelock/examples/skirmish/battle"
	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/save"
)

// loadSave reads the file of -resume, and takes the battle's size from it in place of the flags.
func loadSave(o *options) ([]byte, error) {
	if o.resume == "" {
		return nil, nil
	}
	file, err := os.ReadFile(o.resume)
	if err != nil {
		return nil, err
	}
	info, err := save.ReadInfo(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", o.resume, err)
	}
	o.players, o.seed, o.rate = info.Setup.Players, info.Setup.Seed, info.TickRate
	o.units, o.frames = battle.ParseSettings(info.Setup.Settings)
	if o.players < battle.MinPlayers || o.players > battle.MaxPlayers || info.Frame >= o.frames {
		return nil, fmt.Errorf("%s is not a battle between bots that has frames left to play", o.resume)
	}
	return file, nil
}

// halftime writes the file of -save.
type halftime struct {
	out  io.Writer
	path string // empty once it is written
	at   int64
	err  error
}

func (h *halftime) check(session match.Session[battle.World, battle.Input]) {
	frame, _ := session.Confirmed()
	if h.path == "" || frame < h.at {
		return
	}
	h.err = save.WriteFile(h.path, session)
	if h.err == nil {
		fmt.Fprintf(h.out, "saved frame %d in %s\n", frame, h.path)
	}
	h.path = ""
}
