package replay_test

import (
	"bytes"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/fixedpoint"
	"github.com/framelock-go/framelock/lockstep"
	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/replay"
	"github.com/framelock-go/framelock/snapshot"
)

// recordAlone plays twenty frames of a local game.
func recordAlone[S any](t *testing.T, game match.Game[S, struct{}]) *bytes.Reader {
	var file bytes.Buffer
	s, err := lockstep.New(game, match.Config{Players: []match.Peer{0}, Record: &file})
	require.NoError(t, err)
	for now := time.Unix(0, 0); s.Frame() < 20; now = now.Add(time.Second / 60) {
		_, err := s.Update(now, nil)
		require.NoError(t, err)
	}
	require.NoError(t, s.Close())
	return bytes.NewReader(file.Bytes())
}

// lastState returns the end of a file in the types of a game whose Step does nothing.
func lastState[S any](file *bytes.Reader, game match.Game[S, struct{}]) (*S, error) {
	game.Name, game.Step = "camp/2", func(*S, *match.Tick[struct{}]) {}
	r, err := replay.NewMigrated(game, file, file.Size())
	if err != nil {
		return nil, err
	}
	return r.State(), r.SeekTo(r.Info().Last)
}

// The types and the game of format2-graph.replay. They never change.
type (
	camp struct {
		Watch  *int16 // into a scout
		Scouts []*scout
		Stock  map[string]int16
		Pet    any
	}
	scout struct {
		Name  string
		HP    int16
		Speed float32
		Buddy *scout
	}
	dog struct{ Age int8 }
)

func campGame() match.Game[camp, struct{}] {
	return match.Game[camp, struct{}]{
		Name: "camp/1", Snapshot: []snapshot.Rule{snapshot.Floats(), snapshot.Types(dog{})},
		Init: func(c *camp, _ match.Setup) {
			c.Scouts = []*scout{{Name: "ann", Speed: 1.5}, {Name: "bo"}}
			c.Scouts[0].Buddy, c.Watch, c.Stock, c.Pet = c.Scouts[1], &c.Scouts[1].HP, map[string]int16{}, dog{3}
		},
		Step: func(c *camp, _ *match.Tick[struct{}]) {
			*c.Watch += 10
			c.Stock["wood"]++
		},
	}
}

func TestTheGoldenReplayOfAGraphVerifiesAndSeeks(t *testing.T) {
	r, err := replay.Open(campGame(), "testdata/format2-graph.replay")
	require.NoError(t, err)
	defer r.Close()
	require.NoError(t, r.SeekTo(20))
	assert.Equal(t, r.Info().Hash, r.Hash())
	assert.Same(t, &r.State().Scouts[1].HP, r.State().Watch)
	assert.NoError(t, r.Verify())
}

func TestAGraphIsMatchedByNameAndKeepsItsShape(t *testing.T) {
	type ranger struct {
		Shield int
		Buddy  *ranger
		Speed  fixedpoint.Fixed
		Health int64 `snapshot:"was=HP"`
	}
	type fort struct {
		Pet    any
		Stock  map[string]uint32
		Watch  *int64
		Scouts []*ranger
	}
	file := recordAlone(t, campGame())
	game := match.Game[fort, struct{}]{Snapshot: []snapshot.Rule{snapshot.Types(dog{})}}
	f, err := lastState(file, game)
	require.NoError(t, err)
	assert.Equal(t, &ranger{Buddy: &ranger{Health: 200}, Speed: fixedpoint.One * 3 / 2}, f.Scouts[0])
	assert.Same(t, f.Scouts[1], f.Scouts[0].Buddy)
	assert.Same(t, &f.Scouts[1].Health, f.Watch)
	assert.Equal(t, map[string]uint32{"wood": 20}, f.Stock)
	assert.Equal(t, dog{3}, f.Pet)

	game.Name = "camp/1"
	game.Init = func(f *fort, _ match.Setup) {
		f.Scouts = []*ranger{{Speed: fixedpoint.One * 3 / 2, Shield: 4}, {}}
		f.Scouts[0].Buddy, f.Watch, f.Stock, f.Pet = f.Scouts[1], &f.Scouts[1].Health, map[string]uint32{}, dog{3}
	}
	game.Step = func(f *fort, _ *match.Tick[struct{}]) {
		*f.Watch += 10
		f.Stock["wood"]++
		f.Scouts[1].Shield++
	}
	_, err = replay.New(game, file, file.Size())
	require.ErrorIs(t, err, replay.ErrLayout)
	require.ErrorContains(t, err, "was moved")
	r, err := replay.NewMigrated(game, file, file.Size())
	require.NoError(t, err)
	assert.NoError(t, r.Verify(), "the fields that both have agree")
}

func TestAValueOfAGraphThatDoesNotFitNeedsAMigration(t *testing.T) {
	type tent struct {
		Scouts []*struct{ HP int8 }
		Wood   int
	}
	file := recordAlone(t, campGame())
	var game match.Game[tent, struct{}]
	_, err := lastState(file, game)
	require.ErrorContains(t, err, "Scouts[1].HP is 200, which does not fit int8")

	game.Migrate = func(s *tent, old match.Old) error {
		var scouts []*struct{ HP int }
		if err := old.Read("Scouts", &scouts); err != nil {
			return err
		}
		s.Scouts[1].HP = int8(scouts[1].HP / 10)
		if !old.Has(`Stock["wood"]`) {
			return nil
		}
		return old.Read(`Stock["wood"]`, &s.Wood)
	}
	s, err := lastState(file, game)
	require.NoError(t, err)
	assert.Equal(t, []int{20, 20}, []int{int(s.Scouts[1].HP), s.Wood})
}

func TestAStateMayBecomeAGraphAndPlainAgain(t *testing.T) {
	type unit struct {
		Name string
		Path [][2]int8
	}
	type plain struct {
		Day   int32
		Units []unit
	}
	type graph struct {
		Chosen *unit
		Units  []unit
		Day    int64
	}
	units := []unit{{"a", [][2]int8{{1, 2}, {3, 4}}}, {Name: "bc"}}
	g, err := lastState(recordAlone(t, match.Game[plain, struct{}]{
		Name: "camp/1", Step: func(p *plain, _ *match.Tick[struct{}]) { p.Day, p.Units = p.Day+1, units },
	}), match.Game[graph, struct{}]{})
	require.NoError(t, err)
	assert.Equal(t, &graph{Units: units, Day: 20}, g)

	p, err := lastState(recordAlone(t, match.Game[graph, struct{}]{
		Name: "camp/1", Step: func(g *graph, _ *match.Tick[struct{}]) { *g = graph{&units[1], units, g.Day + 1} },
	}), match.Game[plain, struct{}]{})
	require.NoError(t, err)
	assert.Equal(t, &plain{20, units}, p)
}
