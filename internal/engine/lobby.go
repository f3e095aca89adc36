package engine

import (
	"encoding/binary"
	"fmt"
	"slices"
	"time"

	"github.com/framelock-go/framelock/internal/courier"
	"github.com/framelock-go/framelock/internal/ledger"
	"github.com/framelock-go/framelock/internal/ledger/field"
	"github.com/framelock-go/framelock/internal/network/link"
	"github.com/framelock-go/framelock/internal/network/wire"
	"github.com/framelock-go/framelock/match"
)

// lobby is the role before the start, of a mesh's player or of an authority. It waits until every
// peer in Players is linked and has equal terms.
type lobby struct {
	*core
	nonce    uint64
	peers    []match.Peer
	founders []founder // by peers

	told    uint64        // the company that this peer last said it was ready with
	startAt time.Duration // once ready

	refusal   string
	refusedAt time.Duration
}

type founder struct {
	remote  *remote
	company uint64 // that it is ready with
	startAt time.Duration
	playing bool
	leftAt  time.Duration // if it has said goodbye
}

func newLobby(c *core, nonce uint64) *lobby {
	peers := c.cfg.others()
	return &lobby{core: c, nonce: nonce, peers: peers, founders: make([]founder, len(peers))}
}

// founder returns the place of the session at the end of a link, or nil if it has none. A session
// takes the place of an earlier one at its peer that has closed or fallen silent.
func (l *lobby) founder(r *remote) *founder {
	i := slices.Index(l.peers, r.Peer)
	if i < 0 {
		return nil
	}
	f := &l.founders[i]
	if old := f.remote; old == nil || old != r && (old.Closed() || r.Heard-old.Heard > quietAfter) {
		*f, r.held = founder{remote: r}, true
		if old != nil {
			old.held = false
			l.expel(old, "another session has taken its place")
		}
	}
	if f.remote != r {
		return nil
	}
	return f
}

func (l *lobby) take(r *remote, kind link.Kind, payload []byte) courier.Outcome {
	f := l.founder(r)
	if f == nil || l.cfg.star {
		return later
	}
	if kind != msgReady {
		f.playing = true
		return later
	}
	reader := field.NewReader(payload)
	f.company = reader.Uint64()
	f.startAt = l.now - r.RoundTrip/2 + time.Duration(reader.Int(2000))*time.Millisecond
	return parsed(&reader)
}

func (l *lobby) lost(r *remote, goodbye wire.Goodbye, theirs bool) {
	switch {
	case !theirs || !slices.Contains(l.peers, r.Peer):
	case goodbye.Reason == wire.Mismatch:
		l.refuse(goodbye.Text)
	case !r.held || l.cfg.Join:
	case goodbye.Reason == wire.Dropped && l.told != 0:
		l.fail(fmt.Errorf("%w by peer %d before the start: %s", match.ErrDropped, r.Peer, goodbye.Text), wire.Left)
	default:
		l.founders[slices.Index(l.peers, r.Peer)].leftAt = l.now
	}
}

func (l *lobby) refuse(why string) {
	if l.refusal == "" {
		l.refusal, l.refusedAt = why, l.now
	}
}

func (l *lobby) update() {
	if l.table != nil {
		l.table.Call(l.now, l.peers...)
	}
	for _, r := range l.remotes {
		if r.Closed() || l.founder(r) == nil || r.terms == nil {
			continue
		}
		if r.terms.running && l.cfg.Join && !l.cfg.star && !l.founder(r).playing {
			l.role = newFollower(l.core)
			return
		}
		// Two who come late see different seatings, and have yet to learn that the match is running.
		bothLate := r.Guest && l.cfg.Join && l.mismatch(r, false) == "" && l.now < linger
		if why := l.mismatch(r, true); why != "" && !bothLate {
			l.refuse(why)
		}
	}
	leaver := slices.IndexFunc(l.founders, func(f founder) bool { return f.leftAt > 0 && l.now-f.leftAt >= l.cfg.Timeout })
	switch missing := l.waitingFor(); {
	case l.refusal != "":
		l.giveUp()
	case l.cfg.star && len(missing) == 0:
		startAuthority(l)
	case !l.cfg.star && l.ready():
		startMesh(l)
	case leaver >= 0:
		l.fail(fmt.Errorf("%w: peer %d left before the start, and did not come back within %v", match.ErrTimeout, l.peers[leaver], l.cfg.Timeout), wire.Left)
	case l.now >= l.cfg.StartTimeout:
		hint := "if their match is already running, set Config.Join"
		if l.cfg.Join {
			hint = "their match may have finished"
		}
		l.fail(fmt.Errorf("%w: peers %v did not come within %v; %s", match.ErrTimeout, missing, l.cfg.StartTimeout, hint), wire.Left)
	}
}

// giveUp ends on a mismatch, once the others have had the chance to see it for themselves.
func (l *lobby) giveUp() {
	untold := slices.ContainsFunc(l.founders, func(f founder) bool {
		return f.remote == nil || f.remote.Urgent.Backlog() > 0
	})
	if !untold || l.now-l.refusedAt > 2*linger {
		l.end(fmt.Errorf("match: %w: %s", match.ErrMismatch, l.refusal), wire.Goodbye{Reason: wire.Mismatch, Text: l.refusal})
	}
}

// members returns the founders in the order of their first players, or nil if one is not linked.
func (l *lobby) members() (members []*ledger.Member) {
	for _, peer := range l.cfg.Players {
		m := &ledger.Member{Peer: peer, Nonce: l.nonce, Claim: l.cfg.claim}
		if peer == match.OpenSeat || slices.ContainsFunc(members, func(m *ledger.Member) bool { return m.Peer == peer }) {
			continue
		}
		if peer != l.cfg.self {
			r := l.remoteAt(peer)
			if r == nil {
				return nil
			}
			if m.Nonce = r.Nonce; r.terms != nil {
				m.Claim = r.terms.claim
			}
		}
		members = append(members, m)
	}
	return members
}

func (l *lobby) remoteAt(peer match.Peer) *remote {
	return l.founders[slices.Index(l.peers, peer)].remote
}

// company sums up which sessions are about to play. It is never 0.
func company(members []*ledger.Member) (sum uint64) {
	for _, m := range members {
		sum = field.Mix(sum, m.Nonce)
	}
	return sum | 1
}

// ready tells the others once this peer could start, and reports whether it is time. Each says when
// the last of the others will have heard it, and all start at the latest of those times.
func (l *lobby) ready() bool {
	members := l.members()
	unknown := slices.ContainsFunc(l.founders, func(f founder) bool { return f.remote == nil || f.remote.terms == nil })
	// With more than one other, ready promises that this peer could start whatever happens to the
	// rest. With one, there is no rest, and half a round trip is saved.
	if members == nil || unknown && len(l.founders) > 1 {
		return false
	}
	if sum := company(members); l.told != sum {
		var wait time.Duration
		for _, f := range l.founders {
			wait = min(max(wait, f.remote.RoundTrip/2), 2*time.Second)
		}
		l.told, l.startAt = sum, l.now+wait
		for _, f := range l.founders {
			f.remote.Urgent.Write(msgReady, field.AppendCount(binary.LittleEndian.AppendUint64(nil, sum), wait.Milliseconds()))
		}
	}
	startAt, all := l.startAt, true
	for _, f := range l.founders {
		if f.company == l.told && f.playing && !unknown {
			return true
		}
		startAt, all = max(startAt, f.startAt), all && f.company == l.told
	}
	return all && l.now+min(l.gap, l.clock.LoopTime())/2 >= startAt
}

// begin starts the match with those who are here.
func (l *lobby) begin() bool {
	members := l.members()
	setup := match.Setup{Players: len(l.cfg.Players), Seed: l.cfg.Seed, Settings: l.cfg.Settings, Choices: make([]string, len(l.cfg.Players))}
	for _, m := range members {
		for i, seat := range m.Seats {
			setup.Choices[seat] = m.Choices[i]
		}
	}
	if setup.Seed == 0 {
		setup.Seed = field.Mix(company(members), 0)
	}
	return l.startOwn(setup, ledger.NewRoster(setup.Players, l.cfg.TickRate, members))
}

func (l *lobby) waitingFor() (peers []match.Peer) {
	for i, f := range l.founders {
		if f.remote == nil || f.remote.terms == nil || f.remote.Closed() {
			peers = append(peers, l.peers[i])
		}
	}
	for i, f := range l.founders {
		if len(peers) == 0 && !l.cfg.star && f.company != l.told {
			return l.peers[i : i+1 : i+1]
		}
	}
	return peers
}

func (*lobby) supply() {}
func (*lobby) settle() {}

func (*lobby) extend(match.Peer, time.Duration) bool { return false }
