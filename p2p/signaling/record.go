package signaling

import (
	"maps"
	"slices"
	"time"

	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/p2p/internal/protocol"
)

const (
	sweepEvery = 15 * time.Second
	recordTTL  = 8 * sweepEvery
	awayLimit  = 30 * time.Second // how long a room waits for a member whose connection broke
)

// record is a room as the store holds it. Its methods are the rules of a room: they do no I/O and
// read no clock. The zero record is a room that does not exist.
type record struct {
	protocol.Room
	Places map[match.Peer]place     `json:"places,omitempty"` // of the members who are online
	Away   map[match.Peer]time.Time `json:"away,omitempty"`   // since when
	Queue  string                   `json:"queue,omitempty"`  // the quick match that fills this room

	Listings map[match.Peer]protocol.Listing `json:"listings,omitempty"` // of members who are online
}

// place is where a member's connection ends.
type place struct {
	Instance   string `json:"instance"`
	Connection uint64 `json:"connection"`
}

func (r *record) exists() bool { return r.ID != "" }

// seat puts a member online at a place, in place of any older connection.
func (r *record) seat(m protocol.Member, at place, listing protocol.Listing) {
	if r.Places == nil {
		r.Places = map[match.Peer]place{}
	}
	r.Put(m)
	r.Places[m.Peer] = at
	delete(r.Away, m.Peer)
	delete(r.Listings, m.Peer)
	if listing.Game != "" {
		if r.Listings == nil {
			r.Listings = map[match.Peer]protocol.Listing{}
		}
		r.Listings[m.Peer] = listing
	}
}

// public returns the room as a game's list shows it, in the words of the first member who lists it there.
func (r *record) public(game string) (room protocol.PublicRoom, shown bool) {
	lister := r.Find(func(m protocol.Member) bool { return r.Listings[m.Peer].Game == game })
	if lister == nil {
		return room, false
	}
	return protocol.PublicRoom{
		Room: r.Name, Code: r.Code, Listing: r.Listings[lister.Peer], Size: r.Size, Capacity: r.Capacity,
		Players:  r.Count(func(m protocol.Member) bool { return m.Role.Plays() && m.Presence != protocol.Left }),
		Watchers: r.watchers(),
		Started:  r.Started,
		Full:     !r.hasFirstSeat() && !r.hasLateSeat(),
	}, true
}

func (r *record) watchers() int {
	return r.Count(func(m protocol.Member) bool { return m.Role == protocol.Watcher })
}

// hasFirstSeat reports whether one of the first Size numbers is free.
func (r *record) hasFirstSeat() bool { return !r.Started && r.Count(r.First) < r.Size }

func (r *record) hasLateSeat() bool {
	late := r.Count(func(m protocol.Member) bool { return m.Role.Plays() && !r.First(m) })
	return r.Size+late < r.Capacity
}

// disconnect notes that a member's connection has ended, with a goodbye or without.
func (r *record) disconnect(peer match.Peer, goodbye bool, now time.Time) {
	m := r.Member(peer)
	if m == nil {
		return
	}
	delete(r.Places, peer)
	delete(r.Listings, peer)
	switch {
	case !r.Started && r.Queue != "" && r.Complete():
		// The queue has moved on to another room, so the rest would wait here for ever.
		*r = record{}
	case !r.Started:
		r.Remove(peer)
	case goodbye:
		r.release(*m)
	default:
		r.markAway(m, now)
	}
}

func (r *record) markAway(m *protocol.Member, now time.Time) {
	if r.Away == nil {
		r.Away = map[match.Peer]time.Time{}
	}
	m.Presence, r.Away[m.Peer] = protocol.Away, now
}

// release stops waiting for a member, and holds its number if the match may still need it.
func (r *record) release(m protocol.Member) {
	delete(r.Away, m.Peer)
	if r.First(m) || m.Role.IsHub() || (m.Role.Plays() && m.Traits.Token) {
		m.Presence, m.Ready = protocol.Left, 0
		r.Put(m)
	} else {
		r.Remove(m.Peer)
	}
}

// retireHub makes way for a new hub. One of the first peers keeps its number, as a player.
func (r *record) retireHub() {
	switch hub := r.Hub(); {
	case hub == nil:
	case r.First(*hub):
		hub.Role = protocol.Player
	default:
		r.Remove(hub.Peer)
	}
}

// setState takes a member's word about itself.
func (r *record) setState(peer match.Peer, state protocol.State) {
	m := r.Member(peer)
	m.Profile, m.Ready = state.Profile, state.Ready
	if listed, ok := r.Listings[peer]; ok && listed.Game == state.Listing.Game {
		r.Listings[peer] = state.Listing
	}
	if state.Linked && m.Role != protocol.Watcher && r.Complete() {
		r.Started = true
	}
}

// settle draws the consequences of a change, and of the time that has passed.
func (r *record) settle(now time.Time) {
	if len(r.Places) == 0 {
		*r = record{}
		return
	}
	for peer, since := range r.Away {
		if now.Sub(since) > awayLimit {
			r.release(*r.Member(peer))
		}
	}
	counts := func(m protocol.Member) bool { return m.Role != protocol.Watcher && m.Presence != protocol.Left }
	ready := func(m protocol.Member) bool { return counts(m) && m.Ready == r.Round+1 }
	if n := r.Count(ready); r.Started && n > 0 && n == r.Count(counts) {
		r.Round++
		present := slices.DeleteFunc(slices.Clone(r.Members), func(m protocol.Member) bool { return m.Presence == protocol.Left })
		r.Lineup = protocol.Lineup{Round: r.Round, Members: present}
	}
}

// instances returns the instances at which members are connected.
func (r *record) instances() (all []string) {
	for _, at := range r.Places {
		if !slices.Contains(all, at.Instance) {
			all = append(all, at.Instance)
		}
	}
	return all
}

// loseInstance disconnects the members of an instance that has died.
func (r *record) loseInstance(instance string, now time.Time) {
	for peer, at := range r.Places {
		if at.Instance == instance {
			r.disconnect(peer, false, now)
		}
	}
}

func (r *record) clone() record {
	c := *r
	c.Members, c.Places, c.Away = slices.Clone(r.Members), maps.Clone(r.Places), maps.Clone(r.Away)
	c.Listings = maps.Clone(r.Listings)
	return c
}

func (r *record) equal(other *record) bool {
	return r.Diff(&other.Room) == nil && maps.Equal(r.Places, other.Places)
}
