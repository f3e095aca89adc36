package engine_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/internal/testkit/rig"
	"github.com/framelock-go/framelock/lockstep"
	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/p2p/simnet"
)

// succeeded returns a running match whose authority is peer 0, with peers 1 and 2 to succeed it.
func succeeded(t *testing.T, mode rig.Mode, players int, changes ...func(*rig.Match)) *rig.Match {
	t.Helper()
	m := playing(t, mode, players, link(100*ms, 0), func(m *rig.Match) {
		m.Config.Authority, m.Config.Successors = match.AuthorityAt(0), []match.Peer{1, 2}
		for _, change := range changes {
			change(m)
		}
	})
	m.Run(second)
	return m
}

// longestPause runs a match for a time, and returns the longest that one of the peers confirmed no frame.
func longestPause(m *rig.Match, d time.Duration, peers ...*rig.Peer) (longest time.Duration) {
	frames, since := make([]int64, len(peers)), slices.Repeat([]time.Duration{m.Net.Elapsed()}, len(peers))
	m.Within(d, func() bool {
		for i, p := range peers {
			if longest = max(longest, m.Net.Elapsed()-since[i]); p.Confirmed > frames[i] {
				frames[i], since[i] = p.Confirmed, m.Net.Elapsed()
			}
		}
		return false
	})
	return longest
}

// changedTo demands that the peers have announced the same changes of authority, to these.
func changedTo(t *testing.T, authorities []match.Peer, peers ...*rig.Peer) {
	t.Helper()
	changes := rig.EventsOf[match.AuthorityChanged](peers[0])
	require.Len(t, changes, len(authorities))
	for i, change := range changes {
		assert.Equal(t, authorities[i], change.Peer)
	}
	for _, p := range peers {
		require.NoError(t, p.Err)
		assert.Equal(t, changes, rig.EventsOf[match.AuthorityChanged](p), "at peer %d", p.ID)
	}
}

func TestPlayPausesBrieflyWhenTheAuthorityGoes(t *testing.T) {
	ways := []struct {
		name  string
		leave func(*rig.Peer)
		limit time.Duration
	}{
		{"crash", (*rig.Peer).Crash, 3 * second},
		{"goodbye", (*rig.Peer).Close, 500 * ms},
		{"handover", func(p *rig.Peer) { _ = p.Session.HandOver() }, second},
	}
	inBothModes(t, func(t *testing.T, mode rig.Mode) {
		for _, way := range ways {
			for _, players := range []int{3, 8} {
				for _, behind := range []time.Duration{0, 50 * ms} {
					m := succeeded(t, mode, players)
					m.Net.Cut(0, 1) // the successor lacks rows that the others have
					m.Run(behind)
					m.Net.Heal()
					way.leave(m.Peers[0])
					left := slices.DeleteFunc(slices.Clone(m.Peers), func(p *rig.Peer) bool { return !p.Running() })
					pause := longestPause(m, 5*second, left...)
					t.Logf("%s among %d, the successor %v behind: %v", way.name, players, behind, pause.Round(ms))
					assert.LessOrEqual(t, pause, way.limit, way.name)
					assert.GreaterOrEqual(t, slowest(m, 2*second, left...), 59.0)
					changedTo(t, []match.Peer{1}, left...)
					assert.Equal(t, match.AuthorityAt(1), m.Peers[2].Session.Stats().Authority)
					finish(t, m, left...)
				}
			}
		}
	})
}

func TestASuccessorGathersTheRowsThatOnlyAnotherClientGot(t *testing.T) {
	inBothModes(t, func(t *testing.T, mode rig.Mode) {
		m := succeeded(t, mode, 3)
		m.Net.Cut(0, 1)
		require.NoError(t, m.Peers[0].Session.Send(0, rig.Order{Data: make([]byte, 30_000)}))
		m.Run(1500 * ms)
		require.NoError(t, m.Peers[2].Session.Send(2, rig.Order{Data: make([]byte, 30_000)}))
		m.Net.Cut(0, 1)
		m.Run(400 * ms)
		held := m.Peers[2].Confirmed
		require.Greater(t, held, m.Peers[1].Confirmed+100)
		m.Peers[0].Crash()
		m.Run(6 * second)
		changedTo(t, []match.Peer{1}, m.Peers[1:]...)
		assert.GreaterOrEqual(t, rig.EventsOf[match.AuthorityChanged](m.Peers[1])[0].Frame, held)
		assert.Equal(t, 1, m.Peers[1].Orders(2))
		finish(t, m, m.Peers[1:]...)
	})
}

// The old authority refuses every other command, and its word on that dies with it.
func TestEveryCommandIsSettledOnceAcrossATakeover(t *testing.T) {
	inBothModes(t, func(t *testing.T, mode rig.Mode) {
		m := rig.New(t, 1, mode, 3, link(100*ms, 0.05))
		m.Config.Authority, m.Config.Successors = match.AuthorityAt(0), []match.Peer{1}
		m.AddAll(func(p *rig.Peer) {
			p.Game.CheckCommand = func(_ *rig.World, c *match.Command) match.Verdict {
				if order, ok := c.Value.(rig.Order); ok && order.Serial%2 == 1 {
					return match.Refuse("odd")
				}
				return match.Verdict{}
			}
		})
		m.Start()
		var want, got []int
		for serial := range 200 {
			require.NoError(t, m.Peers[2].Session.Send(2, rig.Order{Serial: serial}))
			if m.Run(30 * ms); serial%2 == 0 {
				want = append(want, serial)
			}
			switch serial {
			case 50:
				m.Net.Cut(0, 2)
			case 70:
				m.Peers[0].Crash()
			}
		}
		finish(t, m, m.Peers[2], m.Peers[1])
		for frame := range m.Peers[1].Confirmed {
			for _, command := range m.Peers[1].Tick(frame).Commands {
				if order, ok := command.Value.(rig.Order); ok {
					got = append(got, order.Serial)
				}
			}
		}
		assert.Equal(t, want, got)
	})
}

func TestAClientThatAloneLosesTheAuthorityDeposesNobody(t *testing.T) {
	inBothModes(t, func(t *testing.T, mode rig.Mode) {
		for _, cut := range []time.Duration{5 * second, 15 * second} {
			m := succeeded(t, mode, 4)
			m.Net.Cut(0, 1)
			m.Net.Cut(1, 0)
			m.Run(cut)
			m.Net.Heal()
			m.Run(3 * second)
			rest := slices.Clone(m.Peers)
			if cut > 10*second {
				require.ErrorIs(t, m.Peers[1].Err, match.ErrDropped)
				rest = slices.Delete(rest, 1, 2)
			}
			changedTo(t, nil, rest...)
			finish(t, m, rest...)
		}
	})
}

func TestExtendPostponesTheVote(t *testing.T) {
	m := succeeded(t, rig.Lockstep, 3)
	require.NoError(t, m.Peers[0].Session.Extend(0, 20*second))
	m.Run(second)
	m.Peers[0].Sleep(15 * second)
	m.Run(20 * second)
	changedTo(t, nil, m.Peers...)
	finish(t, m, m.Peers...)
}

func TestWithoutAMajorityASuccessorWaitsOutTheTimeout(t *testing.T) {
	m := succeeded(t, rig.Rollback, 2, func(m *rig.Match) { m.Config.Successors = []match.Peer{1} })
	m.Peers[0].Crash()
	assert.InDelta(t, 10, longestPause(m, 12*second, m.Peers[1]).Seconds(), 0.2)
	changedTo(t, []match.Peer{1}, m.Peers[1])
}

func TestAClientThatIsFarBehindHasTimeToReachTheNewTerm(t *testing.T) {
	m := rig.New(t, 1, rig.Lockstep, 3, link(100*ms, 0))
	m.Config.Authority, m.Config.Successors, m.Config.Timeout = match.AuthorityAt(0), []match.Peer{1}, 2*second
	m.Add(0)
	m.Add(1)
	m.Add(2, func(p *rig.Peer) { p.Config.InputDelay, p.Config.MaxSteps = match.FixedDelay(match.MaxDelay), 1 })
	m.Run(10 * second)
	m.Peers[0].Close()
	m.Run(15 * second)
	changedTo(t, []match.Peer{1}, m.Peers[1:]...)
}

func TestASuccessorOutwaitsARunOfLostPacketsFromTheLongestLog(t *testing.T) {
	m := succeeded(t, rig.Lockstep, 3)
	m.Net.Cut(1, 2)
	m.Run(700 * ms)
	m.Net.Cut(0, 1)
	m.Run(200 * ms)
	m.Net.Heal()
	m.Net.Cut(1, 2)
	m.Peers[0].Close()
	m.Run(500 * ms)
	m.Net.Heal()
	m.Run(5 * second)
	changedTo(t, []match.Peer{1}, m.Peers[1:]...)
}

func TestALatePlayerWithNoStateWaitsAsLongAsTheMembersDo(t *testing.T) {
	m := succeeded(t, rig.Lockstep, 3, func(m *rig.Match) {
		m.Config.Players, m.Config.Timeout = []match.Peer{0, 1, 2, match.OpenSeat}, 4*second
	})
	m.Net.Cut(1, 3)
	comer := m.Add(3, late(0, 1, 2, 3))
	m.Run(250 * ms)
	m.Net.Cut(0, 1)
	m.Net.Cut(0, 2)
	m.Peers[0].Close()
	m.Await(3*second, "the successor's first row", func() bool { return len(rig.EventsOf[match.AuthorityChanged](m.Peers[2])) > 0 })
	m.Peers[1].Crash()
	m.Run(10 * second)
	require.NoError(t, comer.Err)
	assert.True(t, comer.Reads())
}

// seatlessAsASuccessorJoins returns a match in which peer 3 has a state but no seat, and lacks the rows in
// which peer 4, the only successor, has joined. It also lacks those of the gap before that.
func seatlessAsASuccessorJoins(t *testing.T, gap time.Duration) (m *rig.Match, comer *rig.Peer) {
	t.Helper()
	m = succeeded(t, rig.Lockstep, 3, func(m *rig.Match) {
		m.Config.Players, m.Config.Successors = []match.Peer{0, 1, 2, match.OpenSeat, match.OpenSeat}, []match.Peer{4}
	})
	started := func(p *rig.Peer) func() bool {
		return func() bool { return len(rig.EventsOf[match.Started](p)) > 0 }
	}
	comer = m.Add(3, late(0, 1, 2, 3, match.OpenSeat))
	m.Run(250 * ms)
	m.Net.Cut(3, 0) // it gets rows, but no seat
	m.Await(second, "the comer's state", started(comer))
	m.Run(second)
	if gap > 0 {
		m.Net.Cut(0, 3)
		m.Run(gap)
	}
	successor := m.Add(4, late(0, 1, 2, match.OpenSeat, 4))
	m.Await(second, "the successor's state", started(successor))
	m.Net.Cut(0, 3)
	m.Await(2*second, "the successor's seat", seated(successor))
	return m, comer
}

// hostsEnds are the ways in which peer 0 goes, as a peer that it is cut off from sees them.
var hostsEnds = map[string]func(*rig.Match){
	"crash":           func(m *rig.Match) { m.Peers[0].Crash() },
	"unheard goodbye": func(m *rig.Match) { m.Peers[0].Close() },
	"heard goodbye":   func(m *rig.Match) { m.Net.Heal(); m.Peers[0].Close() },
}

func TestALatePlayerFindsASuccessorThatJoinedInRowsItLacks(t *testing.T) {
	for name, end := range hostsEnds {
		t.Run(name, func(t *testing.T) {
			m, comer := seatlessAsASuccessorJoins(t, 0)
			end(m)
			m.Run(20 * second)
			changedTo(t, []match.Peer{4}, m.Peers[2], comer)
			assert.True(t, comer.Reads())
		})
	}
}

func TestALatePlayerThatNeedsRowsFromBeforeTheSuccessorJoinedIsRefused(t *testing.T) {
	for name, end := range hostsEnds {
		t.Run(name, func(t *testing.T) {
			m, comer := seatlessAsASuccessorJoins(t, second)
			end(m)
			m.Run(20 * second)
			changedTo(t, []match.Peer{4}, m.Peers[2])
			require.ErrorIs(t, comer.Err, match.ErrRefused)
			assert.ErrorContains(t, comer.Err, "peer 4 says: it has taken over, and lacks frame")
		})
	}
}

func TestAnElectedSuccessorWaitsForALateReport(t *testing.T) {
	m := succeeded(t, rig.Lockstep, 3)
	require.NoError(t, m.Net.SetLink(2, 1, simnet.Faults{Delay: 2200 * ms}))
	m.Run(10 * second)
	m.Net.Cut(0, 1)
	m.Run(200 * ms)
	m.Peers[0].Crash()
	m.Run(15 * second)
	changedTo(t, []match.Peer{1}, m.Peers[1:]...)
}

func TestBadSuccessorsAreRefusedWithTheCause(t *testing.T) {
	m := succeeded(t, rig.Lockstep, 3)
	for want, change := range map[string]func(*match.Config){
		"without Config.Authority":    func(c *match.Config) { c.Authority = match.Authority{} },
		"peer 1 twice":                func(c *match.Config) { c.Successors = []match.Peer{1, 1} },
		"peer 7, which has no player": func(c *match.Config) { c.Successors = []match.Peer{7} },
	} {
		config := m.Peers[0].Config
		change(&config)
		_, err := lockstep.New(m.Rules.Game(), config)
		require.ErrorContains(t, err, want)
	}
	require.ErrorContains(t, m.Peers[1].Session.HandOver(), "for the authority")
	m.Peers[1].Close()
	m.Peers[2].Close()
	m.Run(second)
	require.ErrorContains(t, m.Peers[0].Session.HandOver(), "none of Config.Successors")

	m = rig.New(t, 1, rig.Lockstep, 3, link(100*ms, 0))
	m.Config.Authority = match.AuthorityAt(0)
	m.AddAll(func(p *rig.Peer) { p.Config.Successors = []match.Peer{max(p.ID, 1)} })
	m.Run(5 * second)
	require.ErrorIs(t, m.Peers[0].Err, match.ErrMismatch)
	assert.ErrorContains(t, m.Peers[0].Err, "Successors [2]")
}
