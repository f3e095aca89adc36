package view

import (
	"time"

	"github.com/framelock-go/framelock/examples/duel/fight"
	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/replay"
)

const (
	// KillCamTime is how much of the match a knock-out's replay shows. Config.KeepLast must cover it.
	KillCamTime = 1250 * time.Millisecond

	fallFrames = 25 // the part of it that comes after the blow
	slowRate   = 30 // frames a second
)

// KillCam shows each knock-out again, at half speed, while the match goes on. The zero value is ready.
type KillCam struct {
	dueAt  int64 // the confirmed frame at which the next replay is taken; 0 if none is
	replay *replay.Replay[fight.World, fight.Pad]
	first  int64
	began  time.Time
}

// Hear takes each of a session's events.
func (k *KillCam) Hear(event match.Event) {
	if effect, ok := event.(match.Effect); ok && effect.Value.(fight.Cue).Kind == fight.KnockOut {
		k.dueAt = effect.Frame + fallFrames
	}
}

// Take returns the replay's picture at now, or nil if none is running. Call it after every Update.
func (k *KillCam) Take(now time.Time, session match.Session[fight.World, fight.Pad]) (*Picture, error) {
	if confirmed, _ := session.Confirmed(); k.dueAt > 0 && confirmed >= k.dueAt {
		r, err := replay.Recent(fight.Game, session, KillCamTime)
		if err != nil {
			return nil, err
		}
		*k = KillCam{replay: r, first: r.Frame(), began: now}
	}
	if k.replay == nil {
		return nil, nil
	}
	frame := k.first + int64(max(0, now.Sub(k.began).Seconds())*slowRate)
	if frame > k.replay.Info().Last {
		k.replay = nil
		return nil, nil
	}
	if err := k.replay.SeekTo(frame); err != nil {
		return nil, err
	}
	return Of(k.replay.State(), frame), nil
}
