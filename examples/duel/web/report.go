//go:build js

package main

import (
	"time"

	"github.com/framelock-go/framelock/examples/duel/fight"
	"github.com/framelock-go/framelock/examples/duel/view"
	"github.com/framelock-go/framelock/examples/internal/online"
	"github.com/framelock-go/framelock/examples/internal/play"
)

// report is what the page hears after each update. static/types.js mirrors it.
type report struct {
	Status  online.Status
	Room    *online.Report // nil outside a room
	Picture *view.Picture
	Again   *view.Picture // of the kill-cam, while it runs
	Drill   *drill        // in training mode
	Cues    []cue
	Meter   meter
	Player  int // -1 for a watcher
	Mode    play.Mode
}

type cue struct {
	fight.Cue
	Frame     int64
	Cancelled bool
}

type meter struct {
	Frame, Confirmed       int64
	Corrected              int
	StalledMs, RoundTripMs int64
	Loss                   float64
	Delay, Deepest         int
	Rollbacks              int64
}

func measure(s session, kind online.Kind) meter {
	stats := s.Stats()
	m := meter{
		Frame: s.Frame(), Corrected: s.Corrected(), StalledMs: stats.Stalled.Milliseconds(),
		Delay: stats.Delay, Deepest: stats.DeepestRollback, Rollbacks: stats.Rollbacks,
	}
	m.Confirmed, _ = s.Confirmed()
	for _, peer := range stats.Peers {
		if peer.Watcher {
			continue
		}
		m.RoundTripMs, m.Loss = peer.RoundTrip.Milliseconds(), peer.Loss
		if peer.Silent > time.Second { // Loss comes from the packets that arrive
			m.Loss = 1
		}
	}
	if kind == online.Cut || kind == online.Lost {
		m.Loss = 1
	}
	return m
}
