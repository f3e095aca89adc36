//go:build js

package main

import (
	"bytes"
	"fmt"
	"slices"
	"time"

	"github.com/framelock-go/framelock/examples/duel/fight"
	"github.com/framelock-go/framelock/examples/duel/view"
	"github.com/framelock-go/framelock/examples/internal/play"
	"github.com/framelock-go/framelock/match"
)

type session = match.Session[fight.World, fight.Pad]

// bout is this page's side of one match. The zero value has not begun.
type bout struct {
	session session
	mode    play.Mode
	player  int
	camera  view.Camera
	killCam view.KillCam
	status  status
	over    bool

	wrongAt      int64 // the frame of a planted desync, or 0
	recording    bytes.Buffer
	desyncReport []byte
}

func (b *bout) begin(mode play.Mode, config match.Config) (err error) {
	b.mode = mode
	if config.Transport != nil {
		b.player = slices.Index(config.Players, config.Transport.Self())
	}
	config.Record, config.KeepLast = &b.recording, max(config.KeepLast, view.KillCamTime)
	game := fight.Sabotaged(1-b.player, func(frame int64) bool { return frame == b.wrongAt })
	b.session, err = play.New(mode, game, config)
	return err
}

func (b *bout) update(now time.Time, read func(int, int64) fight.Pad, smoothing bool) report {
	r := report{Player: b.player, Mode: b.mode}
	if b.session != nil && !b.over {
		events, err := b.session.Update(now, read)
		for _, event := range events {
			r.Cues = b.hear(event, r.Cues)
			b.killCam.Hear(event)
		}
		if err != nil {
			b.end("failed", err.Error())
		}
	}
	if b.session != nil && b.session.Frame() >= 0 {
		r.Picture, r.Meter = b.camera.Take(now, b.session, smoothing && !b.over), measure(b.session)
		r.Again, _ = b.killCam.Take(now, b.session) // the match matters more than its replay
		if b.over {
			r.Meter.Corrected = 0 // it is still the last Update's
		}
	}
	if r.Status = b.status; r.Status.Kind == "" {
		r.Status.Kind = "starting"
	}
	return r
}

// forgetPictures is for a jump in time, which must be neither smoothed nor shown again.
func (b *bout) forgetPictures() { b.camera, b.killCam = view.Camera{}, view.KillCam{} }

func (b *bout) hear(event match.Event, cues []cue) []cue {
	switch e := event.(type) {
	case match.Effect:
		return append(cues, cue{e.Value.(fight.Cue), e.Frame, false})
	case match.Canceled:
		return append(cues, cue{e.Value.(fight.Cue), e.Frame, true})
	case match.Started, match.Back:
		b.status = status{Kind: "playing"}
	case match.Quiet:
		if b.session.Frame() >= 0 {
			b.status = status{"quiet", fmt.Sprintf("Waiting %.0f s more for the other side.", e.Remaining.Seconds())}
		}
	case match.Left:
		b.end("left", fmt.Sprintf("The match is yours, as of frame %d.", e.Frame))
	case match.Desync:
		b.desyncReport = bytes.Clone(e.Report)
		b.end("desync", e.String())
	case match.Finished:
		b.end("finished", fmt.Sprintf("agreed: frame %d hash %s", e.Frame, e.Hash))
	}
	return cues
}

// end keeps the first reason that it is given.
func (b *bout) end(kind, detail string) {
	if b.over {
		return
	}
	b.status, b.over = status{kind, detail}, true
	if b.session != nil {
		_ = b.session.Close() // it can only fail to write the recording, which is in memory
	}
}
