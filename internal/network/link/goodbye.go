package link

import (
	"time"

	"github.com/framelock-go/framelock/internal/network/wire"
)

const (
	goodbyeCopies = 3 // at once, since this session may be about to end

	// One burst of loss can take all the copies, and a peer whose loop is held up does not show that
	// it has missed them. So a goodbye is said again after probeInterval, twice that, and so on.
	goodbyeReminders = 6
)

// Close says goodbye. It is said again a few times, and whenever the peer shows that it has not heard.
func (l *Link) Close(goodbye wire.Goodbye) {
	if l.Closed() {
		return
	}
	l.ownGoodbye = wire.Seal(goodbye.Append(nil), l.keyOut)
	l.Urgent, l.Bulk, l.Side = Stream{}, Stream{}, Stream{}
	l.table.retire(l)
	if l.Goodbye != nil {
		return
	}
	for range goodbyeCopies {
		l.table.send(l.Peer, l.ownGoodbye)
	}
	l.sentAt = l.table.now
}

// remind says goodbye again, if that is due.
func (l *Link) remind(now time.Duration) {
	if l.Goodbye == nil && l.reminders < goodbyeReminders && now-l.sentAt >= probeInterval<<l.reminders {
		l.sentAt = now
		l.reminders++
		l.table.send(l.Peer, l.ownGoodbye)
	}
}

func (l *Link) repeatGoodbye(now time.Duration, kind byte) {
	if kind != wire.KindGoodbye && now-l.sentAt >= probeInterval/4 {
		l.sentAt = now
		l.table.send(l.Peer, l.ownGoodbye)
	}
}
