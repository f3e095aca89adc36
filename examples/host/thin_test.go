package main

import (
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestThinClientsSeePartOfTheArenaAndTheCheaterIsRefused(t *testing.T) {
	t.Parallel()
	var out strings.Builder
	require.NoError(t, run(t.Context(), strings.Fields("-thin -players 3 -frames 120"), &out, io.Discard))
	assert.Regexp(t, `\nfinished on frame 120
frame \d+: player 0's input was refused: the stick is at 127.*
player 0: \d+ coins, sees \d of 11 things, corrected [1-9]\d* times, [1-9]\d* bytes a second
player 1: .*
player 2: .* bytes a second\n$`, out.String())
}
