package codec_test

import (
	"bufio"
	"encoding/binary"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/internal/state/codec"
	"github.com/framelock-go/framelock/internal/state/graph"
	"github.com/framelock-go/framelock/internal/testkit/fuzzing"
)

func takesThePlainPath[S any](t *testing.T, rules ...graph.Rule) bool {
	c, err := codec.New[S](rules)
	require.NoError(t, err)
	return c.Plain != nil
}

func TestOnlyAStateThatNeedsItTakesTheGraphsPath(t *testing.T) {
	type timing struct{ Nanos int64 }
	type state struct {
		Speeds []float32
		Last   timing
		Level  *timing `snapshot:"-"`
	}
	assert.True(t, takesThePlainPath[state](t, graph.Floats(), graph.Types(1), graph.Unhashed[bool](), graph.Asset[timing](nil, nil)))
	assert.False(t, takesThePlainPath[state](t, graph.Floats(), graph.Unhashed[timing]()))
	assert.False(t, takesThePlainPath[[]*int](t))
}

func words(numbers ...int) (data []byte) {
	for _, n := range numbers {
		data = binary.LittleEndian.AppendUint32(data, uint32(n))
	}
	return data
}

// graphBytes has hashed records and a layout, and no other section.
func graphBytes(records []byte, layout string) []byte {
	return slices.Concat(words(len(records)), records, words(0, 0, 0, 0, 0, 0, 0, len(layout)), []byte(layout))
}

func TestLayoutsPastALimitAreRefused(t *testing.T) {
	for _, text := range []string{
		"graph #1 | struct{A #1}", "graph #1 | [2]#1", "graph " + strings.Repeat("*", 101) + "int", "graph [2147483647][2]bool",
		"graph #2 | struct{A int}", "graph map int", "graph int, int", "graph int" + strings.Repeat(" | int", 1<<16+1),
		"graph #1 | struct{A int} | struct{B int}", "graph [01]int", "graph #1 | struct{A struct{}}",
		strings.Repeat("[]", 101) + "int", "[2147483647][2]bool", "struct{" + strings.Repeat("A int; ", 1<<16) + "A int}",
	} {
		_, err := codec.ParseLayout(text)
		assert.Error(t, err, "%.60s", text)
	}
}

func TestAGraphWithTooManyValuesForItsBytesIsRefused(t *testing.T) {
	layout, err := codec.ParseLayout("graph []#1 | struct{A " + strings.Repeat("[1]", 98) + "uint8}")
	require.NoError(t, err)
	state := func(count int) []byte {
		records := slices.Concat(words(1, 0, 1), words(2, 0, count), words(2, 1, count), make([]byte, count))
		return graphBytes(records, strings.Replace(layout.String(), " |", ", []#1, #1 |", 1))
	}
	require.NoError(t, layout.Check(state(1000)))
	require.ErrorContains(t, layout.Check(state(1<<20)), "nest too deeply for their size")
}

// shortWriter fails after a megabyte, as the output of a command does at its limit.
type shortWriter struct{ written int }

func (w *shortWriter) Write(data []byte) (int, error) {
	w.written += len(data)
	if w.written > 1<<20 {
		return 0, io.ErrShortWrite
	}
	return len(data), nil
}

// FuzzLayouts holds that no layout and no bytes panic a reader, or keep it for long.
func FuzzLayouts(f *testing.F) {
	f.Add("struct{A []struct{B ^1; C string}; D [3]bool; E float32}", make([]byte, 11))
	f.Add("[][0][9999999]struct{}", words(1<<31-1))
	f.Add("graph *#1 | struct{A *#1; B interface}", graphBytes(words(1, 0, 1, 2, 0, 2, 1, 1, 2, 0, 0, 0, 0), "graph *#1, *#1, #1 | struct{A *#1; B interface}"))
	f.Add("graph []struct{}", graphBytes(words(1, 0, 1, 0, 0, 1<<31-1), "graph []struct{}, []struct{}"))
	f.Add("graph map #1 | struct{Key int8; Value [2]uint8}", graphBytes(append(words(1, 0, 1, 2, 2, 1, 1), 1, 2, 3), "graph map #1, map #1, #1 | struct{Key int8; Value [2]uint8}"))
	f.Fuzz(func(t *testing.T, text string, data []byte) {
		fuzzing.Bound(t)
		layout, err := codec.ParseLayout(text)
		if err != nil || layout.Check(data) != nil {
			return
		}
		require.Equal(t, text, layout.String())
		found, err := layout.Diff(data, data, 0)
		require.NoError(t, err)
		require.Empty(t, found)
		layout.WriteJSON(bufio.NewWriter(new(shortWriter)), data, true)
		require.NotEmpty(t, codec.Changes(layout, layout, "state"))
	})
}
