// Package lobby is the role before the start, of a mesh's player or of an authority. It waits until
// every peer in Config.Players is linked and has equal terms. Each of those founders is:
//
//	absent ── a link ──▶ linked ── its Terms ──▶ known ── its Ready ──▶ ready ── its first frame ──▶ playing
//
// A new session at a founder's peer takes the place of one that has closed or fallen silent, and
// begins at linked. From any state a founder can be dropped, and is then no longer waited for. An
// authority starts once all have asked for its rows, and a mesh once all are ready with the same lineup.
// Neither starts while it is fetching a save. A peer with Config.Join that meets a running match becomes
// a joiner instead.
package lobby

import (
	"slices"
	"time"

	"github.com/framelock-go/framelock/internal/engine/peers"
	"github.com/framelock-go/framelock/internal/engine/role"
	"github.com/framelock-go/framelock/internal/network/link"
	"github.com/framelock-go/framelock/internal/network/wire"
	"github.com/framelock-go/framelock/match"
)

type founderState int

const (
	absent founderState = iota
	linked
	known
	ready
	playing
	dropped
)

// founder is another peer that the match starts with.
type founder struct {
	peer   match.Peer
	state  founderState
	remote *peers.Remote // nil while absent, and once dropped

	lineup  uint64        // that it is ready with
	startAt time.Duration // that it asked for
	leftAt  time.Duration // if it has said goodbye

	status *wire.LobbyStatus // its newest, or nil
	told   wire.LobbyStatus  // this peer's, as it last got it
}

// came reports whether the founder has shown its terms, and is not dropped.
func (f *founder) came() bool { return f.state >= known && f.state != dropped }

func (f *founder) missing() bool { return f.state < known || f.came() && f.remote.Closed() }

// hasYetToAsk reports whether an authority that started now could not welcome the founder, which
// would then load its level only after the authority has loaded its own.
func (f *founder) hasYetToAsk() bool { return f.missing() || f.came() && !f.remote.Follows() }

// Lobby implements role.Role.
type Lobby struct {
	*role.Parts
	role.Defaults
	founders []*founder

	lineup   uint64        // that this peer last said it was ready with
	startAt  time.Duration // that it asked for then
	promised []sessions    // those that it has lately said it was ready with

	mismatch   string     // the first that was found
	differs    match.Peer // from this one, in that
	mismatchAt time.Duration
}

// New returns a lobby in which everyone is absent.
func New(parts *role.Parts) *Lobby {
	l := &Lobby{Parts: parts}
	for _, peer := range parts.Config.OtherPlayers() {
		l.founders = append(l.founders, &founder{peer: peer})
	}
	return l
}

func (l *Lobby) founderAt(peer match.Peer) *founder {
	for _, f := range l.founders {
		if f.peer == peer {
			return f
		}
	}
	return nil
}

// place returns the founder that a session is, or nil if it has no place.
func (l *Lobby) place(r *peers.Remote) *founder {
	f := l.founderAt(r.Peer)
	if f == nil || f.state == dropped {
		return nil
	}
	old := f.remote
	if old == nil || old != r && (old.Closed() || r.Heard-old.Heard > role.QuietAfter) {
		*f = founder{peer: r.Peer, state: linked, remote: r}
		r.Rely(peers.Founder)
		if old != nil {
			old.Release()
			l.Peers.Expel(old, "another session has taken its place")
		}
	}
	if f.remote != r {
		return nil
	}
	if r.Terms != nil && (r.Terms.Return == wire.NotReturning || r.Terms.Running) {
		f.state = max(f.state, known)
	}
	return f
}

// Receive implements role.Role. What is not for the lobby waits for the next role.
func (l *Lobby) Receive(r *peers.Remote, message wire.Message) link.Outcome {
	f := l.place(r)
	if f == nil || !l.Ledger.Mesh() {
		return link.Later
	}
	switch m := message.(type) {
	case *wire.Ready:
		f.state, f.lineup, f.startAt = ready, m.Lineup, l.Pace.Now-r.RoundTrip/2+m.StartIn
	case *wire.LobbyStatus:
		l.takeStatus(f, m)
	default:
		f.state = playing
		return link.Later
	}
	return link.Taken
}

// Closed implements role.Role.
func (l *Lobby) Closed(r *peers.Remote, goodbye wire.Goodbye, theirs bool) {
	f := l.founderAt(r.Peer)
	switch {
	case !theirs || f == nil:
	case goodbye.Reason == wire.Mismatch:
		l.noteMismatch(r.Peer, goodbye.Text)
	case goodbye.Reason == wire.Kicked && f.state != dropped:
		l.Out.Fail(l.Peers.Blame(r.Peer, goodbye.Cause(), "%w by peer %d before the start: %s", match.ErrDropped, r.Peer, goodbye.Text))
	case f.remote != r || l.Config.Join:
	case goodbye.Reason == wire.Dropped && l.lineup != 0:
		l.Out.Fail(l.Peers.Blame(r.Peer, goodbye.Cause(), "%w by peer %d before the start: %s", match.ErrDropped, r.Peer, goodbye.Text))
	default:
		f.leftAt = l.Pace.Now
	}
}

func (l *Lobby) noteMismatch(peer match.Peer, why string) {
	if l.mismatch == "" {
		l.mismatch, l.differs, l.mismatchAt = why, peer, l.Pace.Now
	}
}

// Update implements role.Role.
func (l *Lobby) Update() role.Successor {
	for _, f := range l.founders {
		if f.state != dropped {
			l.Peers.Call(f.peer)
		}
	}
	if running := l.compareTerms(); running != nil {
		return l.meetRunningMatch(running)
	}
	l.settleOrigin()
	if l.Ledger.Mesh() {
		l.tellStatus()
	}
	switch {
	case l.mismatch != "":
		l.endOnMismatch()
	case l.Saves.Fetching() || !l.GameIsReady():
		l.checkTimeouts()
	case !l.Ledger.Mesh() && !slices.ContainsFunc(l.founders, (*founder).hasYetToAsk):
		return l.start(l.present(), role.Host{})
	case l.Ledger.Mesh():
		if founders, now := l.agreeOnStart(); now {
			return l.start(founders, role.FoundMesh{})
		}
		l.checkTimeouts()
	default:
		l.checkTimeouts()
	}
	return nil
}

// compareTerms looks for a mismatch, and returns a founder whose match is running without this peer, if
// it is one that this peer may join or was the authority of.
func (l *Lobby) compareTerms() (running *peers.Remote) {
	for _, r := range l.Peers.All() {
		if r.Closed() {
			continue
		}
		f := l.place(r)
		if f == nil || f.state < known {
			continue
		}
		if r.Terms.Running && (!l.Ledger.Mesh() || l.Config.Join && f.state != playing) {
			return r
		}
		// Two who come late see different seatings, and have yet to learn that the match is running.
		bothLate := r.MayJoin && l.Config.Join && l.Peers.Mismatch(r, false) == "" && l.Pace.Now < peers.Linger
		if why := l.Peers.Mismatch(r, true); why != "" && !bothLate {
			l.noteMismatch(r.Peer, why)
		}
	}
	return nil
}

// meetRunningMatch returns the role in which this peer enters a match, or ends the session.
func (l *Lobby) meetRunningMatch(at *peers.Remote) role.Successor {
	var remedy string
	switch {
	case l.Ledger.Mesh():
		return role.Join{}
	case len(l.Config.Successors) == 0:
		remedy = "set Config.Successors for a match to outlive its authority, or start anew with a client's Save as Config.Resume"
	case len(l.Config.Claim.Seats) == 0:
		remedy = "a successor takes over, and this peer has no player to come back as"
	default:
		return role.Follow{}
	}
	l.Out.Fail(l.Peers.Blame(at.Peer, 0, "%w: peer %d still runs the match of an earlier authority here; %s", match.ErrRefused, at.Peer, remedy))
	return nil
}

// endOnMismatch ends the session, once the others have had the chance to see the mismatch for themselves.
func (l *Lobby) endOnMismatch() {
	untold := slices.ContainsFunc(l.founders, func(f *founder) bool { return f.state == absent || f.remote != nil && f.remote.Urgent.Backlog() > 0 })
	if !untold || l.Pace.Now-l.mismatchAt > 2*peers.Linger {
		l.Out.End(l.Peers.Blame(l.differs, 0, "%w: %s", match.ErrMismatch, l.mismatch), wire.Goodbye{Reason: wire.Mismatch, Text: l.mismatch})
	}
}

// WaitingFor implements role.Role.
func (l *Lobby) WaitingFor() (waiting []match.Peer) {
	for _, f := range l.founders {
		if f.missing() || !l.Ledger.Mesh() && f.hasYetToAsk() {
			waiting = append(waiting, f.peer)
		}
	}
	if holder, fetching := l.Saves.Holder(); fetching {
		waiting = append(waiting, holder)
	}
	if l.HeldByGame() {
		waiting = append(waiting, l.Config.Self)
	}
	if len(waiting) > 0 || !l.Ledger.Mesh() {
		return waiting
	}
	if a, b, broken := l.brokenPair(); broken {
		return []match.Peer{a, b}
	}
	for _, f := range l.founders {
		if f.state != dropped && f.lineup != l.lineup {
			return []match.Peer{f.peer}
		}
	}
	return nil
}

// AfterSteps implements role.Role.
func (*Lobby) AfterSteps() role.Ending { return role.Playing }

// MayExtend implements role.Role.
func (l *Lobby) MayExtend(peer match.Peer) bool {
	f := l.founderAt(peer)
	return f != nil && f.state != dropped
}

// Awaited implements role.Role.
func (*Lobby) Awaited() bool { return false }
