// Package mesh is the role of a player among equals. Each member sends its lane to all, and a row is
// final once every member's lane has it. Each other member is:
//
//	admitted ──▶ opening ──▶ linked ──▶ playing ──▶ givenUp ──▶ departed
//
// A founder begins at playing. A late member is admitted by a row, opening once this peer has sent its
// LaneStart, linked once the other's has come, and playing with Seated (entry.go). From any of those it is given up when it says
// goodbye, times out (watchdog.go) or is given up by another, and it has departed once the survivors
// agree where its lane ends (departure.go).
//
// A late peer itself is entering until every other member is playing. If anything comes between, it
// goes back to being a joiner.
package mesh

import (
	"time"

	"github.com/framelock-go/framelock/internal/engine/feed"
	"github.com/framelock-go/framelock/internal/engine/pace"
	"github.com/framelock-go/framelock/internal/engine/peers"
	"github.com/framelock-go/framelock/internal/engine/role"
	"github.com/framelock-go/framelock/internal/ledger"
	"github.com/framelock-go/framelock/internal/network/link"
	"github.com/framelock-go/framelock/internal/network/wire"
	"github.com/framelock-go/framelock/match"
)

// Mesh implements role.Role.
type Mesh struct {
	group
	watchdog watchdog
	nextID   int // members from this ID on have not been met
	slowdown pace.Slowdown
	awaited  bool

	fallback  role.Role // set while this peer is entering
	enteredAt time.Duration
}

// Found returns the role of a founder whose lobby has started the match.
func Found(parts *role.Parts) *Mesh { return Enter(parts, nil) }

// Enter returns the role of a joiner that has been admitted. It returns to fallback if that is undone.
func Enter(parts *role.Parts, fallback role.Role) *Mesh {
	m := &Mesh{group: group{Parts: parts}, fallback: fallback, enteredAt: parts.Pace.Now, awaited: fallback != nil}
	m.watchdog.group = &m.group
	return m
}

func (m *Mesh) entering() bool { return m.fallback != nil }

// Begin implements role.Role.
func (m *Mesh) Begin() {
	l := m.Ledger
	l.Own.Lane = l.Lanes.New(l.Roster.Member(m.Peers.Self()), 0)
	m.meet()
	m.Runner.PickDelay()
	if m.entering() {
		m.Pace.Clock.Slow = 0
		m.connect()
		return
	}
	for _, founder := range m.members {
		if r := m.Peers.FindOpen(founder.Identity); r != nil {
			founder.open(r)
			r.Promote(l.First - 1)
			founder.link()
			founder.play()
		} else {
			m.giveUp(founder, role.WhyUnlinked(founder.Member), "it left")
		}
	}
}

// meet takes in the roster's new members, and returns them.
func (m *Mesh) meet() members {
	l, known := m.Ledger, len(m.members)
	for _, entry := range l.Roster.Members() {
		if entry.ID < m.nextID || entry.LeftAt != ledger.Never {
			continue
		}
		m.nextID = entry.ID + 1
		if entry == l.Own.Lane.Member {
			l.Lanes.Add(l.Own.Lane)
			continue
		}
		other := &member{Lane: l.Lanes.New(entry, l.Final()), next: max(l.Final(), l.Own.Lane.From)}
		other.clearDebt(m.Pace.Now)
		m.members = append(m.members, other)
		l.Lanes.Add(other.Lane)
	}
	return m.members[known:]
}

// Receive implements role.Role.
func (m *Mesh) Receive(r *peers.Remote, message wire.Message) link.Outcome {
	if role.ForLobby(message) {
		return link.Taken
	}
	from := m.members.linkedBy(r)
	if from == nil {
		return link.Later // from a member whose admission is still on its way here
	}
	if _, starts := message.(*wire.LaneStart); starts != (from.state == opening) {
		return link.Malformed
	}
	switch message := message.(type) {
	case *wire.Frame:
		return role.TakeFrame(m.Parts, r, from.Lane, message)
	case *wire.LaneStart:
		from.link()
		r.Rows.RestartReading()
	case *wire.Seated:
		if from.state != linked || from.ID > m.Ledger.Own.Lane.ID {
			return link.Malformed
		}
		from.play()
	case *wire.Suspects:
		from.suspects = message.Members
	case *wire.Leavers:
		from.leavers = message.Held
	case *wire.Forward:
		return m.takeForward(r, message)
	case *wire.LastCheck:
		if message.Round == r.Hashes.Round {
			r.Hashes.Hear(message.Frame, message.Check)
		}
	default:
		return link.Malformed
	}
	return link.Taken
}

// Closed implements role.Role.
func (m *Mesh) Closed(r *peers.Remote, goodbye wire.Goodbye, theirs bool) {
	if theirs && goodbye.Reason == wire.Kicked && m.entering() {
		m.Out.Fail(role.DroppedBy(r, goodbye))
	}
	other := m.members.linkedBy(r)
	if other == nil || other.gone() {
		return
	}
	if theirs && (goodbye.Reason == wire.Dropped || goodbye.Reason == wire.Kicked) {
		// Giving it up at once could race its own word on this peer, and cost both their seats.
		other.droppedUs = role.DroppedBy(r, goodbye)
		return
	}
	if theirs && goodbye.Reason == wire.Desync && !m.entering() {
		m.Diagnoses.Open(r, goodbye.Frame, m)
		m.Diagnoses.RuleOutRepair(r)
	}
	m.giveUp(other, goodbye.Cause(), goodbye.Text)
}

// Update implements role.Role.
func (m *Mesh) Update() role.Successor {
	m.connect()
	if m.entering() && m.entryFailed() {
		m.Ledger.Own.Lane = nil
		m.Ledger.Lanes.Clear()
		return role.Return{To: m.fallback}
	}
	if m.entering() && !m.takeSeat() {
		return nil
	}
	m.watchdog.update()
	if err := m.watchdog.dropped(); err != nil {
		if !m.Strand(err) {
			m.Out.Fail(err)
		}
		return nil
	}
	m.agreeOnDepartures()
	m.assemble()
	return nil
}

// FrameDue implements role.Role.
func (m *Mesh) FrameDue() {
	if !m.entering() {
		m.Runner.ReadLocal(m.sendAhead)
		m.assemble()
	}
}

// sendAhead starts a large command on its way, and reports whether every survivor holds it.
func (m *Mesh) sendAhead(body []byte) (delivered bool) {
	delivered = true
	for _, other := range m.members {
		if other.reachable() && !other.remote.Rows.SendAhead(body) {
			delivered = false
		}
	}
	return delivered
}

// assemble makes final each row that every lane has reached.
func (m *Mesh) assemble() {
	for row := m.Ledger.CommitFromLanes(); row != nil; row = m.Ledger.CommitFromLanes() {
		if len(row.Items) > 0 {
			m.admit()
		}
	}
}

// AfterSteps implements role.Role.
func (m *Mesh) AfterSteps() role.Ending {
	m.steer()
	if m.entering() {
		return role.Playing
	}
	l := m.Ledger
	agreed, unsent := l.Confirmed(), l.Confirmed()
	m.awaited = false
	for _, other := range m.members {
		if other.reachable() {
			other.next = other.remote.SendLane(l.Own.Lane, other.next)
		}
		if !other.gone() {
			agreed, unsent, m.awaited = min(agreed, other.matched()), min(unsent, other.next), true
		}
	}
	diagnosing := m.diagnosing()
	if !diagnosing {
		l.Agree(agreed)
	}
	l.Own.Lane.Release(min(l.Agreed(), unsent))
	for _, other := range m.members {
		other.Release(l.Agreed())
	}
	m.forgetDeparted()
	if !l.Finished() || diagnosing {
		return role.Playing
	}
	return m.conclude()
}

// conclude sends the check of the last state. This peer stays until the others know that it holds
// that state, so that closing at once cannot look like a forfeit.
func (m *Mesh) conclude() role.Ending {
	last, ending := m.Ledger.Confirmed(), role.Told
	for _, other := range m.members {
		if !other.reachable() {
			continue
		}
		r := other.remote
		if other.lastCheckAt == 0 || other.lastCheckRound != r.Hashes.Round {
			r.Send(&wire.LastCheck{Frame: last, Round: r.Hashes.Round, Check: m.Ledger.Entry(last).Check()})
			other.lastCheckAt, other.lastCheckRound = r.Urgent.Written(), r.Hashes.Round
		}
		if !r.Urgent.Delivered(other.lastCheckAt) {
			ending = role.Telling
		}
	}
	if m.Ledger.Agreed() < last {
		return role.AwaitingChecks
	}
	return ending
}

// WaitingFor implements role.Role.
func (m *Mesh) WaitingFor() (waiting []match.Peer) {
	for _, other := range m.members {
		if m.watchdog.holdsUp(other) {
			waiting = append(waiting, other.Peer)
		}
	}
	return waiting
}

// MayExtend implements role.Role.
func (m *Mesh) MayExtend(peer match.Peer) bool { return m.members.survivorAt(peer) != nil }

// HandOver implements role.Role.
func (*Mesh) HandOver() error { return role.ErrNoAuthority }

// Awaited implements role.Role.
func (m *Mesh) Awaited() bool { return m.awaited }

// Sponsor implements role.Role.
func (m *Mesh) Sponsor() feed.Sponsor {
	if m.entering() {
		return nil
	}
	return m
}

// Unseat implements feed.Sponsor.
func (m *Mesh) Unseat(peer match.Peer, why string) {
	if other := m.members.survivorAt(peer); other != nil {
		m.giveUp(other, match.ReasonTimeout, why)
	}
}

// Drop implements role.Role. It also stops a joiner that follows another member, since none gets
// in without a link to all.
func (m *Mesh) Drop(peer match.Peer, why string) error {
	if m.entering() {
		return role.ErrNoSay
	}
	survivor := m.members.survivorAt(peer)
	found := survivor != nil
	for _, r := range m.Peers.All() {
		if r.Peer == peer && !r.Closed() && r.Terms != nil && !r.Watches() {
			m.Peers.Kick(r, why)
			found = true
		}
	}
	if survivor != nil {
		m.giveUp(survivor, match.ReasonDropped, why)
	}
	if !found {
		return role.NoSuchPeer(peer)
	}
	return nil
}
