package lobby

import (
	"fmt"
	"slices"
	"time"

	"github.com/framelock-go/framelock/internal/engine/role"
	"github.com/framelock-go/framelock/internal/network/wire"
	"github.com/framelock-go/framelock/match"
)

// statusAfter is how long founders may take to link before it is worth saying who has not.
const statusAfter = time.Second

// Drop implements role.Role. The match starts without the founder, whose players leave on its first frame.
func (l *Lobby) Drop(peer match.Peer, why string) error {
	f := l.founderAt(peer)
	if f == nil || f.state == dropped {
		return role.NoSuchPeer(peer)
	}
	r := f.remote
	*f = founder{peer: peer, state: dropped}
	if r == nil {
		l.Peers.KickAbsent(peer, why)
		return nil
	}
	r.Release()
	l.Peers.Kick(r, why)
	return nil
}

func (l *Lobby) takeStatus(from *founder, status *wire.LobbyStatus) {
	from.status = status
	for _, peer := range status.Dropped {
		_ = l.Drop(peer, fmt.Sprintf("peer %d dropped it", from.peer)) // it may be dropped already
	}
}

// tellStatus tells a mesh's founders whom this peer misses and whom it has dropped, when that changes.
func (l *Lobby) tellStatus() {
	var status wire.LobbyStatus
	for _, f := range l.founders {
		if f.state == dropped {
			status.Dropped = append(status.Dropped, f.peer)
		} else if f.state < known && l.Pace.Now >= statusAfter {
			status.Missing = append(status.Missing, f.peer)
		}
	}
	for _, f := range l.founders {
		changed := !slices.Equal(f.told.Missing, status.Missing) || !slices.Equal(f.told.Dropped, status.Dropped)
		if changed && f.remote != nil && !f.remote.Closed() {
			f.told = status
			f.remote.Send(&status)
		}
	}
}

// reaches reports whether a founder has said, or shown by being ready, that it is linked to a peer.
func (f *founder) reaches(peer match.Peer) bool {
	if f.status != nil {
		return !slices.Contains(f.status.Missing, peer)
	}
	return f.lineup != 0
}

// brokenPair returns two founders that have both come and have no link to each other.
func (l *Lobby) brokenPair() (a, b match.Peer, found bool) {
	for _, f := range l.founders {
		for _, other := range l.founders {
			switch {
			case f == other || !f.came() || other.state == dropped:
			case other.came() && f.status != nil && !f.reaches(other.peer):
				return f.peer, other.peer, true
			case other.state == absent && f.reaches(other.peer):
				return l.Config.Self, other.peer, true
			}
		}
	}
	return 0, 0, false
}

// checkTimeouts ends a lobby that has waited too long, and says for what.
func (l *Lobby) checkTimeouts() {
	config := l.Config
	leaver := slices.IndexFunc(l.founders, func(f *founder) bool { return f.leftAt > 0 && l.Pace.Now-f.leftAt >= config.Timeout })
	if !l.timedOut() && (leaver < 0 || l.Peers.Extending()) {
		return
	}
	a, b, broken := l.brokenPair()
	switch {
	case broken:
		l.Out.Fail(l.Peers.Blame(b, match.ReasonTimeout, "%w: peers %d and %d have both come, but cannot reach each other", match.ErrTimeout, min(a, b), max(a, b)))
	case leaver >= 0:
		l.Out.Fail(l.Peers.Blame(l.founders[leaver].peer, match.ReasonQuit, "%w: peer %d left before the start, and did not come back within %v", match.ErrTimeout, l.founders[leaver].peer, config.Timeout))
	case len(l.WaitingFor()) == 0: // all are ready, and the start is a moment away
	case slices.Equal(l.WaitingFor(), []match.Peer{config.Self}):
		l.Out.Fail(l.Peers.Blame(l.WaitingFor()[0], match.ReasonTimeout, "%w: Config.Ready did not return true within %v", match.ErrTimeout, config.StartTimeout))
	case !slices.ContainsFunc(l.founders, (*founder).missing):
		l.Out.Fail(l.Peers.Blame(l.WaitingFor()[0], match.ReasonTimeout, "%w: peers %v have come, but were not ready within %v", match.ErrTimeout, l.WaitingFor(), config.StartTimeout))
	default:
		hint := "if their match is already running, set Config.Join"
		if config.Join {
			hint = "their match may have finished"
		}
		l.Out.Fail(l.Peers.Blame(l.WaitingFor()[0], match.ReasonTimeout, "%w: peers %v did not come within %v; %s", match.ErrTimeout, l.WaitingFor(), config.StartTimeout, hint))
	}
}
