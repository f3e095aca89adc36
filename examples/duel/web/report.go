//go:build js

package main

import (
	"github.com/framelock-go/framelock/examples/duel/fight"
	"github.com/framelock-go/framelock/examples/duel/view"
	"github.com/framelock-go/framelock/examples/internal/play"
)

// report is what the page hears after each update. static/types.js mirrors it.
type report struct {
	Status  status
	Picture *view.Picture
	Again   *view.Picture // of the kill-cam, while it runs
	Drill   *drill        // in training mode
	Cues    []cue
	Meter   meter
	Player  int
	Mode    play.Mode
}

type status struct {
	Kind   string // starting, playing or quiet; then for good finished, left, desync or failed
	Detail string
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

func measure(s session) meter {
	stats := s.Stats()
	m := meter{
		Frame: s.Frame(), Corrected: s.Corrected(), StalledMs: stats.Stalled.Milliseconds(),
		Delay: stats.Delay, Deepest: stats.DeepestRollback, Rollbacks: stats.Rollbacks,
	}
	m.Confirmed, _ = s.Confirmed()
	for _, peer := range stats.Peers {
		m.RoundTripMs, m.Loss = peer.RoundTrip.Milliseconds(), peer.Loss
	}
	return m
}
