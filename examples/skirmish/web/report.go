//go:build js

package main

import (
	"github.com/framelock-go/framelock/examples/internal/online"
	"github.com/framelock-go/framelock/examples/skirmish/battle"
	"github.com/framelock-go/framelock/match"
)

// report is what the page hears after each update. static/types.js mirrors it.
type report struct {
	Status online.Status
	Room   *online.Report // nil outside a room
	Player int
	Scene  *scene
}

// scene is all of a battle but its units.
type scene struct {
	Field                    *battle.Field
	Armies                   []battle.Army
	Chat                     []battle.Line
	Falls                    []battle.Fall
	PausedBy, Holder, Winner int
	WinScore                 int

	Frame, Agreed          int64
	Delay                  int
	RoundTripMs, BytesSent int64
}

func sceneOf(session match.Session[battle.World, battle.Input], falls []battle.Fall) *scene {
	w, stats := session.State(), session.Stats()
	s := &scene{
		Field: w.Field, Armies: w.Armies, Chat: w.Chat, Falls: falls,
		PausedBy: w.PausedBy, Holder: w.Holder, Winner: w.Winner, WinScore: battle.WinScore,
		Frame: session.Frame(), Agreed: stats.Agreed, Delay: stats.Delay, BytesSent: stats.BytesSent,
	}
	for _, peer := range stats.Peers {
		s.RoundTripMs = max(s.RoundTripMs, peer.RoundTrip.Milliseconds())
	}
	return s
}
