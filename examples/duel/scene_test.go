package main

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/examples/duel/fight"
	"github.com/framelock-go/framelock/examples/duel/view"
	"github.com/framelock-go/framelock/match"
)

// A line that wraps, or one more line, would make the redrawn picture crawl down the terminal.
func TestEverySceneFitsItsTerminal(t *testing.T) {
	var world fight.World
	fight.Game.Init(&world, match.Setup{Players: 2})
	bots := fight.Bots(1)
	for frame := range int64(1500) {
		fight.Game.Step(&world, &match.Tick[fight.Pad]{Frame: frame, Inputs: []fight.Pad{bots(0, frame), bots(1, frame)}})
		width := 47 + int(frame%32)
		lines := scene(view.Of(&world, frame), width, false)
		require.Len(t, lines, sceneRows+3)
		require.Contains(t, strings.Join(lines, "\n"), "O", "a head")
		for _, line := range lines {
			require.LessOrEqual(t, utf8.RuneCountInString(line), width, "frame %d: %q", frame, line)
		}
	}
	for action := fight.Stand; action <= fight.Cheer; action++ {
		require.Contains(t, figures, action.String())
	}
}
