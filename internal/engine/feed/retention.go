package feed

import (
	"time"

	"github.com/framelock-go/framelock/internal/ledger"
	"github.com/framelock-go/framelock/match"
)

// checksWithin is how long a guest's check may take, for its desync to be traced to the field.
const checksWithin = 4 * time.Second

// OldestState returns the first frame whose snapshot a guest may still need: to start from, or for
// the diagnosis of its desync.
func (f *Feed) OldestState() int64 {
	oldest := f.ledger.Agreed()
	cheap := f.delays() && f.runner.Game.Size() < cheapHistory
	if cheap {
		oldest = f.shownToWatchers()
	}
	for _, g := range f.guests {
		delayed := f.delays() && g.Watches()
		if !g.Hashes.Active || g.Hashes.Matched >= oldest || delayed && !cheap || f.runner.Game.Size() >= 4*match.MaxState {
			continue
		}
		shown := f.ledger.Agreed()
		if delayed {
			shown = f.shownToWatchers()
		}
		oldest = min(oldest, max(g.Hashes.Matched, shown-max(ledger.MaxUnagreed, int64(f.pace.Clock.Frames(checksWithin)))))
	}
	return oldest
}

// OldestRow returns the first row that a guest may still need. One that is merely slow has
// Config.RowsKept; one that is loading, or is being waited for, keeps its rows until that is over.
func (f *Feed) OldestRow() int64 {
	f.fastest = max(f.fastest, f.pace.Clock.Rate()) // a slower rate must not shorten the time that older rows cover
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
