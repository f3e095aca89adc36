package nav_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/fixedpoint"
	"github.com/framelock-go/framelock/fixedpoint/nav"
	"github.com/framelock-go/framelock/snapshot"
)

type town struct {
	Map     nav.Grid
	Field   nav.Field
	Answers []nav.Cell
}

// step builds or razes, and asks all that can be asked.
func (w *town) step(input uint64) {
	r := fixedpoint.NewRand(input)
	cell := func() nav.Cell { return nav.Cell{X: r.IntN(24), Y: r.IntN(16)} }
	w.Map.SetBlocked(cell(), true)
	w.Map.SetBlocked(cell(), false)
	g, from := w.Map.Wide(1+r.IntN(2)), cell()
	to, _ := g.Nearest(from, cell())
	w.Answers, _ = g.Path(w.Answers[:0], from, to)
	w.Answers = g.Straighten(from, w.Answers)
	if w.Field.Build(50) {
		w.Field.Start(g, to)
	}
	next, _ := w.Field.Next(cell())
	w.Answers = append(w.Answers, to, next)
}

// A wrong guess makes as many changes as the true frame does, so a count of changes would not notice it.
func TestAPeerThatRolledBackOrJoinedLateGetsTheSameAnswers(t *testing.T) {
	codec, err := snapshot.NewCodec[town]()
	require.NoError(t, err)
	steady, guesser := town{Map: *nav.NewGrid(24, 16)}, town{Map: *nav.NewGrid(24, 16)}
	for frame := range uint64(1000) {
		saved := codec.Append(nil, &steady)
		guesser.step(^frame)
		var joiner town
		require.NoError(t, codec.Decode(&guesser, saved))
		require.NoError(t, codec.Decode(&joiner, saved))
		for _, w := range []*town{&steady, &guesser, &joiner} {
			w.step(frame)
		}
		require.Empty(t, codec.Diff(&steady, &guesser), "frame %d", frame)
		require.Empty(t, codec.Diff(&steady, &joiner), "frame %d", frame)
	}
	assert.NotEmpty(t, steady.Answers)
}
