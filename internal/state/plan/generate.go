package plan

import (
	"encoding/binary"
	"math/rand/v2"
)

// Generate returns the canonical bytes of a random value. Zero and small numbers are the likeliest,
// as they are what games give a meaning to, and strings and slices are short.
func (l Layout) Generate(random *rand.Rand) []byte {
	g := generator{random: random}
	root := l.orEmpty().root
	g.fill(root, g.reserve(root.head), 0)
	return g.data
}

type generator struct {
	random *rand.Rand
	data   []byte
}

func (g *generator) reserve(size int) (at int) {
	g.data = append(g.data, make([]byte, size)...)
	return len(g.data) - size
}

func (g *generator) fill(n *node, at, depth int) {
	switch n.kind {
	case kindStruct:
		for _, f := range n.fields {
			g.fill(f.node, at+f.at, depth)
		}
	case kindArray:
		g.fillEach(n.elem, at, n.length, depth)
	case kindSlice:
		count := g.random.IntN(max(1, 5-2*depth)) // so that a recursive type comes to an end
		binary.LittleEndian.PutUint32(g.data[at:], uint32(count))
		g.fillEach(n.elem, g.reserve(count*n.elem.head), count, depth+1)
	case kindString:
		count := g.random.IntN(8)
		binary.LittleEndian.PutUint32(g.data[at:], uint32(count))
		for range count {
			g.data = append(g.data, 'a'+byte(g.random.IntN(26)))
		}
	default:
		copy(g.data[at:at+n.head], binary.LittleEndian.AppendUint64(nil, uint64(g.number(n))))
	}
}

func (g *generator) fillEach(n *node, at, count, depth int) {
	for i := 0; i < count && n.head > 0; i++ {
		g.fill(n, at+i*n.head, depth)
	}
}

func (g *generator) number(n *node) int64 {
	bits := 8 * n.head
	switch n.kind {
	case kindBool:
		return g.random.Int64N(2)
	case kindInt, kindUint:
		bits = 31 // the same values on every processor
	}
	var v int64
	switch g.random.IntN(4) {
	case 0:
	case 1:
		if v = g.random.Int64N(8); n.kind == kindFixed {
			v <<= 30
		}
	case 2:
		v = int64(g.random.Uint64() >> (63 - g.random.IntN(bits)))
	default:
		v = int64(g.random.Uint64() >> (64 - bits))
	}
	if signed := n.kind <= kindFixed; signed && g.random.IntN(2) == 0 {
		return -v
	}
	return v
}
