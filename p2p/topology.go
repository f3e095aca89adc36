package p2p

import (
	"slices"
	"time"

	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/p2p/internal/protocol"
)

// unusedLimit is how long a link that nobody must keep may carry nothing before it is closed.
const unusedLimit = 30 * time.Second

// standbyCount is how many successors every player has a link to ahead of need. The second covers
// a first that fails together with the host.
const standbyCount = 2

// linkRule says when two members have a link.
type linkRule int

const (
	never    linkRule = iota
	onDemand          // from when one sends to the other, until it goes unused
	always            // while both are in the room, used or not
)

// topology says who links to whom, as one member of a room sees it. It does no I/O and reads no clock.
type topology struct {
	room *protocol.Room
	me   protocol.Member

	// Only in a star.
	host     *protocol.Member // the newest lineup's authority, or before any the hub; nil if there is none
	hostLost bool             // the room has started, and the server does not reach its host
	standbys []match.Peer     // the next successors, if the room keeps links to them
}

func newTopology(room *protocol.Room, me protocol.Member) topology {
	t := topology{room: room, me: me}
	if !room.Star {
		return t
	}
	t.host = room.Hub()
	if host := room.Lineup.Host(); host != nil {
		t.host = room.Member(host.Peer)
	}
	t.hostLost = room.Started && (t.host == nil || t.host.Presence != protocol.Online)
	wanted := standbyCount
	if t.hostLost {
		wanted++ // the first of them takes over
	}
	for _, m := range room.Members {
		if room.Standby && len(t.standbys) < wanted && m.Role.Plays() && m.Presence != protocol.Left && !t.isCentre(m) {
			t.standbys = append(t.standbys, m.Peer)
		}
	}
	return t
}

// isCentre reports whether m is a hub, or the player that a lineup has put in a hub's place.
func (t topology) isCentre(m protocol.Member) bool {
	return m.Role.IsHub() || (t.host != nil && t.host.Peer == m.Peer)
}

// ruleBetween is the one place that says who links to whom. Both ends must come to the same
// answer, so it is symmetric and reads only what the server has told both.
//
// The room does not know who has taken over a match. The sessions do, and their packets make the
// links that are on demand.
func (t topology) ruleBetween(a, b protocol.Member) linkRule {
	switch {
	case a.Peer == b.Peer:
		return never
	case a.Role == protocol.Watcher || b.Role == protocol.Watcher:
		return onDemand
	case !t.room.Star || t.isCentre(a) || t.isCentre(b):
		return always
	case slices.Contains(t.standbys, a.Peer) || slices.Contains(t.standbys, b.Peer):
		return always
	case t.playersMayLink():
		return onDemand
	}
	return never
}

// playersMayLink reports whether any player may be the one that another needs.
func (t topology) playersMayLink() bool { return !t.room.Star || t.room.Standby || t.hostLost }

func (t topology) rule(other protocol.Member) linkRule { return t.ruleBetween(t.me, other) }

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

// sources returns the peers from which a watcher can follow the match, the likeliest first.
func (t topology) sources() []match.Peer {
	var centres, players []match.Peer
	for _, m := range t.room.Members {
		switch {
		case m.Presence != protocol.Online:
		case t.isCentre(m):
			centres = append(centres, m.Peer)
		case m.Role.Plays() && t.playersMayLink():
			players = append(players, m.Peer)
		}
	}
	return append(centres, players...)
}

// linkState is what [topology.keeps] needs to know of a link.
type linkState struct {
	peer    match.Peer
	session string // of the process at the other end
	open    bool
	unused  time.Duration
}

// keeps reports whether a link should stay. Once this peer has joined, one that is in use stays
// whatever the server says of anyone's presence: the server may be wrong, or gone, and a host that
// is back may be a client now.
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
	return rule == always || (inUse && (rule == onDemand || (joined && link.open)))
}
