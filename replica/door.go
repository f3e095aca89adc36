package replica

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/framelock-go/framelock/internal/ledger"
	"github.com/framelock-go/framelock/internal/network/link"
	"github.com/framelock-go/framelock/internal/network/wire"
	"github.com/framelock-go/framelock/match"
)

// HostConfig says who a host's thin clients are, and what each may cost.
type HostConfig struct {
	// Players gives the thin client of each such player, or match.OpenSeat for a seat that any may take
	// while it is free. In match.Config.Players, at every peer, these players play at the host.
	Players map[int]match.Peer

	// Watchers are the peers that may have a view and no seat.
	Watchers []match.Peer

	// Admit, if set, decides on the peers that are named in neither: those that ask to watch (refused by
	// default), and those that ask for an open seat (admitted by default).
	Admit func(peer match.Peer, watcher bool) bool

	Budget     int  // bytes a second to each client, without the transport's headers: 1,000 to 250,000; 0 means 5,625, or 45 kbit/s
	UpdateRate int  // updates a second to each client: 1 to 240; 0 means 30
	Rollback   bool // the match's full peers use package rollback, and not lockstep
}

func (c *HostConfig) check(config *match.Config) error {
	if config.Transport == nil {
		return errors.New("Config.Transport is nil; a host needs one to reach its clients")
	}
	self := config.Transport.Self()
	switch {
	case config.Authority != match.AuthorityAt(self):
		return fmt.Errorf("a host is the match's authority; set Config.Authority to match.AuthorityAt(%d)", self)
	case c.Budget != 0 && (c.Budget < 1000 || c.Budget > 250_000):
		return fmt.Errorf("HostConfig.Budget is %d; it must be 1,000 to 250,000 bytes a second", c.Budget)
	case c.UpdateRate < 0 || c.UpdateRate > 240:
		return fmt.Errorf("HostConfig.UpdateRate is %d; it must be 1 to 240", c.UpdateRate)
	}
	named := slices.Clone(c.Watchers)
	for _, player := range slices.Sorted(maps.Keys(c.Players)) {
		peer := c.Players[player]
		switch {
		case player < 0 || player >= len(config.Players):
			return fmt.Errorf("HostConfig.Players names player %d, and Config.Players has %d", player, len(config.Players))
		case config.Players[player] != self:
			return fmt.Errorf("player %d is a thin client's, so Config.Players[%[1]d] must be the host, peer %d", player, self)
		case peer == match.OpenSeat:
		case slices.Contains(named, peer):
			return fmt.Errorf("HostConfig names peer %d twice; a thin client has one seat, or watches", peer)
		default:
			named = append(named, peer)
		}
	}
	for _, peer := range named {
		if peer == self || slices.Contains(config.Players, peer) || slices.Contains(config.Watchers, peer) {
			return fmt.Errorf("peer %d is a thin client in HostConfig and a full peer in Config, where it would see everything", peer)
		}
	}
	return nil
}

// seat is one player of the match. Only those of thin clients are used.
type seat[I any] struct {
	thin    bool
	owner   match.Peer // or match.OpenSeat
	last    match.Peer // who had it last, and gets it back if it is still free
	guest   *guest[I]  // nil while it is free
	playing *guest[I]  // whose input the last frame was given; nil if the player was absent
}

func (s *seat[I]) plays(g *guest[I]) bool { return s.playing == g && s.guest == g }

// door remembers the peers that are thin clients by name, and those that are kept out.
type door struct {
	named  map[match.Peer]bool
	barred map[match.Peer]bar
}

type bar struct {
	until time.Duration
	why   string
}

const forever = time.Duration(math.MaxInt64)

func (d *door) knows(peer match.Peer) bool {
	_, barred := d.barred[peer]
	return barred || d.named[peer]
}

func (d *door) forget(now time.Duration) {
	maps.DeleteFunc(d.barred, func(_ match.Peer, b bar) bool { return b.until <= now })
}

// maxStrangers bounds the links of peers that have not been admitted. Others call again.
const maxStrangers = 64

func (h *Host[S, I, V]) mayOpen(ledger.Identity, bool, bool) bool {
	strangers := 0
	for _, g := range h.guests {
		if g.state == stranger {
			strangers++
		}
	}
	return strangers < maxStrangers
}

// opened takes a new link. A peer has one at a time: a second is from a client that was started again.
func (h *Host[S, I, V]) opened(l *link.Link) {
	if old := h.byPeer[l.Peer]; old != nil {
		h.dismiss(old, wire.Dropped, "another client has connected as the same peer")
	}
	now := h.watch.now
	g := &guest[I]{
		sender: sender{port: &h.port, link: l, key: wire.Key(h.nonce, l.Nonce), budget: cmp.Or(h.config.Budget, 5625), servedAt: now - h.interval},
		Viewer: Viewer{Peer: l.Peer, Player: noPlayer},
		inputs: inputQueue[I]{predict: h.rules.Predict, mergeLate: h.rules.MergeLate},

		openedAt: now, loadSince: now, overruledAt: now - time.Second,
		dueAt: now + h.interval*time.Duration(len(h.guests)%4)/4, // clients that come together take turns
	}
	g.mirror = newMirror(h.rules.valueSize, &l.Bulk)
	h.guests, h.byPeer[l.Peer] = append(h.guests, g), g
}

func (h *Host[S, I, V]) admit(g *guest[I], watches bool, theirs terms) {
	if difference := h.terms.difference(theirs); difference != "" {
		h.dismiss(g, wire.Mismatch, difference)
		return
	}
	refusal := h.door.barred[g.Peer].why
	switch {
	case refusal != "":
	case h.end != nil:
		refusal = "the match has finished"
	case !watches:
		refusal = h.seat(g)
	case slices.Contains(h.config.Watchers, g.Peer):
	case h.door.named[g.Peer]:
		refusal = "it has a seat, and may not watch"
	case h.config.Admit == nil || !h.config.Admit(g.Peer, true):
		refusal = "the host does not let it watch"
	}
	if refusal != "" {
		h.dismiss(g, wire.Refused, refusal)
		return
	}
	g.state = admitted
}

// seat gives a client its own seat, the open one that it had, or the first that is free. It returns why not.
func (h *Host[S, I, V]) seat(g *guest[I]) (refusal string) {
	player := slices.IndexFunc(h.seats, func(s seat[I]) bool { return s.thin && s.owner == g.Peer })
	if player < 0 {
		open := func(s seat[I]) bool { return s.thin && s.owner == match.OpenSeat && s.guest == nil }
		player = slices.IndexFunc(h.seats, func(s seat[I]) bool { return open(s) && s.last == g.Peer })
		if player < 0 {
			player = slices.IndexFunc(h.seats, func(s seat[I]) bool { return open(s) && s.last == match.OpenSeat })
		}
		if player < 0 {
			player = slices.IndexFunc(h.seats, open)
		}
		switch {
		case h.door.named[g.Peer]:
			return "it is a watcher, and may not play"
		case player < 0:
			return "it has no seat, and no open one is free"
		case h.config.Admit != nil && !h.config.Admit(g.Peer, false):
			return "the host does not let it play"
		}
	}
	g.Player = player
	h.seats[player].guest, h.seats[player].last = g, g.Peer
	return ""
}

// expel dismisses a client for its own fault, and keeps it out for a while.
func (h *Host[S, I, V]) expel(g *guest[I], why string) {
	if h.door.barred[g.Peer].until != forever {
		h.door.barred[g.Peer] = bar{until: h.watch.now + floodBan, why: "it was dropped a moment ago: " + why}
	}
	h.dismiss(g, wire.Dropped, why)
}

// dismiss closes a client's link, and frees its seat. The next Update forgets it.
func (h *Host[S, I, V]) dismiss(g *guest[I], reason wire.Reason, why string) {
	if g.link.Closed() {
		return
	}
	g.link.Close(wire.Goodbye{Reason: reason, Text: why})
	delete(h.byPeer, g.Peer)
	if g.Player != noPlayer {
		h.seats[g.Player].guest = nil
	}
	if h.logger != nil {
		h.logger.Info("a thin client is gone", "peer", g.Peer, "why", why)
	}
}
