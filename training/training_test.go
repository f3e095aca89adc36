package training_test

import (
	"bytes"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/internal/testkit/rig"
	"github.com/framelock-go/framelock/lockstep"
	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/p2p/simnet"
	"github.com/framelock-go/framelock/replay"
	"github.com/framelock-go/framelock/rollback"
	"github.com/framelock-go/framelock/training"
)

// gym is a local session under training, and the sum that a plain run has at each frame.
type gym struct {
	*training.Controls
	t       *testing.T
	session match.Session[rig.World, rig.Pad]
	game    match.Game[rig.World, rig.Pad]
	now     time.Time
	sums    map[int64]uint64
	inits   int
	events  []match.Event
}

func inEachMode(t *testing.T, config match.Config, test func(t *testing.T, g *gym)) {
	for _, mode := range rig.Modes {
		t.Run(string(mode), func(t *testing.T) {
			g := &gym{t: t, game: rig.Rules{Frames: 1000}.Game(), sums: map[int64]uint64{}}
			game, config := g.game, config
			game.Init = func(w *rig.World, setup match.Setup) {
				g.inits++
				g.game.Init(w, setup)
			}
			config.Players = []match.Peer{0, 0}
			var err error
			if mode == rig.Lockstep {
				g.session, err = lockstep.New(game, config)
			} else {
				g.session, err = rollback.New(game, config)
			}
			require.NoError(t, err)
			g.Controls, err = training.Of(g.session)
			require.NoError(t, err)
			test(t, g)
		})
	}
}

// update calls Update so often, and demands that a frame always has the state that it first had.
func (g *gym) update(times int) {
	g.events = nil
	for range times {
		g.now = g.now.Add(time.Second / 60)
		events, err := g.session.Update(g.now, func(player int, frame int64) rig.Pad { return rig.PadAt(1, player, frame) })
		require.NoError(g.t, err)
		g.events = append(g.events, events...)
		g.at(g.session.Frame())
	}
}

func (g *gym) at(frame int64) {
	g.t.Helper()
	state := g.session.State()
	require.Equal(g.t, []int64{frame, frame}, []int64{g.session.Frame(), state.Frame})
	if _, seen := g.sums[frame]; !seen {
		g.sums[frame] = state.Sum
	}
	require.Equal(g.t, g.sums[frame], state.Sum, "frame %d", frame)
}

func TestGoingBackToAMarkPlaysTheSameFramesAgain(t *testing.T) {
	for _, config := range []match.Config{{}, {InputDelay: match.FixedDelay(3), HashEvery: 7}, {Authority: match.AuthorityAt(0)}} {
		inEachMode(t, config, func(t *testing.T, g *gym) {
			g.update(101)
			mark, err := g.Mark()
			require.NoError(t, err)
			require.EqualValues(t, 100, mark.Frame())
			g.update(60)
			effects, state := g.events, g.session.State()
			require.NotEmpty(t, effects)
			for range 2 {
				require.NoError(t, g.GoTo(mark))
				g.at(100)
				g.update(60)
				g.at(160)
				assert.Equal(t, effects, g.events)
			}
			assert.Equal(t, 1, g.inits)
			assert.Same(t, state, g.session.State())
		})
	}
}

func TestRewindReachesEveryKeptFrameAndNoFurther(t *testing.T) {
	inEachMode(t, match.Config{KeepLast: time.Second}, func(t *testing.T, g *gym) {
		g.update(301)
		for _, frames := range []int{0, 1, 1, 29, 7} {
			from := g.session.Frame()
			went, err := g.Rewind(frames)
			require.NoError(t, err)
			assert.Equal(t, frames, went)
			g.at(from - int64(frames))
		}
		g.update(100)
		g.at(362)
		went, err := g.Rewind(1000)
		require.NoError(t, err)
		assert.InDelta(t, 76, went, 16)
		g.at(362 - int64(went))

		g.update(20)
		r, err := replay.Recent(g.game, g.session, time.Second)
		require.NoError(t, err)
		require.NoError(t, r.Verify())
	})
}

func TestAPausedSessionStepsOnlyWhenTold(t *testing.T) {
	inEachMode(t, match.Config{}, func(t *testing.T, g *gym) {
		g.update(11)
		g.Pause()
		g.update(2000)
		g.at(10)
		g.Step()
		g.update(5)
		g.at(11)
		_, err := g.Rewind(3)
		require.NoError(t, err)
		assert.True(t, g.Paused())
		g.Step()
		g.Step()
		g.update(5)
		g.at(10)
		g.Play()
		g.update(5)
		g.at(15)
		assert.Zero(t, g.session.Stats().Stalls)
	})
}

func TestAMatchThatHasFinishedCanBeRewoundAndFinishAgain(t *testing.T) {
	inEachMode(t, match.Config{}, func(t *testing.T, g *gym) {
		g.update(1010)
		finished := g.events[len(g.events)-1].(match.Finished)
		_, err := g.Rewind(30)
		require.NoError(t, err)
		require.NoError(t, g.session.SetDelay(match.FixedDelay(2)))
		g.update(40)
		assert.Equal(t, finished, g.events[len(g.events)-1])
	})
}

func TestGoingBackEndsTheRecordingWhole(t *testing.T) {
	var file bytes.Buffer
	inEachMode(t, match.Config{Record: &file}, func(t *testing.T, g *gym) {
		file.Reset()
		g.update(51)
		_, err := g.Rewind(10)
		require.NoError(t, err)
		g.update(100)
		require.NoError(t, g.session.Close())
		r, err := replay.New(g.game, bytes.NewReader(file.Bytes()), int64(file.Len()))
		require.NoError(t, err)
		require.NoError(t, r.Verify())
		assert.EqualValues(t, 50, r.Frame())
	})
}

func TestMisuseIsAnError(t *testing.T) {
	m := rig.New(t, 1, rig.Rollback, 2, simnet.Faults{})
	_, err := training.Of(m.Add(0).Session)
	require.ErrorContains(t, err, "only a local match")

	var foreign training.Mark
	inEachMode(t, match.Config{}, func(t *testing.T, g *gym) {
		_, err := g.Mark()
		require.ErrorContains(t, err, "before Started")
		g.update(5)
		require.ErrorContains(t, g.GoTo(foreign), "did not make")
		foreign, err = g.Mark()
		require.NoError(t, err)
		_, err = g.Rewind(-1)
		require.ErrorContains(t, err, "Step goes forward")

		_, err = g.session.Update(g.now.Add(time.Second/60), func(int, int64) rig.Pad {
			assert.ErrorContains(t, g.GoTo(foreign), "inside Update")
			return rig.Pad{}
		})
		require.NoError(t, err)
		require.NoError(t, g.session.Close())
		require.ErrorIs(t, g.GoTo(foreign), match.ErrClosed)
	})
}

// kennel is a state with a pointer, a map and a closure of Init's.
type kennel struct {
	Dog   *struct{ Tricks map[int64]bool }
	teach func(frame int64)
}

func TestAStateWithPointersGoesBackAndIsShownAgain(t *testing.T) {
	game := match.Game[kennel, struct{}]{
		Init: func(k *kennel, _ match.Setup) {
			dog := &struct{ Tricks map[int64]bool }{map[int64]bool{}}
			k.Dog, k.teach = dog, func(frame int64) { dog.Tricks[frame] = true }
		},
		Step: func(k *kennel, tick *match.Tick[struct{}]) { k.teach(tick.Frame) },
	}
	session, err := rollback.New(game, match.Config{Players: []match.Peer{0}, KeepLast: time.Second})
	require.NoError(t, err)
	controls, err := training.Of(session)
	require.NoError(t, err)
	now := time.Unix(0, 0)
	playTo := func(frame int64) {
		for ; session.Frame() < frame; now = now.Add(time.Second / 60) {
			_, err := session.Update(now, nil)
			require.NoError(t, err)
		}
		require.Len(t, session.State().Dog.Tricks, int(frame))
	}
	playTo(20)
	mark, err := controls.Mark()
	require.NoError(t, err)
	playTo(100)
	_, err = controls.Rewind(15)
	require.NoError(t, err)
	playTo(85)
	require.NoError(t, controls.GoTo(mark))
	playTo(20)
	playTo(150)

	again, err := replay.Recent(game, session, time.Second/2)
	require.NoError(t, err)
	assert.Len(t, again.State().Dog.Tricks, 120)
	require.NoError(t, again.Verify())
}
