package engine_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/internal/network/wire"
	"github.com/framelock-go/framelock/internal/testkit/rig"
	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/p2p/simnet"
)

func withToken(p *rig.Peer) { p.Config.Token = fmt.Sprint("token of ", p.ID) }

func late(players ...match.Peer) func(*rig.Peer) {
	return func(p *rig.Peer) { p.Config.Players, p.Config.Join = players, true }
}

func seated(p *rig.Peer) func() bool {
	return func() bool { return p.Reads() && p.Confirmed > p.FirstRead }
}

func TestAOneWayOutageEndsInProgressAtAnyDelayAndRate(t *testing.T) {
	for rate, frames := range map[int]int{60: 130, 30: match.MaxDelay, 5000: 200} {
		m := playing(t, rig.Lockstep, 2, link(40*ms, 0), func(m *rig.Match) {
			m.Config.TickRate, m.Config.InputDelay, m.Config.Timeout = rate, match.FixedDelay(frames), 30*second
		})
		m.Net.Cut(0, 1)
		m.Run(time.Duration(3*frames) * second / time.Duration(rate))
		m.Net.Heal()
		from := m.Peers[1].Confirmed
		m.Await(20*second, "progress", func() bool { return m.Peers[1].Confirmed > from+400 })
	}
}

func TestTheMostPlayersWithTheLongestChoicesCanJoin(t *testing.T) {
	m := rig.New(t, 1, rig.Lockstep, 0, link(20*ms, 0))
	m.Config.Players, m.Config.Watchers, m.Config.TickRate = make([]match.Peer, match.MaxPlayers), []match.Peer{9}, 10
	m.Config.Players[0] = match.OpenSeat
	m.Add(0, func(p *rig.Peer) {
		p.Config.Choices = map[int]string{}
		for player := 1; player < match.MaxPlayers; player++ {
			p.Config.Choices[player] = strings.Repeat("x", match.MaxChoice)
		}
	})
	watcher := m.Add(9)
	joiner := m.Add(1, late(append([]match.Peer{1}, m.Config.Players[1:]...)...))
	m.Await(30*second, "both", func() bool { return watcher.Confirmed > 0 && seated(joiner)() })
}

func TestASteadyDownloadOutlastsEveryTimeout(t *testing.T) {
	inBothShapes(t, func(t *testing.T, shape match.Authority) {
		m := playing(t, rig.Lockstep, 0, simnet.Faults{Delay: 20 * ms, Bandwidth: 10_000}, func(m *rig.Match) {
			m.Config.Players, m.Config.Authority, m.Config.TickRate = []match.Peer{0, match.OpenSeat}, shape, 10
			m.Config.Timeout, m.Config.StartTimeout, m.Rules.Terrain = 2*second, 4*second, 200_000
		})
		m.Await(time.Minute, "the seat", seated(m.Add(1, late(0, 1))))
		assert.Greater(t, m.Net.Elapsed(), 20*second)
	})
}

func TestWatchDelayIsTimeAtAnyRate(t *testing.T) {
	for _, rate := range []int{5, 120} {
		m := rig.New(t, 1, rig.Lockstep, 1, link(20*ms, 0))
		m.Config.Watchers, m.Config.WatchDelay = []match.Peer{9}, 10*second
		player, watcher := m.Add(0), m.Add(9)
		m.Run(15 * second)
		require.NoError(t, player.Session.SetTickRate(rate))
		for range 3 {
			frame := player.Confirmed
			m.Run(9900 * ms)
			assert.LessOrEqual(t, watcher.Confirmed, frame, "at %d", rate)
			m.Run(3 * second)
			assert.Greater(t, watcher.Confirmed, frame, "at %d", rate)
		}
	}
}

func TestHoldSeatsIsTimeAtAnyRate(t *testing.T) {
	for rate, away := range map[int]time.Duration{240: 22 * second, 2: 15 * second} {
		m := rig.New(t, 1, rig.Lockstep, 2, link(20*ms, 0))
		m.Config.HoldSeats = 20 * second
		m.AddAll(withToken)
		m.Run(second)
		m.Peers[1].Close()
		m.Run(away)
		require.NoError(t, m.Peers[0].Session.SetTickRate(rate))
		back := m.Add(1, withToken, late(0, 1))
		m.Await(time.Minute, "the verdict", func() bool { return !back.Running() || seated(back)() })
		assert.Equal(t, away > m.Config.HoldSeats, errors.Is(back.Err, match.ErrRefused), "after %v: %v", away, back.Err)
	}
}

func TestADelayedWatcherSeesTheEndThoughThePlayersCloseAtOnce(t *testing.T) {
	t.Parallel()
	m := rig.New(t, 1, rig.Lockstep, 4, link(200*ms, 0.01))
	m.Config.Watchers, m.Config.WatchDelay, m.Rules.Frames, m.Pad = []match.Peer{9}, 2*time.Minute, 8000, restless
	m.AddAll(func(p *rig.Peer) { p.CloseAtFinish = true })
	m.Add(9)
	m.End(5 * time.Minute)
	m.Agree(m.Peers...)
}

func TestWatchDelayHoldsAFewStatesAndServesALateWatcher(t *testing.T) {
	const size = 1 << 20
	m := rig.New(t, 1, rig.Lockstep, 1, link(20*ms, 0))
	m.Config.TickRate, m.Config.WatchDelay, m.Rules.Terrain = 20, 10*second, size
	m.Config.Admit = func(match.Peer, bool) bool { return true }
	before := heap()
	player := m.Add(0)
	m.Run(25 * second)
	assert.Less(t, heap()-before, int64(20*size), "200 frames are held back")
	watcher := m.Add(9, func(p *rig.Peer) { p.Config.Watchers = []match.Peer{9} })
	m.Run(8 * second)
	assert.InDelta(t, 200, player.Confirmed-watcher.Confirmed, 20)
}

func TestExtendHoldsForTheAuthorityAndForAClient(t *testing.T) {
	for _, calls := range [][2]int{{1, 0}, {0, 0}, {0, 1}} {
		m := playing(t, rig.Lockstep, 3, link(40*ms, 0), func(m *rig.Match) { m.Config.Authority, m.Pad = match.AuthorityAt(0), restless })
		caller, absent := m.Peers[calls[0]], m.Peers[calls[1]]
		require.NoError(t, caller.Session.Extend(absent.ID, 2*time.Minute))
		require.ErrorContains(t, m.Peers[1].Session.Extend(2, second), "its authority only")
		m.Run(second)
		absent.Sleep(110 * second)
		m.Run(2 * time.Minute)
		finish(t, m, m.Peers...)
	}
}

func TestAPlayerThatNeverCameCanBeDropped(t *testing.T) {
	inBothShapes(t, func(t *testing.T, shape match.Authority) {
		m := rig.New(t, 1, rig.Lockstep, 3, link(40*ms, 0))
		m.Config.Authority = shape
		m.AddAll()
		m.Peers[2].Sleep(8 * second)
		m.Run(3 * second)
		require.NoError(t, m.Peers[0].Session.SetTickRate(30), "it waits for the start")
		require.NoError(t, m.Peers[0].Session.Drop(2))
		m.Run(7 * second)
		assert.Equal(t, []match.Left{{Player: 2}}, leavers(m.Peers[1]))
		assert.Equal(t, 30, m.Peers[1].Rate())
		require.ErrorIs(t, m.Peers[2].Err, match.ErrDropped)
		finish(t, m, m.Peers[:2]...)
	})
}

func openMesh(t *testing.T) *rig.Match {
	return playing(t, rig.Lockstep, 2, link(40*ms, 0), func(m *rig.Match) { m.Config.Players = append(m.Config.Players, match.OpenSeat) })
}

func TestADroppedJoinerGetsNoSeatWheneverAndByWhomever(t *testing.T) {
	for after := 200 * ms; after < 900*ms; after += 40 * ms {
		for dropper := range 2 {
			m := openMesh(t)
			joiner := m.Add(2, late(0, 1, 2))
			m.Run(after)
			require.NoError(t, m.Peers[dropper].Session.Drop(2))
			m.Run(3 * second)
			require.ErrorIs(t, joiner.Err, match.ErrDropped, "after %v", after)
			assert.Contains(t, m.Peers[0].Tick(m.Peers[0].Confirmed-1).Absent, 2)
		}
	}
}

func TestNobodyWaitsForAJoinerThatCannotReachAMember(t *testing.T) {
	m := openMesh(t)
	m.Net.Cut(1, 2)
	joiner := m.Add(2, late(0, 1, 2))
	m.Run(30 * second)
	require.ErrorContains(t, joiner.Err, "cannot reach peer 1")
	assert.Zero(t, m.Peers[0].Session.Stats().Stalls)
}

func TestAJoinerThatDiesAtItsAdmissionStallsTheMatchOnlyBriefly(t *testing.T) {
	m := openMesh(t)
	joiner := m.Add(2, late(0, 1, 2))
	m.Peers[0].Session.(forger).Trace(func(_ match.Peer, message wire.Message) {
		if _, loaded := message.(*wire.Loaded); loaded {
			joiner.Sleep(50 * ms)
			joiner.Updated = joiner.Crash
		}
	})
	m.Run(15 * second)
	assert.False(t, joiner.Running())
	assert.Less(t, m.Peers[0].Session.Stats().Stalled, 500*ms)
}

func TestAnAdmissionDoesNotWaitBehindCommands(t *testing.T) {
	m := openMesh(t)
	for serial := range 600 {
		for player, p := range m.Peers {
			require.NoError(t, p.Session.Send(player, rig.Order{Serial: serial, Data: make([]byte, 880)}))
		}
	}
	m.Await(3*second, "the seat", seated(m.Add(2, late(0, 1, 2))))
}

func TestAJoinerThatMeetsADiagnosisGetsInAfterIt(t *testing.T) {
	t.Parallel()
	for ahead := range int64(50) {
		m := playing(t, rig.Rollback, 3, link(80*ms, 0), func(m *rig.Match) {
			m.Config.Players, m.Config.Repair = append(m.Config.Players, match.OpenSeat), match.RepairFrom(0, 1)
		})
		m.Must(m.Net.SetLink(0, 1, link(240*ms, 0)) == nil, "bad faults")
		joiner := m.Add(3, late(0, 1, 2, 3))
		tamper(m.Peers[2], m.Peers[2].Session.Frame()+20+ahead, func(w *rig.World) { w.Scratch++ })
		m.Run(4 * second)
		m.Await(10*second, "the seat", seated(joiner))
		require.NoError(t, joiner.Err, "%d frames on", ahead)
	}
}

func TestTheLobbyNamesThePairThatCannotReachEachOther(t *testing.T) {
	m := rig.New(t, 1, rig.Lockstep, 4, link(40*ms, 0))
	m.Config.StartTimeout = 5 * second
	m.Net.Cut(1, 3)
	m.AddAll(outOfPhase(m))
	m.End(10 * second)
	for _, p := range m.Peers {
		assert.ErrorContains(t, p.Err, "peers 1 and 3 have both come, but cannot reach each other")
	}
}

func TestTwoJoinersDoNotEndUpFollowingEachOther(t *testing.T) {
	m := playing(t, rig.Lockstep, 2, link(40*ms, 0), func(m *rig.Match) { m.Config.Players = []match.Peer{0, 1, match.OpenSeat, match.OpenSeat} })
	for _, peer := range []match.Peer{2, 3} {
		m.Net.Cut(1, peer)
		m.Add(peer, late(0, 1, 2, 3))
	}
	m.Run(3 * second)
	m.Peers[0].Close()
	m.Run(second)
	m.Net.Heal()
	m.Await(20*second, "both seats", func() bool { return seated(m.Peers[2])() && seated(m.Peers[3])() })
}

func TestASlowInitAtTheAuthorityLosesNobody(t *testing.T) {
	for at := 0 * ms; at < 200*ms; at += 20 * ms {
		m := rig.New(t, 1, rig.Lockstep, 2, link(40*ms, 0.2))
		m.Config.Authority, m.Config.Watchers = match.AuthorityAt(0), []match.Peer{9}
		m.AddAll()
		m.Add(9).Sleep(at)
		m.Peers[0].InitTime = 25 * second
		m.Run(30 * second)
		finish(t, m, m.Peers...)
	}
}

func TestAWakingPeerAnswersAHeapOfHellosOnce(t *testing.T) {
	m := rig.New(t, 1, rig.Lockstep, 2, link(40*ms, 0))
	m.AddAll()
	m.Peers[1].Sleep(20 * second)
	m.Run(20*second + 10*ms)
	assert.Less(t, m.Peers[1].Session.Stats().PacketsSent, int64(5))
	m.Start()
}

func TestADiagnosisOfAClientOutlastsTheRowsThatTheAuthorityKeeps(t *testing.T) {
	m := playing(t, rig.Lockstep, 2, link(40*ms, 0), func(m *rig.Match) { m.Config.Authority, m.Rules.Terrain = match.AuthorityAt(0), 300_000 })
	require.NoError(t, m.Net.SetLink(1, 0, simnet.Faults{Delay: 20 * ms, Bandwidth: 10_000}))
	tamper(m.Peers[1], m.Peers[1].Session.Frame()+10, func(w *rig.World) { w.Scratch++ })
	m.Await(3*time.Minute, "the verdict", func() bool { return len(rig.EventsOf[match.Desync](m.Peers[0])) > 0 })
	assert.Greater(t, m.Net.Elapsed(), 25*second)
	assert.Equal(t, "Scratch", rig.EventsOf[match.Desync](m.Peers[0])[0].Differences[0].Path)
}

func TestAJoinerWithALongDelayDoesNotStandStill(t *testing.T) {
	m := openMesh(t)
	joiner := m.Add(2, late(0, 1, 2), delay(match.MaxDelay))
	m.Await(10*second, "the seat", seated(joiner))
	assert.Greater(t, slowest(m, 2*second, joiner), 55.0)
}

func TestAWatcherThatIsBehindKeepsItsRowsWhenTheRateFalls(t *testing.T) {
	m := rig.New(t, 1, rig.Lockstep, 1, link(20*ms, 0))
	m.Config.TickRate, m.Config.Watchers, m.Pad = 2000, []match.Peer{9}, restless
	player, watcher := m.Add(0), m.Add(9)
	m.Run(second)
	watcher.Sleep(8 * second)
	m.Run(7 * second)
	require.NoError(t, player.Session.SetTickRate(30))
	m.Run(3 * second)
	assert.NoError(t, watcher.Err)
}

func TestAClientThatIsFarBehindIsToldTheField(t *testing.T) {
	for name, fallBehind := range map[string]func(*rig.Peer){
		"by its delay": func(p *rig.Peer) { require.NoError(t, p.Session.SetDelay(match.FixedDelay(match.MaxDelay))) },
		"by a hitch":   func(p *rig.Peer) { p.Sleep(6 * second) },
	} {
		for _, terrain := range []int{0, 30_000} {
			m := playing(t, rig.Rollback, 2, link(600*ms, 0), func(m *rig.Match) { m.Config.Authority, m.Rules.Terrain = match.AuthorityAt(0), terrain })
			client := m.Peers[1]
			fallBehind(client)
			m.Run(5 * second)
			tamper(client, client.Session.Frame()+10, func(w *rig.World) { w.Scratch++ })
			m.Await(time.Minute, "the verdict", func() bool { return !client.Running() })
			assert.ErrorContains(t, client.Err, "Scratch is", "%s, with %d bytes of terrain", name, terrain)
		}
	}
}

func TestADelayedWatcherThatLoadsAsTheMatchEndsSeesTheEnd(t *testing.T) {
	m := rig.New(t, 1, rig.Lockstep, 1, link(40*ms, 0))
	m.Config.Watchers, m.Config.WatchDelay, m.Config.Timeout = []match.Peer{9}, time.Minute, 2*second
	m.Rules.Frames, m.Pad = 3660, restless
	m.Add(0, func(p *rig.Peer) { p.CloseAtFinish = true })
	m.Run(time.Minute)
	m.Add(9, func(p *rig.Peer) { p.InitTime = 5 * second })
	m.End(5 * time.Minute)
	m.Agree(m.Peers...)
}

func TestAPlayerDroppedDuringItsHitchAndAnOutageHearsOfIt(t *testing.T) {
	m := rig.New(t, 1, rig.Rollback, 2, link(40*ms, 0))
	m.AddAll()
	m.Start()
	host, stuck := m.Peers[0], m.Peers[1]
	stuck.Sleep(12 * second)
	m.Run(second)
	m.Net.Cut(0, 1)
	require.NoError(t, host.Session.Drop(1))
	m.Run(second)
	m.Net.Heal()
	m.Run(second)
	host.Close()
	m.Run(11 * second)
	assert.ErrorContains(t, stuck.Err, "peer 0 dropped it")
}

func TestAWatcherWhoseInitOutlastsTheMatchAndAnOutageSeesTheEnd(t *testing.T) {
	m := rig.New(t, 1, rig.Lockstep, 1, link(40*ms, 0))
	m.Config.Watchers, m.Config.Timeout = []match.Peer{9}, 2*second
	m.Rules.Frames = 120
	m.Add(0, func(p *rig.Peer) { p.CloseAtFinish = true })
	m.Run(second)
	m.Add(9, func(p *rig.Peer) { p.InitTime = 5 * second })
	m.Run(500 * ms)
	m.Net.Cut(0, 9)
	m.Run(4 * second)
	m.Net.Heal()
	m.End(time.Minute)
	m.Agree(m.Peers...)
}
