package feed

import (
	"time"

	"github.com/framelock-go/framelock/internal/engine/peers"
	"github.com/framelock-go/framelock/internal/network/wire"
)

// sendRows sends a guest its next rows, and after the last of a match that is over, says so.
func (f *Feed) sendRows(g *guest, over bool) {
	l := f.ledger
	if g.next < l.Oldest() {
		f.peers.TimeOut(g.Remote, "it fell too far behind")
		return
	}
	end := f.Shown(g.Remote)
	if l.Mesh() && !g.Watches() {
		if m := l.Roster.Member(g.Identity); m != nil {
			end = min(end, m.Admitted+1) // from there it makes the rows itself
		}
	}
	for g.next < end && HasRoom(g.Remote) {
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

// HasRoom reports whether a link may be given another row now.
func HasRoom(r *peers.Remote) bool {
	return r.Urgent.Backlog() < maxBacklog && r.Bulk.Backlog() < MaxBulkBacklog
}

func (f *Feed) sendCheck(g *guest) {
	f.check.Check = f.ledger.Entry(g.next).Check()
	g.Send(&f.check)
}

// SendEnd sends the guests the rest of a match that has been over since a time, and reports whether
// each holds it or has stopped taking it.
func (f *Feed) SendEnd(since time.Duration) (delivered bool) {
	delivered = true
	for _, g := range f.guests {
		if !g.welcomed() || g.Closed() {
			continue
		}
		f.sendRows(g, true)
		if !g.Closed() && f.stillTaking(g, since) {
			delivered = false
		}
	}
	return delivered
}

// stillTaking reports whether the finish is to wait for a guest. A moment's wait is enough for the
// last few rows. A delayed watcher has minutes of them to take, which would be lost with its source,
// so it is waited for while it makes progress, and as long as it would take to watch them.
func (f *Feed) stillTaking(g *guest, since time.Duration) bool {
	now := f.pace.Now
	rest := g.Urgent.Backlog() + g.Bulk.Backlog()
	inInit := g.state == loading && g.Watches() // it takes nothing while its Init runs
	switch allQueued := g.overAt > 0 && g.Sending == nil; {
	case allQueued && rest == 0:
		return false
	case allQueued && rest <= wire.MaxSegment && !inInit && (!f.delays() || !g.Watches()):
		return now-g.Heard <= peers.Linger && now-max(since, g.caughtUpAt) <= 2*peers.Linger
	}
	progress, timeout := max(since, g.Urgent.AckedAt(), g.Bulk.AckedAt()), f.config.Timeout
	if inInit {
		timeout = max(timeout, f.config.StartTimeout)
	}
	return now-progress <= timeout && now-since <= f.config.WatchDelay+f.config.StartTimeout
}

// Outlasts reports whether a link is a guest's that is still served once the match has finished.
func (f *Feed) Outlasts(r *peers.Remote) bool {
	g := f.guestAt(r)
	return g != nil && g.welcomed() && (g.overAt > 0 || g.Watches())
}
