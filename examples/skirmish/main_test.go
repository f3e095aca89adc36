package main

import (
	"io"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/examples/internal/play"
	"github.com/framelock-go/framelock/examples/internal/process"
)

func TestMain(m *testing.M) { process.Main(m, main) }

func lastLine(t *testing.T, args string) string {
	var out strings.Builder
	require.NoError(t, run(t.Context(), strings.Fields(args), &out, io.Discard))
	lines := strings.Split(strings.TrimSpace(out.String()), "\n")
	return lines[len(lines)-1]
}

func TestBotsAgreeOverWebRTCOnAHashThatOnlyTheBattleDecides(t *testing.T) {
	const battle = "-players 3 -units 60 -frames 100 "
	agreed := lastLine(t, battle+"-rate 500")
	assert.Regexp(t, "^agreed: frame 100 hash [0-9a-f]{64}$", agreed)
	assert.Equal(t, agreed, lastLine(t, battle+"-rate 200 -lag 10ms -loss 0.1"))
	assert.NotEqual(t, agreed, lastLine(t, battle+"-rate 500 -seed 2"))
}

func TestANewProcessResumesFromOnePeersSaveAndEndsOnTheSameHash(t *testing.T) {
	file := filepath.Join(t.TempDir(), "battle.save")
	whole := process.Start(t, "-players", "3", "-units", "60", "-frames", "400", "-rate", "500", "-save", file)
	assert.NotEqual(t, "400", whole.Await(`saved frame (\d+) `)[1])
	assert.Equal(t, whole.Agreed(), process.Start(t, "-resume", file, "-lag", "5ms").Agreed())
}

func TestABadCommandLineIsRefusedWithTheRemedy(t *testing.T) {
	for args, want := range map[string]string{
		"-players 9":          "-players is 9; use 2 to 8",
		"-players 5 -units 4": "-units is 4; use 5 to 100000",
		"-frames 0":           "-frames is 0; use 1 to",
		"-rate -1":            "-rate is -1; use 1 to",
		"-units many":         `invalid value "many" for flag -units`,
		"-web -units 10":      "-units does not go with -web",
		"-listen 127.0.0.1:0": "-listen needs -web",
		"-resume a -seed 2":   "-seed does not go with -resume",
		"web":                 `"web" is not a flag`,
	} {
		err := run(t.Context(), strings.Fields(args), io.Discard, io.Discard)
		require.ErrorAs(t, err, new(play.Usage), args)
		assert.ErrorContains(t, err, want)
	}
}
