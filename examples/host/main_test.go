package main

import (
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/examples/internal/play"
	"github.com/framelock-go/framelock/examples/internal/process"
)

func TestMain(m *testing.M) { process.Main(m, main) }

func TestSixteenClientsAgreeAndTheCheaterIsRefused(t *testing.T) {
	t.Parallel()
	var out strings.Builder
	require.NoError(t, run(t.Context(), strings.Fields("-players 16 -frames 90"), &out, io.Discard))
	assert.Regexp(t, `\nframe \d+: player 0's input was refused: the stick is at 127.*
player 0 was overruled \d+ times in all
no stick in the agreed match went past 50
agreed: frame 90 hash [0-9a-f]{64}\n$`, out.String())
}

func TestABadFlagIsNamed(t *testing.T) {
	for flags, want := range map[string]play.Usage{
		"-players 0":                     "-players is 0; use 1 to 128",
		"-host":                          `-host needs -server URL; "framelock serve" runs one`,
		"-thin -server ws://127.0.0.1:1": "-thin does not go with -server, since thin clients leave with their host",
	} {
		assert.ErrorIs(t, run(t.Context(), strings.Fields(flags), io.Discard, io.Discard), want)
	}
}
