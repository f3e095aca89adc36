package replay_test

import (
	"bytes"
	"io"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/fixedpoint"
	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/replay"
)

// The meadow after a patch: fields are added, removed, moved, renamed and widened, in the state, the
// input and a command, and the commands have changed places.
type (
	pasture struct {
		Said  []string
		Flock []ewe `snapshot:"was=Sheep"`
		Day   int32
		Sun   int
	}
	ewe struct {
		Wool uint64
		Bell int
		X    fixedpoint.Fixed
	}
	staff struct {
		Calls [3]bool
		Shove int64 `snapshot:"was=Push"`
	}
)

func pastureGame(growth uint64) match.Game[pasture, staff] {
	type say struct{ To, Text string }
	return match.Game[pasture, staff]{
		Name:     "meadow/2",
		Commands: []any{shear{}, staff{}, say{}},
		Init: func(p *pasture, setup match.Setup) {
			*p = pasture{Said: []string{setup.Settings}, Flock: []ewe{{Wool: setup.Seed & 0xffff}, {}}, Sun: 100}
		},
		Step: func(p *pasture, t *match.Tick[staff]) {
			for player, in := range t.Inputs {
				e := &p.Flock[player]
				e.X += fixedpoint.Fixed(in.Shove) * fixedpoint.One / 4
				e.Bell++
				if in.Calls[1] {
					e.Wool += growth
				}
			}
			for _, arrival := range t.Arrivals {
				p.Said = append(p.Said, arrival.Choice)
			}
			for _, command := range t.Commands {
				if s, ok := command.Value.(say); ok {
					p.Said = append(p.Said, s.Text)
				} else {
					p.Flock[command.Player].Wool = 0
				}
			}
			p.Day++
			if p.Day == 620 {
				t.Finish()
			}
		},
	}
}

func migrated[S, I any](game match.Game[S, I], file []byte) (*replay.Replay[S, I], error) {
	return replay.NewMigrated(game, bytes.NewReader(file), int64(len(file)))
}

func TestAnOldReplayPlaysAndVerifiesUnderNewTypes(t *testing.T) {
	for _, name := range goldenFiles {
		file := golden(t, name)
		old := opened(t, meadowGame, file)
		r, err := migrated(pastureGame(1), file)
		require.NoError(t, err, name)
		require.NoError(t, r.Verify(), name)

		require.NoError(t, r.SeekTo(r.Info().First))
		for {
			assert.Equal(t, old.State().Sheep[1].X, r.State().Flock[1].X, "%s, frame %d", name, r.Frame())
			if _, err := old.Step(); err != nil {
				require.Same(t, io.EOF, err)
				break
			}
			_, err := r.Step()
			require.NoError(t, err)
		}
		assert.Equal(t, old.State().Said, r.State().Said)
	}
}

func TestAMigratedReplayStartsFromInitAndSeeksThroughMigrate(t *testing.T) {
	game := pastureGame(1)
	game.Migrate = func(p *pasture, old match.Old) error {
		assert.Equal(t, "meadow/1", old.Game())
		return old.Read("Day", &p.Sun)
	}
	r, err := replay.OpenMigrated(game, "testdata/format1.replay")
	require.NoError(t, err)
	defer r.Close()
	assert.Equal(t, 100, r.State().Sun)
	require.NoError(t, r.SeekTo(410))
	assert.Equal(t, 400, r.State().Sun)
}

func TestVerifyingAMigratedReplayComparesTheFieldsThatBothHave(t *testing.T) {
	r, err := migrated(pastureGame(2), golden(t, "format1.replay"))
	require.NoError(t, err)
	require.EqualError(t, r.Verify(), "replay: frame 400 differs from the recording: Flock[1].Wool is 10 here and 5 in the file; frame 0 was the last to agree")
}

func TestWhatNamesCannotSettleIsRefused(t *testing.T) {
	file := golden(t, "format1.replay")
	other := pastureGame(1)
	other.Name = "moor/1"
	_, err := migrated(other, file)
	require.ErrorIs(t, err, replay.ErrGame)

	fewer := pastureGame(1)
	fewer.Commands = fewer.Commands[1:]
	_, err = migrated(fewer, file)
	require.EqualError(t, err, `replay: another layout: the command "shear" was removed, and the file has 1 of them`)

	type unsigned struct{ Push uint8 }
	r, err := migrated(match.Game[meadow, unsigned]{Name: "meadow/3", Commands: meadowGame.Commands, Step: func(*meadow, *match.Tick[unsigned]) {}}, file)
	require.NoError(t, err)
	_, err = r.Step()
	require.EqualError(t, err, "replay: frame 0: another layout: in player 1's input, Push is -3, which does not fit uint8")
}
