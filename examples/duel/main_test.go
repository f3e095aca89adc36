package main

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/examples/duel/fight"
	"github.com/framelock-go/framelock/examples/internal/loopback"
	"github.com/framelock-go/framelock/examples/internal/process"
	"github.com/framelock-go/framelock/snapshot"
)

func TestMain(m *testing.M) { process.Main(m, main) }

// duel starts the command with these flags, and then these arguments, which may hold spaces.
func duel(t *testing.T, flags string, more ...string) *process.Process {
	return process.Start(t, append(strings.Fields(flags), more...)...)
}

// serve returns the flags for a room on a signaling server of the test's own.
func serve(t *testing.T) string {
	url, stop, err := loopback.Serve()
	require.NoError(t, err)
	t.Cleanup(stop)
	return " -server " + url + " -room test "
}

// plainLoop returns the line that a match on these pads must end on.
func plainLoop(t *testing.T, frames int64, pads func(int, int64) fight.Pad) string {
	codec, err := snapshot.NewCodec[fight.World]()
	require.NoError(t, err)
	return fmt.Sprintf("agreed: frame %d hash %s", frames, codec.Hash(fight.Play(frames, pads)))
}

func write(t *testing.T, text string) (path string) {
	path = filepath.Join(t.TempDir(), "file")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func TestOneSeedGivesOneHashAtAnyModeRateDelayLagAndLoss(t *testing.T) {
	t.Parallel()
	var runs []*process.Process
	for _, flags := range []string{
		"-rate 1000",
		"-rate 500 -mode lockstep",
		"-rate 240 -delay 0 -lag 20ms -loss 0.1",
		"-rate 240 -delay 9 -lag 20ms -loss 0.1 -mode lockstep",
	} {
		runs = append(runs, duel(t, "-frames 300 -seed 7 "+flags))
	}
	for _, run := range runs {
		assert.Equal(t, plainLoop(t, 300, fight.Bots(7)), run.Agreed(), run)
	}
	stdout, stderr := runs[2].End(0)
	assert.NotContains(t, stdout, "\x1b", "piped output is plain")
	assert.Regexp(t, `peer 0: 300 frames, delay 0, [1-9]\d* rollbacks \(deepest \d+\), \d+ stalls .*, round trip .*, \d+ bytes sent`, stderr)
}

func TestTwoProcessesPlayAPadFileToItsEndOrToFrames(t *testing.T) {
	t.Parallel()
	bots, table := fight.Bots(3), "frame,player,buttons,stick_x,stick_y\n"
	for slot := range 2 * 200 {
		pad := bots(slot%2, int64(slot/2))
		table += fmt.Sprintf("%d,%d,%d,%d,%d\n", slot/2, slot%2, pad.Buttons, pad.StickX, pad.StickY)
	}
	path := write(t, table)
	for flags, frames := range map[string]int64{"": 200, "-frames 150": 150, "-frames 999": 200} {
		flags += serve(t) + "-rate 1000 -inputs"
		a, b := duel(t, flags, path), duel(t, flags, path)
		assert.Equal(t, plainLoop(t, frames, bots), a.Agreed())
		assert.Equal(t, plainLoop(t, frames, bots), b.Agreed())
	}
}

func TestADesyncIsNamedByFrameAndFieldAndLeavesReports(t *testing.T) {
	t.Parallel()
	for _, frame := range []int{1, 40, 80} {
		stdout, stderr := duel(t, fmt.Sprintf("-rate 1000 -frames 80 -desync %d", frame)).End(1)
		assert.NotContains(t, stdout, "agreed:")
		assert.Contains(t, stderr, fmt.Sprintf("frame %d: Fighters[0].Health is 100 here and 99 at peer 1", frame))
		reports := regexp.MustCompile(`framelock replay info (.*)`).FindAllStringSubmatch(stderr, -1)
		require.Len(t, reports, 2)
		assert.FileExists(t, reports[0][1])
	}
}

func TestAReplayEndsOnTheMatchsLineUnlessItIsCut(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "match.replay")
	duel(t, "-rate 1000 -frames 50 -record", path).Agreed() // to be replaced
	assert.Equal(t, duel(t, "-rate 2000 -frames 700 -record", path).Agreed(), duel(t, "-replay", path).Agreed())

	whole, err := os.ReadFile(path)
	require.NoError(t, err)
	stdout, stderr := duel(t, "-replay", write(t, string(whole[:len(whole)*3/4]))).End(1)
	assert.Regexp(t, `^frames 0 to \d+ play as they were recorded\n$`, stdout)
	assert.Contains(t, stderr, "is cut off after frame")
}

func TestAReplayOfTheFaultySideFailsAtItsFrame(t *testing.T) {
	t.Parallel()
	flags, path := serve(t)+"-rate 1000", filepath.Join(t.TempDir(), "match.replay")
	duel(t, flags+" -desync 90") // the same flag at both sides must not cancel out
	duel(t, flags+" -desync 90 -record", path).End(1)
	_, stderr := duel(t, "-replay", path).End(1)
	assert.Contains(t, stderr, "frame 90")
}

func TestUnequalSidesAreBothToldHow(t *testing.T) {
	t.Parallel()
	room := serve(t)
	for _, side := range []*process.Process{duel(t, room+"-frames 100"), duel(t, room+"-frames 200")} {
		_, stderr := side.End(1)
		assert.Regexp(t, `frames=[12]00.*frames=[12]00`, stderr)
	}
}

func TestAKilledSideTakesItsSeatBack(t *testing.T) {
	t.Parallel()
	flags, recording := serve(t)+"-frames 400", filepath.Join(t.TempDir(), "match.replay")
	files := []string{"-seat", filepath.Join(t.TempDir(), "seat"), "-record", recording}
	stays, crashes := duel(t, flags), duel(t, flags, files...)
	crashes.Await(`frame 1\d\d of`)
	crashes.Kill()
	returns := duel(t, flags, files...)
	assert.Equal(t, stays.Agreed(), returns.Agreed())
	stays.Await(`player \d joined`)

	duel(t, "-replay", recording).Await(`frames 0 to \d+ play`)
	assert.Equal(t, stays.Agreed(), duel(t, "-replay", recording+".2").Agreed())
}

func TestAWatcherWhoComesAtHalfTimeNeedsOnlyTheRoom(t *testing.T) {
	t.Parallel()
	room := serve(t)
	flags := room + "-frames 800 -rate 100 -seed 5 -mode lockstep"
	a, b := duel(t, flags), duel(t, flags)
	a.Await(`frame 4\d\d of`)
	for _, side := range []*process.Process{duel(t, room+"-watch"), a, b} {
		assert.Equal(t, plainLoop(t, 800, fight.Bots(5)), side.Agreed())
	}
}

func TestBadInputIsNamed(t *testing.T) {
	notes := write(t, "my notes")
	for _, c := range []struct{ flags, file, want string }{
		{"-mode turbo", "", "use rollback or lockstep"},
		{"-frames 0", "", "-frames is 0; use 1 to"},
		{"-delay -1", "", "-delay is -1; use 0 to 240"},
		{"-loss 10", "", "-loss is 10; use 0 to 0.95"},
		{"-loss NaN", "", "-loss is NaN"},
		{"-desync 601", "", "-desync is 601; use 1 to 600"},
		{"-watch", "", "-watch needs -server URL"},
		{"-lan -server ws://localhost:7350", "", "-server does not go with -lan"},
		{"-web -lag 1s", "", "-lag does not go with -web"},
		{"pads.csv", "", `"pads.csv" is not a flag`},
		{"-inputs", write(t, "frame,player,buttons,stick_x,stick_y\n0,0,0,99,0"), `line 2: stick_x is "99"`},
		{"-replay", notes, "not a framelock replay"},
		{"-record", notes, "which is not a replay"},
		{serve(t) + "-seat", notes, "is not a seat file"},
	} {
		args := strings.Fields(c.flags)
		if c.file != "" {
			args = append(args, c.file)
		}
		require.ErrorContains(t, run(t.Context(), args, io.Discard, io.Discard), c.want)
	}
	kept, err := os.ReadFile(notes)
	require.NoError(t, err)
	assert.Equal(t, "my notes", string(kept))
}

// BenchmarkAWholeDuel is for profiles: both peers of a 50-second match over WebRTC, on a poor link.
func BenchmarkAWholeDuel(b *testing.B) {
	args := append(strings.Fields("-frames 3000 -lag 40ms -loss 0.02 -record"), filepath.Join(b.TempDir(), "match.replay"))
	b.ReportAllocs()
	for b.Loop() {
		require.NoError(b, run(b.Context(), args, io.Discard, io.Discard))
	}
}
