package replay_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/internal/testkit/rig"
	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/replay"
)

func TestTheKillCamPlaysTheLastSecondsBesideTheRunningMatch(t *testing.T) {
	inEveryShape(t, 2, func(t *testing.T, m *rig.Match) {
		m.Rules.Frames, m.Config.KeepLast = 600, 2*time.Second
		m.AddAll()
		m.Start()
		p := m.Peers[1]
		for p.Finished == nil {
			confirmed, state := p.Session.Confirmed()
			r, err := replay.Recent(m.Rules.Game(), p.Session, 2*time.Second)
			require.NoError(t, err)
			require.Equal(t, max(0, confirmed-120), r.Frame())
			require.LessOrEqual(t, confirmed-r.Info().First, int64(190), "what is kept is bounded")
			require.NoError(t, r.SeekTo(confirmed))
			require.Equal(t, m.Hash(state), r.Hash())
			m.Run(170 * time.Millisecond)
		}
		m.End(time.Minute)
		m.Agree(m.Peers...)
	})
}

func TestTheKillCamCountsTimeThroughAChangeOfRate(t *testing.T) {
	m := rig.New(t, 1, rig.Lockstep, 1, lossy)
	m.Config.KeepLast = 2 * time.Second
	p := m.Add(0)
	m.Run(3 * time.Second)
	require.NoError(t, p.Session.SetTickRate(120))
	m.Run(time.Second)
	r, err := replay.Recent(m.Rules.Game(), p.Session, 2*time.Second)
	require.NoError(t, err)
	assert.InDelta(t, 60+120, r.Info().Last-r.Frame(), 3)
}

func TestTheKillCamBeginsAnewAfterARepair(t *testing.T) {
	for _, wrong := range []int64{100, 200} { // the repair of the last frame takes no frame back
		inEveryShape(t, 3, func(t *testing.T, m *rig.Match) {
			m.Rules.Frames, m.Config.Repair, m.Config.KeepLast = 200, match.RepairFromMajority(1), 5*time.Second
			m.AddAll()
			p := m.Peers[2]
			p.Tamper = healAt(wrong)
			m.End(time.Minute)
			r, err := replay.Recent(m.Rules.Game(), p.Session, 5*time.Second)
			require.NoError(t, err)
			require.NoError(t, r.Verify())
			assert.Equal(t, p.Finished.Hash, r.Hash())
		})
	}
}

func TestTheKillCamSaysWhatItNeeds(t *testing.T) {
	m := rig.New(t, 1, rig.Lockstep, 1, lossy)
	p := m.Add(0)
	m.Start()
	_, err := replay.Recent(m.Rules.Game(), p.Session, time.Second)
	require.ErrorContains(t, err, "needs Config.KeepLast")
}
