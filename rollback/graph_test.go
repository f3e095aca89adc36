package rollback_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/internal/testkit/rig"
	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/p2p/simnet"
	"github.com/framelock-go/framelock/replay"
	"github.com/framelock-go/framelock/rollback"
	"github.com/framelock-go/framelock/snapshot"
)

type (
	yard struct {
		Hero   *crate
		Crates []*crate
		Any    any
	}
	crate struct {
		X    int
		Push func(int) int
	}
)

// yardGame cannot be sent once it has spawned a crate, whose func Init does not make.
func yardGame() match.Game[yard, uint8] {
	return match.Game[yard, uint8]{
		Name: "yard/1",
		Init: func(y *yard, _ match.Setup) { y.Hero = new(crate) },
		Step: func(y *yard, t *match.Tick[uint8]) {
			for _, input := range t.Inputs {
				y.Hero.X += int(input)
			}
			if t.Frame%50 == 9 {
				y.Crates = append(y.Crates, &crate{Push: func(x int) int { return x + 1 }})
			}
			for _, c := range y.Crates {
				c.X = c.Push(c.X) + y.Hero.X%3
			}
		},
	}
}

// duo is two peers that predict wrongly on every frame.
type duo[S any] struct {
	t        *testing.T
	net      *simnet.Network
	sessions [2]*rollback.Session[S, uint8]
	errs     [2]error
}

func newDuo[S any](t *testing.T, game match.Game[S, uint8], change func(peer int, c *match.Config)) *duo[S] {
	net, err := simnet.New(1, simnet.Faults{Delay: 60 * time.Millisecond})
	require.NoError(t, err)
	d := &duo[S]{t: t, net: net}
	for peer := range d.sessions {
		config := match.Config{Players: []match.Peer{0, 1}, Transport: net.Transport(match.Peer(peer)), InputDelay: match.FixedDelay(0)}
		if change != nil {
			change(peer, &config)
		}
		d.sessions[peer], err = rollback.New(game, config)
		require.NoError(t, err)
	}
	return d
}

func (d *duo[S]) run(frames int) {
	for range frames {
		d.net.Advance(time.Second / 60)
		for peer, s := range d.sessions {
			_, d.errs[peer] = s.Update(d.net.Now(), func(player int, frame int64) uint8 { return uint8(frame) * uint8(3+player) })
		}
	}
}

func (d *duo[S]) play(frames int) {
	d.run(frames)
	require.NoError(d.t, errors.Join(d.errs[:]...))
}

func TestTheRenderersPointersOutliveRollbacksAndCopiesAreDeep(t *testing.T) {
	inits, game := 0, yardGame()
	game.Init = func(y *yard, _ match.Setup) {
		inits++
		y.Hero = new(crate)
	}
	d := newDuo(t, game, nil)
	d.play(40)
	s, initsAtTheStart := d.sessions[0], inits
	hero, before := s.State().Hero, s.State().Hero.X
	d.play(1)
	require.Positive(t, s.Stats().Rollbacks)
	assert.Same(t, hero, s.State().Hero)

	previous, _ := s.Previous()
	frame, confirmed := s.Confirmed()
	require.Less(t, frame, s.Frame()-1)
	assert.NotSame(t, hero, previous.Hero)
	assert.NotSame(t, previous.Hero, confirmed.Hero)
	assert.Less(t, confirmed.Hero.X, before)
	assert.Less(t, previous.Hero.X, hero.X)
	assert.NotNil(t, previous.Crates[0].Push)
	assert.Equal(t, initsAtTheStart, inits, "Init ran in mid-match")
}

func TestAStateThatCannotBeSentPlaysAndItsReplaySeeksByStepping(t *testing.T) {
	var file bytes.Buffer
	d := newDuo(t, yardGame(), func(peer int, c *match.Config) {
		if peer == 0 {
			c.Record, c.KeyFrameEvery = &file, 60
		}
	})
	d.play(200)
	require.ErrorContains(t, d.sessions[0].Save(io.Discard), "Crates[0].Push is a func, and Init leaves none at that path")
	require.NoError(t, d.sessions[0].Close())

	r, err := replay.New(yardGame(), bytes.NewReader(file.Bytes()), int64(file.Len()))
	require.NoError(t, err)
	require.NoError(t, r.Verify())
	hashes := map[int64]snapshot.Hash{}
	require.NoError(t, r.SeekTo(0))
	for err == nil {
		hashes[r.Frame()] = r.Hash()
		_, err = r.Step()
	}
	for _, frame := range []int64{130, 5, 170, 171, 61} {
		require.NoError(t, r.SeekTo(frame))
		assert.Equal(t, hashes[frame], r.Hash(), "frame %d", frame)
	}
}

func TestWhatNeedsToSendAStateSaysSoAsEarlyAsItCan(t *testing.T) {
	repair := func(_ int, c *match.Config) { c.Repair = match.RepairFrom(0, 1) }
	game := yardGame()
	game.Snapshot = []snapshot.Rule{snapshot.Asset[crate](nil, nil)}
	_, err := rollback.New(game, match.Config{Players: []match.Peer{0}, Repair: match.RepairFrom(0, 1)})
	require.ErrorContains(t, err, "yard.Hero is an asset without a name")

	game = yardGame()
	game.Init = func(y *yard, _ match.Setup) { y.Hero, y.Any = new(crate), crate{} }
	d := newDuo(t, game, repair)
	d.run(60)
	require.ErrorContains(t, d.errs[0], "Any holds a rollback_test.crate; add a value of that type to snapshot.Types")
	assert.Equal(t, int64(-1), d.sessions[0].Frame())
}

func TestAJoinerIsToldWhatCannotBeSentAndTheOthersPlayOn(t *testing.T) {
	players := []match.Peer{0, 1, match.OpenSeat}
	d := newDuo(t, yardGame(), func(_ int, c *match.Config) {
		c.Players, c.Admit = players, func(match.Peer, bool) bool { return true }
	})
	d.play(100)
	joiner, err := rollback.New(yardGame(), match.Config{Players: []match.Peer{0, 1, 2}, Transport: d.net.Transport(2), Join: true})
	for i := 0; err == nil && i < 300; i++ {
		d.play(1)
		_, err = joiner.Update(d.net.Now(), func(int, int64) uint8 { return 0 })
	}
	require.ErrorContains(t, err, "Crates[0].Push is a func")
	before := d.sessions[0].Stats().Agreed
	d.play(60)
	assert.Greater(t, d.sessions[0].Stats().Agreed, before+50)
}

func TestWhatShowsOnlyInPlayComesOutOfUpdateWithItsPath(t *testing.T) {
	game := yardGame()
	step := game.Step
	game.Step = func(y *yard, t *match.Tick[uint8]) {
		step(y, t)
		if t.Frame == 20 {
			y.Any = []any{1, make(chan int)}
		}
	}
	d := newDuo(t, game, nil)
	d.run(60)
	require.ErrorContains(t, d.errs[0], "match: frame 21: snapshot: Any[1].(chan int) is a channel")
	_, confirmed := d.sessions[0].Confirmed()
	assert.Nil(t, confirmed.Any)
}

func TestCustomOnTheWholeStateIsSaveAndLoad(t *testing.T) {
	type state struct {
		Scores map[int]float64
		done   chan struct{}
	}
	game := match.Game[state, uint8]{
		Init: func(s *state, _ match.Setup) { s.Scores, s.done = map[int]float64{}, make(chan struct{}) },
		Step: func(s *state, t *match.Tick[uint8]) { s.Scores[int(t.Inputs[0]%7)] += float64(t.Inputs[1]) },
		Snapshot: []snapshot.Rule{snapshot.Custom(
			func(dst []byte, s *state) []byte {
				data, _ := json.Marshal(s)
				return append(dst, data...)
			},
			func(s *state, data []byte) error {
				clear(s.Scores)
				return json.Unmarshal(data, s)
			})},
	}
	d := newDuo(t, game, nil)
	d.play(100)
	assert.Greater(t, d.sessions[0].Stats().Agreed, int64(50))
	previous, _ := d.sessions[0].Previous()
	assert.NotNil(t, previous.done, "a copy is loaded into what Init made")
	assert.NoError(t, rollback.SyncTrial[state, uint8]{Game: game, Frames: 50}.Run())
}

func TestOnlyPeersThatComputeFloatsAlikePlay(t *testing.T) {
	plain := match.Game[int, uint8]{Step: func(*int, *match.Tick[uint8]) {}}
	floating := plain
	floating.Snapshot = []snapshot.Rule{snapshot.Floats()}
	var file bytes.Buffer
	d := newDuo(t, floating, func(peer int, c *match.Config) {
		if peer == 0 {
			c.Record = &file
		}
	})
	d.play(30)
	info, err := replay.ReadInfo(bytes.NewReader(file.Bytes()), int64(file.Len()))
	require.NoError(t, err)
	assert.Regexp(t, `^(un)?fused, math [0-9a-f]{8}, conversions [0-9a-f]{8}$`, info.Floats)

	d = newDuo(t, floating, nil)
	d.sessions[1], err = rollback.New(plain, match.Config{Players: []match.Peer{0, 1}, Transport: d.net.Transport(1)})
	require.NoError(t, err)
	d.run(60)
	require.ErrorIs(t, d.errs[0], match.ErrMismatch)
	assert.ErrorContains(t, d.errs[0], "only one of them has the rule snapshot.Floats")
}

func TestTheSyncTestPassesSoundGraphs(t *testing.T) {
	require.NoError(t, rollback.SyncTrial[yard, uint8]{Game: yardGame(), Frames: 100}.Run())
	require.NoError(t, rollback.SyncTrial[rig.Graph, rig.Pad]{Game: rig.GraphGame(rig.Rules{}.Game(), nil), Frames: 100}.Run())
}

func TestTheSyncTestFindsFaultsInGraphs(t *testing.T) {
	captured := func(y *yard) {
		calls := 0
		y.Crates = append(y.Crates, &crate{Push: func(int) int {
			calls++
			return calls
		}})
	}
	mapOrder := func(y *yard) {
		y.Crates = append(y.Crates, &crate{Push: func(x int) int {
			for key := range map[int]bool{1: true, 2: true, 3: true, 4: true} {
				x = x*5 + key
			}
			return x
		}})
	}
	for fault, spawn := range map[rollback.SyncFault]func(*yard){rollback.HiddenState: captured, rollback.Unrepeatable: mapOrder} {
		for _, inInit := range []bool{true, false} {
			game := yardGame()
			step := game.Step
			game.Init = func(y *yard, _ match.Setup) {
				y.Hero = new(crate)
				if inInit {
					spawn(y)
				}
			}
			game.Step = func(y *yard, t *match.Tick[uint8]) {
				if t.Frame == 3 && !inInit {
					spawn(y)
				}
				step(y, t)
			}
			var found *rollback.SyncError
			require.ErrorAs(t, rollback.SyncTrial[yard, uint8]{Game: game, Frames: 100}.Run(), &found)
			assert.Equal(t, fault, found.Fault, "%v", found)
			assert.Equal(t, "Crates[0].X", found.Differences[0].Path)
		}
	}
}

func TestAValueThatNestsTooDeeplyIsAnErrorAndNoPanic(t *testing.T) {
	type plan struct{ Then []plan }
	d := newDuo(t, match.Game[[]plan, uint8]{Commands: []any{plan{}}, Step: func(s *[]plan, t *match.Tick[uint8]) {
		for _, c := range t.Commands {
			*s = append(*s, c.Value.(plan))
		}
	}}, nil)
	var deepest plan
	for range 1000 {
		deepest = plan{[]plan{deepest}}
	}
	require.ErrorIs(t, d.sessions[0].Send(0, plan{[]plan{deepest}}), match.ErrTooLarge)
	require.NoError(t, d.sessions[0].Send(0, deepest))
	d.run(60)
	assert.ErrorContains(t, d.errs[0], "slices nest more than 1000 deep")
}
