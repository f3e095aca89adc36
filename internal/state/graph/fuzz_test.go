package graph

import (
	"bufio"
	"bytes"
	"io"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/internal/state/shape"
	"github.com/framelock-go/framelock/internal/testkit/fuzzing"
)

// abuse gives bytes that nobody vouches for to all that reads them. It reports whether they parsed.
func abuse(t *testing.T, c *Codec, good *shape.Document, data []byte) bool {
	doc, err := shape.Parse(data)
	if err != nil {
		return false
	}
	shape.Diff(doc, good, 64)
	shape.Diff(good, doc, 64)
	c.Layout().WriteJSON(bufio.NewWriter(io.Discard), data, true)
	target := build(1).world
	origin, err := c.NewOrigin(target, Shared{})
	require.NoError(t, err)
	if old, err := c.Convert(origin, doc, ""); err == nil {
		_ = old.Read("Nodes", new([]*vertex))
		_ = old.Unsettled()
		dump(target) // what was loaded is safe to walk
		_, _ = c.Capture(target, new(Image), ToRestore)
	}
	return true
}

func TestDamagedBytesAreRefusedOrSafe(t *testing.T) {
	c, b := codecOf[world](t, worldRules...), build(2)
	data := take(t, c, b.world).all()
	good, err := shape.Parse(data)
	require.NoError(t, err)
	parsed := 0
	for range 10 * *seeds {
		damaged := bytes.Clone(data)
		for range 1 + b.r.IntN(2) {
			at := b.r.IntN(len(data))
			damaged[at] = pick(b, []byte{0, 1, 255, data[at] + 1, data[at] - 1, data[at] + 4, byte(b.r.IntN(40))})
		}
		if abuse(t, c, good, damaged) {
			parsed++
		}
		require.False(t, abuse(t, c, good, data[:b.r.IntN(len(data))]))
	}
	require.Greater(t, parsed, int(*seeds))
}

// FuzzBytes also holds that the work follows the length: its bound is a thousand times the usual.
func FuzzBytes(f *testing.F) {
	c := codecOf[world](f, worldRules...)
	data := take(f, c, build(1).world).all()
	good, err := shape.Parse(data)
	require.NoError(f, err)
	f.Add(data)
	f.Add(take(f, c, new(world)).all())
	f.Fuzz(func(t *testing.T, data []byte) {
		fuzzing.Bound(t)
		abuse(t, c, good, data)
	})
}
