package talk

import (
	"cmp"
	"slices"

	"github.com/framelock-go/framelock/internal/engine/peers"
	"github.com/framelock-go/framelock/internal/ledger"
	"github.com/framelock-go/framelock/internal/network/link"
	"github.com/framelock-go/framelock/internal/network/wire"
	"github.com/framelock-go/framelock/match"
)

// route is the way to one peer. Its Hops and Version are those that this peer tells others.
type route struct {
	wire.Route
	via   *neighbour
	heard wire.Route // as via told it
}

// routes has the shortest route to each peer that is in reach.
type routes struct {
	all     []route // by peer
	version int64   // the highest that a route has had
	stale   bool    // a neighbour or its list has changed since they were found
}

func (rs *routes) to(peer match.Peer) *route {
	i, found := slices.BinarySearchFunc(rs.all, peer, func(r route, peer match.Peer) int { return cmp.Compare(r.Peer, peer) })
	if !found {
		return nil
	}
	return &rs.all[i]
}

func (t *Talk) takeRoutes(from *neighbour, payload []byte) link.Outcome {
	heard, ok := wire.ParseRoutes(payload)
	if !ok {
		return link.Malformed
	}
	from.heard, t.routes.stale = heard, true
	return link.Taken
}

// speaksFor reports whether a neighbour may send and take messages in a peer's name. Only this peer's
// source may do so for a player. So no player can read or forge what two others say.
func (t *Talk) speaksFor(n *neighbour, peer match.Peer) bool {
	switch {
	case peer == t.config.Self || peer == match.OpenSeat:
		return false
	case peer == n.Peer:
		return true
	case slices.ContainsFunc(t.neighbours, func(other *neighbour) bool { return other.Peer == peer && other.usable() }):
		return false
	}
	return n.State() == peers.Source || !t.plays(peer)
}

func (t *Talk) plays(peer match.Peer) bool {
	if authority, hosted := t.ledger.Authority(); hosted && peer == authority {
		return true
	}
	if slices.Contains(t.config.Players, peer) {
		return true
	}
	return t.ledger.Started() && t.ledger.Roster.Find(func(m *ledger.Member) bool { return m.Peer == peer }) != nil
}

func (n *neighbour) usable() bool { return !n.Closed() && n.State() != peers.Stranger }

// relays reports whether this peer passes messages on between two neighbours. It does so for those who
// follow it, but not for a player on its way into a mesh, who will have links of its own.
func (t *Talk) relays(a, b *neighbour) bool {
	joins := func(n *neighbour) bool { return t.ledger.Mesh() && n.Follows() && !n.Watches() }
	return a != b && (a.Follows() || b.Follows()) && !joins(a) && !joins(b)
}

// findRoutes picks each peer's route from the neighbours' lists, and tells each neighbour what has changed.
func (t *Talk) findRoutes() {
	var found []route
	for _, n := range t.neighbours {
		for _, heard := range n.heard {
			if n.usable() && (heard.Hops == 0) == (heard.Peer == n.Peer) && t.speaksFor(n, heard.Peer) {
				found = append(found, route{via: n, heard: heard})
			}
		}
	}
	// Of two sessions at one peer, the newer has taken the other's place.
	slices.SortStableFunc(found, func(a, b route) int {
		return cmp.Or(cmp.Compare(a.heard.Peer, b.heard.Peer), cmp.Compare(a.heard.Hops, b.heard.Hops), cmp.Compare(b.via.Number, a.via.Number))
	})
	found = slices.CompactFunc(found, func(a, b route) bool { return a.heard.Peer == b.heard.Peer })
	for i := range found {
		r := &found[i]
		if old := t.routes.to(r.heard.Peer); old != nil && old.via == r.via && old.heard == r.heard {
			r.Route = old.Route
			continue
		}
		t.routes.version++
		r.Route = wire.Route{Peer: r.heard.Peer, Session: r.heard.Session, Hops: r.heard.Hops + 1, Version: t.routes.version}
	}
	t.routes.all, t.routes.stale = found, false
	for _, n := range t.neighbours {
		t.tellRoutes(n)
	}
}

func (t *Talk) tellRoutes(n *neighbour) {
	if !n.usable() {
		return
	}
	list := []wire.Route{{Peer: t.config.Self, Session: t.session}}
	for _, r := range t.routes.all {
		if t.relays(n, r.via) && r.Hops <= wire.MaxHops && len(list) < wire.MaxRoutes {
			list = append(list, r.Route)
		}
	}
	if slices.Equal(list, n.told) {
		return
	}
	if !n.SideHasRoom() {
		t.routes.stale = true // lists do not pile up: the newest goes once there is room
		return
	}
	n.told = list
	n.Side.Write(wire.KindRoutes, wire.AppendRoutes(nil, list))
}
