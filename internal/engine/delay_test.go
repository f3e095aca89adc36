package engine_test

import (
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/internal/testkit/rig"
	"github.com/framelock-go/framelock/lockstep"
	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/p2p/simnet"
)

// holdUp holds every packet for a time and then lets all go, as a radio does while it scans.
func holdUp(m *rig.Match, hold time.Duration) {
	for left := hold; left >= 0; left -= 4 * ms {
		m.Must(m.Net.SetFaults(simnet.Faults{Delay: 15*ms + left}) == nil, "bad faults")
		m.Run(4 * ms)
	}
}

func spiky(m *rig.Match, seconds int) (stalls int64) {
	before := m.Peers[0].Session.Stats().Stalls
	for range seconds {
		holdUp(m, 120*ms)
		m.Run(880 * ms)
	}
	return m.Peers[0].Session.Stats().Stalls - before
}

func TestTheDelayRisesForSpikesThatRecurAndFallsAfterThem(t *testing.T) {
	t.Parallel()
	m := playing(t, rig.Lockstep, 2, link(30*ms, 0), nil)
	calm := m.Peers[0].Session.Stats().Delay
	spiky(m, 45)
	assert.LessOrEqual(t, spiky(m, 30), int64(2))
	assert.Greater(t, m.Peers[0].Session.Stats().Delay, calm+3)
	m.Run(time.Minute)
	assert.LessOrEqual(t, m.Peers[0].Session.Stats().Delay, calm+1)
}

func TestAnOutageDoesNotRaiseTheDelay(t *testing.T) {
	m := playing(t, rig.Lockstep, 2, link(30*ms, 0), nil)
	p := m.Peers[0]
	calm := p.Session.Stats().Delay
	p.Updated = func() { m.Must(p.Session.Stats().Delay <= calm+1, "the delay rose to %d", p.Session.Stats().Delay) }
	for range 5 {
		holdUp(m, 1500*ms)
		m.Run(5 * second)
	}
}

func TestDelayPerStallTradesDelayAgainstStalls(t *testing.T) {
	t.Parallel()
	stalls := func(worth time.Duration) int64 {
		m := rig.New(t, 1, rig.Lockstep, 2, link(30*ms, 0))
		m.AddAll(func(p *rig.Peer) { p.Options = []lockstep.Option{lockstep.DelayPerStall(worth)} })
		m.Start()
		spiky(m, 8)
		return spiky(m, 10)
	}
	assert.GreaterOrEqual(t, stalls(0), int64(9))
	assert.Zero(t, stalls(50*ms))
	_, err := lockstep.New(rig.Rules{}.Game(), match.Config{Players: []match.Peer{0}}, lockstep.DelayPerStall(-1))
	assert.ErrorContains(t, err, "out of range")
}

func TestACleanLinkOf60msNeedsFourFramesAtMost(t *testing.T) {
	for seed := range uint64(5) {
		m := rig.New(t, seed, rig.Lockstep, 2, link(60*ms, 0))
		m.AddAll(outOfPhase(m))
		p := m.Peers[0]
		p.Updated = func() { m.Must(p.Session.Stats().Delay <= 4, "the delay is %d", p.Session.Stats().Delay) }
		m.Run(20 * second)
		assert.Zero(t, p.Session.Stats().Stalls)
	}
}

func TestRollbackPicksAgainForANewMemberAndANewRate(t *testing.T) {
	m := playing(t, rig.Rollback, 1, link(320*ms, 0), func(m *rig.Match) { m.Config.Players = []match.Peer{0, match.OpenSeat} })
	host := m.Peers[0]
	require.Zero(t, host.Session.Stats().Delay)
	m.Add(1, func(p *rig.Peer) { p.Config.Players, p.Config.Join = []match.Peer{0, 1}, true })
	m.Run(8 * second)
	assert.GreaterOrEqual(t, host.Session.Stats().Delay, 4)
	require.NoError(t, host.Session.SetTickRate(120))
	m.Run(5 * second)
	assert.GreaterOrEqual(t, slowest(m, 10*second, m.Peers...), 117.0)
}

func TestAShorterDelayMakesNoInputLateAtTheAuthority(t *testing.T) {
	inBothModes(t, func(t *testing.T, mode rig.Mode) {
		for _, from := range []int{4, 8, 100} {
			m := playing(t, mode, 2, link(60*ms, 0), func(m *rig.Match) {
				m.Config.Authority, m.Config.InputDelay, m.Pad = match.AuthorityAt(0), match.FixedDelay(from), restless
			})
			m.Run(5 * second)
			client := m.Peers[1].Session
			before := client.Stats().Replaced
			require.NoError(t, client.SetDelay(match.FixedDelay(2)))
			m.Run(5 * second)
			assert.Equal(t, before, client.Stats().Replaced, "from %d", from)
		}
	})
}

func TestMergeLateSavesTheTapsOfALagSpike(t *testing.T) {
	taps := func(merge func(earlier, later rig.Pad) rig.Pad) (counted int) {
		m := rig.New(t, 1, rig.Rollback, 2, link(30*ms, 0))
		m.Config.Authority = match.AuthorityAt(0)
		tapping := false
		m.Pad = func(player int, _ int64) (pad rig.Pad) {
			if player == 1 {
				pad.Fire, tapping = tapping, false
			}
			return pad
		}
		m.AddAll(func(p *rig.Peer) { p.Game.MergeLate = merge })
		m.Run(2 * second)
		for range 10 {
			m.Net.Cut(1, 0)
			m.Run(50 * ms)
			tapping = true
			m.Run(200 * ms)
			m.Net.Heal()
			m.Run(second)
		}
		host := m.Peers[0]
		for frame := range host.Confirmed {
			if host.Tick(frame).Inputs[1].Fire {
				counted++
			}
		}
		return counted
	}
	assert.Zero(t, taps(nil))
	assert.Equal(t, 10, taps(func(earlier, later rig.Pad) rig.Pad {
		return rig.Pad{Stick: later.Stick, Fire: earlier.Fire || later.Fire}
	}))
}

func TestMovementIsEvenAtAnyRefreshRate(t *testing.T) {
	t.Parallel()
	for _, hz := range []float64{50, 55, 57, 59, 59.94, 60, 60.1, 61, 64, 65, 75, 144} {
		m := rig.New(t, 1, rig.Rollback, 1, simnet.Faults{})
		p := m.Add(0, func(p *rig.Peer) { p.Loop = time.Duration(1e9 / hz) })
		m.Run(2 * second)
		var last float64
		p.Updated = func() {
			_, fraction := p.Session.Previous()
			drawn := float64(p.Session.Frame()) + fraction
			m.Must(last == 0 || math.Abs((drawn-last)*hz/60-1) < 0.4, "at %v Hz the picture moved by %.2f frames", hz, drawn-last)
			last = drawn
		}
		m.Run(40 * second)
	}
}

func TestScreensOfDifferentRatesShareTheRollbacks(t *testing.T) {
	m := rig.New(t, 1, rig.Rollback, 2, simnet.Faults{Delay: 70 * ms, Jitter: 4 * ms})
	m.Pad = restless
	m.AddAll(outOfPhase(m))
	m.Peers[1].Loop = second / 75
	m.Run(time.Minute)
	depth := func(p *rig.Peer) float64 {
		return float64(p.Session.Stats().RolledBack) / float64(p.Session.Stats().Rollbacks)
	}
	assert.InDelta(t, depth(m.Peers[0]), depth(m.Peers[1]), 1)
}
