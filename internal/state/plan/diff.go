package plan

import (
	"bytes"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Difference is one place where two values differ. It converts to snapshot.Difference.
type Difference struct {
	Path string // as Go spells it: Units[17].Pos.X, or len(Units)
	A, B string // as a person reads them
}

// Diff returns the first places, up to limit, where two values' canonical bytes differ; all of them
// if limit is 0 or less. Of two slices it compares the lengths, then the elements that both have.
func (l Layout) Diff(a, b []byte, limit int) ([]Difference, error) {
	root := l.orEmpty().root
	for _, data := range [][]byte{a, b} {
		if err := l.Check(data); err != nil {
			return nil, err
		}
	}
	d := differ{a: a[root.head:], b: b[root.head:], limit: limit}
	d.compare(root, a[:root.head], b[:root.head])
	return d.found, nil
}

type differ struct {
	a, b  tail
	path  []pathStep
	limit int
	found []Difference
}

// pathStep is a field's name, or an index if the name is empty.
type pathStep struct {
	name  string
	index int
}

// longestPath keeps a layout from a file, with long names that recur, from filling memory.
const longestPath = 4096

func spell(path []pathStep) string {
	var b strings.Builder
	for i, step := range path {
		switch {
		case b.Len() > longestPath:
			return b.String() + "…"
		case step.name == "":
			b.WriteString("[" + strconv.Itoa(step.index) + "]")
		case i > 0:
			b.WriteString("." + step.name)
		default:
			b.WriteString(step.name)
		}
	}
	if len(path) == 0 {
		return "value"
	}
	return b.String()
}

func (d *differ) full() bool { return d.limit > 0 && len(d.found) >= d.limit }

func (d *differ) compare(n *node, a, b []byte) {
	if d.full() || !n.tailed && bytes.Equal(a, b) {
		return
	}
	switch n.kind {
	case kindStruct:
		for _, f := range n.fields {
			d.descend(pathStep{name: f.name}, f.node, a[f.at:], b[f.at:])
		}
	case kindArray, kindSlice:
		d.compareElements(n, a, b)
	case kindString:
		if a, b := d.a.take(countAt(a)), d.b.take(countAt(b)); !bytes.Equal(a, b) {
			d.found = append(d.found, Difference{spell(d.path), Excerpt(a, b), Excerpt(b, a)})
		}
	default:
		d.found = append(d.found, Difference{spell(d.path), n.format(a), n.format(b)})
	}
}

func (d *differ) descend(step pathStep, n *node, a, b []byte) {
	d.path = append(d.path, step)
	d.compare(n, a[:n.head], b[:n.head])
	d.path = d.path[:len(d.path)-1]
}

func (d *differ) compareElements(n *node, a, b []byte) {
	countA, a := d.a.contents(n, a)
	countB, b := d.b.contents(n, b)
	if countA != countB {
		d.found = append(d.found, Difference{"len(" + spell(d.path) + ")", strconv.Itoa(countA), strconv.Itoa(countB)})
	}
	size, both := n.elem.head, min(countA, countB)
	for i := 0; i < both && size > 0 && !d.full(); i++ {
		d.descend(pathStep{index: i}, n.elem, a[i*size:], b[i*size:])
	}
	if !d.full() {
		d.a.skip(n.elem, a[both*size:], countA-both)
		d.b.skip(n.elem, b[both*size:], countB-both)
	}
}

// skip passes over the tails of count values.
func (t *tail) skip(n *node, heads []byte, count int) {
	s := scanner{tail: *t}
	_ = s.each(n, heads, count) // the whole was checked before
	*t = s.tail
}

// Excerpt quotes a string. Of a long one it keeps the part where it first differs from the other.
func Excerpt(text, other []byte) string {
	const most = 64
	from := 0
	if len(text) > most {
		for from < min(len(text), len(other)) && text[from] == other[from] {
			from++
		}
		from = max(0, from-most/4)
	}
	to := min(len(text), from+most)
	for i := 1; i < utf8.UTFMax; i++ {
		if from > 0 && !utf8.RuneStart(text[from]) {
			from--
		}
		if to < len(text) && !utf8.RuneStart(text[to]) {
			to++
		}
	}
	quoted := strconv.Quote(string(text[from:to]))
	if from > 0 {
		quoted = "…" + quoted
	}
	if to < len(text) {
		quoted += "…"
	}
	return quoted
}

// format prints a bool or a number.
func (n *node) format(head []byte) string { return Type{n}.Number().Format(unsignedAt(head[:n.head])) }

// unsignedAt reads a little-endian number of up to 8 bytes.
func unsignedAt(b []byte) (v uint64) {
	for i, digit := range b {
		v |= uint64(digit) << (8 * i)
	}
	return v
}
