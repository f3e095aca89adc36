package plan

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/framelock-go/framelock/internal/state/digest"
)

// Layout describes canonical bytes without Go code: kinds, lengths and the names of fields, but not
// the names of types. Its stored form is its String. The zero value is the layout of struct{}.
type Layout struct {
	text string
	root *node
}

var emptyLayout = layoutOf(&node{kind: kindStruct})

func layoutOf(root *node) Layout { return Layout{string(root.describe(nil, nil)), root} }

func (l Layout) orEmpty() Layout {
	if l.root == nil {
		return emptyLayout
	}
	return l
}

// String returns a text that is equal exactly when layouts are: "struct{X [2]fixed; Name string}".
// In a recursive type, ^1 stands for the nearest slice around it, ^2 for the next, and so on.
func (l Layout) String() string { return l.orEmpty().text }

// FixedSize returns the length of every value's bytes, or false if there are strings or slices.
func (l Layout) FixedSize() (int, bool) {
	root := l.orEmpty().root
	if root.tailed {
		return 0, false
	}
	return root.head, true
}

// Hash returns the hash of a value from its bytes.
func (Layout) Hash(data []byte) [32]byte { return digest.Sum(data) }

// Compared returns the part of a value's bytes that peers compare, which is all.
func (Layout) Compared(data []byte) []byte { return data }

// Check returns an error unless data is the canonical bytes of one value.
func (l Layout) Check(data []byte) error { return l.orEmpty().root.check(data, false) }

func (n *node) describe(dst []byte, open []*node) []byte {
	switch n.kind {
	case kindSlice:
		if i := slices.Index(open, n); i >= 0 {
			return fmt.Appendf(dst, "^%d", len(open)-i)
		}
		return n.elem.describe(append(dst, "[]"...), append(open, n))
	case kindArray:
		return n.elem.describe(fmt.Appendf(dst, "[%d]", n.length), open)
	case kindStruct:
		dst = append(dst, "struct{"...)
		for i, f := range n.fields {
			if i > 0 {
				dst = append(dst, "; "...)
			}
			dst = f.describe(append(append(dst, f.name...), ' '), open)
		}
		return append(dst, '}')
	}
	return append(dst, leaves[n.kind].name...)
}

// ParseLayout reads what [Layout.String] gave, from a source that nobody vouches for.
func ParseLayout(text string) (Layout, error) {
	p := parser{rest: text}
	root := p.parse(0)
	if root == nil || p.rest != "" {
		return Layout{}, fmt.Errorf("the layout is malformed at byte %d", len(text)-len(p.rest))
	}
	layout := layoutOf(root)
	if layout.text != text {
		return Layout{}, errors.New("the layout is not in its canonical form")
	}
	return layout, nil
}

// maxNesting bounds a parsed type's depth. Times MaxDepth, it bounds the stack that a walk takes.
const maxNesting = 100

// parser's methods return nil for a text that is malformed.
type parser struct {
	rest  string
	open  []*node
	nodes int
}

func (p *parser) skip(prefix string) (found bool) {
	p.rest, found = strings.CutPrefix(p.rest, prefix)
	return found
}

func (p *parser) word() string {
	rest := strings.TrimLeftFunc(p.rest, func(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) })
	word := p.rest[:len(p.rest)-len(rest)]
	p.rest = rest
	return word
}

func (p *parser) parse(nesting int) *node {
	if p.nodes++; p.nodes > maxNodes || nesting > maxNesting {
		return nil
	}
	switch {
	case p.skip("struct{"):
		return p.parseStruct(nesting)
	case p.skip("[]"):
		n := newSlice()
		p.open = append(p.open, n)
		n.elem = p.parse(nesting + 1)
		p.open = p.open[:len(p.open)-1]
		if n.elem == nil {
			return nil
		}
		return n
	case p.skip("["):
		return p.parseArray(nesting)
	case p.skip("^"):
		up, err := strconv.Atoi(p.word())
		if err != nil || up < 1 || up > len(p.open) {
			return nil
		}
		return p.open[len(p.open)-up]
	}
	name := p.word()
	for k := range leaves {
		if leaves[k].name == name {
			return leaf(kind(k))
		}
	}
	return nil
}

func (p *parser) parseArray(nesting int) *node {
	length, err := strconv.Atoi(p.word())
	if err != nil || !p.skip("]") {
		return nil
	}
	elem := p.parse(nesting + 1)
	if elem == nil {
		return nil
	}
	n, _ := newArray(length, elem)
	return n
}

func (p *parser) parseStruct(nesting int) *node {
	n := &node{kind: kindStruct}
	for !p.skip("}") {
		if len(n.fields) > 0 && !p.skip("; ") {
			return nil
		}
		name := p.word()
		if name == "" || !p.skip(" ") {
			return nil
		}
		if of := p.parse(nesting + 1); of == nil || !n.addField(name, of) {
			return nil
		}
	}
	return n
}
