package plan

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/fixedpoint"
)

// plainAppend is docs/formats.md, by reflection alone.
func plainAppend(dst []byte, v reflect.Value) []byte { return plainTail(plainHead(dst, v), v) }

func parts(v reflect.Value) (all []reflect.Value) {
	if v.Kind() == reflect.Struct {
		for _, f := range v.Fields() {
			all = append(all, f)
		}
		return all
	}
	for i := range v.Len() {
		all = append(all, v.Index(i))
	}
	return all
}

func plainHead(dst []byte, v reflect.Value) []byte {
	switch v.Kind() {
	case reflect.Struct, reflect.Array:
		for _, part := range parts(v) {
			dst = plainHead(dst, part)
		}
		return dst
	case reflect.String, reflect.Slice:
		return binary.LittleEndian.AppendUint32(dst, uint32(v.Len()))
	case reflect.Int:
		v = reflect.ValueOf(v.Int())
	case reflect.Uint:
		v = reflect.ValueOf(v.Uint())
	}
	dst, err := binary.Append(dst, binary.LittleEndian, v.Interface())
	if err != nil {
		panic(err)
	}
	return dst
}

func plainTail(dst []byte, v reflect.Value) []byte {
	switch v.Kind() {
	case reflect.String:
		return append(dst, v.String()...)
	case reflect.Slice:
		for _, part := range parts(v) {
			dst = plainHead(dst, part)
		}
		fallthrough
	case reflect.Struct, reflect.Array:
		for _, part := range parts(v) {
			dst = plainTail(dst, part)
		}
	}
	return dst
}

type tree struct {
	Leaf  int16
	Pairs [][2]tree
}

func randomType(r *rand.Rand, depth int) reflect.Type {
	basics := []any{
		false, int8(0), int16(0), int32(0), int64(0), 0, uint8(0), uint16(0), uint32(0), uint64(0), uint(0),
		"", fixedpoint.One, struct{}{}, [3]byte{}, [21]byte{}, [longRun / 8]int64{}, tree{},
		[largeCount]string{},
	}
	switch pick := r.IntN(6); {
	case depth == 0 || pick == 0:
		return reflect.TypeOf(basics[r.IntN(len(basics))])
	case pick == 1:
		return reflect.ArrayOf(r.IntN(4), randomType(r, depth-1))
	case pick == 2:
		return reflect.SliceOf(randomType(r, depth-1))
	}
	fields := make([]reflect.StructField, r.IntN(5))
	for i := range fields {
		fields[i] = reflect.StructField{Name: fmt.Sprint("F", i), Type: randomType(r, depth-1)}
	}
	return reflect.StructOf(fields)
}

// fill gives v a random value. While *large is set, a slice may take it to be about as long as is cut off.
func fill(r *rand.Rand, v reflect.Value, longest int, large *bool) {
	switch {
	case v.CanInt():
		v.SetInt(int64(r.Uint64()))
	case v.CanUint():
		v.SetUint(r.Uint64())
	case v.Kind() == reflect.Bool:
		v.SetBool(r.IntN(2) == 0)
	case v.Kind() == reflect.String:
		v.SetString("héllo\x00\xff"[:r.IntN(9)])
	default:
		if v.Kind() == reflect.Slice {
			length := r.IntN(longest + 1)
			if head := len(plainHead(nil, reflect.Zero(v.Type().Elem()))); *large && head > 1 && head < 300 {
				length = []int{largeCount, largeBytes / head}[r.IntN(2)] + r.IntN(3) - 1
				*large, longest = false, 2
			}
			v.Set(reflect.MakeSlice(v.Type(), length, length+r.IntN(3)))
			longest /= 2
		}
		for _, part := range parts(v) {
			fill(r, part, longest, large)
		}
	}
}

func TestThePlanEqualsPlainReflectionOnRandomTypes(t *testing.T) {
	cut := 0
	for seed := range uint64(400) {
		r := rand.New(rand.NewPCG(seed, 0))
		typ := randomType(r, 3)
		p, err := For(typ)
		require.NoError(t, err, "seed %d", seed)
		parsed, err := ParseLayout(p.Layout().String())
		require.NoError(t, err, "seed %d", seed)

		target, memory := reflect.New(typ), &Memory{Cautious: seed%2 == 0}
		var last []byte
		for range 3 {
			value := reflect.New(typ)
			fill(r, value.Elem(), 3, new(r.IntN(3) == 0))
			want := plainAppend(nil, value.Elem())
			require.Equal(t, string(want), string(p.AppendAny(nil, value.Elem().Interface())), "seed %d", seed)
			require.True(t, p.Valid(want), "seed %d", seed)

			parts := &partList{random: r}
			parts.Cut(p.root.encode(nil, value.UnsafePointer(), parts), 0)
			require.Equal(t, string(want), string(bytes.Join(parts.done, nil)), "seed %d", seed)
			require.Equal(t, plainPartsHash(value.Elem()), hashOfParts(parts.done), "seed %d", seed)
			require.Equal(t, hashOfParts(parts.done), p.PartsHash(want), "seed %d", seed)
			if len(parts.done) > 1 {
				cut++
			}

			from := reader{rest: want, memory: memory}
			if r.IntN(2) == 0 {
				from = reader{source: parts, memory: memory}
			}
			p.restore(target.UnsafePointer(), len(want), from)
			require.Equal(t, want, plainAppend(nil, target.Elem()), "seed %d", seed)

			if last != nil {
				found, err := parsed.Diff(last, want, 100)
				require.NoError(t, err, "seed %d", seed)
				require.Equal(t, bytes.Equal(last, want), len(found) == 0, "seed %d", seed)
			}
			last = want
		}
	}
	require.Greater(t, cut, 30, "values with large slices")
}

func TestLongArraysOfPaddedStructsEqualPlainReflection(t *testing.T) {
	type padded struct {
		A bool
		B int64
		C int16
		D string
	}
	var value, back [3000]padded
	fill(rand.New(rand.NewPCG(1, 0)), reflect.ValueOf(&value).Elem(), 0, new(false))
	p, err := Of[[3000]padded]()
	require.NoError(t, err)
	data := p.Append(nil, &value)
	require.Equal(t, plainAppend(nil, reflect.ValueOf(value)), data)
	require.NoError(t, p.Decode(&back, data))
	require.Equal(t, value, back)
}

func TestALargeSliceThatMovesLeavesNoBuffersBehind(t *testing.T) {
	p, err := Of[[][]byte]()
	require.NoError(t, err)
	var memory Memory
	var restored [][]byte
	for i := range 200 {
		list := make([][]byte, 200)
		list[i] = make([]byte, 256<<10)
		p.Restore(&restored, p.Append(nil, &list), &memory)
		require.Len(t, restored[i], 256<<10)
	}
	var held int
	for _, buffer := range memory.sites[1].buffers {
		held += buffer.cap
	}
	require.Less(t, held, 4<<20)
}

func TestAScanVisitsNoChainOfTypesThatHaveOnePart(t *testing.T) {
	layout, err := ParseLayout(strings.Repeat("[1]struct{A int8; B ", 45) + "[7]bool" + strings.Repeat("}", 45))
	require.NoError(t, err)
	require.Len(t, layout.root.scanned, 1)
	part := layout.root.scanned[0]
	require.Equal(t, []int{45, 7, int(kindBool)}, []int{part.at, part.count, int(part.kind)})
}

func TestShortSlicesOfPaddedStructsEqualPlainReflection(t *testing.T) {
	numbers := []any{false, int16(0), int32(0), int64(0), [3]byte{}, [5]int16{}, [21]byte{}}
	inPieces := 0
	for seed := range uint64(300) {
		r := rand.New(rand.NewPCG(seed, 0))
		fields := make([]reflect.StructField, 2+r.IntN(5))
		for i := range fields {
			fields[i] = reflect.StructField{Name: fmt.Sprint("F", i), Type: reflect.TypeOf(numbers[r.IntN(len(numbers))])}
		}
		typ := reflect.ArrayOf(40, reflect.SliceOf(reflect.StructOf(fields)))
		p, err := For(typ)
		require.NoError(t, err, "seed %d", seed)
		if p.root.elem.pieces != nil {
			inPieces++
		}
		target, memory := reflect.New(typ), new(Memory)
		for range 2 { // the second time, over the first one's values
			value := reflect.New(typ)
			fill(r, value.Elem(), 12, new(false))
			want := plainAppend(nil, value.Elem())
			require.Equal(t, want, p.root.encode(make([]byte, 0, len(want)), value.UnsafePointer(), nil), "seed %d", seed)
			p.restore(target.UnsafePointer(), len(want), reader{rest: want, memory: memory})
			require.Equal(t, want, plainAppend(nil, target.Elem()), "seed %d", seed)
		}
	}
	if littleEndian {
		require.Greater(t, inPieces, 150)
	}
}
