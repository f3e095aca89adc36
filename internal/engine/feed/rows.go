package feed

import (
	"github.com/framelock-go/framelock/internal/engine/peers"
	"github.com/framelock-go/framelock/internal/ledger"
	"github.com/framelock-go/framelock/internal/network/wire"
	"github.com/framelock-go/framelock/match"
)

// WatchDelay returns how many frames watchers are held back by.
func (f *Feed) WatchDelay() int64 {
	if f.config.WatchDelay == 0 {
		return 0
	}
	return min(int64(f.pace.Clock.Frames(f.config.WatchDelay)), MaxWatchFrames)
}

// Shown returns the newest state that a guest may know of. Its rows are those that every player holds.
func (f *Feed) Shown(r *peers.Remote) int64 {
	l := f.ledger
	over := l.Finished() && l.Agreed() == l.Confirmed()
	if r.Watches() && !over {
		return l.Agreed() - f.WatchDelay()
	}
	return l.Agreed()
}

// OldestState returns the first frame whose state a guest may still need: to start from, or for the
// diagnosis of its desync.
func (f *Feed) OldestState() int64 {
	shown := f.ledger.Agreed() - f.WatchDelay()
	oldest := shown
	for _, g := range f.guests {
		if g.Hashes.Active && g.Hashes.Matched < oldest && f.runner.Game.Size() < 4*match.MaxState {
			oldest = max(g.Hashes.Matched, shown-ledger.MaxUnagreed)
		}
	}
	return oldest
}

// sendRows sends a guest its next rows, and after the last of a match that is over, says so.
func (f *Feed) sendRows(g *guest, over bool) {
	l := f.ledger
	if g.next < l.Oldest() {
		f.peers.Expel(g.Remote, "it fell too far behind")
		return
	}
	end := f.Shown(g.Remote)
	if l.Mesh() && !g.Watches() {
		if m := l.Roster.Member(g.Identity); m != nil {
			end = min(end, m.Admitted+1) // from there it makes the rows itself
		}
	}
	for g.next < end && g.Urgent.Backlog() < maxBacklog && g.Bulk.Backlog() < MaxBulkBacklog {
		row := l.Row(g.next)
		g.Rows.Send(row)
		g.next++
		if g.next%CheckEvery == 0 || len(row.Items) > 0 || l.Entry(g.next).Last {
			f.sendCheck(g)
		}
	}
	if over && g.overAt == 0 && g.next >= l.Confirmed() {
		g.Send(&wire.MatchOver{})
		g.overAt = g.Urgent.Written()
	}
}

func (f *Feed) sendCheck(g *guest) {
	f.check.Check = f.ledger.Entry(g.next).Check()
	g.Send(&f.check)
}

// SendEnd sends the guests the rest of a match that is over, and reports whether each holds it or
// has stopped listening.
func (f *Feed) SendEnd() (delivered bool) {
	delivered = true
	for _, g := range f.guests {
		if !g.welcomed() || g.Closed() {
			continue
		}
		f.sendRows(g, true)
		holdsAll := g.overAt > 0 && g.Urgent.Delivered(g.overAt) && g.Sending == nil && g.Bulk.Backlog() == 0
		silent := f.pace.Now-g.Heard > peers.Linger
		if !holdsAll && !silent && !g.Closed() {
			delivered = false
		}
	}
	return delivered
}

// Outlasts reports whether a link is a guest's that is still served once the match has finished.
func (f *Feed) Outlasts(r *peers.Remote) bool {
	g := f.guestAt(r)
	return g != nil && g.welcomed() && (g.overAt > 0 || g.Watches())
}
