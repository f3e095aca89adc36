package mesh

import (
	"slices"
	"time"

	"github.com/framelock-go/framelock/internal/engine/peers"
	"github.com/framelock-go/framelock/internal/ledger"
	"github.com/framelock-go/framelock/internal/network/wire"
	"github.com/framelock-go/framelock/match"
)

// A late member enters a mesh through a row that admits it. Then it and every other member open
// their lanes to each other, and each tells it that it is seated. Until all have, any trouble undoes
// the admission, and it asks again. It reads no input before then, so nothing is lost.

const busy = "the match was busy"

// maxBlocking is how long a member that is not playing yet may stall the match.
const maxBlocking = 200 * time.Millisecond

// slowestRoundTrip returns the longest round trip to a survivor.
func (g *group) slowestRoundTrip() (slowest time.Duration) {
	for _, other := range g.members {
		if !other.gone() && other.remote != nil {
			slowest = max(slowest, other.remote.RoundTrip)
		}
	}
	return slowest
}

// entryTimeout is how long a late member has to open its lanes, and then to begin its own.
func (g *group) entryTimeout() time.Duration {
	return min(g.Config.Timeout, 3*time.Second) + 3*g.slowestRoundTrip()
}

// Notice implements feed.Sponsor. Five crossings must fit: the checks that agree the row, the row, the
// guest's LaneStart, Seated, and its first input.
func (m *Mesh) Notice(r *peers.Remote) (frames int, ok bool) {
	slowest := max(r.RoundTrip, m.slowestRoundTrip())
	return int(m.Pace.Clock.Frames(slowest*5/2)) + m.Peers.Network(r).Margin() + 3, m.calm()
}

// calm reports whether the members are settled: none is leaving, and no diagnosis runs.
func (m *Mesh) calm() bool {
	leaving := m.members.any(func(other *member) bool { return other.gone() && other.LeftAt == ledger.Never })
	return !m.entering() && !leaving && !m.diagnosing()
}

// admit meets those whom the last row admitted. During a departure or a diagnosis, whose outcome
// must not depend on whether they count, they are given up at once, and will ask again.
func (m *Mesh) admit() {
	calm := m.calm()
	for _, newcomer := range m.meet() {
		if !calm {
			m.giveUp(newcomer, match.ReasonTimeout, busy)
		}
	}
	for _, other := range m.members {
		if m.Ledger.Roster.Banned(other.Peer) { // it came back while the ban was on its way to a row
			m.giveUp(other, match.ReasonDropped, "the game has dropped it for good")
		}
	}
}

// connect finds the links to the admitted members, and opens this peer's lane to them.
func (m *Mesh) connect() {
	for _, other := range m.members {
		if other.state < playing && other.ID > m.Ledger.Own.Lane.ID {
			m.seat(other)
		}
		if other.state != admitted {
			continue
		}
		r := m.Peers.FindOpen(other.Identity)
		sent, fed := m.Feed.Sent(r)
		switch {
		case r == nil:
			m.Peers.Call(other.Peer)
		case m.Diagnoses.Involves(r):
			m.giveUp(other, match.ReasonFailed, "its state differs")
		case fed && sent <= other.Admitted:
			// It needs its rows up to its admission first.
		default:
			other.open(r)
			m.Feed.Stop(r)
			r.Promote(max(other.Admitted, m.Ledger.Own.Lane.Admitted) + 1)
			r.Rows.RestartSending()
			r.Send(&wire.LaneStart{})
		}
	}
}

// seat tells a newcomer that this peer counts on it, once its admission is agreed and its lane runs.
// Nobody waits for one that is late for that: it asks again, and is given longer notice.
func (m *Mesh) seat(newcomer *member) {
	if newcomer.state == linked && m.Ledger.Agreed() > newcomer.Admitted && newcomer.reachable() {
		newcomer.play()
		newcomer.remote.Send(&wire.Seated{})
		m.Runner.PickDelay()
		return
	}
	if m.Ledger.Agreed() > newcomer.Admitted && m.watchdog.holdsUp(newcomer) {
		newcomer.blocked += m.Pace.Gap
	}
	if newcomer.blocked > maxBlocking {
		m.giveUp(newcomer, match.ReasonTimeout, "it was late for its first frame")
	}
}

// entryFailed reports whether this peer has to ask for its seats again. It must not have a say in a
// departure before every member counts on it, so any departure undoes its entry.
func (m *Mesh) entryFailed() bool {
	leaves := func(held wire.HeldLane) bool { return m.members.withID(held.Member) != nil }
	troubled := m.members.any(func(other *member) bool {
		return other.gone() || other.droppedUs != nil || slices.ContainsFunc(other.leavers, leaves)
	})
	return troubled || m.Pace.Now-m.enteredAt > m.entryTimeout()
}

// takeSeat ends this peer's entry once every member has said that it is seated, and reports whether it has.
func (m *Mesh) takeSeat() bool {
	if m.members.any(func(other *member) bool { return other.state != playing }) {
		return false
	}
	m.fallback = nil
	m.Runner.PickDelay()
	m.FrameDue() // its clock may be past its first frame already
	return true
}

// CanDiagnose implements role.Role.
func (m *Mesh) CanDiagnose() bool { return !m.entering() }

// OtherParties implements role.Role. A member that is not playing yet may not count at every
// peer, so it is given up instead, and asks again.
func (m *Mesh) OtherParties(first *peers.Remote) (others []*peers.Remote) {
	if first.Follows() {
		return nil
	}
	for _, other := range m.members {
		switch {
		case other.gone() || other.remote == first:
		case other.state != playing:
			m.giveUp(other, match.ReasonTimeout, busy)
		default:
			others = append(others, other.remote)
		}
	}
	return others
}
