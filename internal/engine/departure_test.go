package engine_test

import (
	"bytes"
	"log/slog"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/internal/testkit/rig"
	"github.com/framelock-go/framelock/match"
)

func leavers(p *rig.Peer) []match.Left { return rig.EventsOf[match.Left](p) }

func TestSurvivorsAgreeWhenTheLeaverReachedOnlyOne(t *testing.T) {
	inBothModes(t, func(t *testing.T, mode rig.Mode) {
		for _, peers := range []int{3, 8} {
			m := playing(t, mode, peers, link(60*ms, 0.05), nil)
			leaver, survivors := m.Peers[0], m.Peers[1:]
			for _, p := range survivors[1:] {
				m.Net.Cut(0, p.ID)
			}
			m.Run(second)
			leaver.Crash()
			furthest := survivors[0].Confirmed
			require.Greater(t, furthest, survivors[1].Confirmed)
			m.Run(11 * second)
			finish(t, m, survivors...)
			require.Len(t, leavers(survivors[0]), 1)
			assert.GreaterOrEqual(t, leavers(survivors[0])[0].Frame, furthest)
			for _, p := range survivors {
				assert.Equal(t, leavers(survivors[0]), leavers(p))
			}
		}
	})
}

func TestAGoodbyeSparesTheOthersTheTimeout(t *testing.T) {
	m := playing(t, rig.Rollback, 3, link(60*ms, 0), nil)
	m.Peers[1].Close()
	m.Run(300 * ms)
	assert.Len(t, leavers(m.Peers[0]), 1)
	assert.Equal(t, leavers(m.Peers[0]), leavers(m.Peers[2]))
}

func TestCouchPlayersPlayAndLeaveTogether(t *testing.T) {
	inBothModes(t, func(t *testing.T, mode rig.Mode) {
		couch := func(m *rig.Match) { m.Config.Players, m.Rules.Frames = []match.Peer{5, 0, 5}, 200 }
		equalsPlainLoop(t, playing(t, mode, 0, link(80*ms, 0.1), couch))

		m := playing(t, mode, 0, link(80*ms, 0), couch)
		m.Peers[1].Close()
		m.End(5 * second)
		left := leavers(m.Peers[0])
		require.Len(t, left, 2)
		assert.Equal(t, match.Left{Player: 2, Frame: left[0].Frame}, left[1])
	})
}

func TestAQuietPeerIsAnnouncedWithTheTimeLeftAndComesBack(t *testing.T) {
	inBothModes(t, func(t *testing.T, mode rig.Mode) {
		var log bytes.Buffer
		m := playing(t, mode, 2, link(60*ms, 0), func(m *rig.Match) {
			m.Rules.Frames, m.Config.Logger = 200, slog.New(slog.NewTextHandler(&log, nil))
		})
		m.Net.Partition(1)
		m.Run(9 * second)
		p := m.Peers[0]
		assert.Equal(t, []match.Peer{1}, p.Session.Stats().WaitingFor)
		quiet := rig.EventsOf[match.Quiet](p)
		require.Len(t, quiet, 9)
		assert.InDelta(t, 9400*ms, quiet[0].Remaining, float64(100*ms))
		assert.InDelta(t, 1400*ms, quiet[8].Remaining, float64(200*ms))
		m.Net.Heal()
		equalsPlainLoop(t, m)
		assert.Equal(t, []match.Back{{Peer: 1}}, rig.EventsOf[match.Back](p))
		assert.InDelta(t, 9*second, p.Session.Stats().Stalled, float64(300*ms))
		assert.Contains(t, log.String(), "peer 1 is back")
	})
}

func TestALaptopThatWakesUpHasNotWon(t *testing.T) {
	inBothModes(t, func(t *testing.T, mode rig.Mode) {
		m := playing(t, mode, 2, link(60*ms, 0), nil)
		m.Peers[1].Sleep(20 * second)
		m.Net.Partition(1)
		m.Run(21 * second)
		require.ErrorIs(t, m.Peers[1].Err, match.ErrDropped)
		assert.Empty(t, leavers(m.Peers[1]))
		assert.Len(t, leavers(m.Peers[0]), 1)
	})
}

func TestTheWaitCanBeExtendedForEveryone(t *testing.T) {
	inBothModes(t, func(t *testing.T, mode rig.Mode) {
		m := playing(t, mode, 3, link(60*ms, 0), func(m *rig.Match) { m.Rules.Frames = 200 })
		require.NoError(t, m.Peers[0].Session.Extend(2, 40*second))
		m.Run(200 * ms)
		m.Peers[2].Sleep(35 * second)
		equalsPlainLoop(t, m)
	})
}

func TestALaggingPeerCanBeDropped(t *testing.T) {
	inBothModes(t, func(t *testing.T, mode rig.Mode) {
		m := playing(t, mode, 3, link(60*ms, 0), nil)
		m.Peers[2].Loop = 900 * ms
		require.Less(t, slowest(m, 5*second, m.Peers[0]), 40.0)
		require.ErrorContains(t, m.Peers[0].Session.Drop(7), "peer 7 is not")
		require.NoError(t, m.Peers[0].Session.Drop(2))
		m.Run(3 * second)
		require.ErrorIs(t, m.Peers[2].Err, match.ErrDropped)
		require.ErrorContains(t, m.Peers[2].Err, "peer 0 dropped it")
		assert.GreaterOrEqual(t, slowest(m, 5*second, m.Peers[:2]...), 59.0)
		finish(t, m, m.Peers[:2]...)
	})
}

func TestAPeerThatTalksButWithholdsItsInputHasLeft(t *testing.T) {
	inBothModes(t, func(t *testing.T, mode rig.Mode) {
		m := playing(t, mode, 3, link(60*ms, 0), nil)
		m.Peers[2].Session.(forger).Withhold()
		m.Run(11 * second)
		require.ErrorIs(t, m.Peers[2].Err, match.ErrDropped)
		finish(t, m, m.Peers[:2]...)
		assert.Len(t, leavers(m.Peers[0]), 1)
	})
}

func TestAFailedLinkCostsOneOfItsEnds(t *testing.T) {
	inBothModes(t, func(t *testing.T, mode rig.Mode) {
		m := playing(t, mode, 4, link(60*ms, 0), nil)
		m.Net.Cut(1, 3)
		m.Net.Cut(3, 1)
		m.Run(15 * second)
		require.ErrorIs(t, m.Peers[3].Err, match.ErrDropped)
		finish(t, m, m.Peers[:3]...)
	})
}

func TestACleanPartitionGoesOnAsTwoMatches(t *testing.T) {
	m := playing(t, rig.Rollback, 4, link(60*ms, 0), nil)
	m.Net.Partition(0, 1)
	m.Run(15 * second)
	m.Net.Heal()
	finish(t, m, m.Peers[:2]...)
	finish(t, m, m.Peers[2:]...)
	assert.Len(t, leavers(m.Peers[0]), 2)
	assert.Len(t, leavers(m.Peers[3]), 2)
}

func TestAFinisherWhoseLastPacketsAreLostIsNoForfeit(t *testing.T) {
	inBothModes(t, func(t *testing.T, mode rig.Mode) {
		for lostFrom := ms; lostFrom < 300*ms; lostFrom += 10 * ms {
			m := playing(t, mode, 2, link(80*ms, 0), func(m *rig.Match) { m.Rules.Frames = 100 })
			m.Await(5*second, "frame 99", func() bool { return m.Peers[0].Session.Frame() >= 99 })
			m.Peers[0].CloseAtFinish = true
			m.Run(lostFrom)
			m.Net.Cut(0, 1)
			if m.Run(5 * second); m.Peers[0].Finished == nil {
				m.Net.Heal()
			}
			equalsPlainLoop(t, m)
			assert.Empty(t, leavers(m.Peers[1]))
		}
	})
}
