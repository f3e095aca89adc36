package p2p

import (
	"time"

	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/p2p/internal/protocol"
)

// unusedLimit is how long a link that nobody must keep may carry nothing before it is closed.
const unusedLimit = 30 * time.Second

// linkRule says when two members have a link.
type linkRule int

const (
	never    linkRule = iota
	onDemand          // from when one sends to the other, until it goes unused
	always            // while both are in the room, used or not
)

// ruleBetween is the one place that says who links to whom. Both ends must come to the same
// answer, so it is symmetric and reads only what the server has told both.
func ruleBetween(room *protocol.Room, a, b protocol.Member) linkRule {
	switch {
	case a.Peer == b.Peer:
		return never
	case a.Role == protocol.Watcher || b.Role == protocol.Watcher:
		return onDemand
	case !room.Star || a.Role.IsHub() || b.Role.IsHub():
		return always
	}
	return never
}

// topology applies ruleBetween to one member of a room. It does no I/O and reads no clock.
type topology struct {
	room *protocol.Room
	me   protocol.Member
}

func (t topology) rule(other protocol.Member) linkRule { return ruleBetween(t.room, t.me, other) }

// linkable returns the member with that number if a link to it may start now, or nil.
func (t topology) linkable(peer match.Peer) *protocol.Member {
	m := t.room.Member(peer)
	if m == nil || m.Presence != protocol.Online || t.rule(*m) == never {
		return nil
	}
	return m
}

// neighbours returns the peers to which this one always has a link.
func (t topology) neighbours() (peers []match.Peer) {
	for _, m := range t.room.Members {
		if t.rule(m) == always {
			peers = append(peers, m.Peer)
		}
	}
	return peers
}

// sources returns the peers from which a watcher can follow the match.
func (t topology) sources() (peers []match.Peer) {
	for _, m := range t.room.Members {
		serves := m.Role.IsHub() || (!t.room.Star && m.Role.Plays())
		if serves && m.Presence == protocol.Online {
			peers = append(peers, m.Peer)
		}
	}
	return peers
}

// linkState is what [topology.keeps] needs to know of a link.
type linkState struct {
	peer    match.Peer
	session string // of the process at the other end
	open    bool
	unused  time.Duration
}

// keeps reports whether a link should stay. Once this peer has joined, one that is in use stays
// whatever the server says of the peer's presence: the server may be wrong, or gone.
func (t topology) keeps(link linkState, joined bool) bool {
	m := t.room.Member(link.peer)
	inUse := link.unused <= unusedLimit
	switch {
	case m == nil && !t.room.Started && !joined:
		return false // its number is free for the next to come
	case m == nil || m.Presence == protocol.Left:
		return link.open && inUse
	case m.Session != link.session:
		return false
	}
	rule := t.rule(*m)
	return rule == always || (rule == onDemand && inUse)
}
