package engine_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/internal/testkit/rig"
	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/p2p/simnet"
)

func ownToken(p *rig.Peer) { p.Config.Token = fmt.Sprint("token ", p.ID) }
func joins(p *rig.Peer)    { p.Config.Join = true }

func watches(sources ...match.Peer) func(*rig.Peer) {
	return func(p *rig.Peer) { p.Config.Watchers, p.Config.Sources = []match.Peer{p.ID}, sources }
}

func admitAll(m *rig.Match) { m.Config.Admit = func(match.Peer, bool) bool { return true } }

func holdingSeats(t *testing.T, mode rig.Mode, players int, faults simnet.Faults, change func(*rig.Match)) *rig.Match {
	m := rig.New(t, 1, mode, players, faults)
	m.Config.HoldSeats = 30 * second
	change(m)
	m.AddAll(outOfPhase(m), ownToken)
	m.Start()
	m.Run(second)
	return m
}

func awaitSeat(m *rig.Match, p *rig.Peer, limit time.Duration) {
	m.Await(limit, "a seat", func() bool { return p.Reads() && p.Confirmed > p.FirstRead })
}

func TestAPlayerWhoseProcessDiedComesBack(t *testing.T) {
	inEveryShape(t, func(t *testing.T, mode rig.Mode, shape func(*rig.Match)) {
		for _, away := range []time.Duration{0, 20 * second} {
			m := holdingSeats(t, mode, 3, link(60*ms, 0.05), shape)
			m.Peers[2].Crash()
			m.Run(away)
			back := m.Add(2, ownToken, joins)
			awaitSeat(m, back, 2*second)
			finish(t, m, m.Peers[0], m.Peers[1], back)
			for _, p := range []*rig.Peer{m.Peers[0], m.Peers[1], back} {
				assert.Equal(t, []match.Joined{{Player: 2, Frame: back.FirstRead}}, rig.EventsOf[match.Joined](p))
			}
		}
	})
}

func TestAPeerThatMayNotComeBackIsToldWhyAndChangesNothing(t *testing.T) {
	inEveryShape(t, func(t *testing.T, mode rig.Mode, shape func(*rig.Match)) {
		m := holdingSeats(t, mode, 2, link(60*ms, 0), func(m *rig.Match) { shape(m); m.Config.InputDelay = match.FixedDelay(6) })
		refused := func(want string, id match.Peer, changes ...func(*rig.Peer)) {
			p := m.Add(id, changes...)
			m.Await(3*second, "a refusal", func() bool { return p.Err != nil })
			require.ErrorIs(t, p.Err, match.ErrRefused)
			require.ErrorContains(t, p.Err, want)
			assert.Equal(t, int64(-1), p.Session.Frame(), "it is shown no state")
		}
		refused("the token is not the one that holds player 1's seat", 9, ownToken, joins, func(p *rig.Peer) { p.Config.Players[1] = 9 })
		refused("not among the watchers", 8, watches())
		assert.Empty(t, leavers(m.Peers[0]))
		assert.Zero(t, m.Peers[1].Session.Stats().Stalls)

		m.Peers[1].Close()
		m.Run(32 * second)
		refused("was held for 30s, and that is over", 1, ownToken, joins)
		finish(t, m, m.Peers[0])
	})
}

func TestSeatsAreNotHeldUnlessTheGameSaysSo(t *testing.T) {
	m := holdingSeats(t, rig.Rollback, 2, link(60*ms, 0), func(m *rig.Match) { m.Config.HoldSeats = 0 })
	m.Peers[1].Close()
	p := m.Add(1, ownToken, joins)
	m.Run(2 * second)
	require.ErrorContains(t, p.Err, "Config.HoldSeats")
}

func TestALatePlayerTakesAnOpenSeatWithItsChoice(t *testing.T) {
	inEveryShape(t, func(t *testing.T, mode rig.Mode, shape func(*rig.Match)) {
		m := playing(t, mode, 2, link(60*ms, 0.05), func(m *rig.Match) { shape(m); m.Config.Players = append(m.Config.Players, match.OpenSeat) })
		late := m.Add(7, joins, func(p *rig.Peer) { p.Config.Players[2], p.Config.Choices = 7, map[int]string{2: "green"} })
		awaitSeat(m, late, 2*second)
		finish(t, m, m.Peers...)
		assert.Equal(t, []int{2}, m.Peers[0].Tick(late.FirstRead-1).Absent)
		assert.Equal(t, []match.Arrival{{Player: 2, Choice: "green"}}, m.Peers[0].Tick(late.FirstRead).Arrivals)
	})
}

func TestAMebibyteJoinerPlaysWithinThreeSecondsAndSlowsNobody(t *testing.T) {
	inEveryShape(t, func(t *testing.T, mode rig.Mode, shape func(*rig.Match)) {
		if testing.Short() && mode == rig.Lockstep {
			return
		}
		m := rig.New(t, 1, mode, 2, simnet.Faults{Delay: 50 * ms, Loss: 0.02, Bandwidth: 10e6 / 8, Overhead: 100})
		shape(m)
		m.Rules.Terrain, m.Config.Players = 1<<20, append(m.Config.Players, match.OpenSeat)
		m.AddAll(outOfPhase(m))
		m.Start()
		m.Run(2 * second)
		began := m.Net.Elapsed()
		late := m.Add(2, joins, func(p *rig.Peer) { p.Config.Players[2] = 2 })
		var took time.Duration
		late.Updated = func() {
			if took == 0 && late.Reads() && late.Session.Frame() > late.FirstRead {
				took = m.Net.Elapsed() - began
			}
		}
		speed := slowest(m, 3*second, m.Peers[:2]...)
		t.Logf("it played after %v; the others held %.1f frames a second", took, speed)
		assert.Positive(t, took)
		assert.GreaterOrEqual(t, speed, 59.0)
		progress := rig.EventsOf[match.Receiving](late)
		require.Greater(t, len(progress), 10)
		assert.Equal(t, progress[0].Total, progress[len(progress)-1].Bytes)
		finish(t, m, m.Peers...)
	})
}

func TestAJoinerMovesToAnotherDonor(t *testing.T) {
	m := playing(t, rig.Rollback, 3, link(60*ms, 0), func(m *rig.Match) { admitAll(m); m.Rules.Terrain = 200_000 })
	watcher := m.Add(9, watches(2, 0))
	m.Await(3*second, "a part of the state", func() bool { return len(rig.EventsOf[match.Receiving](watcher)) > 1 })
	m.Peers[2].Crash()
	m.Await(5*second, "the start", func() bool { return watcher.Session.Frame() >= 0 })
	progress := rig.EventsOf[match.Receiving](watcher)
	assert.Equal(t, []match.Peer{2, 0}, []match.Peer{progress[0].From, progress[len(progress)-1].From})
	finish(t, m, m.Peers[0], m.Peers[1], watcher)
}

func TestAJoinedStateEqualsAPlayedOne(t *testing.T) {
	inEveryShape(t, func(t *testing.T, mode rig.Mode, shape func(*rig.Match)) {
		m := playing(t, mode, 2, link(60*ms, 0.05), func(m *rig.Match) { shape(m); admitAll(m); m.Rules = rig.Rules{Frames: 400, Terrain: 5000} })
		hashes := map[int64]string{}
		m.Peers[0].Updated = func() {
			frame, state := m.Peers[0].Session.Confirmed()
			hashes[frame] = m.Hash(state).String()
		}
		m.Run(2 * second)
		watcher := m.Add(9, watches())
		m.Start()
		require.Positive(t, watcher.First)
		assert.Equal(t, hashes[watcher.First], m.Hash(watcher.Session.State()).String())
		m.End(20 * second)
		m.Agree(m.Peers...)
		assert.Equal(t, int(400-watcher.First), watcher.Steps, "a watcher steps confirmed inputs only")
	})
}

func TestPlayersNoticeNothingOfTheirWatchers(t *testing.T) {
	inEveryShape(t, func(t *testing.T, mode rig.Mode, shape func(*rig.Match)) {
		m := playing(t, mode, 2, link(60*ms, 0), func(m *rig.Match) { shape(m); m.Config.Watchers = []match.Peer{5, 6, 7, 8} })
		crashing, napping, sleeping, erring := m.Add(5), m.Add(6), m.Add(7), m.Add(8)
		m.Start()
		assert.Zero(t, napping.First, "a watcher that was named sees the match from its beginning")
		m.Run(second)
		crashing.Crash()
		napping.Sleep(8 * second)
		sleeping.Sleep(15 * second)
		tamper(erring, 200, func(w *rig.World) { w.Sum++ })
		m.Run(20 * second)
		assert.Greater(t, napping.Confirmed, m.Peers[0].Confirmed-30)
		require.ErrorIs(t, sleeping.Err, match.ErrDropped)
		require.ErrorIs(t, erring.Err, match.ErrDesync)
		finish(t, m, m.Peers[0], m.Peers[1], napping)
		for _, p := range m.Peers[:2] {
			assert.Zero(t, p.Session.Stats().Stalls)
			assert.Len(t, slices.DeleteFunc(p.Events, func(e match.Event) bool {
				_, effect := e.(match.Effect)
				_, cancelled := e.(match.Canceled)
				return effect || cancelled
			}), 2, "Started and Finished")
		}
	})
}

func TestAWatcherCannotPeekPastTheDelay(t *testing.T) {
	m := playing(t, rig.Rollback, 2, link(20*ms, 0), func(m *rig.Match) { admitAll(m); m.Config.WatchDelay = 5 * second })
	m.Run(10 * second)
	watcher := m.Add(9, watches(), func(p *rig.Peer) { p.Config.WatchDelay = 0 })
	watcher.Updated = func() { m.Must(watcher.Session.Frame() <= m.Peers[0].Confirmed-300, "it peeks") }
	m.Run(5 * second)
	assert.Greater(t, watcher.Confirmed, m.Peers[0].Confirmed-330)
	watcher.Updated = nil
	finish(t, m, m.Peers...)
}

func TestAHundredWatchersBehindARelayCostAPlayerNoMoreThanOne(t *testing.T) {
	t.Parallel()
	cost := func(audience match.Peer) (packets, bytes int64) {
		m := playing(t, rig.Rollback, 2, link(60*ms, 0.02), func(m *rig.Match) { admitAll(m); m.Rules.Frames = 400 })
		m.Add(2, watches())
		m.Start()
		for id := range audience {
			m.Add(10+id, watches(2), outOfPhase(m))
		}
		m.Run(4 * second)
		for _, p := range m.Peers[:2] {
			packets, bytes = packets+p.Session.Stats().PacketsSent, bytes+p.Session.Stats().BytesSent
		}
		equalsPlainLoop(t, m)
		return packets, bytes
	}
	onePackets, oneBytes := cost(0)
	packets, bytes := cost(100)
	assert.Equal(t, onePackets, packets)
	assert.Equal(t, oneBytes, bytes)
}
