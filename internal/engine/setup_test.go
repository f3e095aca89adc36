package engine_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/internal/network/wire"
	"github.com/framelock-go/framelock/internal/testkit/rig"
	"github.com/framelock-go/framelock/lockstep"
	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/p2p/simnet"
	"github.com/framelock-go/framelock/rollback"
	"github.com/framelock-go/framelock/snapshot"
)

func TestNewNamesWhatIsWrongWithAConfig(t *testing.T) {
	network, err := simnet.New(1, simnet.Faults{})
	require.NoError(t, err)
	for want, change := range map[string]func(*match.Config){
		"Config.Players is empty":             func(c *match.Config) { c.Players = nil },
		"over the limit of 256":               func(c *match.Config) { c.Players = make([]match.Peer, 257) },
		"-1 frames is negative":               func(c *match.Config) { c.InputDelay = match.FixedDelay(-1) },
		"241 frames is over the limit":        func(c *match.Config) { c.InputDelay = match.FixedDelay(241) },
		"Config.TickRate is -5":               func(c *match.Config) { c.TickRate = -5 },
		"Config.HashEvery is 601":             func(c *match.Config) { c.HashEvery = 601 },
		"Config.Timeout is negative":          func(c *match.Config) { c.Timeout = -1 },
		"Config.MaxSteps is negative":         func(c *match.Config) { c.MaxSteps = -1 },
		"Config.WatchDelay is 16m40s":         func(c *match.Config) { c.WatchDelay = 1000 * second },
		"Config.Choices names player 1":       func(c *match.Config) { c.Choices = map[int]string{1: "Ken"} },
		"Config.Choices[0] is 2000":           func(c *match.Config) { c.Choices = map[int]string{0: strings.Repeat("x", 2000)} },
		"peer 0, which is not in":             func(c *match.Config) { c.Players = []match.Peer{1, 2} },
		"trusts peer 7":                       func(c *match.Config) { c.Repair = match.RepairFrom(7, 1) },
		"peer 1 is in both":                   func(c *match.Config) { c.Watchers = []match.Peer{1} },
		"Config.StartState is not a state of": func(c *match.Config) { c.StartState = []byte{1} },
	} {
		config := match.Config{Transport: network.Transport(0), Players: []match.Peer{0, 1}}
		change(&config)
		_, err := lockstep.New(rig.Rules{}.Game(), config)
		require.ErrorContains(t, err, want)
		_, err = rollback.New(rig.Rules{}.Game(), config)
		require.ErrorContains(t, err, want)
	}
}

func newError[S, I any](commands ...any) error {
	_, err := rollback.New(match.Game[S, I]{Step: func(*S, *match.Tick[I]) {}, Commands: commands}, match.Config{Players: []match.Peer{0}})
	return err
}

func TestNewNamesWhatIsWrongWithAGame(t *testing.T) {
	type unit struct{ Speed float64 }
	type world struct{ Units []unit }
	solo := match.Config{Players: []match.Peer{0}}
	_, err := lockstep.New(match.Game[int, int]{}, solo)
	require.ErrorContains(t, err, "Step")
	require.ErrorContains(t, newError[world, int](), "Units[].Speed is a float64")
	require.ErrorContains(t, newError[int, [65]byte](), "65 bytes")
	require.ErrorContains(t, newError[int, string](), "fixed size")
	require.ErrorContains(t, newError[int, int](unit{}), "Speed is a float64")
	require.NoError(t, newError[struct{}, struct{}]())
	_, err = rollback.New(rig.Rules{}.Game(), solo, rollback.Window(-1))
	require.ErrorContains(t, err, "Window(-1)")
	_, err = lockstep.New(rig.Rules{}.Game(), solo, lockstep.DelayLimit(-1))
	require.ErrorContains(t, err, "DelayLimit(-1)")
}

func TestUnequalSetUpsAreRefusedEverywhereAndToldWhich(t *testing.T) {
	codec, err := snapshot.NewCodec[rig.World]()
	require.NoError(t, err)
	for want, change := range map[string]func(*rig.Peer){
		"Game.Name":         func(p *rig.Peer) { p.Game.Name = "rig/2" },
		"the mode":          func(p *rig.Peer) { p.Mode = rig.Lockstep },
		"Game.Commands":     func(p *rig.Peer) { p.Game.Commands = []any{rig.Stop{}, rig.Order{}} },
		"Config.TickRate":   func(p *rig.Peer) { p.Config.TickRate = 30 },
		"Config.Seed":       func(p *rig.Peer) { p.Config.Seed = 0 },
		"Config.Settings":   func(p *rig.Peer) { p.Config.Settings = strings.Repeat("stage ", 100) },
		"Config.HashEvery":  func(p *rig.Peer) { p.Config.HashEvery = 2 },
		"Config.Repair":     func(p *rig.Peer) { p.Config.Repair = match.RepairFromMajority(1) },
		"Config.HoldSeats":  func(p *rig.Peer) { p.Config.HoldSeats = second },
		"Config.Authority":  func(p *rig.Peer) { p.Config.Authority = match.AuthorityAt(1) },
		"Config.Players":    func(p *rig.Peer) { p.Config.Players[0], p.Config.Players[1] = 1, 0 },
		"Config.StartState": func(p *rig.Peer) { p.Config.StartState = codec.Append(nil, &rig.World{}) },
	} {
		for seed := range uint64(10) {
			m := rig.New(t, seed, rig.Rollback, 2+int(seed%2), link(80*ms, 0.2))
			m.AddAll(func(p *rig.Peer) {
				if p.ID == 1 {
					change(p)
				}
			})
			m.End(5 * second)
			for _, p := range m.Peers {
				require.ErrorIs(t, p.Err, match.ErrMismatch, "seed %d", seed)
				require.ErrorContains(t, p.Err, want, "seed %d", seed)
				require.Equal(t, int64(-1), p.Session.Frame(), "seed %d", seed)
			}
		}
	}
}

func TestAnotherLayoutIsRefused(t *testing.T) {
	m := rig.New(t, 1, rig.Rollback, 2, link(20*ms, 0))
	other, err := rollback.New(match.Game[int, rig.Pad]{Name: "rig/1", Step: func(*int, *match.Tick[rig.Pad]) {}},
		match.Config{Transport: m.Net.Transport(1), Players: m.Config.Players})
	require.NoError(t, err)
	p := m.Add(0)
	p.Updated = func() { _, err = other.Update(m.Net.Now(), nil) }
	m.End(5 * second)
	require.ErrorContains(t, p.Err, "the state's layout")
}

func TestAnotherVersionOfTheProtocolIsNamed(t *testing.T) {
	m := rig.New(t, 1, rig.Rollback, 2, link(20*ms, 0))
	p := m.Add(0)
	require.NoError(t, m.Net.Transport(1).Send(0, wire.Seal([]byte{wire.KindHello, 'F', 'L', 1, 9, 9}, 0)))
	m.End(second)
	require.ErrorIs(t, p.Err, match.ErrMismatch)
	require.ErrorContains(t, p.Err, "peer 1 speaks version 1")
}

func TestChoicesAndADrawnSeedReachInitEverywhere(t *testing.T) {
	var seeds []uint64
	for seed := range uint64(2) {
		m := rig.New(t, seed, rig.Lockstep, 2, link(80*ms, 0.2))
		m.Config.Players, m.Config.Seed, m.Config.Settings = []match.Peer{1, 0, 1}, 0, "harbour"
		var setups [2]match.Setup
		m.AddAll(func(p *rig.Peer) {
			p.Config.Choices = []map[int]string{{1: "blue"}, {0: "red", 2: "green"}}[p.ID]
			p.Game.Init = func(_ *rig.World, setup match.Setup) { setups[p.ID] = setup }
		})
		m.Start()
		assert.Equal(t, match.Setup{Players: 3, Seed: setups[1].Seed, Settings: "harbour", Choices: []string{"red", "blue", "green"}}, setups[0])
		assert.Equal(t, setups[0], setups[1])
		seeds = append(seeds, setups[0].Seed)
	}
	assert.NotEqual(t, seeds[0], seeds[1])
}

func TestAPlayerWhoNeverComesIsNamed(t *testing.T) {
	m := rig.New(t, 1, rig.Lockstep, 3, link(20*ms, 0))
	m.Add(0)
	m.Add(1)
	m.Run(59 * second)
	require.NoError(t, m.Peers[0].Err)
	assert.Equal(t, []match.Peer{2}, m.Peers[0].Session.Stats().WaitingFor)
	m.End(2 * second)
	require.ErrorIs(t, m.Peers[0].Err, match.ErrTimeout)
	require.ErrorContains(t, m.Peers[0].Err, "peers [2] did not come")
}

func TestALevelMayLoadForLongerThanTheTimeout(t *testing.T) {
	inBothModes(t, func(t *testing.T, mode rig.Mode) {
		m := rig.New(t, 1, mode, 2, link(40*ms, 0))
		m.Rules.Frames = 100
		m.AddAll()
		m.Await(second, "the start", func() bool { return m.Peers[1].Session.Frame() == 0 })
		m.Peers[1].Sleep(40 * second)
		equalsPlainLoop(t, m)
	})
}

func TestAPlayerWhoLeavesBeforeTheStartIsNotAwaitedForLong(t *testing.T) {
	m := rig.New(t, 1, rig.Lockstep, 3, link(20*ms, 0))
	m.Add(0)
	m.Add(1)
	m.Run(second)
	m.Peers[1].Close()
	m.End(11 * second)
	require.ErrorIs(t, m.Peers[0].Err, match.ErrTimeout)
	require.ErrorContains(t, m.Peers[0].Err, "peer 1 left before the start")
}
