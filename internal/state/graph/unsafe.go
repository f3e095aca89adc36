package graph

// This file has all that the package knows of how Go lays out values. Pointers are always written as
// pointers, so that the collector sees each write. The tests hold the results against plain reflection.

import (
	"encoding/binary"
	"reflect"
	"unsafe"
)

type pointer = unsafe.Pointer

const wordSize = int(unsafe.Sizeof(pointer(nil)))

var littleEndian = binary.NativeEndian.Uint16([]byte{1, 0}) == 1

// sliceHeader is a slice in memory.
type sliceHeader struct {
	data     pointer
	len, cap int
}

// interfaceHeader is an interface in memory.
type interfaceHeader struct {
	table uintptr // equal tables mean equal types; 0 is nil
	data  pointer // the value itself if that is one pointer, or else its address
}

func as[T any](p pointer) *T { return (*T)(p) }

func advance(p pointer, bytes int) pointer { return unsafe.Add(p, bytes) }

func bytesAt(p pointer, n int) []byte { return unsafe.Slice((*byte)(p), n) }

// valueAt returns a variable that may be set, even in an unexported field.
func valueAt(t reflect.Type, p pointer) reflect.Value { return reflect.NewAt(t, p).Elem() }

// liesInInterface reports whether an interface holds a value of this type itself, and not its address.
func liesInInterface(t reflect.Type) bool {
	boxed := reflect.Zero(t).Interface()
	return as[interfaceHeader](pointer(&boxed)).data == nil
}

// heldAt returns the address of the value in the interface at p, which holds this type.
func (n *node) heldAt(p pointer) pointer {
	if n.direct {
		return advance(p, wordSize)
	}
	return as[interfaceHeader](p).data
}

// tableFor returns the first word of an interface of this type that holds another, or 0 if it cannot.
// The runtime never frees what that points at.
func (n *node) tableFor(held *node) uintptr {
	table, known := n.tables[held]
	if known {
		return table
	}
	if held.goType.Implements(n.goType) {
		sample := n.allocate(1)
		valueAt(n.goType, sample).Set(reflect.Zero(held.goType))
		table = as[interfaceHeader](sample).table
	}
	if n.tables == nil {
		n.tables = map[*node]uintptr{}
	}
	n.tables[held] = table
	return table
}

// loadScalar returns the number at p. An int keeps its sign.
func (n *node) loadScalar(p pointer) uint64 {
	switch {
	case n.goType.Kind() == reflect.Int:
		return uint64(*as[int](p))
	case n.size == 1:
		return uint64(*as[uint8](p))
	case n.size == 2:
		return uint64(*as[uint16](p))
	case n.size == 4:
		return uint64(*as[uint32](p))
	}
	return *as[uint64](p)
}

func (n *node) storeScalar(p pointer, bits uint64) {
	switch n.size {
	case 1:
		*as[uint8](p) = uint8(bits)
	case 2:
		*as[uint16](p) = uint16(bits)
	case 4:
		*as[uint32](p) = uint32(bits)
	default:
		*as[uint64](p) = bits
	}
}

// allocate returns zeroed memory for count values.
func (n *node) allocate(count int) pointer {
	if count == 1 {
		return reflect.New(n.goType).UnsafePointer()
	}
	if n.sliceType == nil {
		n.sliceType = reflect.SliceOf(n.goType)
	}
	return reflect.MakeSlice(n.sliceType, count, count).UnsafePointer()
}
