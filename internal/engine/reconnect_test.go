package engine_test

import (
	"bytes"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/internal/testkit/rig"
	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/replay"
	"github.com/framelock-go/framelock/rollback"
)

// reconnecting returns a running match whose peers give up after two seconds, and try for a minute to come back.
func reconnecting(t *testing.T, mode rig.Mode, players int, changes ...func(*rig.Match)) *rig.Match {
	return playing(t, mode, players, link(100*ms, 0.02), func(m *rig.Match) {
		m.Config.Timeout, m.Config.Reconnect, m.Config.HoldSeats = 2*second, time.Minute, time.Hour
		for _, change := range changes {
			change(m)
		}
	})
}

// awaitReunion returns how long it takes until every player steps its own inputs in one match.
func awaitReunion(m *rig.Match) time.Duration {
	began := m.Net.Elapsed()
	m.Await(20*second, "all to play again", func() bool {
		return !slices.ContainsFunc(m.Peers, func(p *rig.Peer) bool {
			return p.Running() && (p.Away || p.Confirmed <= p.First || len(p.Tick(p.Confirmed-1).Absent) > 0)
		})
	})
	return m.Net.Elapsed() - began
}

func TestAPeerWhoseNetworkWasAwayPlaysAgainWithinThreeSeconds(t *testing.T) {
	inEveryShape(t, func(t *testing.T, mode rig.Mode, shape func(*rig.Match)) {
		for _, players := range []int{2, 3} {
			for away := range match.Peer(players) {
				m := reconnecting(t, mode, players, shape)
				m.Net.Partition(away)
				m.Run(30 * second)
				m.Net.Heal()
				took := awaitReunion(m)
				t.Logf("peer %d of %d played again after %v", away, players, took)
				assert.Less(t, took, 3*second)
				require.NoError(t, m.Peers[away].Err)
				finish(t, m, m.Peers...)
			}
		}
	})
}

func TestTheGameIsToldHowLongItTriesAndWhatItMissed(t *testing.T) {
	inEveryShape(t, func(t *testing.T, mode rig.Mode, shape func(*rig.Match)) {
		var file bytes.Buffer
		inits := 0
		m := rig.New(t, 1, mode, 4, link(60*ms, 0))
		shape(m)
		m.Config.Timeout, m.Config.Reconnect, m.Config.HoldSeats, m.Config.Messages = 2*second, time.Minute, time.Hour, true
		m.AddAll(func(p *rig.Peer) {
			if init := p.Game.Init; p.ID == 2 {
				p.Config.Record, p.Game.Init = &file, func(w *rig.World, setup match.Setup) { inits++; init(w, setup) }
			}
		})
		m.Start()
		m.Run(second)
		p := m.Peers[2]
		m.Net.Partition(2)
		require.NoError(t, p.Session.SendMessage([]match.Peer{0}, 0, []byte("lost")))
		m.Run(5500 * ms)
		told := rig.EventsOf[match.Reconnecting](p)
		require.Len(t, told, 4)
		assert.InDelta(t, 57*second, told[3].Remaining, float64(100*ms))
		require.ErrorAs(t, told[0].Cause, new(*match.PeerError))
		require.ErrorIs(t, p.Session.Send(2, rig.Stop{}), match.ErrReconnecting)
		require.NoError(t, p.Session.Save(new(bytes.Buffer)))
		assert.Len(t, rig.EventsOf[match.MessageLost](p), 1)

		m.Peers[3].Close()
		require.NoError(t, m.Peers[0].Session.SetTickRate(50))
		m.Run(second)
		stoodAt, initsBefore := p.Confirmed, inits
		m.Net.Heal()
		m.Await(3*second, "Reconnected", func() bool { return !p.Away })
		awaitSeat(m, p, 2*second)
		assert.Equal(t, initsBefore, inits)
		assert.Len(t, rig.EventsOf[match.Started](p), 1)
		assert.Equal(t, leavers(m.Peers[1]), leavers(p))
		assert.Equal(t, match.ReasonQuit, p.Session.WhyLeft(3).Reason)
		assert.Equal(t, 50, rig.EventsOf[match.RateChanged](p)[0].TickRate)
		require.NoError(t, p.Session.SendMessage([]match.Peer{1}, 0, []byte("back")))
		m.Run(second)
		assert.Len(t, rig.EventsOf[match.Message](m.Peers[1]), 1)
		finish(t, m, m.Peers[:3]...)

		assert.Len(t, rig.EventsOf[match.RecordFailed](p), 1)
		r, err := replay.New(m.Rules.Game(), bytes.NewReader(file.Bytes()), int64(file.Len()))
		require.NoError(t, err)
		require.NoError(t, r.Verify())
		assert.Equal(t, stoodAt, r.Info().Last)
	})
}

func TestAWatcherComesBackToThePresent(t *testing.T) {
	inEveryShape(t, func(t *testing.T, mode rig.Mode, shape func(*rig.Match)) {
		for _, away := range []time.Duration{9 * second, 30 * second} {
			m := reconnecting(t, mode, 2, shape, func(m *rig.Match) { m.Config.Watchers = []match.Peer{9} })
			watcher := m.Add(9)
			m.Run(2 * second)
			m.Net.Partition(9)
			m.Run(away)
			require.True(t, watcher.Away)
			m.Net.Heal()
			m.Await(3*second, "the watcher", func() bool { return watcher.Confirmed > m.Peers[0].Confirmed-30 })
			assert.Greater(t, watcher.First, int64(600))
			finish(t, m, m.Peers...)
		}
	})
}

func TestAMeshWhoseEveryLinkFailedComesTogetherAgain(t *testing.T) {
	inBothModes(t, func(t *testing.T, mode rig.Mode) {
		m := reconnecting(t, mode, 3)
		for peer := range match.Peer(3) {
			m.Net.Cut(peer, (peer+1)%3)
			m.Net.Cut((peer+1)%3, peer)
		}
		m.Run(30 * second)
		m.Net.Heal()
		assert.Less(t, awaitReunion(m), 3*second)
		assert.True(t, rig.EventsOf[match.Reconnected](m.Peers[0])[0].Alone)
		finish(t, m, m.Peers...)
	})
}

func TestALaptopThatWakesUpPlaysAgain(t *testing.T) {
	inEveryShape(t, func(t *testing.T, mode rig.Mode, shape func(*rig.Match)) {
		for _, c := range []struct{ players, sleeper int }{{2, 0}, {2, 1}, {3, 0}} {
			m := reconnecting(t, mode, c.players, shape)
			m.Peers[c.sleeper].Sleep(30 * second)
			m.Run(30*second + 200*ms)
			assert.Less(t, awaitReunion(m), 3*second)
			finish(t, m, m.Peers...)
		}
	})
}

func TestOutOfTimeASessionDoesWhatItWouldHaveDone(t *testing.T) {
	briefly := func(m *rig.Match) { m.Config.Reconnect = 5 * second }
	m := reconnecting(t, rig.Rollback, 2, briefly, func(m *rig.Match) { m.Config.Authority = match.AuthorityAt(0) })
	m.Peers[0].Crash()
	m.Run(6900 * ms)
	require.NoError(t, m.Peers[1].Err)
	m.Run(300 * ms)
	require.ErrorIs(t, m.Peers[1].Err, match.ErrAuthorityLost)

	m = reconnecting(t, rig.Rollback, 5, briefly)
	for _, p := range m.Peers[:3] {
		p.Crash()
	}
	m.Run(10 * second)
	assert.Len(t, leavers(m.Peers[3]), 4)
	finish(t, m, m.Peers[3:]...)
}

func TestAStrandedPlayerTakesInTheOneWhoseProcessIsStartedAgain(t *testing.T) {
	m := reconnecting(t, rig.Rollback, 2, func(m *rig.Match) { m.Config.Token = "token" })
	m.Peers[0].Crash()
	m.Run(10 * second)
	back := m.Add(0, joins)
	awaitSeat(m, back, 3*second)
	finish(t, m, m.Peers[1], back)
}

func TestNoSessionReconnectsAfterAKickAGoodbyeOrClose(t *testing.T) {
	inEveryShape(t, func(t *testing.T, mode rig.Mode, shape func(*rig.Match)) {
		m := reconnecting(t, mode, 5, shape)
		require.NoError(t, m.Peers[0].Session.Drop(4))
		m.Run(second)
		require.ErrorIs(t, m.Peers[4].Err, match.ErrDropped)
		assert.Empty(t, rig.EventsOf[match.Reconnecting](m.Peers[4]))

		m.Net.Partition(3)
		m.Run(5 * second)
		require.NoError(t, m.Peers[0].Session.Drop(3))
		m.Net.Heal()
		m.Run(second)
		assert.Equal(t, match.ReasonDropped, causeOf(t, m.Peers[3], match.ErrDropped).Reason)

		m.Net.Partition(2)
		m.Run(5 * second)
		m.Peers[2].Close()
		_, err := m.Peers[2].Session.Update(m.Net.Now(), nil)
		require.ErrorIs(t, err, match.ErrClosed)

		m.Peers[0].Close()
		m.Run(second)
		assert.Empty(t, rig.EventsOf[match.Reconnecting](m.Peers[1]))
	})
}

func TestAClientDoesNotFoundANewMatchByReconnecting(t *testing.T) {
	m := reconnecting(t, rig.Rollback, 2, func(m *rig.Match) { m.Config.Authority = match.AuthorityAt(0) })
	m.Peers[0].Crash()
	m.Run(3 * second)
	restarted := m.Add(0)
	m.Run(5 * second)
	assert.Equal(t, int64(-1), restarted.Session.Frame())
	assert.True(t, m.Peers[1].Away)
}

func TestReconnectNeedsSeatsToBeHeld(t *testing.T) {
	m := rig.New(t, 1, rig.Rollback, 2, link(0, 0))
	m.Config.Transport, m.Config.Reconnect = m.Net.Transport(0), time.Minute
	_, err := rollback.New(m.Rules.Game(), m.Config)
	require.ErrorContains(t, err, "Config.Reconnect needs Config.HoldSeats")
}

func TestAMeshWhosePlayersAllSleptGoesOnFromTheNewestState(t *testing.T) {
	m := reconnecting(t, rig.Rollback, 3)
	m.Peers[0].Sleep(20 * second)
	m.Run(10 * second)
	reached := m.Peers[1].Confirmed
	m.Peers[1].Sleep(10 * second)
	m.Peers[2].Sleep(10 * second)
	m.Run(10*second + 50*ms)
	assert.Less(t, awaitReunion(m), 3*second)
	assert.GreaterOrEqual(t, m.Peers[0].First, reached)
	finish(t, m, m.Peers...)
}

func TestALaptopThatWakesUpAndFindsNobodyHasNotWon(t *testing.T) {
	m := reconnecting(t, rig.Rollback, 2, func(m *rig.Match) { m.Config.Reconnect = 5 * second })
	m.Peers[0].Sleep(20 * second)
	m.Net.Partition(0)
	m.Run(26 * second)
	assert.Equal(t, match.PeerError{Peer: 0, Reason: match.ReasonTimeout}, causeOf(t, m.Peers[0], match.ErrDropped))
	assert.Empty(t, leavers(m.Peers[0]))
}

func TestAWatcherWhoseLastSourceQuitsFindsALatePlayer(t *testing.T) {
	m := reconnecting(t, rig.Rollback, 1, admitAll, func(m *rig.Match) { m.Config.Players = append(m.Config.Players, match.OpenSeat) })
	watcher, late := m.Add(9, watches()), m.Add(7, joins, func(p *rig.Peer) { p.Config.Players[1] = 7 })
	m.Run(3 * second)
	m.Peers[0].Close()
	m.Run(5 * second)
	finish(t, m, late, watcher)
}

func TestAMatchFromASaveIsRejoinedWithTheSavesSetUp(t *testing.T) {
	inEveryShape(t, func(t *testing.T, mode rig.Mode, shape func(*rig.Match)) {
		var save bytes.Buffer
		first := playing(t, mode, 3, link(0, 0), func(m *rig.Match) { m.Config.Seed, m.Config.Settings = 77, "cave" })
		require.NoError(t, first.Peers[0].Session.Save(&save))
		m := reconnecting(t, mode, 3, shape, func(m *rig.Match) { m.Config.Resume = save.Bytes() })
		m.Net.Partition(2)
		m.Run(4 * second)
		m.Net.Heal()
		awaitReunion(m)
		assert.Equal(t, first.Peers[0].Session.Setup(), m.Peers[2].Session.Setup())
		finish(t, m, m.Peers...)
	})
}

func TestAWatcherDoesNotReconnectToTheNextMatch(t *testing.T) {
	m := reconnecting(t, rig.Rollback, 1, func(m *rig.Match) { m.Config.Watchers, m.Config.Seed = []match.Peer{9}, 0 })
	watcher := m.Add(9)
	m.Run(second)
	m.Peers[0].Crash()
	m.Run(5 * second)
	m.Add(0)
	m.Run(second)
	require.ErrorIs(t, watcher.Err, match.ErrRefused)
	require.ErrorContains(t, watcher.Err, "another match")
}
