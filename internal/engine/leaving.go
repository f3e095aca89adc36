package engine

import (
	"errors"
	"fmt"
	"slices"

	"github.com/framelock-go/framelock/internal/engine/peers"
	"github.com/framelock-go/framelock/internal/ledger"
	"github.com/framelock-go/framelock/match"
)

// Drop removes a peer.
func (s *Session[S, I]) Drop(peer match.Peer) error {
	if err := s.usable(); err != nil {
		return err
	}
	e := s.engine
	bans := e.role.Sponsor() != nil && e.couldComeBack(peer)
	if bans {
		if err := e.Ledger.Own.Propose(ledger.BanItem(peer)); err != nil {
			return err
		}
	}
	why := fmt.Sprintf("peer %d dropped it", e.Config.Self)
	wasGuest := e.Feed.Drop(peer, why)
	if err := e.role.Drop(peer, why); !wasGuest && !bans {
		return err
	}
	return nil
}

// couldComeBack reports whether another peer is linked as a player, or has a token for a seat, and is not banned yet.
func (e *engine) couldComeBack(peer match.Peer) bool {
	roster := e.Ledger.Roster
	linked := slices.ContainsFunc(e.Peers.All(), func(r *peers.Remote) bool {
		return r.Peer == peer && !r.Closed() && r.Terms != nil && !r.Watches()
	})
	holder := roster.Find(func(m *ledger.Member) bool { return m.Peer == peer && len(m.Key) > 0 })
	return (linked || holder != nil && e.Config.HoldSeats > 0) && peer != e.Config.Self && !roster.Banned(peer)
}

// OpenSeat stops holding a player's seat.
func (s *Session[S, I]) OpenSeat(player int) error {
	if err := s.usable(); err != nil {
		return err
	}
	l := s.engine.Ledger
	if s.engine.role.Sponsor() == nil {
		return errors.New("match: OpenSeat is for a seated player of a mesh or for the authority, after Started")
	}
	if player < 0 || player >= l.Setup.Players {
		return fmt.Errorf("match: there is no player %d; the match has %d", player, l.Setup.Players)
	}
	holder := l.Roster.Holder(player)
	if holder == nil || holder.Vacated(player) {
		return fmt.Errorf("match: player %d's seat is open already", player)
	}
	return l.Own.Propose(ledger.OpenItem(holder.Peer, player))
}

// WhyLeft explains a player's newest Left event.
func (s *Session[S, I]) WhyLeft(player int) match.Departure {
	return s.engine.Runner.Departures[player]
}
