package engine_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/internal/testkit/rig"
	"github.com/framelock-go/framelock/match"
)

// returnable lets a peer take its seat back after a restart.
func returnable(p *rig.Peer) { p.Config.Token, p.Config.Join = string(rune('a'+p.ID)), true }

func TestAReplacedAuthorityLearnsSoAndComesBackByItself(t *testing.T) {
	inBothModes(t, func(t *testing.T, mode rig.Mode) {
		m := succeeded(t, mode, 3)
		m.Net.Partition(0)
		m.Run(30 * second)
		m.Net.Heal()
		m.Run(second)
		require.ErrorIs(t, m.Peers[0].Err, match.ErrDropped)
		require.ErrorContains(t, m.Peers[0].Err, "peer 1 has taken over")

		for away := range match.Peer(3) {
			m = succeeded(t, mode, 3, func(m *rig.Match) {
				m.Config.Timeout, m.Config.Reconnect, m.Config.HoldSeats = 2*second, time.Minute, time.Hour
			})
			m.Net.Partition(away)
			m.Run(30 * second)
			m.Net.Heal()
			m.Await(3*second, "the seat", func() bool {
				return slices.ContainsFunc(rig.EventsOf[match.Joined](m.Peers[away]), func(e match.Joined) bool { return e.Player == int(away) })
			})
			m.Run(second)
			finish(t, m, m.Peers...)
		}
	})
}

func TestPlayersWhoComeBackTogetherCanSucceedEachOther(t *testing.T) {
	for lag := range 12 {
		m := rig.New(t, 1, rig.Lockstep, 3, link(100*ms, 0))
		m.Config.Authority, m.Config.Successors, m.Config.HoldSeats = match.AuthorityAt(0), []match.Peer{1, 0, 2}, time.Hour
		m.AddAll(returnable)
		m.Start()
		m.Run(second)
		m.Peers[2].Close()
		m.Peers[0].Close()
		m.Run(2 * second)
		first := m.Add(0, returnable)
		m.Run(time.Duration(lag) * 30 * ms)
		other := m.Add(2, returnable)
		m.Await(10*second, "both seats", func() bool { return first.Reads() && other.Reads() })
		m.Run(second)
		m.Peers[1].Close()
		m.Run(10 * second)
		assert.Equal(t, match.AuthorityAt(0), other.Session.Stats().Authority, "a lag of %d", lag)
	}
}

func TestAPlayerThatComesBackToAReplacedAuthorityMovesOnToTheNewOne(t *testing.T) {
	m := rig.New(t, 1, rig.Lockstep, 4, link(40*ms, 0))
	m.Config.Authority, m.Config.Successors = match.AuthorityAt(0), []match.Peer{1, 2}
	m.Config.HoldSeats, m.Config.Timeout = time.Hour, 4*second
	token := func(p *rig.Peer) {
		p.Config.Token, p.Config.Join, p.Config.Reconnect = string(rune('a'+p.ID)), true, time.Minute
	}
	m.AddAll(token)
	m.Start()
	m.Run(second)
	m.Net.Partition(0)
	m.Run(5 * second)
	m.Peers[2].Crash()
	m.Net.Heal()
	m.Net.Partition(0, 2)
	back := m.Add(2, token)
	m.Await(3*second, "a seat at the old authority", back.Reads)
	m.Net.Heal()
	m.Run(10 * second)
	assert.Equal(t, match.AuthorityAt(1), back.Session.Stats().Authority)
}

func TestARestartedAuthorityWithNoSuccessorIsToldWhyItCannotGoOn(t *testing.T) {
	m := playing(t, rig.Lockstep, 3, link(100*ms, 0), func(m *rig.Match) { m.Config.Authority, m.Config.Join = match.AuthorityAt(0), true })
	m.Peers[0].Crash()
	again := m.Add(0)
	m.Run(second)
	require.ErrorIs(t, again.Err, match.ErrRefused)
	assert.ErrorContains(t, again.Err, "Config.Successors")
}

func TestASuccessorThatHasJustComeBackHasTheRowsThatASilentClientLacks(t *testing.T) {
	m := rig.New(t, 1, rig.Lockstep, 3, link(40*ms, 0))
	m.Config.Authority, m.Config.Successors, m.Config.HoldSeats = match.AuthorityAt(0), []match.Peer{1}, time.Hour
	m.AddAll(returnable)
	m.Start()
	m.Run(second)
	m.Net.Cut(0, 2)
	m.Peers[1].Close()
	m.Run(500 * ms)
	back := m.Add(1, returnable)
	m.Await(3*second, "the seat", back.Reads)
	m.Peers[0].Close()
	m.Run(5 * second)
	changedTo(t, []match.Peer{1}, back, m.Peers[2])
}
