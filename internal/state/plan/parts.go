package plan

import "github.com/framelock-go/framelock/internal/state/digest"

// A value's bytes are cut into parts, before and after the contents of each large slice, so that one
// which grows moves nothing outside its own part. The cuts decide the hash that peers compare, so
// docs/protocol.md specifies them, and these two numbers are part of the protocol.
const (
	largeBytes = 16 << 10 // of a slice's heads
	largeCount = 64       // of elements that have strings or slices themselves, such as the rows of a map
)

// apart reports whether the contents of an array or a slice are cut off from what is around them. top
// says that it is in no other.
func (n *node) apart(count int, top bool) bool {
	return n.kind == kindSlice && count*n.elem.head >= largeBytes || top && n.elem.tailed && count >= largeCount
}

// Sink takes a value's bytes as they are encoded, while they are still in the processor's cache. Its
// methods are given the bytes that it has not taken yet, and return them in the same buffer.
type Sink interface {
	// Spill takes as much as it likes of pending, followed by run.
	Spill(pending, run []byte) []byte
	// Cut takes the end of a part. The next begins at a place in the type, which has a small number.
	Cut(pending []byte, place int) []byte
	// Lend says that the part which has just begun will be exactly this memory of the value's.
	Lend(memory []byte)
}

// Source gives back what a Sink took.
type Source interface {
	// Next returns some more bytes of one part, until the next call.
	Next() []byte
	// Fill writes the next part, which was lent, into memory of its length.
	Fill(memory []byte)
}

// Write gives the value's bytes to a sink, and returns those that it has not taken. They are in the
// buffer. It may panic with a [Fault].
func (t *Typed[T]) Write(sink Sink, buffer []byte, value *T) (pending []byte) {
	return t.root.encode(buffer[:0], pointerTo(value), sink)
}

// Read is [Typed.Restore] from a source that has so many bytes. It needs a memory.
func (t *Typed[T]) Read(value *T, source Source, size int, memory *Memory) {
	t.restore(pointerTo(value), size, reader{source: source, memory: memory})
}

// PartsHash returns the hash that peers compare, of bytes that are [Plan.Valid].
func (p *Plan) PartsHash(data []byte) [32]byte {
	c := cutter{data: data, tail: data[p.root.head:]}
	c.walk(p.root, data, true)
	if c.sums == nil {
		return digest.Sum(data)
	}
	c.tail = nil
	c.cut()
	return digest.Sum(c.sums)
}

// cutter finds the parts in a value's bytes.
type cutter struct {
	data []byte // from the last cut on
	tail tail
	sums []byte
}

func (c *cutter) cut() {
	size := len(c.data) - len(c.tail)
	sum := digest.Sum(c.data[:size])
	c.data, c.sums = c.data[size:], append(c.sums, sum[:]...)
}

func (c *cutter) walk(n *node, head []byte, top bool) {
	switch {
	case !n.tailed:
	case n.kind == kindString:
		c.tail.take(countAt(head))
	case n.kind == kindStruct:
		for _, f := range n.fields {
			c.walk(f.node, head[f.at:], top)
		}
	default:
		count := n.length
		if n.kind == kindSlice {
			count = countAt(head)
		}
		if n.apart(count, top) {
			c.cut()
			defer c.cut()
		}
		_, heads := c.tail.contents(n, head)
		for i := 0; i < count && n.elem.tailed; i++ {
			c.walk(n.elem, heads[i*n.elem.head:], false)
		}
	}
}
