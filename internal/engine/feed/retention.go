package feed

import (
	"time"

	"github.com/framelock-go/framelock/internal/ledger"
	"github.com/framelock-go/framelock/match"
)

const (
	// cheapHistory is the size up to which snapshots are kept for any guest, however far behind it is.
	// They let its desync be traced to the field; without them it names the frame alone.
	cheapHistory = 4 << 20
	// maxHistory is the size past which none is kept for a guest.
	maxHistory = 4 * match.MaxState
	// checksWithin is how long the check of a guest that keeps up may take.
	checksWithin = 4 * time.Second
)

// OldestState returns the first frame whose snapshot a guest may still need: to start from, or for
// the diagnosis of its desync.
func (f *Feed) OldestState() int64 {
	oldest := f.ledger.Agreed()
	if len(f.guests) == 0 && !f.delays() {
		return oldest
	}
	size := f.runner.Game.Size()
	if size >= maxHistory {
		return oldest
	}
	cheap, delays := size < cheapHistory, f.delays()
	if cheap {
		oldest = f.shownToWatchers()
	}
	recent := f.ledger.Agreed() - max(ledger.MaxUnagreed, int64(f.pace.Clock.Frames(checksWithin)))
	for _, g := range f.guests {
		switch {
		case !g.Hashes.Active:
		case cheap || g.Needed() && g.state == caughtUp:
			// A client's checks are late by its input delay and by any hitch, and a repair needs the state.
			oldest = min(oldest, max(g.Hashes.Matched, f.ledger.Oldest()))
		case !delays || !g.Watches():
			oldest = min(oldest, max(g.Hashes.Matched, recent))
		}
	}
	return oldest
}

// OldestRow returns the first row that a guest may still need. One that is merely slow has
// Config.RowsKept; one that is loading, or is being waited for, keeps its rows until that is over.
func (f *Feed) OldestRow() int64 {
	oldest := f.shownToWatchers() - f.config.RowsKept(f.fastest)
	if len(f.held.states) > 0 {
		oldest = min(oldest, f.held.states[0].frame)
	}
	now := f.pace.Now
	for _, g := range f.guests {
		if g.next >= oldest || !g.welcomed() || g.Closed() {
			continue
		}
		stillLoading := g.state == loading && now-max(g.welcomedAt, g.Bulk.AckedAt(), g.DownloadedAt) < f.config.StartTimeout
		extended := f.peers.ExtendedUntil(g.Peer)
		if stillLoading || extended > 0 && now-extended < f.config.Timeout {
			oldest = g.next
		}
	}
	return oldest
}
