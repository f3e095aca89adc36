package graph

import (
	"reflect"

	"github.com/framelock-go/framelock/internal/state/plan"
	"github.com/framelock-go/framelock/internal/state/shape"
)

const (
	// large is the size of heads from which an object is written before the others, and from which
	// plain values are restored from the canonical bytes and not copied a second time.
	large = 4096

	// worthPacking is the length from which a run of plain values takes the plain path's loops.
	worthPacking = 16

	// mostInlined is the most moves, or pointers, that a type takes over from one of its parts.
	mostInlined = 64
)

// node is a Go type, with how its values lie in this processor's memory.
type node struct {
	shape.Type
	goType  reflect.Type
	id      uint32
	pointee uint32 // of a pointer: the tag of what it points at; 0 if that does not tell it from others
	size    int
	base    *node // as Type.Base
	elem    *node // as Type.Elem
	fields  []field

	moves []move // they cover the head, in order
	refs  []move // those of them that lead to other memory
	words []int  // the offsets of its pointers, if it is solid

	plain bool // it is made of scalars alone
	flat  bool // its memory is its head
	solid bool // all its memory is restored, by one copy
	bulky bool // it has a large plain part
	kept  bool // it has a part that only Init can make: a Custom, or a field that is left out
	pool  bool // it is a sync.Pool, described as a struct of New alone

	custom  *custom
	asset   *asset
	leftOut []reflect.StructField // tagged snapshot:"-"
	refusal string                // why it cannot be state, and what to do
	mistags []reflect.StructField

	// Of a type that an interface has held.
	name    string
	direct  bool
	faulted [2]bool // in what is hashed, and in what is not

	// Its numbers in the bytes that are being written, from 1.
	objectIndex, dynamicIndex int

	sliceType reflect.Type // made when first needed
	packer    *plan.Plan   // likewise
	planned   bool
	tables    map[*node]uintptr // of an interface, likewise

	// How the type that was last loaded into it maps to it.
	mapped struct {
		from    *shape.Type
		mapping *mapping
	}
}

type field struct {
	mem int // the offset in memory
	*node
}

// move carries one part of a head between memory and canonical bytes.
type move struct {
	mem, at int   // the offsets in memory and in the head
	of      *node // nil for bytes that are copied as they are
	count   int   // of values, or of such bytes
	nested  bool  // the values have moves of their own
}

// finishLeaf completes a type that is neither a struct nor an array.
func (n *node) finishLeaf() {
	n.Seal()
	n.plain = n.Kind.Scalar()
	n.flat = n.plain && n.size == n.Head && (littleEndian || n.size == 1)
	n.solid = n.Kind != shape.Custom && n.Kind != shape.Opaque && n.Kind != shape.Unhashed
	n.kept = n.kept || n.Kind == shape.Custom
	n.moves = []move{{of: n, count: 1}}
	switch n.Kind {
	case shape.String, shape.Func, shape.Asset, shape.Pointer, shape.Slice, shape.Map:
		n.words = []int{0}
	case shape.Interface:
		n.words = []int{wordSize}
	}
	if n.flat {
		n.moves = []move{{count: n.Head}}
	}
	if n.Kind >= shape.Interface {
		n.refs = n.moves
	}
}

// include adds a field or the elements of an array, which lie at these offsets.
func (n *node) include(base *node, count, mem, at int) {
	n.plain = n.plain && base.plain
	n.flat = n.flat && base.flat
	n.kept = n.kept || base.kept
	n.bulky = n.bulky || base.bulky || base.plain && count*base.Head >= large
	n.solid = n.solid && base.solid && count*len(base.words) <= mostInlined
	for i := 0; n.solid && i < count && len(base.words) > 0; i++ {
		for _, word := range base.words {
			n.words = append(n.words, mem+i*base.size+word)
		}
	}
	switch {
	case base.flat:
		n.addMove(move{mem: mem, at: at, count: count * base.Head})
	case count > 1 || len(base.moves) > mostInlined:
		n.addMove(move{mem: mem, at: at, of: base, count: count, nested: true})
	default:
		for _, m := range base.moves {
			m.mem, m.at = m.mem+mem, m.at+at
			n.addMove(m)
		}
	}
}

// addMove joins bytes that touch.
func (n *node) addMove(m move) {
	if m.of == nil && len(n.moves) > 0 {
		if last := &n.moves[len(n.moves)-1]; last.of == nil && last.mem+last.count == m.mem {
			last.count += m.count
			return
		}
	}
	n.moves = append(n.moves, m)
	if m.of != nil && len(m.of.refs) > 0 {
		n.refs = append(n.refs, m)
	}
}

// plan returns the plain path's plan of a plain type, whose loops are faster on long runs, or nil.
func (n *node) plan() *plan.Plan {
	if !n.planned {
		n.packer, _ = plan.WithFloats(n.goType) // it refuses a few, such as a field of type [0]func()
		n.planned = true
	}
	return n.packer
}

// locate returns the offset, in the heads of a run of n, of the run of another type that starts at an
// offset in its memory. It fails if that lies in a part which is no state.
func (n *node) locate(count, offset int, want *node, wanted int) (at int, found bool) {
	for {
		index := offset / n.size
		offset -= index * n.size
		at += index * n.Head
		if offset == 0 && n.convertsTo(want) {
			return at, wanted <= count-index
		}
		i := len(n.fields) - 1
		for i >= 0 && n.fields[i].mem > offset {
			i--
		}
		if i < 0 || index >= count {
			return 0, false
		}
		at += n.Fields[i].At
		n, count, offset = n.fields[i].base, n.fields[i].Count, offset-n.fields[i].mem
	}
}

// convertsTo reports whether a pointer to the one type may be a pointer to the other.
func (n *node) convertsTo(other *node) bool {
	if n == other {
		return true
	}
	return n.Kind == other.Kind && n.Head == other.Head && n.size == other.size &&
		reflect.PointerTo(n.goType).ConvertibleTo(reflect.PointerTo(other.goType))
}

// clear zeroes what a snapshot covers of the value at p, but for what only the game's own code can load.
func (n *node) clear(p pointer) {
	switch {
	case n.Kind == shape.Opaque || n.Kind == shape.Custom || n.Head == 0:
	case !n.kept:
		valueAt(n.goType, p).SetZero()
	default:
		n.eachPart(func(part *node, offset int) { part.clear(advance(p, offset)) })
	}
}

func (n *node) clearFields(p pointer, indexes []int) {
	for _, i := range indexes {
		n.fields[i].clear(advance(p, n.fields[i].mem))
	}
}

// copyLeftOut copies the fields that a snapshot leaves out.
func (n *node) copyLeftOut(to, from pointer) {
	for _, f := range n.leftOut {
		valueAt(f.Type, advance(to, int(f.Offset))).Set(valueAt(f.Type, advance(from, int(f.Offset))))
	}
	n.eachPart(func(part *node, offset int) {
		if part.kept {
			part.copyLeftOut(advance(to, offset), advance(from, offset))
		}
	})
}

// eachPart visits the values that lie directly in one of this type.
func (n *node) eachPart(visit func(part *node, offset int)) {
	switch n.Kind {
	case shape.Unhashed:
		visit(n.elem, 0)
	case shape.Array:
		for i := range n.Len {
			visit(n.elem, i*n.elem.size)
		}
	case shape.Struct:
		for _, f := range n.fields {
			visit(f.node, f.mem)
		}
	}
}
