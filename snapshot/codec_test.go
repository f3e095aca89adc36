package snapshot_test

import (
	"encoding/binary"
	"encoding/hex"
	"math"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"lukechampine.com/blake3"

	"github.com/framelock-go/framelock/fixedpoint"
	"github.com/framelock-go/framelock/internal/testkit/fuzzing"
	"github.com/framelock-go/framelock/snapshot"
)

type (
	world struct {
		Running bool
		Turn    int
		Name    string
		Units   []unit
		Grid    [2][2]uint8
		Tree    tree
		seed    uint64

		Level *[]int `snapshot:"-"`
	}
	unit struct {
		HP   int16
		X    fixedpoint.Fixed
		Path []int8
	}
	tree struct{ Kids []tree }
)

// sample is the value of the golden file. It never changes.
func sample() *world {
	return &world{
		Running: true, Turn: -2, Name: "né", Grid: [2][2]uint8{{1, 2}, {3, 4}}, seed: math.MaxUint64 - 1,
		Units: []unit{{HP: 40, X: fixedpoint.One * 3 / 2, Path: []int8{-1, 5}}, {HP: -1, Path: []int8{7}}},
		Tree:  tree{[]tree{{[]tree{{}}}, {}}},
	}
}

func codecOf[S any](t testing.TB) *snapshot.Codec[S] {
	t.Helper()
	codec, err := snapshot.NewCodec[S]()
	require.NoError(t, err)
	return codec
}

func TestFormat1IsAsItAlwaysWas(t *testing.T) {
	text, err := os.ReadFile("testdata/format1.hex")
	require.NoError(t, err)
	golden, err := hex.DecodeString(regexp.MustCompile(`#.*|\s`).ReplaceAllString(string(text), ""))
	require.NoError(t, err)

	codec := codecOf[world](t)
	assert.Equal(t, append([]byte("kept"), golden...), codec.Append([]byte("kept"), sample()))
	assert.Equal(t, snapshot.Hash(blake3.Sum256(golden)), codec.Hash(sample()))
	var decoded world
	require.NoError(t, codec.Decode(&decoded, golden))
	assert.Equal(t, sample(), &decoded)
}

func TestAFixedSizeIsTheFieldsInOrderLittleEndianAndUnpadded(t *testing.T) {
	type padded struct {
		A int8
		B uint64
		C [3]struct {
			D bool
			E int32
		}
		F uint16
	}
	value := padded{A: -3, B: 1 << 50, F: 0x1234}
	value.C[1].D, value.C[2].E = true, -70000
	want, err := binary.Append(nil, binary.LittleEndian, value)
	require.NoError(t, err)
	assert.Equal(t, want, codecOf[padded](t).Append(nil, &value))
	assert.Empty(t, codecOf[struct{}](t).Append(nil, &struct{}{}))
}

func TestTheHashIsBLAKE3OfTheBytesAtAnySize(t *testing.T) {
	codec := codecOf[[]byte](t)
	for _, size := range []int{0, 1020, 1021, 16<<10 - 4, 16 << 10, 100_000} {
		value := slices.Repeat([]byte{1, 2, 3}, size)[:size]
		assert.Equal(t, snapshot.Hash(blake3.Sum256(codec.Append(nil, &value))), codec.Hash(&value), "%d bytes", size)
	}
	const ofNothing = "af1349b9f5f9a1a6a0404dea36dcc9499bcb25c9adc112b7cc9a93cae41f3262"
	assert.Equal(t, ofNothing, codecOf[struct{}](t).Hash(&struct{}{}).String())
}

func TestNilnessCapacityAndLeftOutFieldsDoNotCount(t *testing.T) {
	codec, level := codecOf[world](t), &[]int{1}
	target := &world{Units: make([]unit, 0, 9), Level: level}
	assert.Equal(t, codec.Hash(&world{}), codec.Hash(target))
	assert.Empty(t, codec.Diff(&world{}, target))
	require.NoError(t, codec.Decode(target, codec.Append(nil, sample())))
	assert.Same(t, level, target.Level)
}

func TestDecodingWritesThroughNoBorrowedMemory(t *testing.T) {
	codec := codecOf[world](t)
	data := codec.Append(nil, sample())
	table := []unit{{HP: 1}, {HP: 2}}
	target := &world{Units: table}
	require.NoError(t, codec.Decode(target, data))
	assert.Equal(t, []unit{{HP: 1}, {HP: 2}}, table)

	other := sample()
	other.Units[0].Path[0] = 99
	shallow := *target
	require.NoError(t, codec.Decode(&shallow, codec.Append(nil, other)))
	clear(data)
	assert.Equal(t, sample(), target, "neither a copy's decoding nor the caller's buffer changes it")
}

func TestSteadyUseAllocatesNothing(t *testing.T) {
	codec, state := codecOf[world](t), sample()
	data := codec.Append(nil, state)
	assert.Zero(t, testing.AllocsPerRun(10, func() {
		data = codec.Append(data[:0], state)
		_ = codec.Decode(state, data)
		codec.Hash(state)
	}))
}

func TestGoroutinesMayShareACodec(t *testing.T) {
	codec := codecOf[world](t)
	var group sync.WaitGroup
	for turn := range 4 {
		group.Go(func() {
			want := sample()
			for want.Turn = turn * 100; want.Turn < turn*100+50; want.Turn++ {
				var got world
				data := codec.Append(nil, want)
				err := codec.Decode(&got, data)
				assert.Equal(t, snapshot.Hash(blake3.Sum256(data)), codec.Hash(&got), "%v", err)
			}
		})
	}
	group.Wait()
}

func TestBadBytesAreRefusedAndChangeNothing(t *testing.T) {
	codec := codecOf[world](t)
	good := codec.Append(nil, &world{Turn: 9, Units: make([]unit, 3)})
	refused := func(data []byte, want string) {
		target := sample()
		require.ErrorContains(t, codec.Decode(target, data), want)
		require.Equal(t, sample(), target)
	}
	for n := range good {
		refused(good[:n], "they end too soon")
	}
	refused(append(slices.Clone(good), 0), "they go on after the value")
	refused(append([]byte{2}, good[1:]...), "a bool is neither 0 nor 1")
	refused(slices.Concat(good[:13], []byte{255, 255, 255, 127}, good[17:]), "they end too soon")

	deep := append(slices.Repeat([]byte{1, 0, 0, 0}, 1001), 0, 0, 0, 0)
	require.ErrorContains(t, codecOf[tree](t).Decode(new(tree), deep), "nest more than 1000 deep")
	require.NoError(t, codecOf[tree](t).Decode(new(tree), deep[4:]))
}

func refusal[F any]() error {
	type World struct{ Units []struct{ Speed F } }
	_, err := snapshot.NewCodec[World]()
	return err
}

func TestWhatCannotBeStateIsRefusedWithItsPathAndTheRemedy(t *testing.T) {
	type leftOut struct {
		Cache int `snapshot:"-"`
	}
	type mistagged struct {
		Cache int `snapshot:"skip"`
	}
	for want, err := range map[string]error{
		"Speed is a float64, which differs between processors; use fixedpoint.Fixed": refusal[float64](),

		"Speed[] is a float32":     refusal[[2]float32](),
		"Speed is a uintptr":       refusal[uintptr](),
		"Speed is a channel":       refusal[chan int](),
		"inside a slice's element": refusal[leftOut](),
		"the tags are":             refusal[mistagged](),
	} {
		require.ErrorContains(t, err, ".Units[].Speed")
		require.ErrorContains(t, err, want)
	}
}

func diff[S any](t *testing.T, a, b *S) (rows [][3]string) {
	for _, d := range codecOf[S](t).Diff(a, b) {
		rows = append(rows, [3]string{d.Path, d.A, d.B})
	}
	return rows
}

func TestDiffNamesEachPlaceAsAPersonReadsIt(t *testing.T) {
	a, b := sample(), sample()
	b.Running, b.Turn, b.Name, b.Grid[1][0], b.seed = false, 3, "\x1b[2J", 200, 0
	b.Units = b.Units[:1]
	b.Units[0].X, b.Units[0].Path[1] = -fixedpoint.One/4, -128
	b.Tree.Kids[1].Kids = []tree{{}}
	assert.Equal(t, [][3]string{
		{"Running", "true", "false"},
		{"Turn", "-2", "3"},
		{"Name", `"né"`, `"\x1b[2J"`},
		{"len(Units)", "2", "1"},
		{"Units[0].X", "1.5", "-0.25"},
		{"Units[0].Path[1]", "5", "-128"},
		{"Grid[1][0]", "3", "200"},
		{"len(Tree.Kids[1].Kids)", "0", "1"},
		{"seed", "18446744073709551614", "0"},
	}, diff(t, a, b))
}

func TestDiffShowsWhereTwoLongStringsPart(t *testing.T) {
	a, b := strings.Repeat("é", 500)+"a"+strings.Repeat("z", 500), strings.Repeat("é", 500)+"b"
	assert.Equal(t,
		[][3]string{{"value", `…"ééééééééa` + strings.Repeat("z", 47) + `"…`, `…"ééééééééb"`}},
		diff(t, &a, &b))
}

// FuzzDecode holds that a value has one encoding, and that Diff sees exactly what the bytes do.
func FuzzDecode(f *testing.F) {
	codec := codecOf[world](f)
	base := codec.Append(nil, sample())
	f.Add(base)
	f.Add(codec.Append(nil, &world{}))
	f.Fuzz(func(t *testing.T, data []byte) {
		fuzzing.Bound(t)
		var target world
		require.NoError(t, codec.Decode(&target, base))
		if codec.Decode(&target, data) != nil {
			data = base
		}
		require.Equal(t, data, codec.Append(nil, &target))
		require.Equal(t, snapshot.Hash(blake3.Sum256(data)), codec.Hash(&target))
		require.Equal(t, slices.Equal(data, base), len(codec.Diff(sample(), &target)) == 0)
	})
}
