//go:build js

package main

import (
	"bytes"
	"time"

	"github.com/framelock-go/framelock/examples/duel/fight"
	"github.com/framelock-go/framelock/examples/duel/view"
	"github.com/framelock-go/framelock/examples/internal/online"
	"github.com/framelock-go/framelock/examples/internal/play"
	"github.com/framelock-go/framelock/match"
)

type session = match.Session[fight.World, fight.Pad]

// bout is this page's side of one match. The zero value has not begun.
type bout struct {
	online.Match[fight.World, fight.Pad]
	mode    play.Mode
	camera  view.Camera
	killCam view.KillCam

	wrongAt   int64 // the frame of a planted desync, or 0
	recording bytes.Buffer
}

func (b *bout) begin(mode play.Mode, config match.Config) error {
	b.mode = mode
	config.Record = &b.recording
	config.KeepLast = max(config.KeepLast, view.KillCamTime)
	victim := 1
	if config.Transport != nil && config.Players[0] != config.Transport.Self() {
		victim = 0
	}
	wrong := func(frame int64) bool { return frame == b.wrongAt } //framelock:ignore only this page plants the desync, on purpose
	session, err := play.New(mode, fight.Sabotaged(victim, wrong), config)
	if err == nil {
		b.Match = online.NewMatch(session, config)
	}
	return err
}

func (b *bout) update(now time.Time, read func(int, int64) fight.Pad, smoothing bool) report {
	r := report{Player: b.Player(), Mode: b.mode}
	for _, event := range b.Update(now, read) {
		b.killCam.Hear(event)
		switch e := event.(type) {
		case match.Effect:
			r.Cues = append(r.Cues, cue{e.Value.(fight.Cue), e.Frame, false})
		case match.Canceled:
			r.Cues = append(r.Cues, cue{e.Value.(fight.Cue), e.Frame, true})
		case match.Reconnected:
			b.forgetPictures()
		}
	}
	r.Status = b.Status()
	if !b.Started() {
		var opening fight.World
		fight.Game.Init(&opening, match.Setup{})
		r.Picture = view.Of(&opening, -1)
		return r
	}
	r.Picture = b.camera.Take(now, b.Session, smoothing && !b.Over())
	r.Meter = measure(b.Session, r.Status.Kind)
	r.Again, _ = b.killCam.Take(now, b.Session) // the match matters more than its replay
	if b.Over() {
		r.Meter.Corrected = 0 // it is still the last Update's
	}
	return r
}

// forgetPictures is for a jump in time, which must be neither smoothed nor shown again.
func (b *bout) forgetPictures() { b.camera, b.killCam = view.Camera{}, view.KillCam{} }
