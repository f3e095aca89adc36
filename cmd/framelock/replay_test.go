package main

import (
	"bytes"
	"encoding/binary"
	"encoding/csv"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
	"unicode"

	"github.com/alecthomas/kong"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/internal/ledger"
	"github.com/framelock-go/framelock/internal/record"
	"github.com/framelock-go/framelock/internal/state/plan"
	"github.com/framelock-go/framelock/internal/testkit/rig"
	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/p2p/simnet"
	"github.com/framelock-go/framelock/rollback"
	"github.com/framelock-go/framelock/snapshot"
)

const (
	goldenReplay = "../../replay/testdata/format1.replay"
	goldenReport = "../../replay/testdata/format1.report"
	goldenSave   = "../../save/testdata/format1.save"
)

// runReplay runs "framelock replay" in this process.
func runReplay(t *testing.T, args ...string) (stdout, stderr string, status int) {
	t.Helper()
	var out, errOut strings.Builder
	parser := newParser(&commands{})
	parser.Stdout, parser.Stderr, parser.Exit = &out, &errOut, func(code int) { status = code }
	ctx, err := parser.Parse(append([]string{"replay"}, args...))
	if err == nil {
		err = ctx.Run()
	}
	parser.FatalIfErrorf(err)
	return out.String(), errOut.String(), status
}

func replayOutput(t *testing.T, status int, args ...string) string {
	t.Helper()
	stdout, stderr, got := runReplay(t, args...)
	require.Empty(t, stderr)
	require.Equal(t, status, got)
	return stdout
}

func saved(t *testing.T, file []byte) string {
	path := filepath.Join(t.TempDir(), "file")
	require.NoError(t, os.WriteFile(path, file, 0o600))
	return path
}

func TestReplayInfoSumsUpEachFile(t *testing.T) {
	assert.Equal(t, `file      `+goldenReplay+`
game      meadow/1, rollback, 60 frames a second
players   2
choice    player 0: white
seed      72623859790382856
settings  spring
frames    0 to 620, 12.333s
commands  2
hashes    every 10 frames
event     frame 200: player 1 left
event     frame 300: player 1 joined
event     frame 400: the state of peer 3 was repaired
event     frame 450: the state of peer 200 was repaired
event     frame 500: 30 frames a second
states    at frames 0, 400, 620
platform  linux/amd64 go1.26.0
end       the match finished
hash      de1978aa56bfbffd40d968a7094913b88d957dc2cc13028cd89618b76abf8323
`, replayOutput(t, 0, "info", goldenReplay))

	stdout, stderr, status := runReplay(t, "info", "--layouts", "replay.go", goldenReport)
	assert.Equal(t, 1, status)
	assert.Contains(t, stderr, "replay.go: not a framelock replay, report or save")
	assert.Contains(t, stdout, "input     struct{Push int8; Calls [2]bool}\n")
	assert.Contains(t, stdout, `here      peer 3, linux/amd64 go1.26.0
there     peer 200, js/wasm go1.26.0
desync    frame 400; frame 390 was the last to agree
odd       peer 3 is the odd one out
  Sheep[1].X is -30 here and -29.5 at peer 200
`)
}

func TestReplayCommandsReadASave(t *testing.T) {
	assert.Equal(t, `file      `+goldenSave+`, a save
game      orchard/1, lockstep, 30 frames a second
players   3
choice    player 0: apples
choice    player 2: pears
seed      72623859790382856
settings  autumn
frame     1234
seat      player 0: at peer 7
seat      player 1: open
seat      player 2: at peer 200
platform  linux/amd64 go1.26.0
hash      89fe27453c6a3d5e826da6470bca539175c434c6a752c6aa46a3008fac60b0d1
`, replayOutput(t, 0, "info", goldenSave))
	assert.Contains(t, replayOutput(t, 0, "state", goldenSave), `"Day": 1234`)
	assert.Contains(t, replayOutput(t, 0, "diff", goldenSave, goldenSave), "frames 1234 to 1234 agree")
}

// zerosFile records a state and a command of so many zeros, each under a long name.
func zerosFile(t *testing.T, count, nameSize int) string {
	layout, err := plan.ParseLayout("[]struct{" + strings.Repeat("N", nameSize) + " uint8}")
	require.NoError(t, err)
	zeros := func(count int) []byte {
		return append(binary.LittleEndian.AppendUint32(nil, uint32(count)), make([]byte, count)...)
	}
	var file bytes.Buffer
	w := record.NewWriter(&file, record.Header{
		TickRate: 60, Setup: match.Setup{Players: 1},
		Shape: record.Shape{State: layout, Commands: []plan.Layout{layout}, CommandNames: []string{"C"}},
	})
	w.KeyFrame(0, zeros(count))
	w.Frame(&ledger.Row{Cells: []byte{1}, Items: []ledger.Item{{Kind: ledger.Command, Body: zeros(min(count, 100_000))}}}, snapshot.Hash{}, false)
	for range 200 {
		w.KeyFrame(1, zeros(count))
	}
	w.End(false, snapshot.Hash{})
	require.NoError(t, w.Err())
	return saved(t, file.Bytes())
}

func TestASmallFileCannotPrintOrExpandWithoutBound(t *testing.T) {
	long, large := zerosFile(t, 100_000, 2000), zerosFile(t, 1<<20, 1)
	for _, args := range [][]string{{"state", long}, {"inputs", long}, {"diff", large, large}} {
		stdout, stderr, status := runReplay(t, args...)
		assert.Empty(t, stdout, args[0])
		assert.Contains(t, stderr, "pass --no-limit if you trust", args[0])
		assert.NotZero(t, status)
	}
	assert.Greater(t, len(replayOutput(t, 0, "state", "--no-limit", zerosFile(t, 25_000, 2000))), 50_000_000)
}

func TestReplayInputsAreCSV(t *testing.T) {
	assert.Equal(t, `frame,player,present,Push,Calls[0],Calls[1],arrival,commands
2,0,true,0,false,false,,"[{""say"": {""Text"": ""baa""}}]"
2,1,true,-3,false,false,,"[{""shear"": {}}]"
`, replayOutput(t, 0, "inputs", goldenReplay, "--from=2", "--to=2"))

	rows, err := csv.NewReader(strings.NewReader(replayOutput(t, 0, "inputs", goldenReplay))).ReadAll()
	require.NoError(t, err)
	require.Len(t, rows, 1+2*620)
	assert.Equal(t, []string{"299", "1", "false", "0", "false", "false", "", ""}, rows[1+2*299+1])
	assert.Equal(t, []string{"300", "1", "true", "-2", "false", "true", `{"choice": "black"}`, ""}, rows[1+2*300+1])
	assert.Equal(t, replayOutput(t, 0, "inputs", goldenReplay, "--from=390", "--to=399"), replayOutput(t, 0, "inputs", goldenReport))
}

func TestReplayStateIsJSON(t *testing.T) {
	//nolint:testifylint // the layout of the text is the point
	assert.Equal(t, `{
  "Day": 0,
  "Sheep": [
    {"X": 0, "Wool": 1800, "Awake": false},
    {"X": 0, "Wool": 0, "Awake": false}
  ],
  "Said": [
    "spring"
  ]
}
`, replayOutput(t, 0, "state", goldenReplay, "--frame=0"))
	assert.Contains(t, replayOutput(t, 0, "state", goldenReplay), `"Day": 620`)
	assert.Contains(t, replayOutput(t, 0, "state", goldenReport), `"X": -30,`)
	assert.Contains(t, replayOutput(t, 0, "state", goldenReport, "--theirs"), `"X": -29.5,`)
	assert.Contains(t, replayOutput(t, 0, "state", goldenReport, "--frame=390"), `"Day": 390`)
}

// rigFile records a local match of 700 frames, after a change to its one peer.
func rigFile(t *testing.T, change func(*rig.Peer), commands ...any) string {
	var file bytes.Buffer
	m := rig.New(t, 1, rig.Rollback, 2, simnet.Faults{})
	m.Rules.Frames, m.Config.Players, m.Config.Record = 700, []match.Peer{0, 0}, &file
	p := m.Add(0, func(p *rig.Peer) { p.Forgetful = true }, change)
	for _, command := range commands {
		require.NoError(t, p.Session.Send(1, command))
	}
	m.End(time.Minute)
	return saved(t, file.Bytes())
}

func at77(change func(*rig.World)) func(*rig.Peer) {
	return func(p *rig.Peer) {
		p.Tamper = func(w *rig.World, _ *match.Tick[rig.Pad]) {
			if w.Frame == 77 {
				change(w)
			}
		}
	}
}

func heal(w *rig.World) { w.Units[17].HP++ }

func TestReplayDiffFindsTheFirstDifference(t *testing.T) {
	same := func(*rig.Peer) {}
	base := rigFile(t, same)
	assert.Contains(t, replayOutput(t, 0, "diff", base, rigFile(t, same)), "\nframes 0 to 700 agree\n")
	assert.Contains(t, replayOutput(t, 0, "diff", goldenReplay, goldenReport), "\nframes 390 to 400 agree; A has 0 to 620, and B has 390 to 400\n")
	assert.Contains(t, replayOutput(t, 1, "diff", goldenReport), "Sheep[1].X is -30 here and -29.5 at peer 200\n")

	for want, other := range map[string]string{
		"frame 77: the states differ\nby frame 600, the next that both hold whole:\n  Units[17].HP is 40 in A and 41 in B\n": rigFile(t, at77(heal)),

		"frame 77: the states differ\nby frame 600, the next that both hold whole, they are equal again\n": rigFile(t, at77(func(w *rig.World) { w.Scratch++ })),

		"frame 650: the inputs differ\nplayer 1's input:\n  Stick is ": rigFile(t, func(p *rig.Peer) {
			p.Pad = func(player int, frame int64) rig.Pad {
				pad := rig.PadAt(1, player, frame)
				if player == 1 && frame == 650 {
					pad.Stick++
				}
				return pad
			}
		}),
		"player 1's commands:\n  in A: []\n  in B: [{\"Order\": {\"Serial\": 0, \"Data\": [7]}}]\n": rigFile(t, same, rig.Order{Data: []byte{7}}),

		"Setup.Seed is 1 in A and 5 in B\nframe 0: the states differ\n  Sum is ": rigFile(t, func(p *rig.Peer) { p.Config.Seed = 5 }),

		"frame 90: the match finished in one file and went on in the other\n": rigFile(t, func(p *rig.Peer) { p.Game = rig.Rules{Frames: 90}.Game() }),
	} {
		assert.Contains(t, replayOutput(t, 1, "diff", base, other), want)
	}
}

func TestTwoPeersFilesOfADesyncNameTheField(t *testing.T) {
	m := rig.New(t, 1, rig.Rollback, 2, simnet.Faults{Delay: 30 * time.Millisecond})
	m.AddAll(func(p *rig.Peer) { p.Config.Record = new(bytes.Buffer) })
	at77(heal)(m.Peers[1])
	m.End(time.Minute)
	var files [2][]string
	for i, p := range m.Peers {
		files[i] = []string{saved(t, p.Config.Record.(*bytes.Buffer).Bytes()), saved(t, rig.EventsOf[match.Desync](p)[0].Report)}
	}
	for _, a := range files[0] {
		for _, b := range files[1] {
			assert.Contains(t, replayOutput(t, 1, "diff", a, b), "\nframe 77: the states differ\n  Units[17].HP is 40 in A and 41 in B\n")
		}
	}
}

func TestTextFromAFileStaysText(t *testing.T) {
	const hostile = "=cmd|' /C calc'!A0\x1b]0;title\a\u009b2J\u202e\r\n;=1+1;\",@SUM(1)\t\x7f\U000e0001"
	type note struct{ Text string }
	files := map[string]string{}
	for _, text := range []string{hostile, hostile + "\xff"} {
		var file bytes.Buffer
		game := match.Game[note, int8]{Name: text, Commands: []any{note{}}, Step: func(n *note, _ *match.Tick[int8]) { n.Text = text }}
		session, err := rollback.New(game, match.Config{Players: []match.Peer{0}, Settings: text, Choices: map[int]string{0: text}, Record: &file})
		require.NoError(t, err)
		require.NoError(t, session.Send(0, note{text}))
		for now := time.Unix(0, 0); session.Frame() < 1; now = now.Add(time.Second / 60) {
			_, err = session.Update(now, func(int, int64) int8 { return 0 })
			require.NoError(t, err)
		}
		require.NoError(t, session.Close())
		files[text] = saved(t, file.Bytes())
	}
	a, b := files[hostile], files[hostile+"\xff"]
	for _, args := range [][]string{{"info", b}, {"inputs", b}, {"state", b}, {"diff", a, b}, {"diff", b, goldenReplay}} {
		stdout, stderr, _ := runReplay(t, args...)
		assert.Contains(t, stdout+stderr, "calc")
		assert.False(t, strings.ContainsFunc(stdout+stderr, func(c rune) bool { return c != '\n' && !unicode.IsPrint(c) }), "%v: %q", args, stdout+stderr)
	}

	var state note
	require.NoError(t, json.Unmarshal([]byte(replayOutput(t, 0, "state", a)), &state))
	assert.Equal(t, hostile, state.Text)

	table := replayOutput(t, 0, "inputs", a)
	assert.NotContains(t, table, ";")
	rows, err := csv.NewReader(strings.NewReader(table)).ReadAll()
	require.NoError(t, err)
	var commands []map[string]note
	require.NoError(t, json.Unmarshal([]byte(rows[1][5]), &commands))
	assert.Equal(t, []map[string]note{{"note": {hostile}}}, commands)
}

func TestReplayCommandsSayThatAFileIsCutWhereverItIs(t *testing.T) {
	for _, golden := range []string{goldenReplay, goldenReport} {
		file, err := os.ReadFile(golden)
		require.NoError(t, err)
		for n := 0; n < len(file); n += 29 {
			cut := saved(t, file[:n])
			for _, args := range [][]string{{"info", cut}, {"inputs", cut}, {"state", cut}, {"diff", golden, cut}} {
				stdout, stderr, _ := runReplay(t, args...)
				require.Contains(t, stdout+stderr, " is cut", "%v, %d bytes of %s", args, n, golden)
			}
		}
	}
}

func TestReplayCommandsRefuseWhatTheyCannotDo(t *testing.T) {
	for want, args := range map[string][]string{
		"frame 401 is not a key frame; the nearest: 400, 620": {"state", goldenReplay, "--frame=401"},
		"frame 999 is not a key frame; the nearest: 620":      {"state", goldenReplay, "--frame=999"},
		"--theirs is for a desync report":                     {"state", goldenReplay, "--theirs"},
		"it has the inputs of frames 0 to 619":                {"inputs", goldenReplay, "--from=620"},
		"name a second file":                                  {"diff", goldenReplay},
		"different games: meadow/1 and rig/1":                 {"diff", goldenReplay, rigFile(t, func(*rig.Peer) {})},
	} {
		_, stderr, status := runReplay(t, args...)
		assert.Contains(t, stderr, want)
		assert.Equal(t, map[bool]int{true: 2, false: 1}[args[0] == "diff"], status, want)
	}

	full := errors.New("no space left")
	ctx := &kong.Context{Kong: &kong.Kong{Stdout: failing{full}}}
	require.ErrorIs(t, inputsCommand{File: goldenReplay}.Run(ctx), full)
}

type failing struct{ err error }

func (f failing) Write([]byte) (int, error) { return 0, f.err }
