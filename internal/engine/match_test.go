package engine_test

import (
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/internal/testkit/rig"
	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/p2p/simnet"
	"github.com/framelock-go/framelock/rollback"
)

func TestAThousandLossyMatchesEqualAPlainLoop(t *testing.T) {
	inBothModes(t, func(t *testing.T, mode rig.Mode) {
		for seed := range times(1000) {
			faults := simnet.Faults{Delay: time.Duration(seed%100) * ms, Jitter: 15 * ms, Loss: float64(seed%31) / 100, Repeat: 0.05, Reorder: 0.1}
			m := rig.New(t, seed, mode, 2, faults)
			m.Rules.Frames = 120
			m.AddAll(outOfPhase(m), func(p *rig.Peer) { p.CloseAtFinish = true })
			equalsPlainLoop(t, m)
			m.Must(len(rig.EventsOf[match.Left](m.Peers[0]))+len(rig.EventsOf[match.Left](m.Peers[1])) == 0, "closing at the finish looked like a forfeit")
			m.Must(len(m.Peers[0].Session.Stats().Peers) == 1, "the last stats lack the other peer")
		}
	})
}

func TestALocalGameNeedsNoTransport(t *testing.T) {
	inBothModes(t, func(t *testing.T, mode rig.Mode) {
		m := rig.New(t, 1, mode, 3, simnet.Faults{})
		m.Rules.Frames = 100
		p := m.Add(0, func(p *rig.Peer) { p.Config.Transport = nil })
		equalsPlainLoop(t, m)
		assert.Equal(t, 100, p.Steps)
		assert.Zero(t, p.Session.Stats().Delay)
	})
}

func TestAWrongGuessIsCorrectedWhileTheWindowIsFull(t *testing.T) {
	m := rig.New(t, 1, rig.Rollback, 2, link(20*ms, 0))
	m.Rules.Frames = 200
	m.Pad = func(player int, frame int64) rig.Pad { return rig.Pad{Stick: int8(frame) * int8(player)} }
	m.AddAll(delay(0))
	m.Start()
	m.Run(second)
	m.Net.Cut(1, 0)
	m.Run(second)
	p := m.Peers[0]
	full := p.Confirmed
	require.Equal(t, full+8, p.Session.Frame())
	m.Net.Heal()
	m.Await(second, "the next input", func() bool { return p.Confirmed > full })
	assert.Equal(t, 8, p.Session.Corrected())
	equalsPlainLoop(t, m)
}

func TestLongLinksAndWideInputsRaiseNoFalseAlarm(t *testing.T) {
	type wide [32]byte
	game := match.Game[uint64, wide]{Step: func(sum *uint64, tick *match.Tick[wide]) {
		for _, input := range tick.Inputs {
			for _, b := range input {
				*sum = *sum*31 + uint64(b)
			}
		}
	}}
	read := func(player int, frame int64) (input wide) {
		for i := range input {
			input[i] = byte(int(frame)*(i+1) + player)
		}
		return input
	}
	network, err := simnet.New(1, link(300*ms, 0))
	require.NoError(t, err)
	var sessions [2]match.Session[uint64, wide]
	for i := range sessions {
		sessions[i], err = rollback.New(game, match.Config{Transport: network.Transport(match.Peer(i)), Players: []match.Peer{0, 1}, InputDelay: match.FixedDelay(10)})
		require.NoError(t, err)
	}
	for range 1260 {
		network.Advance(second / 60)
		for _, s := range sessions {
			_, err := s.Update(network.Now(), read)
			require.NoError(t, err)
		}
	}
	for _, s := range sessions {
		assert.Greater(t, s.Stats().Agreed, int64(1190))
		assert.Zero(t, s.Stats().Stalls)
	}
}

func TestEdgeSettingsJustWork(t *testing.T) {
	inBothModes(t, func(t *testing.T, mode rig.Mode) {
		for _, delays := range [][2]int{{0, 0}, {0, 7}, {match.MaxDelay, 1}} {
			for _, window := range []int{0, 1, match.MaxDelay} {
				m := rig.New(t, 1, mode, 2, link(60*ms, 0.1))
				m.Rules.Frames = 300
				m.AddAll(func(p *rig.Peer) { p.Window, p.Config.InputDelay = window, match.FixedDelay(delays[p.ID]) })
				equalsPlainLoop(t, m)
				if window == 0 || mode == rig.Lockstep {
					assert.Equal(t, 300, m.Peers[0].Steps, "nothing is predicted, so each frame is stepped once")
				}
			}
		}
	})
}

func TestARematchTakesNothingOldForNew(t *testing.T) {
	inBothModes(t, func(t *testing.T, mode rig.Mode) {
		m := rig.New(t, 1, mode, 2, simnet.Faults{Delay: 40 * ms, Repeat: 0.3, Reorder: 0.3})
		m.Rules.Frames = 100
		var old [2][][]byte
		m.AddAll(func(p *rig.Peer) {
			p.CloseAtFinish = true
			tapped(func(_ match.Peer, packet []byte) bool {
				old[p.ID] = append(old[p.ID], slices.Clone(packet))
				return true
			})(p)
		})
		equalsPlainLoop(t, m)

		m.Peers = nil
		m.Pad = func(player int, frame int64) rig.Pad { return rig.PadAt(2, player, frame) }
		m.AddAll(func(p *rig.Peer) {
			p.Updated = func() {
				_ = p.Config.Transport.Send(1-p.ID, old[p.ID][m.Rand.IntN(len(old[p.ID]))])
			}
		})
		equalsPlainLoop(t, m)
		assert.Positive(t, m.Peers[0].Session.Stats().Discarded.Foreign)
	})
}

func TestTheCallerMayReuseItsMemory(t *testing.T) {
	inBothModes(t, func(t *testing.T, mode rig.Mode) {
		m := playing(t, mode, 2, link(100*ms, 0.1), nil)
		p := m.Peers[0]
		p.Config.Players[1] = 77
		data := []byte("attack")
		require.NoError(t, p.Session.Send(0, rig.Order{Data: data}))
		copy(data, "cancel")
		finish(t, m, m.Peers...)
		last := m.Peers[1].Tick(p.Finished.Frame - 1)
		assert.Equal(t, rig.Order{Data: []byte("attack")}, last.Commands[0].Value)
	})
}

func TestThePastSharesNoMemoryWithTheLiveState(t *testing.T) {
	m := playing(t, rig.Rollback, 2, link(200*ms, 0), func(m *rig.Match) { m.Rules.Terrain = 100 })
	s := m.Peers[0].Session
	s.State().Terrain[0]++
	frame, confirmed := s.Confirmed()
	previous, _ := s.Previous()
	require.Less(t, frame, s.Frame())
	assert.Equal(t, s.State().Terrain[0]-1, confirmed.Terrain[0])
	assert.Equal(t, s.State().Terrain[0]-1, previous.Terrain[0])
}

func TestNoPacketIsOverTheLimit(t *testing.T) {
	m := rig.New(t, 1, rig.Rollback, 2, link(100*ms, 0.3))
	m.Rules.Terrain, m.Config.Repair = 200_000, match.RepairFrom(0, 1)
	largest := 0
	m.AddAll(tapped(func(_ match.Peer, packet []byte) bool { largest = max(largest, len(packet)); return true }))
	m.Start()
	for serial := range 200 {
		require.NoError(t, m.Peers[0].Session.Send(0, rig.Order{Serial: serial, Data: make([]byte, serial*9)}))
	}
	require.NoError(t, m.Peers[1].Session.Send(1, rig.Order{Data: make([]byte, 100_000)}))
	tamper(m.Peers[1], 50, func(w *rig.World) { w.Sum++ })
	finish(t, m, m.Peers...)
	assert.LessOrEqual(t, largest, match.MaxPacket)
	assert.Greater(t, largest, match.MaxPacket*9/10)
}

func TestBadPacketsAreDroppedAndCounted(t *testing.T) {
	m := rig.New(t, 1, rig.Rollback, 2, link(40*ms, 0))
	var last []byte
	m.AddAll(tapped(func(to match.Peer, packet []byte) bool {
		if to == 0 {
			last = slices.Clone(packet)
		}
		return true
	}))
	m.Start()
	m.Run(second)
	before := m.Peers[0].Session.Stats().Discarded
	damaged := slices.Clone(last)
	damaged[3]++
	for _, packet := range [][]byte{last, damaged, {0xFF, 1, 2, 3, 4, 5, 6, 7}, {1}} {
		require.NoError(t, m.Net.Transport(1).Send(0, packet))
	}
	require.NoError(t, m.Net.Transport(9).Send(0, last))
	finish(t, m, m.Peers...)
	assert.Equal(t, match.Discarded{Malformed: before.Malformed + 2, Foreign: before.Foreign + 2, Stale: before.Stale + 1}, m.Peers[0].Session.Stats().Discarded)
}

func TestAPanicInStepIsAnErrorAndAGoodbye(t *testing.T) {
	inBothModes(t, func(t *testing.T, mode rig.Mode) {
		m := playing(t, mode, 2, link(40*ms, 0), nil)
		broken, cause := m.Peers[1], errors.New("no such unit")
		broken.Forgetful = true
		tamper(broken, 101, func(*rig.World) { panic(cause) })
		m.Await(2*second, "the goodbye", func() bool { return len(rig.EventsOf[match.Left](m.Peers[0])) > 0 })
		require.ErrorIs(t, broken.Err, cause)
		require.ErrorContains(t, broken.Err, "Step panicked at frame 100")
		require.ErrorContains(t, broken.Err, "match_test.go")
		_, again := broken.Session.Update(m.Net.Now(), nil)
		assert.Equal(t, broken.Err, again)
	})
}

func TestAClosedTransportEndsTheSession(t *testing.T) {
	m := playing(t, rig.Lockstep, 2, link(40*ms, 0), nil)
	require.NoError(t, m.Net.Transport(0).Close())
	m.Run(100 * ms)
	require.ErrorContains(t, m.Peers[0].Err, "the transport failed")
}

func TestAClosedSessionSaysSo(t *testing.T) {
	m := playing(t, rig.Rollback, 2, link(40*ms, 0), nil)
	s := m.Peers[0].Session
	require.NoError(t, s.Close())
	require.NoError(t, s.Close())
	_, err := s.Update(m.Net.Now(), nil)
	require.ErrorIs(t, err, match.ErrClosed)
	require.ErrorIs(t, s.Send(0, rig.Stop{}), match.ErrClosed)
}

func TestAPredictedFinishIsNotSteppedPastAndMayBeTakenBack(t *testing.T) {
	m := rig.New(t, 1, rig.Rollback, 2, link(200*ms, 0))
	m.Rules.Frames = 200
	m.Pad = func(player int, frame int64) rig.Pad { return rig.Pad{Fire: player == 1 && frame == 99} }
	predicted := false
	m.AddAll(delay(0), func(p *rig.Peer) {
		step := p.Game.Step
		p.Game.Step = func(w *rig.World, tick *match.Tick[rig.Pad]) {
			if step(w, tick); tick.Frame == 100 && tick.Inputs[1].Fire {
				predicted = true
				tick.Finish()
			}
		}
	})
	m.Await(5*second, "frame 99", func() bool { return m.Peers[1].Session.Frame() == 100 })
	m.Peers[1].Sleep(500 * ms) // so that its Fire is what the other guesses for frame 100
	m.Run(450 * ms)
	assert.True(t, predicted)
	assert.Equal(t, int64(101), m.Peers[0].Session.Frame())
	equalsPlainLoop(t, m)
}

func TestAGameMayPredictForItself(t *testing.T) {
	rollbacks := func(predict func(rig.Pad, int) rig.Pad) int64 {
		m := rig.New(t, 1, rig.Rollback, 2, link(100*ms, 0))
		m.Rules.Frames = 100
		m.Pad = func(_ int, frame int64) rig.Pad { return rig.Pad{Stick: int8(frame)} }
		m.AddAll(delay(0), func(p *rig.Peer) { p.Game.Predict = predict })
		equalsPlainLoop(t, m)
		return m.Peers[0].Session.Stats().Rollbacks
	}
	assert.Greater(t, rollbacks(nil), int64(90))
	assert.LessOrEqual(t, rollbacks(func(last rig.Pad, ahead int) rig.Pad { return rig.Pad{Stick: last.Stick + int8(ahead)} }), int64(1))
}

func TestARematchThatMayJoinDoesNotMeetTheLastMatch(t *testing.T) {
	inEveryShape(t, func(t *testing.T, mode rig.Mode, shape func(*rig.Match)) {
		for seed := range times(100) {
			m := rig.New(t, seed, mode, 2, link(60*ms, 0.4))
			shape(m)
			m.Rules.Frames, m.Config.Join = 20, true
			m.AddAll(outOfPhase(m), func(p *rig.Peer) {
				p.Updated = func() {
					if p.Finished != nil {
						p.Close()
						m.Add(p.ID, func(next *rig.Peer) { next.Config.Settings = "the second stage" })
					}
				}
			})
			m.End(60 * second)
			m.Agree(m.Peers[2:]...)
		}
	})
}

func TestAPanicInAdmitIsAnError(t *testing.T) {
	m := playing(t, rig.Lockstep, 2, link(40*ms, 0), func(m *rig.Match) { m.Config.Admit = func(match.Peer, bool) bool { panic("no list") } })
	m.Add(9, watches(0))
	m.Run(second)
	require.ErrorContains(t, m.Peers[0].Err, "Config.Admit panicked")
}
