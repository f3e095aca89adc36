package p2p

import (
	"slices"

	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/p2p/internal/protocol"
)

// partyWish is what one peer of a party is doing, and wants to do.
type partyWish struct {
	round   int  // of the last match that it was given
	playing bool // it has a part in that match, and is not done
	ready   bool // it wants the next
}

// partyView is a room as a party reads it: without those who have left, and with the role Watcher for
// those beyond its maxPlayers. Its methods are a party's rules: they do no I/O and read no clock.
//
// The room's ready mark also says who plays: a peer keeps the mark that made a lineup for as long as
// it is in that match. So a match is on while someone else's mark is the room's round.
type partyView struct {
	protocol.Room
	self match.Peer
}

func newPartyView(room protocol.Room, self match.Peer, maxPlayers int) partyView {
	room.Members = pickPlayers(room.Members, maxPlayers)
	room.Lineup.Members = pickPlayers(room.Lineup.Members, maxPlayers)
	return partyView{room, self}
}

// pickPlayers returns a copy of the members who have not left. The players are a hub that plays, and
// then the first in order of number.
func pickPlayers(members []protocol.Member, maxPlayers int) []protocol.Member {
	left := func(m protocol.Member) bool { return m.Presence == protocol.Left }
	room := protocol.Room{Members: slices.DeleteFunc(slices.Clone(members), left)}
	taken := room.Count(func(m protocol.Member) bool { return m.Role == protocol.Hub })
	for i, m := range room.Members {
		if m.Role != protocol.Player {
			continue
		}
		taken++
		if maxPlayers > 0 && taken > maxPlayers {
			room.Members[i].Role = protocol.Watcher
		}
	}
	return room.Members
}

func isPlayer(m protocol.Member) bool { return m.Role.Plays() }

// hasPart reports whether a peer plays or hosts in the newest lineup.
func (v partyView) hasPart(peer match.Peer) bool {
	return slices.ContainsFunc(v.Lineup.Members, func(m protocol.Member) bool { return m.Peer == peer && m.Role != protocol.Watcher })
}

// plays reports whether a member is still in the match of the newest lineup.
func (v partyView) plays(m protocol.Member) bool {
	return v.Round > 0 && m.Ready == v.Round && v.hasPart(m.Peer)
}

// matchIsOn reports whether the newest lineup is a match that there is somebody to play with.
func (v partyView) matchIsOn() bool {
	// The server also makes a lineup of those who remain when the last who was not ready leaves.
	lineup := protocol.Room{Members: v.Lineup.Members}
	if v.Lineup.Round != v.Round || lineup.Count(isPlayer) < v.Size {
		return false
	}
	return v.Find(func(m protocol.Member) bool { return v.plays(m) && (m.Peer != v.self || v.Size == 1) }) != nil
}

// mark returns the round that this peer plays in or is ready for, or 0.
func (v partyView) mark(wish partyWish) int {
	me := v.Member(v.self)
	next := v.Round + 1
	switch {
	case wish.playing:
		return wish.round
	case me == nil || v.Count(isPlayer) < v.Size:
		return 0
	case me.Role == protocol.Watcher:
		// The server waits for this one too. It comes last, so that it takes no leaver's place unasked.
		if v.Find(func(m protocol.Member) bool { return isPlayer(m) && m.Ready != next }) == nil {
			return next
		}
	case wish.ready:
		return next
	}
	return 0
}
