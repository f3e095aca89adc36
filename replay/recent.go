package replay

import (
	"bytes"
	"time"

	"github.com/framelock-go/framelock/match"
)

// Recent is the kill-cam: it returns a replay of a running or ended session, at the frame that lies the
// given time before its confirmed one, or at the oldest that Config.KeepLast has kept. Step plays it up
// to that confirmed frame. It has a state of its own, for which it runs Init, so the session goes on
// beside it undisturbed.
func Recent[S, I any](game match.Game[S, I], session match.Session[S, I], last time.Duration) (*Replay[S, I], error) {
	var file bytes.Buffer
	if err := session.Clip(&file, last); err != nil {
		return nil, err
	}
	r, err := New(game, bytes.NewReader(file.Bytes()), int64(file.Len()))
	if err != nil {
		return nil, err
	}
	return r, r.SeekTo(r.frameBeforeEnd(last))
}

// frameBeforeEnd returns the frame that was due some time before the last, through each change of rate.
func (r *Replay[S, I]) frameBeforeEnd(last time.Duration) int64 {
	changes := []match.RateChanged{{Frame: r.file.First, TickRate: r.file.TickRate}}
	for _, event := range r.file.Events {
		if change, ok := event.(match.RateChanged); ok {
			changes = append(changes, change)
		}
	}
	frame, seconds := r.file.Last, max(last, 0).Seconds()
	for i := len(changes) - 1; i >= 0; i-- {
		rate, frames := float64(changes[i].TickRate), float64(frame-changes[i].Frame)
		if seconds*rate <= frames {
			return frame - int64(seconds*rate+0.5)
		}
		frame, seconds = changes[i].Frame, seconds-frames/rate
	}
	return frame
}
