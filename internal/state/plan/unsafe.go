package plan

// This file has all of the package's unsafe code. plain_test.go does the same by reflection, and a
// property test holds the two equal.

import (
	"encoding/binary"
	"fmt"
	"math/bits"
	"reflect"
	"slices"
	"unsafe"
)

const (
	// longRun is the length from which a run is worth lending, and a head worth taking run by run.
	longRun = 2048
	// tileBytes is how much memory is packed in one go: it should stay in the first-level cache.
	tileBytes = 8192
	// spillBytes is how much is encoded before a sink is offered it, for the same reason.
	spillBytes = 16 << 10
)

// contents is a string in memory, and the start of a slice.
type contents struct {
	data unsafe.Pointer
	len  int
}

// header is a slice in memory.
type header struct {
	data     unsafe.Pointer
	len, cap int
}

// buffer is memory for a slice.
type buffer struct {
	data unsafe.Pointer
	cap  int
}

func pointerTo[T any](value *T) unsafe.Pointer { return unsafe.Pointer(value) }

func bytesOf[T any](value *T) []byte {
	return bytesAt(unsafe.Pointer(value), int(unsafe.Sizeof(*value)))
}

func bytesAt(p unsafe.Pointer, n int) []byte { return unsafe.Slice((*byte)(p), n) }

// allocate returns memory for a slice of the node's type. It is the one use of reflection after compiling.
func (n *node) allocate(capacity int) buffer {
	return buffer{data: reflect.MakeSlice(n.sliceType, 0, capacity).UnsafePointer(), cap: capacity}
}

// encode appends the value at p. If there is a sink, the bytes go there, and dst is only a buffer.
func (n *node) encode(dst []byte, p unsafe.Pointer, sink Sink) []byte {
	dst = n.appendHeads(dst, p, 1, sink)
	if !n.tailed {
		return dst
	}
	return n.appendTails(dst, p, 1, sink, 0, true)
}

func appendRun(dst, run []byte, sink Sink) []byte {
	if sink == nil || len(run) < longRun && len(dst) < spillBytes {
		return append(dst, run...)
	}
	return sink.Spill(dst, run)
}

// tile returns how many of count values are packed in one go.
func (n *node) tile(count int) int {
	if count*n.size <= tileBytes {
		return count
	}
	return max(1, tileBytes/n.size)
}

// appendHeads appends the heads of count values that lie side by side at p.
func (n *node) appendHeads(dst []byte, p unsafe.Pointer, count int, sink Sink) []byte {
	if n.flat {
		return appendRun(dst, bytesAt(p, count*n.head), sink)
	}
	if n.head < longRun {
		for first, tile := 0, n.tile(count); first < count; first += tile {
			if sink != nil && len(dst) >= spillBytes {
				dst = sink.Spill(dst, nil)
			}
			start, many := len(dst), min(tile, count-first)
			dst = slices.Grow(dst, many*n.head)[:start+many*n.head]
			n.carryTile(unsafe.Add(p, first*n.size), dst[start:], many, true)
		}
		return dst
	}
	for i := range count {
		for _, m := range n.moves {
			switch part := unsafe.Add(p, i*n.size+m.mem); {
			case m.of == nil:
				dst = appendRun(dst, bytesAt(part, m.bytes), sink)
			case m.of.kind == kindArray:
				dst = m.of.elem.appendHeads(dst, part, m.of.length, sink)
			default:
				dst = m.of.appendHeads(dst, part, 1, sink)
			}
		}
	}
	return dst
}

// found is a string or a slice that is not empty, or an array that has some.
type found struct {
	*node
	part unsafe.Pointer
}

// finder lists the refs of some values that lie side by side, a batch at a time.
type finder struct {
	value, ref int // the next to look at
	batch      [64]found
}

// next returns the next batch, which is empty at the end. Each small slice is elsewhere in memory, and
// many are empty. Taken one by one, each would cost a wrong guess at a branch and then a wait for
// memory. So the first loop has no such branch, and the second starts all the waits at once.
func (f *finder) next(n *node, p unsafe.Pointer, count int) []found {
	refs, i, j, have := n.refs, f.value, f.ref, 0
	for i < count && have < len(f.batch) {
		r := &refs[j]
		part, length := unsafe.Add(p, i*n.size+r.mem), 1
		if r.kind != kindArray {
			length = (*contents)(part).len
		}
		f.batch[have] = found{r.node, part}
		have += int(uint(-length) >> (bits.UintSize - 1))
		if j++; j == len(refs) {
			i, j = i+1, 0
		}
	}
	f.value, f.ref = i, j
	if have == len(f.batch) {
		touch(&f.batch)
	}
	return f.batch[:have]
}

// touch reads the ends of each string or slice, to bring them into the cache.
//
//go:noinline
func touch(batch *[64]found) (sum byte) {
	for i := range batch {
		if f := &batch[i]; f.unit > 0 {
			held := (*contents)(f.part)
			last := held.len*f.unit - 1
			sum += *(*byte)(held.data) + *(*byte)(unsafe.Add(held.data, last/2)) + *(*byte)(unsafe.Add(held.data, last))
		}
	}
	return sum
}

// appendTails appends the tails of count values at p. top says that they are in no array or slice.
func (n *node) appendTails(dst []byte, p unsafe.Pointer, count int, sink Sink, depth int, top bool) []byte {
	for f := new(finder); f.value < count; {
		for _, r := range f.next(n, p, count) {
			if r.kind == kindArray {
				dst = r.appendContents(dst, r.part, r.length, sink, depth, top)
				continue
			}
			switch held := (*contents)(r.part); {
			case depth == MaxDepth && r.kind == kindSlice:
				panic(Fault{fmt.Errorf("snapshot: %w; does a %v hold itself?", errDeep, r.sliceType)})
			case held.len <= r.few && r.pieces == nil:
				dst = append(dst, bytesAt(held.data, held.len*r.unit)...)
			case held.len <= r.few:
				dst = r.appendPieces(dst, held.data, held.len)
			case r.kind == kindString:
				dst = appendRun(dst, bytesAt(held.data, held.len), sink)
			default:
				dst = r.appendContents(dst, held.data, held.len, sink, depth+1, top)
			}
		}
		if sink != nil && len(dst) >= spillBytes {
			dst = sink.Spill(dst, nil)
		}
	}
	return dst
}

func wordAt(p unsafe.Pointer, offset int) []byte { return (*[wordSize]byte)(unsafe.Add(p, offset))[:] }

// appendPieces appends a slice's count elements, which are at p. Each piece is written as a whole word,
// of which the next overwrites the excess.
func (n *node) appendPieces(dst []byte, p unsafe.Pointer, count int) []byte {
	le, head := binary.LittleEndian, n.elem.head
	start, size := len(dst), count*head
	if cap(dst)-start < size+wordSize {
		return n.elem.appendHeads(dst, p, count, nil)
	}
	to := unsafe.Pointer(&dst[:start+1][start])
	for i := range count {
		for j := range n.pieces {
			c := &n.pieces[j]
			le.PutUint64(wordAt(to, i*head+c.at), le.Uint64(wordAt(p, i*n.unit+c.mem))>>(c.shift&63))
		}
	}
	return dst[:start+size]
}

// setPieces is the inverse of appendPieces. The data must go on for a word after the elements' heads.
func (n *node) setPieces(p unsafe.Pointer, count int, data []byte) {
	le, head := binary.LittleEndian, n.elem.head
	from := unsafe.Pointer(&data[:count*head+wordSize][0])
	for i := range count {
		for j := range n.pieces {
			c := &n.pieces[j]
			word := wordAt(p, i*n.unit+c.mem)
			le.PutUint64(word, le.Uint64(word)&^c.mask|le.Uint64(wordAt(from, i*head+c.at))<<(c.shift&63)&c.mask)
		}
	}
}

// appendContents appends what an array or a slice adds to a tail. Its count elements are at p.
func (n *node) appendContents(dst []byte, p unsafe.Pointer, count int, sink Sink, depth int, top bool) []byte {
	apart := sink != nil && n.apart(count, top)
	if apart {
		dst = sink.Cut(dst, 2*n.site)
		if n.elem.flat {
			sink.Lend(bytesAt(p, count*n.elem.head))
		}
	}
	if n.kind == kindSlice {
		dst = n.elem.appendHeads(dst, p, count, sink)
	}
	if n.elem.tailed {
		dst = n.elem.appendTails(dst, p, count, sink, depth, false)
	}
	if apart {
		dst = sink.Cut(dst, 2*n.site+1)
	}
	return dst
}

// carry moves count heads from the values at p into heads, or if out is false the other way.
func (n *node) carry(p unsafe.Pointer, heads []byte, count int, out bool) {
	for first, tile := 0, n.tile(count); first < count; first += tile {
		many := min(tile, count-first)
		n.carryTile(unsafe.Add(p, first*n.size), heads[first*n.head:], many, out)
	}
}

// carryTile takes one move at a time through all the values, so that the inner loop has no decision
// to make.
func (n *node) carryTile(p unsafe.Pointer, heads []byte, count int, out bool) {
	heads = heads[:count*n.head]
	for i := range n.moves {
		m := &n.moves[i]
		mem, head := unsafe.Add(p, m.mem), heads[m.at:]
		switch {
		case m.of == nil && out:
			copyStrided(unsafe.Pointer(&head[0]), n.head, mem, n.size, m.bytes, count)
		case m.of == nil:
			copyStrided(mem, n.size, unsafe.Pointer(&head[0]), n.head, m.bytes, count)
		case m.of.kind != kindString && m.of.kind != kindSlice:
			for j := range count {
				m.of.convert(unsafe.Add(mem, j*n.size), head[j*n.head:], out)
			}
		case out: // the other way, a length is set along with the memory
			putCounts(unsafe.Pointer(&head[0]), n.head, mem, n.size, count)
		}
	}
}

// putCounts writes the lengths of count strings or slices.
func putCounts(to unsafe.Pointer, toStride int, from unsafe.Pointer, fromStride, count int) {
	all := 0
	for i := range count {
		length := (*contents)(unsafe.Add(from, i*fromStride)).len
		binary.LittleEndian.PutUint32((*[countSize]byte)(unsafe.Add(to, i*toStride))[:], uint32(length))
		all |= length
	}
	if all > maxCount {
		panic(Fault{fmt.Errorf("snapshot: %w", errCount)})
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

// restore overwrites a value from size bytes that scan would pass.
func (p *Plan) restore(value unsafe.Pointer, size int, r reader) {
	m := r.memory
	if m != nil {
		m.begin(p.sites, size)
		r.counts = m.counts
	}
	p.root.decode(value, 1, &r)
	if m != nil {
		m.counts = r.counts
	}
}

// decode overwrites count values at p.
func (n *node) decode(p unsafe.Pointer, count int, r *reader) {
	first := len(r.counts)
	n.decodeHeads(p, count, r)
	if n.tailed {
		n.decodeTails(p, count, r, first)
		r.counts = r.counts[:first]
	}
}

// decodeHeads sets all but the contents of the strings and slices.
func (n *node) decodeHeads(p unsafe.Pointer, count int, r *reader) {
	if n.flat {
		r.read(bytesAt(p, count*n.head))
		return
	}
	if n.head < longRun {
		for first, tile := 0, n.tile(count); first < count; {
			many := min(tile, count-first)
			if many*n.head > len(r.rest) {
				many = max(1, len(r.rest)/n.head)
			}
			heads := r.take(many * n.head)
			n.carryTile(unsafe.Add(p, first*n.size), heads, many, false)
			if n.tailed {
				n.resize(unsafe.Add(p, first*n.size), heads, many, r)
			}
			first += many
		}
		return
	}
	for i := range count {
		for _, m := range n.moves {
			switch part := unsafe.Add(p, i*n.size+m.mem); {
			case m.of == nil:
				r.read(bytesAt(part, m.bytes))
			case m.of.kind == kindArray:
				m.of.elem.decodeHeads(part, m.of.length, r)
			default:
				m.of.decodeHeads(part, 1, r)
			}
		}
	}
}

// resize gives the slices of count values at p their memory and their lengths, from the values' heads. It
// makes the strings empty or not, and adds the lengths of the latter to the reader's counts.
func (n *node) resize(p unsafe.Pointer, heads []byte, count int, r *reader) {
	for _, ref := range n.refs {
		if ref.kind == kindSlice {
			ref.resizeSlices(unsafe.Add(p, ref.mem), n.size, heads[ref.at:], n.head, count, r.memory)
		}
	}
	for i := 0; i < count && len(n.texts) > 0; i++ {
		for _, ref := range n.texts {
			part, head := unsafe.Add(p, i*n.size+ref.mem), heads[i*n.head+ref.at:]
			if ref.kind == kindArray {
				ref.elem.resize(part, head, ref.length, r)
				continue
			}
			text, length := (*string)(part), countAt(head)
			if length > 0 {
				r.counts = append(r.counts, uint32(length))
			}
			if (length == 0) != (*text == "") {
				*text = "?"[:min(length, 1)]
			}
		}
	}
}

// resizeSlices is resize for count slices of one site, which lie so many bytes apart, as their counts do.
func (n *node) resizeSlices(p unsafe.Pointer, stride int, heads []byte, headStride, count int, memory *Memory) {
	for i := 0; i < count; i++ {
		// Usually a slice has the site's next buffer already, and that is large enough.
		from := i
		for _, own := range memory.next(n.site, count-i) {
			slice, length := (*header)(unsafe.Add(p, i*stride)), countAt(heads[i*headStride:])
			if own != (buffer{slice.data, slice.cap}) || length > own.cap {
				break
			}
			slice.len = length
			i++
		}
		if i > from {
			memory.sites[n.site].used += i - from
		}
		if i < count {
			slice := (*header)(unsafe.Add(p, i*stride))
			*slice = memory.slice(n, *slice, countAt(heads[i*headStride:]))
		}
	}
	for i := 0; i < count && n.elem.tailed; i++ {
		slice := (*header)(unsafe.Add(p, i*stride))
		n.elem.forget(slice.data, slice.len, slice.cap)
	}
}

// decodeTails sets the contents of the strings and slices of count values at p. The strings' lengths
// are the reader's counts from next on, and it returns the index of the first that it has left.
func (n *node) decodeTails(p unsafe.Pointer, count int, r *reader, next int) int {
	for f := new(finder); f.value < count; {
		for _, ref := range f.next(n, p, count) {
			if ref.kind == kindArray {
				next = ref.elem.decodeTails(ref.part, ref.length, r, next)
				continue
			}
			switch held := (*contents)(ref.part); {
			case ref.kind == kindString:
				if text := r.take(int(r.counts[next])); *(*string)(ref.part) != string(text) {
					*(*string)(ref.part) = r.memory.text(text)
				}
				next++
			case held.len <= ref.few && held.len*ref.unit+wordSize <= len(r.rest):
				if ref.pieces == nil {
					copy(bytesAt(held.data, held.len*ref.unit), r.rest)
				} else {
					ref.setPieces(held.data, held.len, r.rest)
				}
				r.rest = r.rest[held.len*ref.elem.head:]
			case !ref.elem.flat:
				ref.elem.decode(held.data, held.len, r)
			case r.source != nil && ref.apart(held.len, false):
				r.source.Fill(bytesAt(held.data, held.len*ref.unit))
			default:
				r.read(bytesAt(held.data, held.len*ref.unit))
			}
		}
	}
	return next
}

// forget clears the strings and slices of the values at p from first up to end. Beyond a slice's
// length they may still point at memory that a Memory has since given to another slice.
func (n *node) forget(p unsafe.Pointer, first, end int) {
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
