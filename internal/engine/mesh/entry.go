package mesh

import (
	"slices"
	"time"

	"github.com/framelock-go/framelock/internal/engine/peers"
	"github.com/framelock-go/framelock/internal/engine/setup"
	"github.com/framelock-go/framelock/internal/ledger"
	"github.com/framelock-go/framelock/internal/network/wire"
)

// A late member enters a mesh through a row that admits it. Then it and every other member open
// their lanes to each other. Until all have, any trouble undoes the admission, and it asks again.

const busy = "the match was busy"

// entryTimeout is how long a late member has to open its lanes.
func entryTimeout(config *setup.Config) time.Duration { return min(config.Timeout, 3*time.Second) }

// Notice implements feed.Sponsor. The row must be agreed and reach the guest, and the guest's first
// input must come back.
func (m *Mesh) Notice(r *peers.Remote) (frames int, ok bool) {
	slowest := r.RoundTrip
	for _, other := range m.members {
		if !other.gone() && other.remote != nil {
			slowest = max(slowest, other.remote.RoundTrip)
		}
	}
	return int(m.Pace.Clock.Frames(slowest*2)) + m.Peers.Network(r).Margin() + 6, m.calm()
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
			m.giveUp(newcomer, busy)
		}
	}
}

// connect finds the links to the admitted members, and opens this peer's lane to them.
func (m *Mesh) connect() {
	for _, other := range m.members {
		if other.state != admitted {
			continue
		}
		r := m.Peers.FindOpen(other.Identity)
		sent, fed := m.Feed.Sent(r)
		switch {
		case r == nil:
			m.Peers.Call(other.Peer)
		case m.Diagnoses.Involves(r):
			m.giveUp(other, "its state differs")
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

// entryFailed reports whether this peer has to ask for its seats again. It must not have a say in a
// departure before every member counts on it, so any departure undoes its entry.
func (m *Mesh) entryFailed() bool {
	leaves := func(held wire.HeldLane) bool { return m.members.withID(held.Member) != nil }
	troubled := m.members.any(func(other *member) bool {
		return other.gone() || other.droppedUs != nil || slices.ContainsFunc(other.leavers, leaves)
	})
	return troubled || m.Pace.Now-m.enteredAt > entryTimeout(m.Config)
}

// takeSeat ends this peer's entry once every member has opened its lane, and reports whether it has.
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

// OtherParties implements role.Role. A member whose entry is not agreed yet may not count at every
// peer, so it is given up instead, and asks again.
func (m *Mesh) OtherParties(first *peers.Remote) (others []*peers.Remote) {
	if first.Follows() {
		return nil
	}
	for _, other := range m.members {
		switch {
		case other.gone() || other.remote == first:
		case other.Late() && (other.Admitted >= m.Ledger.Agreed() || other.state != playing):
			m.giveUp(other, busy)
		default:
			others = append(others, other.remote)
		}
	}
	return others
}
