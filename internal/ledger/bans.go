package ledger

import (
	"math"
	"slices"

	"github.com/framelock-go/framelock/internal/ledger/field"
	"github.com/framelock-go/framelock/match"
)

// Whom the game has dropped, and which seats it has opened, is in the roster. So it holds at every peer
// that may come to seat a guest, also at one that joins later.

// maxBans is the most peers that a match keeps out. Further ones are dropped, and may come back.
const maxBans = 4096

type ban struct {
	peer  match.Peer
	frame int64 // the row that made it
}

type opening struct {
	seat  int
	frame int64 // the row that made it
}

// BanItem says, in a row, that a peer gets no seat any more.
func BanItem(peer match.Peer) Item { return Item{Kind: Ban, Body: field.AppendCount(nil, int64(peer))} }

// OpenItem says, in a row, that a seat is not held for a peer.
func OpenItem(peer match.Peer, seat int) Item {
	return Item{Kind: Open, Player: seat, Body: field.AppendCount(nil, int64(peer))}
}

// Banned reports whether the game has dropped a peer.
func (ro *Roster) Banned(peer match.Peer) bool {
	return slices.ContainsFunc(ro.bans, func(b ban) bool { return b.peer == peer })
}

func (ro *Roster) ban(peer match.Peer, frame int64) {
	if !ro.Banned(peer) && len(ro.bans) < maxBans {
		ro.bans = append(ro.bans, ban{peer, frame})
	}
}

// openingOf returns the row that has said that one of the member's seats is not held for it, or Never.
func (m *Member) openingOf(seat int) int64 {
	if i := slices.IndexFunc(m.openings, func(o opening) bool { return o.seat == seat }); i >= 0 {
		return m.openings[i].frame
	}
	return Never
}

// Vacated reports whether the member has left a seat that is not held for it.
func (m *Member) Vacated(seat int) bool { return m.LeftAt != Never && m.openingOf(seat) != Never }

// open marks each of a peer's members, since one may be on its way back to the seat, and arrive or not.
func (ro *Roster) open(peer match.Peer, seat int, frame int64) {
	for _, m := range ro.members {
		if m.Peer == peer && slices.Contains(m.Seats, seat) && m.openingOf(seat) == Never {
			m.openings = append(m.openings, opening{seat, frame})
		}
	}
}

// OpensAt reports whether a frame's row is the one from which a seat is open.
func (ro *Roster) OpensAt(seat int, frame int64) bool {
	from := int64(-1)
	for _, m := range ro.members {
		if said := m.openingOf(seat); said <= frame {
			from = max(from, said, m.LeftAt)
		}
	}
	return from == frame
}

func readPeer(r *field.Reader) match.Peer { return match.Peer(r.Count(math.MaxUint32)) }

// appendBans encodes the bans from before a frame.
func (ro *Roster) appendBans(dst []byte, frame int64) []byte {
	bans := slices.DeleteFunc(slices.Clone(ro.bans), func(b ban) bool { return b.frame >= frame })
	dst = field.AppendCount(dst, len(bans))
	for _, b := range bans {
		dst = field.AppendCount(dst, int64(b.peer))
	}
	return dst
}

func (ro *Roster) readBans(r *field.Reader) {
	for range r.Int(maxBans) {
		ro.bans = append(ro.bans, ban{readPeer(r), -1})
	}
}

// appendOpenings encodes the openings from before a frame.
func (m *Member) appendOpenings(dst []byte, frame int64) []byte {
	openings := slices.DeleteFunc(slices.Clone(m.openings), func(o opening) bool { return o.frame >= frame })
	dst = field.AppendCount(dst, len(openings))
	for _, o := range openings {
		dst = field.AppendCount(dst, o.seat)
	}
	return dst
}

func (m *Member) readOpenings(r *field.Reader, players int) {
	for range r.Int(len(m.Seats)) {
		m.openings = append(m.openings, opening{r.Int(players - 1), -1})
	}
}
