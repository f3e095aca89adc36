package engine_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/internal/testkit/rig"
	"github.com/framelock-go/framelock/match"
)

// causeOf returns the values of a peer's error, which must be of a kind.
func causeOf(t *testing.T, p *rig.Peer, kind error) match.PeerError {
	t.Helper()
	require.ErrorIs(t, p.Err, kind)
	var cause *match.PeerError
	require.ErrorAs(t, p.Err, &cause)
	return match.PeerError{Peer: cause.Peer, Reason: cause.Reason, CutOff: cause.CutOff}
}

func shortTimeout(m *rig.Match) { m.Config.Timeout = 2 * second }

func TestEveryPeerNamesTheSameReasonForALeaver(t *testing.T) {
	ways := map[match.Reason]func(m *rig.Match){
		match.ReasonTimeout: func(m *rig.Match) { m.Peers[2].Crash() },
		match.ReasonQuit:    func(m *rig.Match) { m.Peers[2].Close() },
		match.ReasonFailed: func(m *rig.Match) {
			m.Peers[2].Forgetful, m.Peers[2].Pad = true, func(int, int64) rig.Pad { panic("no pad") }
		},
		match.ReasonDropped: func(m *rig.Match) { require.NoError(t, m.Peers[0].Session.Drop(2)) },
	}
	inEveryShape(t, func(t *testing.T, mode rig.Mode, shape func(*rig.Match)) {
		for reason, leave := range ways {
			m := playing(t, mode, 3, link(60*ms, 0), func(m *rig.Match) { shape(m); shortTimeout(m); admitAll(m) })
			watcher := m.Add(9, watches())
			m.Start()
			assert.Zero(t, watcher.Session.WhyLeft(2))
			m.Net.Cut(2, 1) // peer 1 hears no goodbye
			leave(m)
			m.Run(3 * second)
			for _, p := range []*rig.Peer{m.Peers[0], m.Peers[1], watcher} {
				require.Len(t, leavers(p), 1)
				assert.Equal(t, match.Departure{Peer: 2, Frame: leavers(p)[0].Frame, Reason: reason}, p.Session.WhyLeft(2))
			}
		}
	})
}

func TestAPeerThatHearsNobodySuspectsItsOwnConnection(t *testing.T) {
	for players, cutOff := range map[int]bool{2: false, 3: true} {
		m := playing(t, rig.Rollback, players, link(60*ms, 0), shortTimeout)
		m.Net.Partition(1)
		m.Run(3 * second)
		why := m.Peers[1].Session.WhyLeft(0)
		assert.Equal(t, match.Departure{Peer: 0, Frame: why.Frame, Reason: match.ReasonTimeout, CutOff: cutOff}, why)
		assert.False(t, m.Peers[0].Session.WhyLeft(1).CutOff)
	}
}

func TestErrorsGiveThePeerAndTheReason(t *testing.T) {
	hosted := func() *rig.Match {
		return playing(t, rig.Rollback, 3, link(60*ms, 0), func(m *rig.Match) { shortTimeout(m); m.Config.Authority = match.AuthorityAt(2) })
	}
	for _, c := range []struct {
		do   func(m *rig.Match)
		kind error
		want match.PeerError
	}{
		{func(m *rig.Match) { m.Peers[2].Close() }, match.ErrAuthorityLost, match.PeerError{Peer: 2, Reason: match.ReasonQuit}},
		{func(m *rig.Match) { m.Peers[2].Crash() }, match.ErrAuthorityLost, match.PeerError{Peer: 2, Reason: match.ReasonTimeout}},
		{func(m *rig.Match) { _ = m.Peers[2].Session.Drop(1) }, match.ErrDropped, match.PeerError{Peer: 2, Reason: match.ReasonDropped}},
		{func(m *rig.Match) { m.Net.Cut(1, 2) }, match.ErrDropped, match.PeerError{Peer: 2, Reason: match.ReasonTimeout, CutOff: true}},
		{func(m *rig.Match) { tamper(m.Peers[1], 100, func(w *rig.World) { w.Sum++ }) }, match.ErrDesync, match.PeerError{Peer: 2}},
	} {
		m := hosted()
		c.do(m)
		m.Run(3 * second)
		assert.Equal(t, c.want, causeOf(t, m.Peers[1], c.kind))
	}

	m := rig.New(t, 1, rig.Rollback, 3, link(60*ms, 0))
	m.Config.StartTimeout = second
	m.Add(0)
	m.Add(1)
	m.Run(2 * second)
	assert.Equal(t, match.PeerError{Peer: 2, Reason: match.ReasonTimeout}, causeOf(t, m.Peers[0], match.ErrTimeout))

	m = rig.New(t, 1, rig.Rollback, 2, link(60*ms, 0))
	m.AddAll(func(p *rig.Peer) { p.Config.TickRate = 30 + int(p.ID) })
	m.Run(3 * second)
	assert.Equal(t, match.PeerError{Peer: 1}, causeOf(t, m.Peers[0], match.ErrMismatch))
}

func TestADroppedPlayerDoesNotComeBackWithItsToken(t *testing.T) {
	inEveryShape(t, func(t *testing.T, mode rig.Mode, shape func(*rig.Match)) {
		for _, hasLeft := range []bool{false, true} {
			m := holdingSeats(t, mode, 3, link(60*ms, 0), shape)
			if hasLeft {
				m.Peers[2].Close()
				m.Run(second)
			}
			require.NoError(t, m.Peers[0].Session.Drop(2))
			m.Peers[2].Crash()
			back := m.Add(2, ownToken, joins)
			disguised := m.Add(7, joins, func(p *rig.Peer) { p.Config.Players[2], p.Config.Token = 7, back.Config.Token }, func(p *rig.Peer) { p.Sleep(second) })
			m.Run(3 * second)
			assert.Equal(t, match.ReasonDropped, causeOf(t, back, match.ErrDropped).Reason)
			require.ErrorContains(t, disguised.Err, "player 2 was dropped")
			require.Error(t, m.Peers[0].Session.Drop(2), "it is dropped already")
			assert.Empty(t, rig.EventsOf[match.Joined](m.Peers[1]))
			finish(t, m, m.Peers[:2]...)
		}
	})
}

func TestAStandInTakesAnOpenedSeatAndKeepsTheKick(t *testing.T) {
	inBothModes(t, func(t *testing.T, mode rig.Mode) {
		m := holdingSeats(t, mode, 3, link(60*ms, 0), func(*rig.Match) {})
		host := m.Peers[0].Session
		require.ErrorContains(t, host.OpenSeat(3), "there is no player 3")
		require.NoError(t, m.Peers[1].Session.Drop(2))
		require.NoError(t, host.OpenSeat(2))
		m.Run(second)
		require.Len(t, rig.EventsOf[match.SeatOpened](m.Peers[0]), 1)
		assert.Equal(t, rig.EventsOf[match.SeatOpened](m.Peers[0]), rig.EventsOf[match.SeatOpened](m.Peers[1]))
		require.ErrorContains(t, host.OpenSeat(2), "open already")
		require.NoError(t, host.OpenSeat(1))

		standIn := m.Add(7, joins, func(p *rig.Peer) { p.Config.Players[2] = 7 })
		require.ErrorContains(t, standIn.Session.OpenSeat(1), "after Started")
		awaitSeat(m, standIn, 2*second)
		m.Peers[0].Close()
		m.Peers[1].Close()
		m.Run(second)
		assert.Equal(t, 1, rig.EventsOf[match.SeatOpened](standIn)[0].Player, "it opens once its player has left")

		// The stand-in saw neither the kick nor the opening, and is now the only one to ask.
		inSeatOne := func(p *rig.Peer) { p.Config.Players = []match.Peer{0, p.ID, 7} }
		dropped, welcome := m.Add(2, ownToken, joins, inSeatOne), m.Add(8, joins, inSeatOne)
		awaitSeat(m, welcome, 2*second)
		require.ErrorIs(t, dropped.Err, match.ErrDropped)
		finish(t, m, standIn, welcome)
	})
}

func TestSurvivorsThatSawDifferentReasonsSettleOnOne(t *testing.T) {
	m := playing(t, rig.Rollback, 3, link(60*ms, 0), nil)
	m.Peers[2].Close()
	require.NoError(t, m.Peers[1].Session.Drop(2))
	m.Run(second)
	assert.Equal(t, match.ReasonDropped, m.Peers[0].Session.WhyLeft(2).Reason)
	finish(t, m, m.Peers[:2]...)
}
