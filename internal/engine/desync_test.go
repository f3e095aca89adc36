package engine_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/fixedpoint"
	"github.com/framelock-go/framelock/internal/testkit/rig"
	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/snapshot"
)

func onlyDesync(m *rig.Match, p *rig.Peer) match.Desync {
	desyncs := rig.EventsOf[match.Desync](p)
	m.Must(len(desyncs) == 1, "peer %d has %d desyncs\n%s", p.ID, len(desyncs), m)
	return desyncs[0]
}

func TestADesyncOfOneFrameIsNamedByBothPeers(t *testing.T) {
	inBothModes(t, func(t *testing.T, mode rig.Mode) {
		for seed := range times(200) {
			m := rig.New(t, seed, mode, 2, link(120*ms, float64(seed%31)/100))
			m.Rules.Frames = 60
			m.AddAll(outOfPhase(m))
			frame := 1 + int64(seed%60)
			tamper(m.Peers[seed%2], frame, func(w *rig.World) { w.Scratch++ })
			m.End(60 * second)
			for _, p := range m.Peers {
				require.ErrorIs(t, p.Err, match.ErrDesync, "seed %d", seed)
				d := onlyDesync(m, p)
				require.Equal(t, frame, d.Frame, "seed %d", seed)
				require.Len(t, d.Differences, 1, "seed %d", seed)
				require.Equal(t, "Scratch", d.Differences[0].Path, "seed %d", seed)
			}
		}
	})
}

func TestADesyncReadsAsAPersonWouldSayIt(t *testing.T) {
	m := playing(t, rig.Rollback, 3, link(60*ms, 0), nil)
	tamper(m.Peers[1], 777, func(w *rig.World) { w.Units[17].HP, w.Units[18].X = 41, fixedpoint.One*5/4 })
	m.End(20 * second)
	assert.Equal(t, "frame 777: Units[17].HP is 40 here and 41 at peer 1, and 1 more; peer 1 is the odd one out", onlyDesync(m, m.Peers[0]).String())
	assert.Equal(t, snapshot.Difference{Path: "Units[18].X", A: "1.25", B: "0"}, onlyDesync(m, m.Peers[1]).Differences[1])
	for _, p := range m.Peers {
		assert.Empty(t, leavers(p), "a desync is no forfeit")
		assert.NotEmpty(t, onlyDesync(m, p).Report)
	}
}

func TestADesyncInFourMebibytesIsNamedThroughHeavyLoss(t *testing.T) {
	const size = 4 << 20
	faults := []struct {
		path  string
		plant func(*rig.World)
	}{
		{"Terrain[4000000]", func(w *rig.World) { w.Terrain[4_000_000]++ }},
		{"Scratch", func(w *rig.World) { w.Scratch++ }},
		{"Terrain", func(w *rig.World) { w.Terrain = w.Terrain[:size-1] }},
	}
	t.Parallel()
	for seed := range times(3) {
		m := rig.New(t, seed, rig.Modes[seed%2], 2+int(seed/2), link(100*ms, 0.2))
		m.Rules.Terrain, m.Config.TickRate = size, 5
		m.AddAll(func(p *rig.Peer) { p.Loop = second / 60 })
		tamper(m.Peers[1], 5, faults[seed].plant)
		m.End(5 * 60 * second)
		t.Logf("seed %d took %v", seed, m.Net.Elapsed())
		for _, p := range m.Peers {
			d := onlyDesync(m, p)
			assert.Equal(t, int64(5), d.Frame)
			require.Len(t, d.Differences, 1, "seed %d", seed)
			assert.Contains(t, d.Differences[0].Path, faults[seed].path)
		}
	}
}

func TestTheListOfDifferencesIsCapped(t *testing.T) {
	m := playing(t, rig.Lockstep, 2, link(60*ms, 0), func(m *rig.Match) { m.Rules.Terrain = 1000 })
	tamper(m.Peers[1], 100, func(w *rig.World) { clear(w.Terrain) })
	m.End(10 * second)
	assert.Len(t, onlyDesync(m, m.Peers[0]).Differences, 64)
}

func TestADesyncEndsWithTheFrameAloneIfTheOtherSideGoesAway(t *testing.T) {
	m := playing(t, rig.Rollback, 2, link(60*ms, 0), func(m *rig.Match) { m.Rules.Terrain = 300_000 })
	tamper(m.Peers[1], 100, func(w *rig.World) { w.Scratch++ })
	m.Await(5*second, "the transfer", func() bool { return m.Peers[0].Session.Stats().BytesReceived > 50_000 })
	m.Peers[1].Crash()
	m.End(15 * second)
	require.ErrorIs(t, m.Peers[0].Err, match.ErrDesync)
	assert.Equal(t, "frame 100: the hash differs from peer 1's", onlyDesync(m, m.Peers[0]).String())
}

func TestHashingEveryNthFrameGivesTheLastThatAgreed(t *testing.T) {
	m := playing(t, rig.Rollback, 2, link(60*ms, 0), func(m *rig.Match) { m.Config.HashEvery = 60 })
	tamper(m.Peers[1], 130, func(w *rig.World) { w.Units[3].HP-- })
	m.End(10 * second)
	assert.Equal(t, "frame 180: Units[3].HP is 40 here and 39 at peer 1; frame 120 was the last to agree", onlyDesync(m, m.Peers[0]).String())
}

func TestAFinishAtOnePeerAloneIsADesync(t *testing.T) {
	inBothModes(t, func(t *testing.T, mode rig.Mode) {
		m := playing(t, mode, 2, link(60*ms, 0), nil)
		m.Peers[1].Tamper = func(w *rig.World, tick *match.Tick[rig.Pad]) {
			if w.Frame == 100 {
				tick.Finish()
			}
		}
		m.End(10 * second)
		assert.Equal(t, "frame 100: Tick.Finish is not called here and called at peer 1", onlyDesync(m, m.Peers[0]).String())
		assert.Nil(t, m.Peers[1].Finished)
	})
}

func TestALieAboutAnInputIsToldFromAFaultOfTheGame(t *testing.T) {
	m := playing(t, rig.Lockstep, 2, link(60*ms, 0), nil)
	for _, p := range m.Peers {
		p.Forgetful = true
	}
	m.Peers[1].Session.(forger).Forge(false, 0, []byte{0b010, 0x55}) // one more frame than it read
	m.End(10 * second)
	require.ErrorContains(t, m.Peers[0].Err, "the inputs differ from peer 1's")
}

func TestTheOddPeerIsRepairedUntilItsRepairsAreUsedUp(t *testing.T) {
	inEveryShape(t, func(t *testing.T, mode rig.Mode, shape func(*rig.Match)) {
		m := playing(t, mode, 3, link(60*ms, 0.05), func(m *rig.Match) { shape(m); m.Config.Repair = match.RepairFromMajority(2) })
		odd := m.Peers[2]
		for _, frame := range []int64{100, 300} {
			tamper(odd, frame, func(w *rig.World) { w.Sum++ })
			m.Await(10*second, "agreement", func() bool { return odd.Session.Stats().Agreed > frame+60 })
		}
		want := []match.Repaired{{Peer: 2, Frame: 100}, {Peer: 2, Frame: 300}}
		assert.Equal(t, want, rig.EventsOf[match.Repaired](odd))
		assert.Equal(t, want, rig.EventsOf[match.Repaired](m.Peers[0]))

		tamper(odd, 500, func(w *rig.World) { w.Sum++ })
		m.Await(10*second, "the drop", func() bool { return odd.Err != nil })
		require.ErrorIs(t, odd.Err, match.ErrDropped)
		finish(t, m, m.Peers[:2]...)
	})
}

func TestATrustedPeerOutweighsTheMajority(t *testing.T) {
	m := playing(t, rig.Rollback, 3, link(60*ms, 0), func(m *rig.Match) { m.Config.Repair = match.RepairFrom(1, 1) })
	for _, p := range m.Peers {
		tamper(p, 100, func(w *rig.World) { w.Units[0].HP = int32(p.ID % 2) })
	}
	m.Run(3 * second)
	finish(t, m, m.Peers...)
	assert.Equal(t, int32(1), m.Peers[0].Session.State().Units[0].HP)
}
