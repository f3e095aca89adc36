package convert

import (
	"encoding/binary"

	"github.com/framelock-go/framelock/internal/state/plan"
)

const countSize = 4 // bytes of a string's or a slice's count

// source is a value's canonical bytes, with an index that finds any part of it in constant time.
// Without one, each field that has moved would cost a walk over all that lies before it.
type source struct {
	data []byte

	// starts says where the contents of each string and slice begin, by the place of its count divided
	// by countSize. Counts do not overlap, so no two share an entry.
	starts []uint32
}

// newSource indexes bytes that have passed their layout's Check.
func newSource(root plan.Type, data []byte) source {
	if !root.Tailed() {
		return source{data: data}
	}
	x := indexer{next: root.Head(), tailed: map[plan.Type][]plan.Field{}}
	x.source = source{data: data, starts: make([]uint32, len(data)/countSize+1)}
	x.index(root, 0)
	return x.source
}

// contents returns the number of elements of the array, the slice or the string whose head is at a
// place, and the place of the first.
func (s *source) contents(t plan.Type, at int) (count, first int) {
	if t.Class() == plan.Array {
		return t.Len(), at
	}
	return s.count(at), int(s.starts[at/countSize])
}

func (s *source) count(at int) int { return int(binary.LittleEndian.Uint32(s.data[at:])) }

type indexer struct {
	source
	next   int // the first byte that no count has claimed
	tailed map[plan.Type][]plan.Field
}

func (x *indexer) index(t plan.Type, at int) {
	switch t.Class() {
	case plan.String:
		x.claim(at, x.count(at))
	case plan.Slice:
		x.claim(at, x.count(at)*t.Elem().Head())
		x.indexElements(t, at)
	case plan.Array:
		x.indexElements(t, at)
	case plan.Struct:
		for _, field := range x.tailedFields(t) {
			x.index(field.Type, at+field.At)
		}
	}
}

func (x *indexer) claim(at, size int) {
	x.starts[at/countSize] = uint32(x.next)
	x.next += size
}

func (x *indexer) indexElements(t plan.Type, at int) {
	elem := t.Elem()
	if !elem.Tailed() {
		return
	}
	count, first := x.contents(t, at)
	for i := range count {
		x.index(elem, first+i*elem.Head())
	}
}

func (x *indexer) tailedFields(t plan.Type) []plan.Field {
	fields, known := x.tailed[t]
	if known {
		return fields
	}
	for _, field := range t.Fields() {
		if field.Type.Tailed() {
			fields = append(fields, field)
		}
	}
	x.tailed[t] = fields
	return fields
}
