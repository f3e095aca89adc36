package engine_test

import (
	"bytes"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/internal/testkit/rig"
	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/replay"
)

func TestWatchersSeatsAndRecordingsCarryOn(t *testing.T) {
	inBothModes(t, func(t *testing.T, mode rig.Mode) {
		m := rig.New(t, 1, mode, 4, link(100*ms, 0.02))
		m.Config.Authority, m.Config.Successors, m.Config.Watchers = match.AuthorityAt(0), []match.Peer{1, 2}, []match.Peer{9}
		m.Config.HoldSeats = time.Hour
		token := func(p *rig.Peer) {
			p.Config.Token, p.Config.Join, p.Config.Record = string(rune('a'+p.ID)), true, new(bytes.Buffer)
		}
		m.AddAll(token)
		watcher := m.Add(9, token)
		m.Start()
		m.Run(second)
		m.Peers[3].Close()
		m.Run(second)
		m.Peers[0].Close()
		m.Run(second)
		back, oldHost := m.Add(3, token), m.Add(0, token)
		m.Run(3 * second)
		require.True(t, back.Reads() && oldHost.Reads())
		m.Peers[1].Crash()
		m.Run(4 * second)
		changedTo(t, []match.Peer{1, 2}, m.Peers[2], watcher)
		finish(t, m, m.Peers[2], watcher, back, oldHost)
		for _, p := range []*rig.Peer{m.Peers[2], watcher, oldHost} {
			file := p.Config.Record.(*bytes.Buffer).Bytes()
			r, err := replay.New(m.Rules.Game(), bytes.NewReader(file), int64(len(file)))
			require.NoError(t, err)
			require.NoError(t, r.Verify())
			assert.Equal(t, p.Finished.Hash, r.Hash())
		}
	})
}

func TestAWatcherLooksPastANearSourceThatLacksItsRows(t *testing.T) {
	m := rig.New(t, 1, rig.Lockstep, 3, link(200*ms, 0))
	m.Config.Authority, m.Config.Successors, m.Config.Watchers = match.AuthorityAt(0), []match.Peer{1, 2}, []match.Peer{9}
	m.Config.HoldSeats = time.Hour
	token := func(p *rig.Peer) { p.Config.Token, p.Config.Join = string(rune('a'+p.ID)), true }
	m.AddAll(token)
	watcher := m.Add(9)
	m.Start()
	m.Run(second)
	watcher.Sleep(5 * second)
	m.Net.Cut(0, 9)
	m.Peers[2].Crash()
	m.Run(second)
	back := m.Add(2, token)
	m.Await(3*second, "the seat", back.Reads)
	m.Peers[0].Close()
	for source, roundTrip := range map[match.Peer]time.Duration{1: 700 * ms, 2: 2 * ms} {
		require.NoError(t, m.Net.SetLink(source, 9, link(roundTrip, 0)))
		require.NoError(t, m.Net.SetLink(9, source, link(roundTrip, 0)))
	}
	m.Run(15 * second)
	finish(t, m, m.Peers[1], back, watcher)
}

func TestAWatcherTakesNoFinishThatTheSurvivorsLack(t *testing.T) {
	m := succeeded(t, rig.Lockstep, 3, func(m *rig.Match) { m.Config.Watchers = []match.Peer{9} })
	watcher := m.Add(9)
	m.Run(2 * second)
	m.Net.Cut(0, 2)
	m.Net.Cut(1, 2)
	require.NoError(t, m.Peers[0].Session.Send(0, rig.Stop{}))
	m.Run(second)
	last := m.Peers[0].Confirmed
	require.Equal(t, last, watcher.Confirmed)
	m.Peers[0].Crash()
	m.Peers[1].Crash()
	m.Run(time.Minute)
	require.Greater(t, m.Peers[2].Confirmed, last)
	assert.Nil(t, watcher.Finished)
	assert.ErrorIs(t, watcher.Err, match.ErrRefused)
}

func TestAWatcherFinishesWhenNobodyIsLeftToDoubtTheEnd(t *testing.T) {
	m := succeeded(t, rig.Lockstep, 3, func(m *rig.Match) { m.Config.Watchers = []match.Peer{9} })
	watcher := m.Add(9)
	m.Run(2 * second)
	m.Net.Cut(0, 2)
	require.NoError(t, m.Peers[0].Session.Send(0, rig.Stop{}))
	m.Run(second)
	for _, p := range m.Peers[:3] {
		p.Crash()
	}
	m.Run(time.Minute)
	require.NotNil(t, watcher.Finished)
	assert.Equal(t, m.Peers[0].Confirmed, watcher.Finished.Frame)
}

func TestAWatcherAsksNoSuccessorThatIsNotInTheMatch(t *testing.T) {
	m := rig.New(t, 1, rig.Lockstep, 3, link(200*ms, 0))
	m.Config.Authority, m.Config.Successors, m.Config.Watchers = match.AuthorityAt(0), []match.Peer{1, 2}, []match.Peer{9}
	m.AddAll()
	m.Start()
	m.Peers[2].Crash()
	m.Peers[0].Close()
	m.Run(3 * second)
	m.Net.Cut(1, 2)
	m.Add(2, returnable)
	require.NoError(t, m.Net.SetLink(2, 9, link(2*ms, 0)))
	watcher := m.Add(9)
	m.Run(5 * second)
	assert.Positive(t, watcher.Confirmed)
}
