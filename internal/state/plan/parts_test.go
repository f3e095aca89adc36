package plan

import (
	"bytes"
	"math/rand/v2"
	"reflect"

	"lukechampine.com/blake3"
)

// plainPartsHash is the hash of docs/protocol.md, by reflection alone.
func plainPartsHash(v reflect.Value) [32]byte {
	list := [][]byte{plainHead(nil, v)}
	var walk func(v reflect.Value, top bool)
	walk = func(v reflect.Value, top bool) {
		switch v.Kind() {
		case reflect.String:
			list[len(list)-1] = append(list[len(list)-1], v.String()...)
		case reflect.Struct:
			for _, part := range parts(v) {
				walk(part, top)
			}
		case reflect.Array, reflect.Slice:
			var heads []byte
			for i := 0; v.Kind() == reflect.Slice && i < v.Len(); i++ {
				heads = plainHead(heads, v.Index(i))
			}
			if len(heads) >= 16384 || top && v.Len() >= 64 && hasCounts(v.Type().Elem()) {
				list = append(list, nil)
				defer func() { list = append(list, nil) }()
			}
			list[len(list)-1] = append(list[len(list)-1], heads...)
			for _, part := range parts(v) {
				walk(part, false)
			}
		}
	}
	walk(v, true)
	return hashOfParts(list)
}

func hasCounts(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Array:
		return t.Len() > 0 && hasCounts(t.Elem())
	case reflect.Struct:
		for f := range t.Fields() {
			if hasCounts(f.Type) {
				return true
			}
		}
	}
	return t.Kind() == reflect.String || t.Kind() == reflect.Slice
}

func hashOfParts(list [][]byte) [32]byte {
	if len(list) == 1 {
		return blake3.Sum256(list[0])
	}
	var sums []byte
	for _, part := range list {
		sum := blake3.Sum256(part)
		sums = append(sums, sum[:]...)
	}
	return blake3.Sum256(sums)
}

// partList is a Sink and a Source that takes and gives bytes in random amounts.
type partList struct {
	random *rand.Rand
	done   [][]byte
	open   []byte
}

func (l *partList) Spill(pending, run []byte) []byte {
	pending = append(pending, run...)
	taken := l.random.IntN(len(pending) + 1)
	l.open = append(l.open, pending[:taken]...)
	return append(pending[:0], pending[taken:]...)
}

func (l *partList) Cut(pending []byte, _ int) []byte {
	l.done, l.open = append(l.done, append(l.open, pending...)), nil
	return pending[:0]
}

func (*partList) Lend([]byte) {}

func (l *partList) skipRead() {
	for len(l.done[0]) == 0 {
		l.done = l.done[1:]
	}
}

func (l *partList) Next() []byte {
	l.skipRead()
	clear(l.open) // what the last call gave is gone
	size := min(len(l.done[0]), 1+l.random.IntN(1<<l.random.IntN(14)))
	l.open, l.done[0] = bytes.Clone(l.done[0][:size]), l.done[0][size:]
	return l.open
}

func (l *partList) Fill(memory []byte) {
	l.skipRead()
	if len(memory) != len(l.done[0]) {
		panic("the memory is not one whole part")
	}
	copy(memory, l.done[0])
	l.done = l.done[1:]
}
