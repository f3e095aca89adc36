package plan

// This file has all of the package's unsafe code. plain_test.go does the same by reflection, and a
// property test holds the two equal.

import (
	"encoding/binary"
	"fmt"
	"reflect"
	"slices"
	"unsafe"
)

const (
	// longRun is the length from which a run is worth lending, and a head worth taking run by run.
	longRun = 2048
	// tileBytes is how much memory is packed in one go: it should stay in the first-level cache.
	tileBytes = 8192
)

// header is a slice in memory. A string is its first two fields.
type header struct {
	data     unsafe.Pointer
	len, cap int
}

func pointerTo[T any](value *T) unsafe.Pointer { return unsafe.Pointer(value) }

func bytesOf[T any](value *T) []byte {
	return bytesAt(unsafe.Pointer(value), int(unsafe.Sizeof(*value)))
}

func bytesAt(p unsafe.Pointer, n int) []byte { return unsafe.Slice((*byte)(p), n) }

// allocate returns an empty slice of the node's type. It is the one use of reflection after compiling.
func (n *node) allocate(capacity int) header {
	return header{data: reflect.MakeSlice(n.sliceType, 0, capacity).UnsafePointer(), cap: capacity}
}

// encode appends the value at p. If lend is set, long runs go there in place of dst.
func (n *node) encode(dst []byte, p unsafe.Pointer, lend *Pieces) []byte {
	dst = n.appendHeads(dst, p, 1, lend)
	return n.appendTails(dst, p, 1, lend, 0)
}

func appendRun(dst, run []byte, lend *Pieces) []byte {
	if lend == nil || len(run) < longRun {
		return append(dst, run...)
	}
	lend.loans = append(lend.loans, loan{len(dst), run})
	return dst
}

// appendHeads appends the heads of count values that lie side by side at p.
func (n *node) appendHeads(dst []byte, p unsafe.Pointer, count int, lend *Pieces) []byte {
	if n.flat {
		return appendRun(dst, bytesAt(p, count*n.head), lend)
	}
	if lend == nil || n.head < longRun {
		start := len(dst)
		dst = slices.Grow(dst, count*n.head)[:start+count*n.head]
		n.carry(p, dst[start:], count, true)
		return dst
	}
	for i := range count {
		for _, m := range n.moves {
			switch part := unsafe.Add(p, i*n.size+m.mem); {
			case m.of == nil:
				dst = appendRun(dst, bytesAt(part, m.bytes), lend)
			case m.of.kind == kindArray:
				dst = m.of.elem.appendHeads(dst, part, m.of.length, lend)
			default:
				dst = m.of.appendHeads(dst, part, 1, lend)
			}
		}
	}
	return dst
}

func (n *node) appendTails(dst []byte, p unsafe.Pointer, count int, lend *Pieces, depth int) []byte {
	if !n.tailed {
		return dst
	}
	for i := range count {
		for _, r := range n.refs {
			switch part := unsafe.Add(p, i*n.size+r.mem); r.kind {
			case kindString:
				dst = append(dst, *(*string)(part)...)
			case kindArray:
				dst = r.elem.appendTails(dst, part, r.length, lend, depth)
			default:
				slice := (*header)(part)
				if slice.len == 0 {
					continue
				}
				if depth == MaxDepth {
					panic(Fault{fmt.Errorf("snapshot: %w; does a %v hold itself?", errDeep, r.sliceType)})
				}
				dst = r.elem.appendHeads(dst, slice.data, slice.len, lend)
				dst = r.elem.appendTails(dst, slice.data, slice.len, lend, depth+1)
			}
		}
	}
	return dst
}

// carry moves count heads from the values at p into heads, or if out is false the other way. It takes
// one move at a time through many values, so that the inner loop has no decision to make.
func (n *node) carry(p unsafe.Pointer, heads []byte, count int, out bool) {
	if n.head == 0 {
		return
	}
	tile := 1
	if count > 1 {
		tile = max(1, tileBytes/n.size)
	}
	for first := 0; first < count; first += tile {
		many := min(tile, count-first)
		tiled := heads[first*n.head:][:many*n.head]
		for i := range n.moves {
			m := &n.moves[i]
			mem, head := unsafe.Add(p, first*n.size+m.mem), tiled[m.at:]
			switch {
			case m.of != nil:
				for j := range many {
					m.of.convert(unsafe.Add(mem, j*n.size), head[j*n.head:], out)
				}
			case out:
				copyStrided(unsafe.Pointer(&head[0]), n.head, mem, n.size, m.bytes, many)
			default:
				copyStrided(mem, n.size, unsafe.Pointer(&head[0]), n.head, m.bytes, many)
			}
		}
	}
}

// Pack writes the bytes of count values of a fixed size that lie side by side.
func (p *Plan) Pack(dst []byte, values unsafe.Pointer, count int) {
	p.root.carry(values, dst, count, true)
}

// Unpack is the inverse of Pack.
func (p *Plan) Unpack(values unsafe.Pointer, data []byte, count int) {
	p.root.carry(values, data, count, false)
}

// copyStrided copies count runs of the given length. A short run is two fixed-size copies that
// overlap, which is several times faster than a call of copy.
func copyStrided(to unsafe.Pointer, toStride int, from unsafe.Pointer, fromStride, length, count int) {
	switch {
	case length == 1:
		copyEnds[[1]byte](to, toStride, from, fromStride, length, count)
	case length <= 4:
		copyEnds[[2]byte](to, toStride, from, fromStride, length, count)
	case length <= 8:
		copyEnds[[4]byte](to, toStride, from, fromStride, length, count)
	case length <= 16:
		copyEnds[[8]byte](to, toStride, from, fromStride, length, count)
	case length <= 32:
		copyEnds[[16]byte](to, toStride, from, fromStride, length, count)
	default:
		for i := range count {
			copy(bytesAt(unsafe.Add(to, i*toStride), length), bytesAt(unsafe.Add(from, i*fromStride), length))
		}
	}
}

func copyEnds[End any](to unsafe.Pointer, toStride int, from unsafe.Pointer, fromStride, length, count int) {
	last := length - int(unsafe.Sizeof(*new(End)))
	for i := range count {
		t, f := unsafe.Add(to, i*toStride), unsafe.Add(from, i*fromStride)
		*(*End)(t) = *(*End)(f)
		*(*End)(unsafe.Add(t, last)) = *(*End)(unsafe.Add(f, last))
	}
}

// convert is carry for one part of a head whose memory is not its canonical bytes.
func (n *node) convert(p unsafe.Pointer, head []byte, out bool) {
	switch {
	case n.kind == kindArray:
		n.elem.carry(p, head, n.length, out)
	case n.kind == kindStruct && out: // a lock
		clear(head[:n.head])
	case n.kind == kindStruct:
	case n.tailed && out:
		count := *(*int)(unsafe.Add(p, unsafe.Offsetof(header{}.len)))
		if count > maxCount {
			panic(Fault{fmt.Errorf("snapshot: %w", errCount)})
		}
		binary.LittleEndian.PutUint32(head, uint32(count))
	case n.tailed: // decodeTails sets the length along with the memory
	case out:
		var word [8]byte
		binary.LittleEndian.PutUint64(word[:], n.load(p))
		copy(head[:n.head], word[:])
	default:
		n.store(p, unsignedAt(head[:n.head]))
	}
}

func (n *node) load(p unsafe.Pointer) uint64 {
	switch {
	case n.kind == kindInt:
		return uint64(*(*int)(p))
	case n.size == 2:
		return uint64(*(*uint16)(p))
	case n.size == 4:
		return uint64(*(*uint32)(p))
	}
	return *(*uint64)(p)
}

func (n *node) store(p unsafe.Pointer, v uint64) {
	switch n.size {
	case 2:
		*(*uint16)(p) = uint16(v)
	case 4:
		*(*uint32)(p) = uint32(v)
	default:
		*(*uint64)(p) = v
	}
}

// decode overwrites the value at p from bytes that scan has passed.
func (n *node) decode(p unsafe.Pointer, data []byte, memory *Memory) {
	rest := tail(data[n.head:])
	n.decodeAll(p, data, 1, &rest, memory)
}

func (n *node) decodeAll(p unsafe.Pointer, heads []byte, count int, rest *tail, memory *Memory) {
	if n.flat {
		copy(bytesAt(p, count*n.head), heads)
		return
	}
	n.carry(p, heads, count, false)
	n.decodeTails(p, heads, count, rest, memory)
}

func (n *node) decodeTails(p unsafe.Pointer, heads []byte, count int, rest *tail, memory *Memory) {
	if !n.tailed {
		return
	}
	for i := range count {
		for _, r := range n.refs {
			switch part, head := unsafe.Add(p, i*n.size+r.mem), heads[i*n.head+r.at:]; r.kind {
			case kindString:
				if text := rest.take(countAt(head)); *(*string)(part) != string(text) {
					*(*string)(part) = memory.text(text)
				}
			case kindArray:
				r.elem.decodeTails(part, head, r.length, rest, memory)
			default:
				length, elems := rest.contents(r.node, head)
				slice := memory.slice(r.node, *(*header)(part), length)
				*(*header)(part) = slice
				r.elem.decodeAll(slice.data, elems, length, rest, memory)
				r.elem.forget(slice.data, length, slice.cap)
			}
		}
	}
}

// forget clears the strings and slices of the values at p from first up to end. Beyond a slice's
// length they may still point at memory that a Memory has since given to another slice.
func (n *node) forget(p unsafe.Pointer, first, end int) {
	if !n.tailed {
		return
	}
	for i := first; i < end; i++ {
		for _, r := range n.refs {
			switch part := unsafe.Add(p, i*n.size+r.mem); r.kind {
			case kindString:
				*(*string)(part) = ""
			case kindArray:
				r.elem.forget(part, 0, r.length)
			default:
				*(*header)(part) = header{}
			}
		}
	}
}
