package engine_test

import (
	"bytes"
	"log/slog"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/internal/testkit/rig"
	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/replay"
)

// stallsAt closes a peer that records, and returns the stalls in its replay.
func stallsAt(t *testing.T, p *rig.Peer) []match.Stall {
	t.Helper()
	p.Close()
	file := p.Config.Record.(*bytes.Buffer).Bytes()
	info, err := replay.ReadInfo(bytes.NewReader(file), int64(len(file)))
	require.NoError(t, err)
	return info.Stalls
}

// longestStall returns the longest stall in the replay of a peer, which it closes.
func longestStall(t *testing.T, p *rig.Peer) (longest match.Stall) {
	t.Helper()
	for _, stall := range stallsAt(t, p) {
		if stall.Duration > longest.Duration {
			longest = stall
		}
	}
	return longest
}

func recorded(t *testing.T, mode rig.Mode, players int, authority match.Authority, changes ...func(*rig.Peer)) *rig.Match {
	m := rig.New(t, 1, mode, players, link(50*ms, 0))
	m.Config.Authority = authority
	m.AddAll(append(changes, outOfPhase(m), func(p *rig.Peer) { p.Config.Record = new(bytes.Buffer) })...)
	m.Start()
	m.Run(2 * second)
	return m
}

// slowSteps makes each of a peer's steps take some virtual time from now on.
func slowSteps(p *rig.Peer, each time.Duration) {
	steps := p.Steps
	p.Updated = func() {
		p.Sleep(time.Duration(p.Steps-steps) * each)
		steps = p.Steps
	}
}

func TestEachHitchIsLoggedAndRecordedWithItsPeer(t *testing.T) {
	inBothModes(t, func(t *testing.T, mode rig.Mode) {
		var log bytes.Buffer
		m := recorded(t, mode, 4, match.Authority{}, func(p *rig.Peer) { p.Config.Logger = slog.New(slog.NewTextHandler(&log, nil)) })
		assert.NotContains(t, log.String(), "stalled")
		for range 5 {
			m.Peers[2].Sleep(400 * ms)
			m.Run(3 * second)
		}
		assert.Regexp(t, `msg="frame \d+: stalled for \d+ms by peer 2's machine" peer=0 culprit=2 cause=machine duration=`, log.String())
		stats := m.Peers[0].Session.Stats()
		assert.Equal(t, match.Peer(2), stats.LastStall.Peer)
		assert.InDelta(t, 400*ms, stats.Peers[1].Hitch, float64(20*ms))
		assert.InDelta(t, 400*ms, m.Peers[2].Session.Stats().Hitch, float64(20*ms))
		assert.Zero(t, stats.Hitch+stats.Peers[0].Hitch+stats.Peers[2].Hitch)
		m.Run(10 * second)
		assert.Zero(t, m.Peers[0].Session.Stats().Peers[1].Hitch, "it is no longer recent")

		for _, p := range m.Peers {
			stalls := stallsAt(t, p)
			assert.GreaterOrEqual(t, len(stalls), 5)
			for _, stall := range stalls {
				assert.Equal(t, match.Stall{Frame: stall.Frame, Duration: stall.Duration, Peer: 2, Cause: match.CauseMachine}, stall, "at peer %d", p.ID)
			}
		}
	})
}

func TestAStallNamesItsCause(t *testing.T) {
	outage := func(cut func(*rig.Match)) func(*rig.Match) {
		return func(m *rig.Match) {
			cut(m)
			m.Run(second)
			m.Net.Heal()
		}
	}
	for name, c := range map[string]struct {
		authority match.Authority
		trouble   func(*rig.Match)
		at        []int
		culprit   match.Peer
		cause     match.Cause
	}{
		"a peer is cut off":     {trouble: outage(func(m *rig.Match) { m.Net.Partition(2) }), at: []int{0, 1, 2}, culprit: 2, cause: match.CauseLink},
		"a third waits for it":  {trouble: outage(func(m *rig.Match) { m.Net.Cut(2, 1) }), at: []int{0, 1}, culprit: 2, cause: match.CauseLink},
		"a slow Step":           {trouble: func(m *rig.Match) { slowSteps(m.Peers[2], 60*ms) }, at: []int{0, 1, 2}, culprit: 2, cause: match.CauseStep},
		"a crash":               {trouble: func(m *rig.Match) { m.Peers[2].Crash() }, at: []int{0, 1}, culprit: 2, cause: match.CauseSilence},
		"a slow renderer":       {trouble: func(m *rig.Match) { m.Peers[2].Loop = 600 * ms }, at: []int{0, 2}, culprit: 2, cause: match.CauseMachine},
		"the host has a hitch":  {match.AuthorityAt(0), func(m *rig.Match) { m.Peers[0].Sleep(second) }, []int{0, 1, 2}, 0, match.CauseMachine},
		"the host is not heard": {match.AuthorityAt(0), outage(func(m *rig.Match) { m.Net.Cut(0, 1) }), []int{1}, 0, match.CauseLink},
	} {
		for _, mode := range rig.Modes {
			t.Run(name+", "+string(mode), func(t *testing.T) {
				m := recorded(t, mode, 3, c.authority)
				c.trouble(m)
				m.Run(12 * second)
				for _, at := range c.at {
					stall := longestStall(t, m.Peers[at])
					assert.Equal(t, match.Stall{Frame: stall.Frame, Duration: stall.Duration, Peer: c.culprit, Cause: c.cause}, stall, "at peer %d", at)
				}
			})
		}
	}
}

func TestASteadyLoopOfAnyRateHasNoHitches(t *testing.T) {
	for _, rate := range []time.Duration{20, 30, 60, 144} {
		m := recorded(t, rig.Rollback, 1, match.Authority{}, func(p *rig.Peer) { p.Loop, p.Jitter = second/rate, 4*ms })
		m.Run(5 * second)
		assert.Empty(t, stallsAt(t, m.Peers[0]), "%d Hz", rate)
	}
}

func TestAHostSeesHowFarAClientIsBehind(t *testing.T) {
	m := recorded(t, rig.Lockstep, 3, match.AuthorityAt(0))
	host, slow := m.Peers[0], m.Peers[1]
	slowSteps(slow, 25*ms)
	m.Run(40 * second)
	behind := host.Session.Frame() - slow.Session.Frame()
	require.Greater(t, behind, int64(600))
	stats := host.Session.Stats()
	assert.InDelta(t, behind, stats.Peers[0].Behind, 25)
	assert.InDelta(t, -behind, stats.Peers[0].Lead, 25)
	assert.InDelta(t, behind, slow.Session.Stats().Peers[0].Lead, 25)
	assert.InDelta(t, host.Session.Frame()-m.Peers[2].Session.Frame(), stats.Peers[1].Behind, 2)
}
