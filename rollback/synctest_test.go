package rollback_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/fixedpoint"
	"github.com/framelock-go/framelock/internal/testkit/rig"
	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/p2p/simnet"
	"github.com/framelock-go/framelock/replay"
	"github.com/framelock-go/framelock/rollback"
	"github.com/framelock-go/framelock/snapshot"
)

type farm struct {
	Frame, Score int64
	Dice         fixedpoint.Rand
	Rows, Alias  []int32

	cache *int64 `snapshot:"-"`
}

type (
	farmTick  = match.Tick[rig.Pad]
	farmTrial = rollback.SyncTrial[farm, rig.Pad]
)

func farmGame(step func(*farm, *farmTick)) match.Game[farm, rig.Pad] {
	return match.Game[farm, rig.Pad]{Name: "farm/1", Step: func(f *farm, t *farmTick) {
		f.Frame++
		step(f, t)
	}}
}

// at100 runs only the step that leads to state 100.
func at100(step func(*farm, *farmTick)) match.Game[farm, rig.Pad] {
	return farmGame(func(f *farm, t *farmTick) {
		if f.Frame == 100 {
			step(f, t)
		}
	})
}

// lazyCache keeps a copy of Frame that is right in a fresh state, and stale after a rollback.
func lazyCache(f *farm, _ *farmTick) {
	if f.cache == nil {
		f.cache = new(f.Frame - 1)
	}
	*f.cache++
	f.Score = *f.cache
}

func requireFault(t *testing.T, err error, fault rollback.SyncFault, frame int64, path string) {
	t.Helper()
	var found *rollback.SyncError
	require.ErrorAs(t, err, &found)
	assert.Equal(t, fault, found.Fault, "%v", err)
	assert.Equal(t, frame, found.Frame, "%v", err)
	require.NotEmpty(t, found.Differences)
	assert.Contains(t, found.Differences[0].Path, path)
}

func TestTheSyncTestTellsFaultsApart(t *testing.T) {
	var counter, speed, last, flips int64
	shared := []int32{0}
	with := func(game match.Game[farm, rig.Pad], init func(*farm), restored func(*farm)) match.Game[farm, rig.Pad] {
		if game.Restored = restored; init != nil {
			game.Init = func(f *farm, _ match.Setup) { init(f) }
		}
		return game
	}
	for name, c := range map[string]struct {
		game  match.Game[farm, rig.Pad]
		fault rollback.SyncFault
		frame int64
		path  string
	}{
		"global random numbers": {at100(func(f *farm, _ *farmTick) { f.Score = rand.Int64() }), rollback.Unrepeatable, 100, "Score"},
		"a package counter":     {at100(func(f *farm, _ *farmTick) { counter++; f.Score = counter }), rollback.Unrepeatable, 100, "Score"},
		"an effect that varies": {at100(func(_ *farm, t *farmTick) { t.Emit(rand.Int64()) }), rollback.Unrepeatable, 100, "Tick.Effects"},
		"a finish that varies": {at100(func(_ *farm, t *farmTick) {
			if flips++; flips%2 == 0 {
				t.Finish()
			}
		}), rollback.Unrepeatable, 100, "Tick.Finish"},
		"an Init that varies": {with(at100(nil), func(f *farm) { f.Score = rand.Int64() }, nil), rollback.Unrepeatable, 0, "Score"},
		"an Init that shares its table": {
			with(at100(func(f *farm, _ *farmTick) { f.Rows[0]++ }), func(f *farm) { f.Rows = shared }, nil), rollback.Unrepeatable, 0, "Rows[0]",
		},

		"the last frame's value in a package variable": {farmGame(func(f *farm, _ *farmTick) {
			if f.Frame == 100 {
				f.Score = last
			}
			last = f.Frame
		}), rollback.HiddenState, 100, "Score"},
		"a package variable that only a rollback shows": {farmGame(func(f *farm, _ *farmTick) {
			if f.Frame == 100 {
				speed = 2
			}
			f.Score += speed
		}), rollback.HiddenState, 93, "Score"},
		"a field left out of the snapshot": {farmGame(func(f *farm, _ *farmTick) {
			if f.Frame == 50 {
				f.cache = new(int64(7))
			}
			if f.Frame == 100 && f.cache != nil {
				f.Score = *f.cache
			}
		}), rollback.HiddenState, 100, "Score"},
		"a cache that a restore leaves nil": {farmGame(func(f *farm, _ *farmTick) {
			if f.Frame == 1 {
				f.cache = new(int64)
			}
			f.Score = *f.cache
		}), rollback.HiddenState, 2, "Step"},
		"a cache that a rollback leaves stale": {farmGame(lazyCache), rollback.HiddenState, 1, "Score"},
		"slices that share memory": {
			with(at100(func(f *farm, _ *farmTick) { f.Rows[0]++ }), func(f *farm) { f.Rows = []int32{0}; f.Alias = f.Rows }, nil),
			rollback.HiddenState, 100, "Alias[0]",
		},

		"a Restored that writes": {with(at100(nil), nil, func(f *farm) { f.Score++ }), rollback.ChangedBetweenSteps, 0, "Score"},
	} {
		t.Run(name, func(t *testing.T) { requireFault(t, farmTrial{Game: c.game}.Run(), c.fault, c.frame, c.path) })
	}
}

func TestTheOrderOfASmallMapIsNotTakenForHiddenState(t *testing.T) {
	game := farmGame(func(f *farm, _ *farmTick) {
		for f.Score = range map[int64]bool{1: true, 2: true} { //nolint:revive // the last key is the point
		}
	})
	for range 20 {
		var found *rollback.SyncError
		require.ErrorAs(t, farmTrial{Game: game}.Run(), &found)
		require.Equal(t, rollback.Unrepeatable, found.Fault)
	}
}

func TestACacheThatRestoredRebuildsPassesTheSyncTest(t *testing.T) {
	game := farmGame(lazyCache)
	game.Restored = func(f *farm) { f.cache = nil }
	rollback.SyncTest(t, game)
}

type fatalLog struct{ text string }

func (*fatalLog) Helper()             {}
func (l *fatalLog) Fatal(args ...any) { l.text += fmt.Sprint(args...) }

func TestSyncTestFailsItsTestWithTheFrameTheFieldAndTheRemedy(t *testing.T) {
	var log fatalLog
	rollback.SyncTest(&log, farmGame(lazyCache))
	assert.Equal(t, "sync test: frame 1: state is kept outside the snapshot: Score is 1 as played and 2 after a restore; "+
		`look for a package variable, a variable that a closure captured, a field tagged snapshot:"-" that Game.Restored does not rebuild, or slices that share memory`+
		"\n(the inputs were generated from seed 0; SyncTrial.Input gives your own)", log.text)
}

func TestGeneratedPlayUsesEveryCommandAndOutlastsAResignation(t *testing.T) {
	game := rig.Rules{}.Game()
	step, seen, longest, draws := game.Step, map[string]bool{}, int64(0), 0
	game.Step = func(w *rig.World, t *match.Tick[rig.Pad]) {
		step(w, t)
		longest = max(longest, w.Frame)
		seen[fmt.Sprint(t.Inputs[2].Stick < 0, t.Inputs[2].Fire)] = true
		for _, command := range t.Commands {
			seen[fmt.Sprintf("%T", command.Value)] = true
		}
	}
	trial := rollback.SyncTrial[rig.World, rig.Pad]{Game: game, Setup: match.Setup{Players: 3}, Frames: 1000, Draw: func(*rig.World) { draws++ }}
	require.NoError(t, trial.Run())
	assert.Len(t, seen, 4+2)
	assert.Equal(t, 1000, draws)
	assert.Greater(t, longest, int64(500))
}

// playFarm plays 200 frames of a local game, and draws after each Update.
func playFarm(t *testing.T, game match.Game[farm, rig.Pad], config match.Config, draw func(*farm), options ...rollback.Option) error {
	t.Helper()
	config.Players = []match.Peer{0, 0}
	session, err := rollback.New(game, config, options...)
	require.NoError(t, err)
	defer session.Close()
	for now := time.Unix(0, 0); session.Frame() < 200 && err == nil; now = now.Add(time.Second / 60) {
		_, err = session.Update(now, func(player int, frame int64) rig.Pad { return rig.Pad{Stick: int8(frame), Fire: player == 1} })
		draw(session.State())
	}
	return err
}

func TestDrawingCodeThatTakesARandomNumberIsSaidToChangeTheState(t *testing.T) {
	game := farmGame(func(f *farm, _ *farmTick) { f.Score = int64(f.Dice.Uint64()) })
	sparkle := func(f *farm) {
		if f.Frame == 100 {
			f.Dice.Uint64()
		}
	}
	requireFault(t, farmTrial{Game: game, Draw: sparkle}.Run(), rollback.ChangedBetweenSteps, 100, "Dice")
	requireFault(t, playFarm(t, game, match.Config{}, sparkle, rollback.CheckSync()), rollback.ChangedBetweenSteps, 100, "Dice")
	require.NoError(t, playFarm(t, game, match.Config{}, sparkle))
	for _, config := range []match.Config{{}, {InputDelay: match.FixedDelay(3)}, {Authority: match.AuthorityAt(0)}} {
		require.NoError(t, playFarm(t, game, config, func(*farm) {}, rollback.CheckSync()))
	}
}

func TestCheckSyncIsForALocalGame(t *testing.T) {
	network, err := simnet.New(1, simnet.Faults{})
	require.NoError(t, err)
	_, err = rollback.New(at100(nil), match.Config{Players: []match.Peer{0, 1}, Transport: network.Transport(0)}, rollback.CheckSync())
	require.ErrorContains(t, err, "CheckSync is for a local game")
}

func TestTheSyncTestPlaysRecordedAndScriptedInputs(t *testing.T) {
	codec, err := snapshot.NewCodec[farm]()
	require.NoError(t, err)
	buggy := farmGame(func(f *farm, t *farmTick) {
		if f.Frame == 1120 && t.Inputs[1] == (rig.Pad{Stick: 119, Fire: true}) {
			f.Score = rand.Int64()
		}
	})
	var file bytes.Buffer
	require.NoError(t, playFarm(t, buggy, match.Config{Record: &file, StartState: codec.Append(nil, &farm{Frame: 1000})}, func(*farm) {}))
	path := filepath.Join(t.TempDir(), "farm.replay")
	require.NoError(t, os.WriteFile(path, file.Bytes(), 0o600))

	require.NoError(t, farmTrial{Game: buggy}.Run(), "generated inputs miss it")
	requireFault(t, farmTrial{Game: buggy, Replay: path}.Run(), rollback.Unrepeatable, 120, "Score")
	require.NoError(t, farmTrial{Game: buggy, Replay: path, Frames: 119}.Run())
	require.NoError(t, farmTrial{Game: at100(nil), Replay: path, Frames: 5000}.Run())
	err = rollback.SyncTrial[rig.World, rig.Pad]{Game: rig.Rules{}.Game(), Replay: path}.Run()
	require.ErrorIs(t, err, replay.ErrLayout)

	bot := func(f *farm, _ int, _ int64) rig.Pad { return rig.Pad{Stick: int8(f.Frame - 1000), Fire: true} }
	requireFault(t, farmTrial{Game: buggy, Input: bot}.Run(), rollback.Unrepeatable, 1120, "Score")
}

func TestATrialThatCannotBePlayedSaysWhy(t *testing.T) {
	game := at100(func(*farm, *farmTick) { panic("no such row") })
	game.Commands = []any{rig.Stop{}}
	send := func(command match.Command) func(*farm, int64) []match.Command {
		return func(*farm, int64) []match.Command { return []match.Command{command} }
	}
	for want, trial := range map[string]farmTrial{
		"Game.Step is nil":                  {},
		"Frames is negative":                {Game: game, Frames: -1},
		"Players is 257":                    {Game: game, Setup: match.Setup{Players: 257}},
		"3 choices for 2 players":           {Game: game, Setup: match.Setup{Choices: make([]string, 3)}},
		"set one or the other":              {Game: game, Replay: "x", Commands: send(match.Command{})},
		"not a framelock replay":            {Game: game, Replay: "synctest_test.go"},
		"int is not a command":              {Game: game, Commands: send(match.Command{Value: 1})},
		"there is no player 2":              {Game: game, Commands: send(match.Command{Player: 2, Value: rig.Stop{}})},
		"panicked at frame 99: no such row": {Game: game},
	} {
		err := trial.Run()
		require.ErrorContains(t, err, want)
		assert.NotErrorAs(t, err, new(*rollback.SyncError))
	}
}

func TestPlayersLeaveAndArriveInTheSecondHalfOfGeneratedPlay(t *testing.T) {
	type seen struct {
		absent   int
		arrivals []match.Arrival
	}
	frames := map[int64]seen{}
	game := farmGame(func(_ *farm, tick *farmTick) {
		now := seen{arrivals: tick.Arrivals}
		for player, pad := range tick.Inputs {
			if !tick.Present(player) {
				now.absent++
				assert.Zero(t, pad)
			}
		}
		for _, command := range tick.Commands {
			assert.True(t, tick.Present(command.Player))
		}
		frames[tick.Frame] = now
	})
	game.Commands = []any{rig.Stop{}}
	choices := []string{"red", "green", "blue"}
	require.NoError(t, farmTrial{Game: game, Frames: 1000, Setup: match.Setup{Players: 3, Choices: choices}}.Run())

	arrivals := 0
	for frame, now := range frames {
		assert.Less(t, now.absent, 3, "someone stays")
		assert.True(t, frame >= 500 || now.absent == 0)
		assert.Len(t, now.arrivals, max(frames[frame-1].absent-now.absent, 0))
		for _, arrival := range now.arrivals {
			assert.Equal(t, choices[arrival.Player], arrival.Choice)
			arrivals++
		}
	}
	assert.Greater(t, arrivals, 3)
}

func TestAFaultInAnArrivalIsFoundUnlessPresentKeepsEveryone(t *testing.T) {
	game := farmGame(func(f *farm, t *farmTick) {
		if len(t.Arrivals) > 0 {
			f.Score = rand.Int64()
		}
	})
	require.ErrorAs(t, farmTrial{Game: game, Frames: 100}.Run(), new(*rollback.SyncError))
	require.NoError(t, farmTrial{Game: game, Frames: 100, Present: func(int, int64) bool { return true }}.Run())

	scripted := farmTrial{Game: game, Frames: 100, Input: func(*farm, int, int64) rig.Pad { return rig.Pad{} }}
	require.NoError(t, scripted.Run())
	scripted.Present = func(player int, frame int64) bool { return player == 0 || frame >= 40 }
	requireFault(t, scripted.Run(), rollback.Unrepeatable, 41, "Score")
}

func TestACapturedVariableThatStepWritesIsHiddenState(t *testing.T) {
	type kennel struct {
		Barks int
		Bark  func() int
	}
	counter := func() func() int {
		barks := 0
		return func() int { barks++; return barks }
	}
	for name, c := range map[string]struct{ madeAt, shows int64 }{"made by Init": {-1, 52}, "made by Step": {20, 51}} {
		t.Run(name, func(t *testing.T) {
			game := match.Game[kennel, rig.Pad]{Step: func(k *kennel, t *farmTick) {
				if t.Frame == c.madeAt {
					k.Bark = counter()
				}
				if t.Frame >= 50 {
					k.Barks = k.Bark()
				}
			}}
			if c.madeAt < 0 {
				game.Init = func(k *kennel, _ match.Setup) { k.Bark = counter() }
			}
			err := rollback.SyncTrial[kennel, rig.Pad]{Game: game}.Run()
			requireFault(t, err, rollback.HiddenState, c.shows, "Barks")
			assert.ErrorContains(t, err, "a variable that a closure captured")
		})
	}
}

func TestSendableFindsATypeThatTheRulesLack(t *testing.T) {
	type sword struct{ Edge int }
	type bag struct{ Item any }
	trial := rollback.SyncTrial[bag, rig.Pad]{Frames: 100, Game: match.Game[bag, rig.Pad]{Step: func(b *bag, t *farmTick) {
		if t.Frame == 50 {
			b.Item = &sword{}
		}
	}}}
	require.NoError(t, trial.Run())

	trial.Sendable = true
	err := trial.Run()
	require.ErrorContains(t, err, "frame 51")
	require.ErrorContains(t, err, "snapshot.Types")

	trial.Game.Snapshot = []snapshot.Rule{snapshot.Types(&sword{})}
	require.NoError(t, trial.Run())
}
