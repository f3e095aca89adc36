package plan

import (
	"bufio"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf16"
)

// EachLeaf calls visit with the path and the value of each bool and number in a value of fixed size.
func (l Layout) EachLeaf(data []byte, visit func(path, value string)) {
	l.orEmpty().root.eachLeaf(data, nil, visit)
}

func (n *node) eachLeaf(head []byte, path []pathStep, visit func(path, value string)) {
	switch {
	case n.head == 0:
	case n.kind == kindStruct:
		for _, f := range n.fields {
			f.eachLeaf(head[f.at:], append(path, pathStep{name: f.name}), visit)
		}
	case n.kind == kindArray:
		for i := range n.length {
			n.elem.eachLeaf(head[i*n.elem.head:], append(path, pathStep{index: i}), visit)
		}
	default:
		visit(spell(path), n.format(head))
	}
}

// WriteJSON writes bytes that have passed Check as JSON, on one line unless indented. A Fixed is a
// decimal, and an array or a slice whose elements have no bytes is its length.
func (l Layout) WriteJSON(out *bufio.Writer, data []byte, indented bool) {
	root := l.orEmpty().root
	p := printer{out: out, tail: data[root.head:], indented: indented}
	p.value(root, data, 0)
}

// QuoteJSON returns a text as a JSON string that holds nothing for a terminal to obey.
func QuoteJSON(text string) string {
	var b strings.Builder
	b.WriteByte('"')
	for _, c := range text {
		switch {
		case c == '"' || c == '\\':
			b.WriteByte('\\')
			b.WriteRune(c)
		case unicode.IsPrint(c):
			b.WriteRune(c)
		default:
			for _, unit := range utf16.AppendRune(nil, c) {
				fmt.Fprintf(&b, `\u%04x`, unit)
			}
		}
	}
	b.WriteByte('"')
	return b.String()
}

// printer leaves a failed write for its owner's Flush to report.
type printer struct {
	out      *bufio.Writer
	tail     tail
	indented bool
	failed   bool
}

func (p *printer) write(text string) {
	_, err := p.out.WriteString(text)
	p.failed = err != nil
}

func (p *printer) value(n *node, head []byte, depth int) {
	switch n.kind {
	case kindStruct:
		p.list("{", "}", len(n.fields), n.spread(), depth, func(i int) {
			f := &n.fields[i]
			p.write(`"` + f.name + `": `)
			p.value(f.node, head[f.at:], depth+1)
		})
	case kindArray, kindSlice:
		count, heads := p.tail.contents(n, head)
		if n.elem.head == 0 {
			p.write(fmt.Sprint(count))
			return
		}
		p.list("[", "]", count, n.spread(), depth, func(i int) { p.value(n.elem, heads[i*n.elem.head:], depth+1) })
	case kindString:
		p.write(QuoteJSON(string(p.tail.take(countAt(head)))))
	default:
		p.write(NumberJSON(n.format(head)))
	}
}

// spread reports whether the parts of a value get a line each.
func (n *node) spread() bool {
	if n.kind != kindStruct {
		return n.elem.kind >= kindString
	}
	for _, f := range n.fields {
		if f.kind >= kindString {
			return true
		}
	}
	return len(n.fields) > 4
}

func (p *printer) list(opening, closing string, count int, spread bool, depth int, item func(i int)) {
	const deepest = 32
	newLine := func(depth int) { p.write("\n" + strings.Repeat("  ", min(depth, deepest))) }
	spread = spread && p.indented && count > 0
	p.write(opening)
	for i := 0; i < count && !p.failed; i++ {
		if i > 0 {
			p.write(",")
		}
		if spread {
			newLine(depth + 1)
		} else if i > 0 {
			p.write(" ")
		}
		item(i)
	}
	if spread {
		newLine(depth)
	}
	p.write(closing)
}
