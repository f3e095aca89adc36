package main

import (
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/framelock-go/framelock/examples/internal/play"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func TestSixteenClientsAgreeAndTheCheaterIsRefused(t *testing.T) {
	var out strings.Builder
	require.NoError(t, run(t.Context(), strings.Fields("-players 16 -frames 90"), &out, io.Discard))
	assert.Regexp(t, `\nframe \d+: player 0's input was refused: the stick is at 127.*
player 0 was overruled \d+ times in all
no stick in the agreed match went past 50
agreed: frame 90 hash [0-9a-f]{64}\n$`, out.String())
}

func TestABadFlagIsNamed(t *testing.T) {
	err := run(t.Context(), []string{"-players", "0"}, io.Discard, io.Discard)
	assert.ErrorIs(t, err, play.Usage("-players is 0; use 1 to 128"))
}
