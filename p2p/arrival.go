package p2p

import (
	"slices"
	"time"

	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/p2p/internal/protocol"
)

// lateGrace is how long a peer that comes into a running match waits for a peer that does not
// answer. That one may have died a moment ago, and the match will not wait.
const lateGrace = 2 * time.Second

// arrival is how far this peer has got from entering a room to having joined it, which is what
// [Room.Wait] waits for. It does no I/O and reads no clock.
type arrival struct {
	late      bool                // the room had started without this peer
	completed time.Time           // since when the first peers are all there; zero while they are not
	reached   map[match.Peer]bool // the peers that a link has opened to
	joined    bool                // final
}

func newArrival(t topology) arrival {
	late := t.room.Started || (t.me.Role.Plays() && !t.room.First(t.me))
	return arrival{late: late, reached: map[match.Peer]bool{}}
}

// advance takes note of the room as it is now, and reports whether this peer has just joined.
func (a *arrival) advance(t topology, now time.Time) bool {
	switch {
	case a.joined:
		return false
	case !t.room.Complete():
		a.completed = time.Time{}
		return false
	case a.completed.IsZero():
		a.completed = now
	}
	a.joined = a.hasItsLinks(t, now)
	return a.joined
}

func (a *arrival) hasItsLinks(t topology, now time.Time) bool {
	needed, missing := len(a.needed(t)), len(a.missing(t))
	switch {
	case t.me.Role == protocol.Watcher:
		return t.room.Started && missing < needed
	case a.late && needed == 0:
		hub := t.room.Hub()
		return hub == nil || hub.Presence == protocol.Left || t.room.Standby || t.isCentre(t.me)
	}
	return missing == 0 || (a.late && missing < needed && now.Sub(a.completed) > lateGrace)
}

// needed returns the peers that this one waits for a link to. A watcher needs any one of them.
func (a *arrival) needed(t topology) []match.Peer {
	if t.me.Role == protocol.Watcher {
		return t.sources()
	}
	return slices.DeleteFunc(t.neighbours(), func(peer match.Peer) bool {
		m := *t.room.Member(peer)
		if a.late {
			return m.Presence != protocol.Online
		}
		if t.room.Star && !t.isCentre(t.me) {
			return !t.isCentre(m) // a match can start without its standby links
		}
		return !t.room.First(m) && !m.Role.IsHub()
	})
}

// missing returns the needed peers that no link has reached.
func (a *arrival) missing(t topology) []match.Peer {
	return slices.DeleteFunc(a.needed(t), func(peer match.Peer) bool { return a.reached[peer] })
}

// sourcesToTry returns the peers that a watcher should call by now: one more after each lateGrace,
// until one answers.
func (a *arrival) sourcesToTry(t topology, now time.Time) []match.Peer {
	if a.joined || a.completed.IsZero() || t.me.Role != protocol.Watcher {
		return nil
	}
	sources := t.sources()
	return sources[:min(len(sources), 1+int(now.Sub(a.completed)/lateGrace))]
}
