// Package shape reads the canonical bytes of a graph state without the game's code: it checks them,
// names a place in them, compares two states and prints one. docs/formats.md specifies the bytes, and
// package graph writes them.
//
// The bytes are a table of numbered objects. An object is a run of values of one type, each a head of
// a fixed size, so any value is found by its object and its offset. Nothing here recurses on the
// data, and all that [Parse] accepts is safe to walk.
package shape

import (
	"math"
	"sort"

	"github.com/framelock-go/framelock/internal/state/plan"
)

// Kind is what a type is, whatever its parts.
type Kind uint8

// The kinds. Those up to Float64 are scalars.
const (
	Bool Kind = iota
	Int8
	Int16
	Int32
	Int64
	Int
	Uint8
	Uint16
	Uint32
	Uint64
	Uint
	Fixed
	Float32
	Float64
	String
	Custom  // bytes that the game's own code made
	Func    // whether it is nil, and the number of its label
	Asset   // the number of its label
	Address // a uintptr, which is never stored
	Opaque  // memory that is no state, such as a mutex
	Interface
	Pointer
	Slice
	Map
	Unhashed // a value that lies in an object of its own, outside the hashed bytes
	Array
	Struct
)

// kinds has the name and the size of the head of each kind.
var kinds = [...]struct {
	name string
	head int
}{
	Bool: {"bool", 1}, Fixed: {"fixed", 8}, Float32: {"float32", 4}, Float64: {"float64", 8},
	Int8: {"int8", 1}, Int16: {"int16", 2}, Int32: {"int32", 4}, Int64: {"int64", 8}, Int: {"int", 8},
	Uint8: {"uint8", 1}, Uint16: {"uint16", 2}, Uint32: {"uint32", 4}, Uint64: {"uint64", 8}, Uint: {"uint", 8},
	String: {"string", 8}, Custom: {"custom", 8}, Func: {"func", 4}, Asset: {"asset", 4}, Address: {"uintptr", 4},
	Opaque: {"opaque", 1}, Interface: {"interface", 12}, Pointer: {"pointer", 8}, Slice: {"slice", 12},
	Map: {"map", 4}, Unhashed: {"unhashed", 4}, Array: {"array", 0}, Struct: {"struct", 0},
}

func (k Kind) String() string { return kinds[k].name }

// Scalar reports whether the kind is a bool or a number.
func (k Kind) Scalar() bool { return k <= Float64 }

// Signed reports whether the kind is a signed integer.
func (k Kind) Signed() bool { return k >= Int8 && k <= Int }

// Unsigned reports whether the kind is an unsigned integer.
func (k Kind) Unsigned() bool { return k >= Uint8 && k <= Uint }

// Number returns the type of a scalar of this kind that has so many bytes.
func (k Kind) Number(bytes int) plan.Number {
	n := plan.Number{Class: plan.Float, Bytes: bytes}
	switch {
	case k == Bool:
		n.Class = plan.Bool
	case k == Fixed:
		n.Class = plan.Fixed
	case k.Signed():
		n.Class = plan.Signed
	case k.Unsigned():
		n.Class = plan.Unsigned
	}
	return n
}

// MaxDepth is how deeply structs and arrays may lie directly inside each other.
const MaxDepth = 100

// Type describes heads. Types may refer to each other in circles, but not contain themselves.
type Type struct {
	Kind    Kind
	Len     int     // of an array
	Elem    *Type   // of an array, a slice, a pointer or an Unhashed; of a map, a struct of Key and Value
	Fields  []Field // of a struct; none has an empty head
	Name    string  // of a struct, in Go; empty in a layout that was parsed
	Defined bool    // a layout spells it once, and refers to it by number

	// Seal sets the rest.
	Head  int   // bytes
	Base  *Type // the type itself, or what an array is made of once all its dimensions are gone
	Count int   // of Base
	Depth int
	parts int64  // the values in it, at every depth
	slots []slot // the parts of the head that are more than any number
}

// Field is a part of a struct.
type Field struct {
	Name string
	Was  []string // its earlier names; none in a layout that was parsed
	At   int      // in the struct's head
	Type *Type
}

// slot is a run of values in a head.
type slot struct {
	at, count int
	of        *Type
}

// Seal completes a type whose fields, or whose elements if it is an array, are sealed. It returns
// false if the type is too large or too deep.
func (t *Type) Seal() bool {
	t.Head, t.Base, t.Count, t.parts = kinds[t.Kind].head, t, 1, 1
	switch {
	case t.Kind == Array:
		return t.sealArray()
	case t.Kind == Struct:
		return t.sealStruct()
	case t.Kind == Bool || !t.Kind.Scalar():
		t.slots = []slot{{count: 1, of: t}}
	}
	return true
}

func (t *Type) sealArray() bool {
	if t.Len > math.MaxInt32 || int64(t.Len)*int64(t.Elem.Head) > math.MaxInt32 {
		return false
	}
	t.Head, t.Depth = t.Len*t.Elem.Head, t.Elem.Depth+1
	if t.Head > 0 {
		t.Base, t.Count = t.Elem.Base, t.Len*t.Elem.Count
		t.parts += int64(t.Len) * t.Elem.parts
		t.addSlots(0, t)
	}
	return t.Depth <= MaxDepth
}

func (t *Type) sealStruct() bool {
	for i := range t.Fields {
		f := &t.Fields[i]
		if f.Type.Head == 0 || f.Type.Head > math.MaxInt32-t.Head {
			return false
		}
		f.At = t.Head
		t.Head += f.Type.Head
		t.parts += f.Type.parts
		t.Depth = max(t.Depth, f.Type.Depth+1)
		t.addSlots(f.At, f.Type)
	}
	return t.Depth <= MaxDepth
}

// addSlots takes over a part's slots if they are few. Every level of a walk over slots then has
// several parts, so the walk costs no more than the bytes that it covers, however deep the type is.
func (t *Type) addSlots(at int, part *Type) {
	const few = 4
	base := part.Base
	if part.Count > 1 && len(base.slots) > 0 || len(base.slots) > few {
		t.slots = append(t.slots, slot{at, part.Count, base})
		return
	}
	for _, s := range base.slots {
		t.slots = append(t.slots, slot{at + s.at, s.count, s.of})
	}
}

// FieldAt returns the index of the struct's field that holds an offset of its head.
func (t *Type) FieldAt(offset int) int {
	return sort.Search(len(t.Fields), func(i int) bool { return t.Fields[i].At > offset }) - 1
}

// locate finds the value that starts at an offset of a run and has the wanted type, or else one of the
// same kind and size, as after a conversion between pointer types. It also returns how many such
// values lie side by side from there on: 0 if there is none.
func locate(t *Type, count, offset int, want *Type) (found *Type, room int) {
	for {
		index := offset / t.Head
		offset -= index * t.Head
		if offset == 0 && t == want {
			return t, count - index
		}
		if offset == 0 && found == nil && t.Kind == want.Kind && t.Head == want.Head {
			found, room = t, count-index
		}
		if t.Kind != Struct {
			return found, room
		}
		f := &t.Fields[t.FieldAt(offset)]
		t, count, offset = f.Type.Base, f.Type.Count, offset-f.At
	}
}
