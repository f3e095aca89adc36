package engine_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/internal/testkit/rig"
	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/rollback"
)

func TestLockstepFollowsTheNetworkSlowlyAtFullSpeed(t *testing.T) {
	t.Parallel()
	for seed := range times(10) {
		m := rig.New(t, seed, rig.Lockstep, 2, link(300*ms, 0.05))
		m.AddAll(outOfPhase(m))
		m.Start()
		m.Run(10 * second)
		var longest int
		for _, p := range m.Peers {
			frames, changedAt := p.Session.Stats().Delay, -time.Hour
			p.Updated = func() {
				if now := p.Session.Stats().Delay; now != frames {
					m.Must(m.Net.Elapsed()-changedAt >= 5*second, "the delay changed twice in 5 s, to %d", now)
					frames, changedAt = now, m.Net.Elapsed()
				}
				longest = max(longest, frames)
			}
		}
		speed := slowest(m, 60*second, m.Peers...)
		t.Logf("seed %d: %.2f frames a second, delay at most %d", seed, speed, longest)
		assert.GreaterOrEqual(t, speed, 59.0, "seed %d", seed)
		assert.LessOrEqual(t, longest, 13, "seed %d", seed)

		m.Peers[0].Updated, m.Peers[1].Updated = nil, nil
		require.NoError(t, m.Net.SetFaults(link(40*ms, 0.05)))
		m.Await(30*second, "a delay of 4", func() bool { return m.Peers[0].Session.Stats().Delay <= 4 && m.Peers[1].Session.Stats().Delay <= 4 })
	}
}

func TestLockstepRaisesItsDelayWhenTheLinkGetsLonger(t *testing.T) {
	m := playing(t, rig.Lockstep, 2, link(20*ms, 0), nil)
	require.NoError(t, m.Net.SetFaults(link(300*ms, 0)))
	m.Run(8 * second)
	assert.GreaterOrEqual(t, slowest(m, 10*second, m.Peers...), 59.0)
}

func TestRollbackHoldsFullSpeedOnALongLossyLink(t *testing.T) {
	t.Parallel()
	for seed := range times(10) {
		m := rig.New(t, seed, rig.Rollback, 2, link(200*ms, 0.1))
		m.AddAll(outOfPhase(m), delay(2))
		m.Start()
		speed := slowest(m, 60*second, m.Peers...)
		t.Logf("seed %d: %.2f frames a second", seed, speed)
		assert.GreaterOrEqual(t, speed, 59.0, "seed %d", seed)
	}
}

func TestADelayOfTheOneWayTimeAndAFrameNeverStalls(t *testing.T) {
	t.Parallel()
	for seed := range times(100) {
		frames := 1 + int(seed%10)
		m := rig.New(t, seed, rig.Lockstep, 2+int(seed%3), link(2*time.Duration(frames)*second/60, 0))
		m.AddAll(outOfPhase(m), delay(frames+1))
		m.Start()
		m.Run(5 * second)
		for _, p := range m.Peers {
			assert.Zero(t, p.Session.Stats().Stalls, "seed %d", seed)
		}
	}
}

func TestRollbackPicksAtMostTwoFramesUpTo130msAndKeepsThem(t *testing.T) {
	for roundTrip := time.Duration(0); roundTrip <= 130*ms; roundTrip += 10 * ms {
		m := playing(t, rig.Rollback, 2, link(roundTrip, 0), nil)
		picked := m.Peers[0].Session.Stats().Delay
		assert.LessOrEqual(t, max(picked, m.Peers[1].Session.Stats().Delay), 2, "at %v", roundTrip)
		require.NoError(t, m.Net.SetFaults(link(400*ms, 0)))
		m.Run(10 * second)
		assert.Equal(t, picked, m.Peers[0].Session.Stats().Delay)
	}
}

func TestAFastClockRollsBackNoDeeperThanTheOther(t *testing.T) {
	t.Parallel()
	for seed := range times(10) {
		m := rig.New(t, seed, rig.Rollback, 2, link(150*ms, 0.02))
		m.AddAll(outOfPhase(m), delay(1))
		m.Peers[seed%2].Drift = 0.01
		m.Start()
		m.Run(120 * second)
		var depths [2]float64
		for i, p := range m.Peers {
			stats := p.Session.Stats()
			depths[i] = float64(stats.RolledBack) / float64(stats.Rollbacks)
			assert.Less(t, stats.Stalled, 100*ms, "seed %d: it slows down, and does not freeze", seed)
		}
		t.Logf("seed %d: mean depths %.2f", seed, depths)
		assert.InDelta(t, depths[0], depths[1], 1, "seed %d", seed)
	}
}

func TestAJitteryLoopAtTheTickRateStepsOneFrameACall(t *testing.T) {
	inBothModes(t, func(t *testing.T, mode rig.Mode) {
		for seed := range uint64(10) {
			m := rig.New(t, seed, mode, 2, link(50*ms, 0))
			m.AddAll(outOfPhase(m), delay(4), func(p *rig.Peer) { p.Jitter = 4 * ms })
			m.Start()
			m.Run(5 * second)
			uneven := 0
			for _, p := range m.Peers {
				last := p.Session.Frame()
				p.Updated = func() {
					if p.Session.Frame() != last+1 {
						uneven++
					}
					last = p.Session.Frame()
				}
			}
			m.Run(20 * second)
			assert.Zero(t, uneven, "seed %d", seed)
		}
	})
}

func TestAnyLoopRateGivesTheTickRate(t *testing.T) {
	inBothModes(t, func(t *testing.T, mode rig.Mode) {
		for _, loop := range []time.Duration{ms, second / 144, second / 50, second / 30, second / 20} {
			m := rig.New(t, 1, mode, 2, link(50*ms, 0))
			m.AddAll()
			m.Peers[0].Loop = loop
			m.Start()
			m.Run(10 * second)
			assert.InDelta(t, 60, slowest(m, 10*second, m.Peers...), 0.6, "a loop of %v", loop)
		}
	})
}

func TestMovingTheDelayLosesNoInput(t *testing.T) {
	inBothModes(t, func(t *testing.T, mode rig.Mode) {
		m := playing(t, mode, 2, link(60*ms, 0.1), func(m *rig.Match) { m.Rules.Frames, m.Config.InputDelay = 400, match.FixedDelay(2) })
		for _, frames := range []int{6, 1} {
			require.NoError(t, m.Peers[0].Session.SetDelay(match.FixedDelay(frames)))
			m.Run(second)
			assert.Equal(t, frames, m.Peers[0].Session.Stats().Delay)
			assert.Equal(t, frames, m.Peers[1].Session.Stats().Peers[0].Delay)
		}
		equalsPlainLoop(t, m)
	})
}

func TestTheSpeedChangesOnOneFrameEverywhere(t *testing.T) {
	inBothModes(t, func(t *testing.T, mode rig.Mode) {
		m := playing(t, mode, 3, link(60*ms, 0.05), nil)
		require.NoError(t, m.Peers[2].Session.SetTickRate(20))
		m.Run(3 * second)
		assert.InDelta(t, 20, slowest(m, 10*second, m.Peers...), 0.5)
		changes := rig.EventsOf[match.RateChanged](m.Peers[0])
		require.Len(t, changes, 1)
		assert.Equal(t, changes, rig.EventsOf[match.RateChanged](m.Peers[1]))
		require.ErrorContains(t, m.Peers[0].Session.SetTickRate(0), "out of range")
	})
}

func TestStatsTellASlowMachineFromASlowLink(t *testing.T) {
	m := rig.New(t, 1, rig.Lockstep, 3, link(20*ms, 0))
	require.NoError(t, m.Net.SetLink(1, 0, link(380*ms, 0.2)))
	m.AddAll()
	m.Peers[2].Loop = 100 * ms
	m.Start()
	m.Run(30 * second)
	peers := m.Peers[0].Session.Stats().Peers
	require.Len(t, peers, 2)
	assert.InDelta(t, 217*ms, peers[0].RoundTrip, float64(20*ms))
	assert.InDelta(t, 0.2, peers[0].Loss, 0.08)
	assert.InDelta(t, 17*ms, peers[0].LoopTime, float64(2*ms))
	assert.Zero(t, peers[1].Loss)
	assert.InDelta(t, 100*ms, peers[1].LoopTime, float64(2*ms))
	assert.Positive(t, peers[1].BytesReceived)
}

func TestAHitchInTheHandshakeDoesNotSetTheDelay(t *testing.T) {
	inBothModes(t, func(t *testing.T, mode rig.Mode) {
		for at := time.Duration(0); at <= 100*ms; at += 5 * ms {
			m := rig.New(t, 1, mode, 2, link(10*ms, 0))
			m.AddAll()
			if m.Run(at); at > 0 {
				m.Peers[0].Sleep(1200 * ms)
			} else {
				require.NoError(t, m.Net.SetLink(0, 1, link(2*second, 0)))
				m.Run(1600 * ms)
				m.Net.ResetLinks()
			}
			m.Run(4 * second)
			assert.LessOrEqual(t, max(m.Peers[0].Session.Stats().Delay, m.Peers[1].Session.Stats().Delay), 4, "a hitch at %v", at)
		}
	})
}

func TestAnOverloadedMachineDoesNotRunTheDelayUp(t *testing.T) {
	m := playing(t, rig.Lockstep, 2, link(20*ms, 0.2), func(m *rig.Match) { m.Config.TickRate = 20 })
	m.Peers[1].Loop = 900 * ms
	m.Run(60 * second)
	t.Log(m.Peers[0].Session.Stats().Delay, m.Peers[1].Session.Stats().Delay)
	assert.Less(t, max(m.Peers[0].Session.Stats().Delay, m.Peers[1].Session.Stats().Delay), 30)
}

func TestARollbackDelayThatIsFarTooLongIsPickedAgain(t *testing.T) {
	m := playing(t, rig.Rollback, 2, link(900*ms, 0), nil)
	m.Run(10 * second)
	require.Greater(t, m.Peers[0].Session.Stats().Delay, 20)
	require.NoError(t, m.Net.SetFaults(link(40*ms, 0)))
	m.Run(20 * second)
	assert.LessOrEqual(t, m.Peers[0].Session.Stats().Delay, 4)
}

func TestAClockThatIsSetBackFreezesNothing(t *testing.T) {
	s, err := rollback.New(rig.Rules{}.Game(), match.Config{Players: []match.Peer{0}})
	require.NoError(t, err)
	now := time.Unix(1e9, 0)
	for call := range 102 {
		if now = now.Add(second / 60); call == 50 {
			now = now.Add(-time.Hour)
		}
		_, err := s.Update(now, func(int, int64) rig.Pad { return rig.Pad{} })
		require.NoError(t, err)
	}
	assert.Equal(t, int64(100), s.Frame())
}
