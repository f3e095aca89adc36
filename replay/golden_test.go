package replay_test

import (
	"bytes"
	"flag"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/fixedpoint"
	"github.com/framelock-go/framelock/internal/ledger"
	"github.com/framelock-go/framelock/internal/record"
	"github.com/framelock-go/framelock/internal/state/digest"
	"github.com/framelock-go/framelock/internal/state/stepper"
	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/replay"
)

var create = flag.Bool("create", false, "write the golden files that do not exist yet, for a new format")

// The game of the golden files. Like them, it never changes.
type (
	meadow struct {
		Day   int
		Sheep [2]sheep
		Said  []string
	}
	sheep struct {
		X     fixedpoint.Fixed
		Wool  uint16
		Awake bool
	}
	crook struct {
		Push  int8
		Calls [2]bool
	}
	say   struct{ Text string }
	shear struct{}
)

var meadowGame = match.Game[meadow, crook]{
	Name:     "meadow/1",
	Commands: []any{say{}, shear{}},
	Init: func(m *meadow, setup match.Setup) {
		m.Sheep[0].Wool, m.Said = uint16(setup.Seed), []string{setup.Settings}
	},
	Step: func(m *meadow, t *match.Tick[crook]) {
		for player, c := range t.Inputs {
			s := &m.Sheep[player]
			s.X, s.Awake = s.X+fixedpoint.Fixed(c.Push)*fixedpoint.One/4, t.Present(player)
			if c.Calls[1] {
				s.Wool++
			}
		}
		for _, arrival := range t.Arrivals {
			m.Said = append(m.Said, arrival.Choice)
		}
		for _, command := range t.Commands {
			if s, ok := command.Value.(say); ok {
				m.Said = append(m.Said, s.Text)
			} else {
				m.Sheep[command.Player].Wool = 0
			}
		}
		if m.Day++; m.Day == 620 {
			t.Finish()
		}
	},
}

// longSilence makes the state large enough to be compressed over several frames. Format 1 lacks it.
var longSilence = string(make([]byte, 40_000))

func meadowRow(t testing.TB, rules *stepper.Rules[meadow, crook], frame int64) *ledger.Row {
	row := &ledger.Row{}
	for player := range int64(2) {
		if player == 1 && frame >= 200 && frame < 300 {
			row.Cells = append(row.Cells, 0, 0, 0, 0)
			continue
		}
		row.Cells = rules.Input.Append(append(row.Cells, 1), &crook{int8(frame/20%7 - 3*player), [2]bool{false, frame%50 < player}})
	}
	for i, command := range map[int64][]any{2: {say{"baa"}, shear{}}, 510: {say{longSilence}}}[frame] {
		item, err := rules.Item(match.Command{Player: i, Value: command})
		require.NoError(t, err)
		row.Items = append(row.Items, item)
	}
	row.Items = append(row.Items, map[int64][]ledger.Item{
		200: {{Kind: ledger.Leave, Body: []byte{1}}},
		300: {{Kind: ledger.Arrival, Player: 1, Body: []byte("black")}},
		500: {{Kind: ledger.Rate, Body: []byte{30}}},
	}[frame]...)
	return row
}

// meadowFiles returns a replay with every kind of block and item, and the report of its desync.
func meadowFiles(t testing.TB) (replay, report []byte) {
	rules, err := stepper.Compile(meadowGame)
	require.NoError(t, err)
	header := record.Header{
		Game: meadowGame.Name, Mode: "rollback", Platform: "linux/amd64 go1.26.0", TickRate: 60, HashEvery: 10, Shape: record.ShapeOf(rules),
		Setup: match.Setup{Players: 2, Seed: 0x0102030405060708, Settings: "spring", Choices: []string{"white", ""}},
	}
	evidence := record.Report{Header: header, FirstRow: 390, Desync: record.Desync{Frame: 400, LastAgreed: 390, Odd: []match.Peer{3}}}

	var out bytes.Buffer
	w, steps, m := record.NewWriter(&out, header), stepper.New(rules, 2), rules.NewState(header.Setup)
	state := rules.State.Append(nil, m)
	w.KeyFrameEvery = 150
	w.KeyFrame(0, state)
	for frame := range int64(620) {
		row := meadowRow(t, rules, frame)
		if frame == 390 {
			evidence.Before = state
		}
		if frame >= 390 && frame < 400 {
			evidence.Rows = append(evidence.Rows, *row)
		}
		_, err := steps.Step(m, frame, row)
		require.NoError(t, err)
		state = rules.State.Append(nil, m)
		switch w.Frame(row, digest.Sum(state), m.Day%10 == 0); {
		case m.Day == 400:
			m.Sheep[1].X += fixedpoint.One / 2
			theirs := rules.State.Append(nil, m)
			evidence.Sides = [2]record.Side{{Peer: 3, Platform: header.Platform, State: state}, {Peer: 200, Platform: "js/wasm go1.26.0", State: theirs}}
			w.KeyFrame(400, state)
			w.Repair(400, 3, theirs)
		case m.Day == 450:
			w.Repair(450, 200, nil)
		case w.WantsKeyFrame():
			w.KeyFrame(frame+1, state)
		case m.Day%100 == 0:
			w.Flush()
		}
	}
	w.KeyFrame(620, state)
	w.End(true, digest.Sum(state))
	require.NoError(t, w.Err())
	return out.Bytes(), evidence.Append(nil)
}

func golden(t testing.TB, name string) []byte {
	file, err := os.ReadFile(filepath.Join("testdata", name))
	require.NoError(t, err)
	return file
}

// A compressor may change between releases of Go, so what is written today is held to the same meaning
// as the golden files, and not to the same bytes.
func TestFormat2IsWrittenAsItAlwaysWas(t *testing.T) {
	replay, report := meadowFiles(t)
	for name, file := range map[string][]byte{"format2.replay": replay, "format2.report": report} {
		if _, err := os.Stat(filepath.Join("testdata", name)); err != nil && *create {
			require.NoError(t, os.WriteFile(filepath.Join("testdata", name), file, 0o644))
		}
		assert.Equal(t, blockKinds(golden(t, name)), blockKinds(file), name)
	}
	assert.Equal(t, "HKFFKFFKFKRFRFZMFKFFKE", blockKinds(replay))
	checkMeadowFiles(t, replay, report, longSilence)
}

func blockKinds(file []byte) (kinds string) {
	for _, part := range blocksOf(file)[1:] {
		kinds += string(part[:1])
	}
	return kinds
}

func TestEveryFormatIsReadAsItAlwaysWas(t *testing.T) {
	checkMeadowFiles(t, golden(t, "format1.replay"), golden(t, "format1.report"))
	checkMeadowFiles(t, golden(t, "format2.replay"), golden(t, "format2.report"), longSilence)
}

func checkMeadowFiles(t *testing.T, file, report []byte, saidLast ...string) {
	r := opened(t, meadowGame, file)
	require.NoError(t, r.Verify())
	assert.Equal(t, replay.Info{
		Game: "meadow/1", Mode: "rollback", Platform: "linux/amd64 go1.26.0", TickRate: 60,
		Setup: match.Setup{Players: 2, Seed: 0x0102030405060708, Settings: "spring", Choices: []string{"white", ""}},
		Last:  620, Duration: 12333 * time.Millisecond, Finished: true, Hash: r.Hash(),
		Events: []match.Event{
			match.Left{Player: 1, Frame: 200}, match.Joined{Player: 1, Frame: 300},
			match.Repaired{Peer: 3, Frame: 400}, match.Repaired{Peer: 200, Frame: 450}, match.RateChanged{Frame: 500, TickRate: 30},
		},
	}, r.Info())
	assert.Equal(t, append([]string{"spring", "baa", "black"}, saidLast...), r.State().Said)
	require.NoError(t, r.SeekTo(551))
	assert.Equal(t, 551, r.State().Day)

	r = opened(t, meadowGame, report)
	assert.Equal(t, 390, r.State().Day)
	require.NoError(t, r.Verify())
	assert.Equal(t, 400, r.State().Day)
}
