package engine_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/internal/testkit/rig"
	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/p2p/simnet"
	"github.com/framelock-go/framelock/snapshot"
)

const host = 1000

func hosted(m *rig.Match) { m.Config.Authority = match.AuthorityAt(host) }

func TestOneSlowClientSlowsNobodyAndKeepsItsInputs(t *testing.T) {
	inBothModes(t, func(t *testing.T, mode rig.Mode) {
		for seed := range times(3) {
			play := func(slow bool) (deepest int) {
				m := rig.New(t, seed, mode, 8, link(60*ms, 0.01))
				if hosted(m); slow {
					require.NoError(t, m.Net.SetLink(7, host, link(600*ms, 0.2)))
					require.NoError(t, m.Net.SetLink(host, 7, link(600*ms, 0.2)))
				}
				m.AddAll(outOfPhase(m))
				m.Start()
				m.Run(3 * second)
				assert.GreaterOrEqual(t, slowest(m, 30*second, m.Peers...), 59.0, "seed %d", seed)
				finish(t, m, m.Peers...)
				for _, p := range m.Peers[:7] {
					deepest = max(deepest, p.Session.Stats().DeepestRollback)
				}
				used := 0
				for frame := range m.Peers[8].Confirmed {
					if m.Peers[8].Tick(frame).Inputs[7] == m.Pad(7, frame) {
						used++
					}
				}
				share := float64(used) / float64(m.Peers[8].Confirmed)
				t.Logf("seed %d, slow %v: %.1f %% used as sent, the others' deepest rollback %d", seed, slow, 100*share, deepest)
				assert.GreaterOrEqual(t, share, 0.95, "seed %d", seed)
				return deepest
			}
			assert.LessOrEqual(t, play(true), play(false), "seed %d", seed)
		}
	})
}

func TestAHundredAndTwentyEightPlayersHoldFullSpeed(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes long under the race detector, and has no goroutine")
	}
	t.Parallel()
	m := rig.New(t, 1, rig.Rollback, 128, link(100*ms, 0.02))
	hosted(m)
	m.AddAll(outOfPhase(m), func(p *rig.Peer) { p.Forgetful = true })
	m.Start()
	m.Run(second)
	assert.GreaterOrEqual(t, slowest(m, 4*second, m.Peers...), 59.0)
	require.NoError(t, m.Peers[0].Session.Send(0, rig.Stop{}))
	m.End(5 * second)
	for _, p := range m.Peers {
		assert.Equal(t, m.Peers[128].Finished, p.Finished)
	}
	assert.NotNil(t, m.Peers[128].Finished)
}

func TestAClientWithAFastClockGainsNothing(t *testing.T) {
	m := playing(t, rig.Rollback, 2, link(60*ms, 0), hosted)
	m.Peers[1].Drift = 0.5
	m.Run(second)
	before := m.Peers[1].Confirmed
	assert.InDelta(t, 60, slowest(m, 10*second, m.Peers[0], m.Peers[2]), 0.2)
	assert.InDelta(t, 600, m.Peers[1].Confirmed-before, 3)
	finish(t, m, m.Peers...)
}

func TestTheAuthorityAmendsAndRefusesAndSaysWhy(t *testing.T) {
	inBothModes(t, func(t *testing.T, mode rig.Mode) {
		m := rig.New(t, 1, mode, 2, link(80*ms, 0))
		hosted(m)
		m.Pad = func(player int, frame int64) rig.Pad {
			return map[[2]int64]rig.Pad{{1, 100}: {Stick: 127}, {1, 110}: {Stick: -128}}[[2]int64{int64(player), frame}]
		}
		m.AddAll(func(p *rig.Peer) {
			p.Game.CheckInput = func(_ *rig.World, _ int, pad *rig.Pad) match.Verdict {
				if pad.Stick > 80 {
					pad.Stick = 80
					return match.Amend("past the rim")
				} else if pad.Stick < -80 {
					return match.Refuse("no such stick")
				}
				return match.Verdict{}
			}
			p.Game.CheckCommand = func(_ *rig.World, command *match.Command) match.Verdict {
				if _, order := command.Value.(rig.Order); order {
					return match.Refuse("not your unit")
				}
				return match.Verdict{}
			}
		})
		m.Start()
		m.Run(3 * second)
		honest, cheat := m.Peers[0], m.Peers[1]
		require.NoError(t, cheat.Session.Send(1, rig.Order{}))
		m.Run(second)
		finish(t, m, m.Peers...)

		told := rig.EventsOf[match.Overruled](cheat)
		require.Len(t, told, 3)
		assert.Equal(t, "frame 100: player 1's input was amended: past the rim", told[0].String())
		assert.Equal(t, "frame 110: player 1's input was refused: no such stick", told[1].String())
		assert.Equal(t, match.Overruled{Player: 1, Frame: told[2].Frame, Command: true, Reason: "not your unit"}, told[2])
		assert.Equal(t, rig.Pad{Stick: 80}, honest.Tick(100).Inputs[1])
		assert.Equal(t, rig.Pad{}, honest.Tick(110).Inputs[1])
		assert.Empty(t, honest.Tick(told[2].Frame).Commands)
		assert.Empty(t, rig.EventsOf[match.Overruled](honest))
		assert.Equal(t, int64(2), cheat.Session.Stats().Replaced)
	})
}

func TestALateCommandMovesToTheNextOpenFrame(t *testing.T) {
	inBothModes(t, func(t *testing.T, mode rig.Mode) {
		m := playing(t, mode, 2, link(60*ms, 0), hosted)
		m.Net.Cut(1, host)
		require.NoError(t, m.Peers[1].Session.Send(1, rig.Order{}))
		assert.GreaterOrEqual(t, slowest(m, 3*second, m.Peers[0]), 59.0)
		assert.Zero(t, m.Peers[0].Orders(1))
		m.Net.Heal()
		m.Run(second)
		assert.Equal(t, 1, m.Peers[0].Orders(1))
		finish(t, m, m.Peers...)
	})
}

func TestAClientThatBreaksTheProtocolIsToldWhyAndHarmsNobody(t *testing.T) {
	for want, cheat := range map[string]func(*rig.Peer){
		"bytes that are no input of this game": func(p *rig.Peer) { p.Session.(forger).Forge(false, 0, []byte{0b100, 0x80}) },
		"a command for another peer's player": func(p *rig.Peer) {
			p.Session.(forger).Impersonate(0)
			require.NoError(t, p.Session.Send(0, rig.Stop{}))
		},
		"inputs for frames far in the future": func(p *rig.Peer) {
			for range 100_000 {
				p.Session.(forger).Forge(false, 0, nil)
			}
		},
		"commands faster than the limit": func(p *rig.Peer) {
			row := []byte{0}
			for range 200 {
				row = append(row, 9, 1, 0, 0) // a Stop from player 1
			}
			p.Session.(forger).Forge(false, 0, row)
		},
	} {
		m := playing(t, rig.Rollback, 2, link(60*ms, 0), hosted)
		cheat(m.Peers[1])
		assert.GreaterOrEqual(t, slowest(m, 3*second, m.Peers[0]), 59.0, want)
		require.ErrorIs(t, m.Peers[1].Err, match.ErrDropped, want)
		require.ErrorContains(t, m.Peers[1].Err, want)
		assert.Zero(t, m.Peers[0].Session.Stats().Stalls, want)
		finish(t, m, m.Peers[0], m.Peers[2])
	}
}

func TestTheAuthorityBlamesTheClientAndPlaysOn(t *testing.T) {
	m := playing(t, rig.Rollback, 2, link(60*ms, 0), hosted)
	tamper(m.Peers[1], 100, func(w *rig.World) { w.Sum++ })
	m.Run(3 * second)
	require.ErrorIs(t, m.Peers[1].Err, match.ErrDesync)
	assert.Equal(t, []match.Peer{1}, onlyDesync(m, m.Peers[2]).Odd)
	assert.Equal(t, []match.Peer{1}, onlyDesync(m, m.Peers[1]).Odd)
	finish(t, m, m.Peers[0], m.Peers[2])
}

func TestOnlyTheAuthorityRemovesAPlayer(t *testing.T) {
	m := playing(t, rig.Lockstep, 2, link(60*ms, 0), hosted)
	require.Error(t, m.Peers[1].Session.Drop(0))
	require.NoError(t, m.Peers[2].Session.Drop(1))
	finish(t, m, m.Peers[0], m.Peers[2])
	require.ErrorIs(t, m.Peers[1].Err, match.ErrDropped)
	assert.Len(t, leavers(m.Peers[0]), 1)
}

func TestAMatchGoesOnUnderAnotherHostFromAConfirmedState(t *testing.T) {
	inBothModes(t, func(t *testing.T, mode rig.Mode) {
		m := playing(t, mode, 2, link(60*ms, 0.05), hosted)
		m.Peers[2].Crash()
		m.End(11 * second)
		require.ErrorIs(t, m.Peers[0].Err, match.ErrAuthorityLost)
		require.ErrorIs(t, m.Peers[1].Err, match.ErrAuthorityLost)

		codec, err := snapshot.NewCodec[rig.World]()
		require.NoError(t, err)
		frame, state := m.Peers[1].Session.Confirmed()
		require.Positive(t, frame)
		m.Peers, m.Config.Authority, m.Config.StartState = nil, match.AuthorityAt(1), codec.Append(nil, state)
		m.AddAll()
		m.Start()
		finish(t, m, m.Peers...)
		assert.Equal(t, frame+m.Peers[0].Finished.Frame, m.Peers[0].Session.State().Frame)
	})
}

func TestTheFinishWaitsForAClientWhoseDelayIsLongerThanTheTimeout(t *testing.T) {
	m := rig.New(t, 1, rig.Lockstep, 2, link(60*ms, 0))
	m.Rules.Frames, m.Config.Timeout, m.Config.Authority = 400, 2*second, match.AuthorityAt(0)
	m.Add(0)
	m.Add(1, delay(match.MaxDelay))
	m.End(30 * second)
	m.Agree(m.Peers...)
}

func TestAClientThatAwaitsARepairFromALostHostEnds(t *testing.T) {
	m := playing(t, rig.Lockstep, 2, link(200*ms, 0), func(m *rig.Match) { hosted(m); m.Config.Repair = match.RepairFromMajority(1) })
	tamper(m.Peers[1], 100, func(w *rig.World) { w.Sum++ })
	m.Await(5*second, "the hash", func() bool { return m.Peers[2].Confirmed >= 104 })
	m.Peers[2].Crash()
	m.End(60 * second)
	require.ErrorIs(t, m.Peers[1].Err, match.ErrAuthorityLost)
}

func TestClientsLoadTheirLevelsWhileTheAuthorityLoadsItsOwn(t *testing.T) {
	for seed := range uint64(8) {
		m := rig.New(t, seed, rig.Lockstep, 3, simnet.Faults{Delay: 10 * ms, Jitter: 10 * ms})
		m.Config.Authority = match.AuthorityAt(0)
		m.AddAll(func(p *rig.Peer) { p.InitTime = 5 * second })
		m.Run(second)
		for _, p := range m.Peers {
			assert.Len(t, rig.EventsOf[match.Started](p), 1, "seed %d, peer %d", seed, p.ID)
		}
	}
}
