package history

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"lukechampine.com/blake3"

	"github.com/framelock-go/framelock/internal/state/codec"
	"github.com/framelock-go/framelock/internal/state/graph"
	"github.com/framelock-go/framelock/snapshot"
)

type unit struct {
	Alive bool
	HP    int32
	Path  []int16
}

type growing struct {
	Name  string
	Grid  [3000]byte
	Units []unit
	Blob  []byte
}

func scribble(r *rand.Rand, b []byte) {
	if len(b) == 0 {
		return
	}
	for range []int{0, 1, 1, 1, 3, 40, 400}[r.IntN(7)] {
		b[r.IntN(len(b))] = byte(r.IntN(3))
	}
}

func resize(r *rand.Rand, b []byte) []byte {
	length := len(b)
	switch r.IntN(12) {
	case 0:
		length = r.IntN(1 << r.IntN(18))
	case 1:
		length = max(0, r.IntN(130)*1024-4) // the bytes end with a chunk
	case 2, 3:
		length = max(0, length+r.IntN(3000)-1500)
	}
	return append(b[:min(length, len(b))], make([]byte, max(0, length-len(b)))...)
}

func (g *growing) step(r *rand.Rand) {
	scribble(r, g.Grid[:])
	g.Blob = resize(r, g.Blob)
	scribble(r, g.Blob)
	switch r.IntN(6) {
	case 0:
		g.Units = append(g.Units, unit{true, r.Int32(), make([]int16, r.IntN(4))})
	case 1:
		if len(g.Units) > 0 {
			g.Units = slices.Delete(g.Units, 0, 1)
		}
	case 2:
		g.Name = "abcdef"[:r.IntN(6)]
	}
}

// nation has large slices that come, go, grow, swap their memory and share it.
type nation struct {
	Fogs   [3][]byte
	Cities []growing
	Units  []unit
}

func (n *nation) step(r *rand.Rand) {
	a, b := &n.Fogs[r.IntN(3)], &n.Fogs[r.IntN(3)]
	switch r.IntN(16) {
	case 0:
		*a, *b = *b, *a
	case 1:
		*a = *b
	case 2, 3:
		*a = make([]byte, []int{0, 16383, 16384, 50000, 50000}[r.IntN(5)])
	case 4:
		n.Cities = append(n.Cities[:r.IntN(len(n.Cities)+1)], growing{Blob: make([]byte, 40000)})
	case 5:
		n.Cities = slices.Clone(n.Cities[min(1, len(n.Cities)):])
	case 6:
		n.Units = make([]unit, []int{63, 64, 2500}[r.IntN(3)])
	}
	scribble(r, *a)
	if len(n.Cities) > 0 {
		n.Cities[r.IntN(len(n.Cities))].step(r)
	}
	if len(n.Units) > 0 {
		u := &n.Units[r.IntN(len(n.Units))]
		u.Path = append(u.Path[:r.IntN(len(u.Path)+1)], make([]int16, r.IntN(2000))...)
	}
}

// linked has long plain parts, with and without padding, which a restore takes from the store.
type linked struct {
	growing
	Next  *growing
	Tiles [900]struct {
		Kind   uint8
		Height int32
	}
}

func (l *linked) step(r *rand.Rand) {
	if l.Next == nil || r.IntN(9) == 0 {
		l.Next = new(growing)
	}
	l.growing.step(r)
	l.Next.step(r)
	l.Tiles[r.IntN(len(l.Tiles))].Height++
}

func equalsPlainCopies[S any](t *testing.T, step func(*S, *rand.Rand)) {
	c, err := codec.New[S]([]graph.Rule{})
	require.NoError(t, err)
	for seed := range uint64(8) {
		r := rand.New(rand.NewPCG(seed, 0))
		state := new(S)
		first := int64(seed * 1000)
		h, err := New(c, state, first)
		require.NoError(t, err)
		other, err := c.NewSpare(new(S), graph.Shared{})
		require.NoError(t, err)
		copies := [][]byte{c.Append(nil, state)}
		same := func(frame int64, got []byte) {
			require.True(t, bytes.Equal(copies[frame-first], got), "seed %d, frame %d", seed, frame)
		}
		dense := first // all frames from here on are kept
		for range 400 {
			frame := dense + r.Int64N(h.Newest()-dense+1)
			switch r.IntN(13) {
			case 0:
				require.NoError(t, h.Rewind(frame, state))
				copies = copies[:frame-first+1]
				same(frame, c.Append(nil, state))
			case 1:
				if dense = frame; r.IntN(3) > 0 {
					oldest := h.Oldest()
					h.Thin(frame)
					require.Equal(t, oldest, h.Oldest())
					require.Equal(t, frame-1 == oldest, h.Keeps(frame-1))
				} else {
					h.Release(frame)
					require.Equal(t, frame, h.Oldest())
				}
			case 2, 3:
				if r.IntN(3) == 0 {
					frame = h.Oldest()
				}
				require.NoError(t, h.Copy(frame, other, false))
				require.True(t, c.Equal(copies[frame-first], c.Append(nil, other.State)), "seed %d, frame %d", seed, frame)
				same(frame, h.Append(nil, frame))
			case 4, 5, 6:
				if r.IntN(3) > 0 {
					frame = h.Newest()
				}
				data := copies[frame-first]
				require.Equal(t, snapshot.Hash(c.PartsHash(data)), h.Hash(frame), "seed %d, frame %d", seed, frame)
				require.Equal(t, snapshot.Hash(blake3.Sum256(c.Layout().Compared(data))), h.PlainHash(frame), "seed %d, frame %d", seed, frame)
			default:
				step(state, r)
				require.NoError(t, h.Save(state))
				copies = append(copies, c.Append(nil, state))
			}
			require.Equal(t, first+int64(len(copies))-1, h.Newest())
		}
	}
}

func TestHistoryEqualsPlainCopiesAndHashes(t *testing.T) {
	t.Run("empty", func(t *testing.T) { equalsPlainCopies(t, func(*struct{}, *rand.Rand) {}) })
	t.Run("tiny", func(t *testing.T) { equalsPlainCopies(t, func(s *[9]byte, r *rand.Rand) { scribble(r, s[:]) }) })
	t.Run("4 KiB", func(t *testing.T) { equalsPlainCopies(t, func(s *[4096]byte, r *rand.Rand) { scribble(r, s[:]) }) })
	t.Run("ragged", func(t *testing.T) { equalsPlainCopies(t, func(s *[99999]byte, r *rand.Rand) { scribble(r, s[:]) }) })
	t.Run("one slice", func(t *testing.T) {
		equalsPlainCopies(t, func(s *[]byte, r *rand.Rand) { *s = resize(r, *s); scribble(r, *s) })
	})
	t.Run("nested slices", func(t *testing.T) { equalsPlainCopies(t, (*growing).step) })
	t.Run("large slices", func(t *testing.T) { equalsPlainCopies(t, (*nation).step) })
	t.Run("a graph", func(t *testing.T) { equalsPlainCopies(t, (*linked).step) })
}

func TestASaveThatFailsHalfwayKeepsNothing(t *testing.T) {
	type loop struct {
		Blob []byte
		Next []loop
	}
	c, err := codec.New[loop]([]graph.Rule{})
	require.NoError(t, err)
	state := &loop{Blob: make([]byte, 40000)}
	want := c.Append(nil, state)
	h, err := New(c, state, 0)
	require.NoError(t, err)

	state.Blob[0], state.Next = 1, make([]loop, 1)
	state.Next[0] = loop{Blob: make([]byte, 20), Next: state.Next}
	require.ErrorContains(t, h.Save(state), "hold itself")
	require.Zero(t, h.Newest())
	require.Equal(t, snapshot.Hash(c.PartsHash(want)), h.Hash(0))
	require.NoError(t, h.Rewind(0, state))
	require.True(t, bytes.Equal(want, c.Append(nil, state)))
}

func TestComparingByWordsSeesEveryByte(t *testing.T) {
	for size := range 200 {
		a, b := make([]byte, size), make([]byte, size)
		require.True(t, equalByWords(a, b))
		for i := range b {
			b[i] = 1 << (i % 8)
			require.False(t, equalByWords(a, b), "byte %d of %d", i, size)
			b[i] = 0
		}
	}
}
