package stepper

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/internal/ledger"
	"github.com/framelock-go/framelock/match"
)

type pad struct {
	Fire bool
	Note int `snapshot:"-"`
}

// seen is what the last step was given.
type seen struct {
	Fire, Present, Noted [2]bool
}

// vandal spoils its Tick once it has read it.
var vandal = match.Game[seen, pad]{Step: func(s *seen, t *match.Tick[pad]) {
	for player, input := range slices.Clone(t.Inputs) {
		s.Fire[player], s.Present[player], s.Noted[player] = input.Fire, t.Present(player), input.Note != 0
		t.Inputs[player] = pad{!input.Fire, 1}
		t.SetAbsent(player)
	}
	t.Inputs = nil
}}

func TestAStepSeesItsOwnRowWhateverCameBefore(t *testing.T) {
	rules, err := Compile(vandal)
	require.NoError(t, err)
	stepper, row := New(rules, 2), &ledger.Row{Cells: make([]byte, 4)}
	step := func(cells ...byte) (state seen, err error) {
		copy(row.Cells, cells) // the engine reuses its rows too
		_, err = stepper.Step(&state, 7, row)
		return state, err
	}
	for range 2 {
		for range 2 {
			state, err := step(1, 1, 0, 0)
			require.NoError(t, err)
			assert.Equal(t, seen{Fire: [2]bool{true, false}, Present: [2]bool{true, false}}, state)
		}
		for range 2 {
			state, err := step(1, 0, 1, 2)
			require.ErrorContains(t, err, "frame 7: player 1's input")
			assert.Zero(t, state, "nothing is stepped")
		}
	}
}
