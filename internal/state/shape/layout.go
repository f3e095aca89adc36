package shape

import (
	"bufio"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/framelock-go/framelock/internal/state/digest"
	"github.com/framelock-go/framelock/internal/state/plan"
)

// Prefix opens the text of every graph's layout, and of no plain one.
const Prefix = "graph "

// maxParts bounds the types that a layout spells.
const maxParts = 1 << 16

// Layout is the type of a graph state, as far as it is known before play: without what interfaces hold.
type Layout struct {
	text string
	root *Type
}

// LayoutOf returns the layout of a sealed type.
func LayoutOf(root *Type) Layout { return Layout{Describe(root), root} }

// ParseLayout reads what [Layout.String] gave, from a source that nobody vouches for.
func ParseLayout(text string) (Layout, error) {
	roots, err := parseTypes(text)
	if err != nil {
		return Layout{}, err
	}
	if len(roots) != 1 {
		return Layout{}, errors.New("the layout has more than one type")
	}
	return Layout{text, roots[0]}, nil
}

// String returns a text that is equal exactly when layouts are.
func (l Layout) String() string { return l.text }

// FixedSize returns false: a graph's bytes have any length.
func (Layout) FixedSize() (int, bool) { return 0, false }

// Hash returns the hash of a state from its bytes.
func (Layout) Hash(data []byte) [32]byte { return digest.Sum(Hashed(data)) }

// Compared returns the part of a state's bytes that peers compare.
func (Layout) Compared(data []byte) []byte { return Hashed(data) }

// Check returns an error unless data is the bytes of one state of this layout.
func (l Layout) Check(data []byte) error {
	_, err := l.Parse(data)
	return err
}

// Parse is [Parse] for a state that must have this layout.
func (l Layout) Parse(data []byte) (*Document, error) {
	d, err := Parse(data)
	if err == nil && Describe(d.Root().Type) != l.text {
		return nil, refuse(data, errors.New("they are of another type"))
	}
	return d, err
}

// Diff is [Diff] for the bytes of two states.
func (l Layout) Diff(a, b []byte, limit int) ([]plan.Difference, error) {
	first, err := l.Parse(a)
	if err != nil {
		return nil, err
	}
	second, err := l.Parse(b)
	if err != nil {
		return nil, err
	}
	return Diff(first, second, limit), nil
}

// WriteJSON writes bytes that have passed Check as JSON, on one line unless indented.
func (Layout) WriteJSON(out *bufio.Writer, data []byte, indented bool) {
	if d, err := Parse(data); err == nil {
		d.writeJSON(out, indented)
	}
}

// Describe spells some types, and then each definition that they need.
func Describe(roots ...*Type) string {
	d := describer{text: []byte(Prefix), numbers: map[*Type]int{}}
	for i, root := range roots {
		if i > 0 {
			d.write(", ")
		}
		d.refer(root)
	}
	for i := 0; i < len(d.defined); i++ {
		d.write(" | ")
		d.spell(d.defined[i])
	}
	return string(d.text)
}

type describer struct {
	text    []byte
	defined []*Type
	numbers map[*Type]int
}

func (d *describer) write(text string) { d.text = append(d.text, text...) }

func (d *describer) refer(t *Type) {
	if !t.Defined {
		d.spell(t)
		return
	}
	if d.numbers[t] == 0 {
		d.defined = append(d.defined, t)
		d.numbers[t] = len(d.defined)
	}
	d.write("#" + strconv.Itoa(d.numbers[t]))
}

func (d *describer) spell(t *Type) {
	switch t.Kind {
	case Struct:
		d.write("struct{")
		for i, f := range t.Fields {
			if i > 0 {
				d.write("; ")
			}
			d.write(f.Name + " ")
			d.refer(f.Type)
		}
		d.write("}")
	case Map:
		d.write("map ")
	case Array:
		d.write("[" + strconv.Itoa(t.Len) + "]")
	case Slice:
		d.write("[]")
	case Pointer:
		d.write("*")
	case Unhashed:
		d.write("unhashed ")
	default:
		d.write(t.Kind.String())
	}
	if t.Elem != nil {
		d.refer(t.Elem)
	}
}

// parseTypes reads what Describe gave.
func parseTypes(text string) ([]*Type, error) {
	body, isGraph := strings.CutPrefix(text, Prefix)
	definitions := strings.Count(body, " | ")
	if !isGraph || definitions > maxParts {
		return nil, errors.New("the layout is malformed at byte 0")
	}
	p := parser{rest: body, defined: make([]Type, definitions), spelled: map[spelling]*Type{}}
	roots := []*Type{p.refer(0)}
	for !p.failed && p.skip(", ") {
		roots = append(roots, p.refer(0))
	}
	for i := 0; i < definitions && !p.failed; i++ {
		p.expect(" | ")
		p.defined[i] = p.spell(0)
		p.defined[i].Defined = true
		p.all = append(p.all, &p.defined[i])
	}
	if p.failed || p.rest != "" {
		return nil, fmt.Errorf("the layout is malformed at byte %d", len(text)-len(p.rest))
	}
	for _, t := range p.all {
		if !sealAll(t, 0) || t.Kind == Map && (t.Elem.Kind != Struct || len(t.Elem.Fields) > 2) {
			return nil, fmt.Errorf("the layout has a type that is malformed, 2 GiB or more, or more than %d deep", MaxDepth)
		}
	}
	if Describe(roots...) != text {
		return nil, errors.New("the layout is not in its canonical form")
	}
	return roots, nil
}

// sealAll seals a type after its parts. One that contains itself is too deep.
func sealAll(t *Type, depth int) bool {
	if t.Base != nil {
		return true
	}
	if depth > MaxDepth || t.Kind == Array && !sealAll(t.Elem, depth+1) {
		return false
	}
	for _, f := range t.Fields {
		if !sealAll(f.Type, depth+1) {
			return false
		}
	}
	return t.Seal()
}

type parser struct {
	rest    string
	failed  bool
	parts   int
	defined []Type
	spelled map[spelling]*Type // so that types which read the same are the same
	all     []*Type
}

type spelling struct {
	kind   Kind
	length int
	elem   *Type
}

func (p *parser) skip(prefix string) (found bool) {
	p.rest, found = strings.CutPrefix(p.rest, prefix)
	return found
}

func (p *parser) expect(prefix string) { p.failed = p.failed || !p.skip(prefix) }

func (p *parser) word() string {
	rest := strings.TrimLeftFunc(p.rest, func(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) })
	word := p.rest[:len(p.rest)-len(rest)]
	p.rest = rest
	p.failed = p.failed || word == ""
	return word
}

func (p *parser) number() int {
	n, err := strconv.Atoi(p.word())
	p.failed = p.failed || err != nil
	return n
}

// refer returns nil only if the parser has failed.
func (p *parser) refer(nesting int) *Type {
	p.parts++
	p.failed = p.failed || p.parts > maxParts || nesting > MaxDepth
	if p.failed {
		return nil
	}
	if p.skip("#") {
		n := p.number()
		if n < 1 || n > len(p.defined) {
			p.failed = true
			return nil
		}
		return &p.defined[n-1]
	}
	t := p.spell(nesting)
	p.failed = p.failed || len(t.Fields) > 0 // such a struct is always defined
	key := spelling{t.Kind, t.Len, t.Elem}
	if p.spelled[key] == nil {
		p.spelled[key] = &t
		p.all = append(p.all, &t)
	}
	return p.spelled[key]
}

func (p *parser) spell(nesting int) Type {
	switch {
	case p.skip("struct{"):
		return p.fields(nesting)
	case p.skip("*"):
		return Type{Kind: Pointer, Elem: p.refer(nesting + 1)}
	case p.skip("[]"):
		return Type{Kind: Slice, Elem: p.refer(nesting + 1)}
	case p.skip("map "):
		return Type{Kind: Map, Elem: p.refer(nesting + 1)}
	case p.skip("unhashed "):
		return Type{Kind: Unhashed, Elem: p.refer(nesting + 1)}
	case p.skip("["):
		length := p.number()
		p.expect("]")
		return Type{Kind: Array, Len: length, Elem: p.refer(nesting + 1)}
	}
	kind, found := kindNamed(p.word())
	p.failed = p.failed || !found
	return Type{Kind: kind}
}

// kindNamed knows the kinds that have no parts.
func kindNamed(name string) (Kind, bool) {
	for kind := range Interface + 1 {
		if kind.String() == name {
			return kind, true
		}
	}
	return 0, false
}

func (p *parser) fields(nesting int) Type {
	t := Type{Kind: Struct}
	for !p.failed && !p.skip("}") {
		if len(t.Fields) > 0 {
			p.expect("; ")
		}
		name := p.word()
		p.expect(" ")
		t.Fields = append(t.Fields, Field{Name: name, Type: p.refer(nesting + 1)})
	}
	return t
}
