package feed

import (
	"slices"
	"time"

	"github.com/framelock-go/framelock/internal/engine/peers"
	"github.com/framelock-go/framelock/internal/ring"
)

// momentSpacing bounds the moments that are kept, at a high tick rate.
const momentSpacing = 10 * time.Millisecond

// holdBack keeps Config.WatchDelay. It goes by when each frame was agreed, and not by a count of
// frames, so that it holds through stalls and changes of speed. For a watcher that comes late it keeps
// a few old states; the ledger keeps the rows from there.
type holdBack struct {
	moments ring.Queue[moment] // not yet old enough
	newest  moment
	shown   int64

	states []oldState // the first is old enough to show, unless there is none that is
}

type moment struct {
	frame int64
	at    time.Duration
}

type oldState struct {
	moment
	bytes []byte
}

// holdBackWatchers notes what has been agreed, and releases what has become old enough.
func (f *Feed) holdBackWatchers() {
	h, delay, now, agreed := &f.held, f.config.WatchDelay, f.pace.Real, f.ledger.Agreed()
	if agreed > h.newest.frame && now-h.newest.at >= momentSpacing {
		h.newest = moment{agreed, now}
		*h.moments.Push() = h.newest
	}
	for h.moments.Len() > 0 && now-h.moments.At(0).at >= delay {
		h.shown = h.moments.At(0).frame
		h.moments.Pop(1)
	}
	for len(h.states) > 1 && h.states[1].frame <= h.shown {
		h.states = slices.Delete(h.states, 0, 1)
	}
	frame, game := f.config.LastHashed(agreed), f.runner.Game
	due := len(h.states) == 0
	if !due {
		last := h.states[len(h.states)-1]
		due = frame > last.frame && now-last.at >= max(delay/2, time.Second)
	}
	if due && game.Keeps(frame) {
		h.states = append(h.states, oldState{moment{frame, now}, game.Bytes([]byte{}, frame)})
	}
}

// delays reports whether there can be a watcher to hold back.
func (f *Feed) delays() bool {
	return f.config.WatchDelay > 0 && (len(f.config.Watchers) > 0 || f.config.Admit != nil)
}

// Shown returns the newest state that a guest may know of. Its rows are those that every player holds.
func (f *Feed) Shown(r *peers.Remote) int64 {
	l := f.ledger
	over := l.Finished() && l.Agreed() == l.Confirmed()
	switch {
	case r.Needed():
		return l.Agreed()
	case r.Watches() && !over:
		return min(f.shownToWatchers(), f.Limit)
	}
	return min(l.Agreed(), f.Limit)
}

func (f *Feed) shownToWatchers() int64 {
	if f.delays() {
		return max(f.held.shown, f.ledger.Oldest()-1)
	}
	return f.ledger.Agreed()
}
