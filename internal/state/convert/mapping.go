// Package convert turns the canonical bytes of one layout into those of another, so that a save or a
// replay outlives the types that wrote it. It needs no Go code for the old layout.
//
// Fields are matched by name, at any depth. A new field is zero, a removed one is skipped, and a
// number converts if its value fits. No field is ever loaded into another. The work is linear in the
// size of the two values.
package convert

import (
	"github.com/framelock-go/framelock/internal/state/plan"
)

// Mapping says which part of an old layout goes to which part of a new one. It never changes.
type Mapping struct {
	from, to plan.Layout
	root     *pair
}

// pair is a place in the old layout and the place in the new one that takes its values. Pairs form
// cycles where the types are recursive.
type pair struct {
	from, to plan.Type
	clash    bool // no value of the one is a value of the other, as with a string and a number
	same     bool // the bytes of a head mean the same in both, and there is no tail

	elem    *pair        // of two sequences
	fields  []fieldPair  // of two structs: those that both have, in the new order
	added   []plan.Field // those that only the new one has
	removed []plan.Field // those that only the old one has
}

type fieldPair struct {
	from, to plan.Field
	*pair
}

// New matches two layouts. Only a layout from a Go type has the tags of renamed fields.
func New(from, to plan.Layout) *Mapping {
	return &Mapping{from: from, to: to, root: matcher{}.match(from.Root(), to.Root())}
}

// Same reports whether the layouts are equal, so that there is nothing to convert.
func (m *Mapping) Same() bool { return m.from.String() == m.to.String() }

// matcher remembers the pairs so far, which ends the walk of a recursive type.
type matcher map[[2]plan.Type]*pair

func (m matcher) match(from, to plan.Type) *pair {
	if known := m[[2]plan.Type{from, to}]; known != nil {
		return known
	}
	p := &pair{from: from, to: to}
	m[[2]plan.Type{from, to}] = p
	switch {
	case isSequence(from) && isSequence(to):
		p.elem = m.match(from.Elem(), to.Elem())
		p.same = p.elem.same && from.Class() == plan.Array && to.Class() == plan.Array && from.Len() == to.Len()
	case isNumber(from) && isNumber(to):
		p.same = from.Class() == to.Class() && from.Head() == to.Head()
	case from.Class() != to.Class():
		p.clash = true
	case from.Class() == plan.Struct:
		m.matchFields(p)
	default:
		p.same = !from.Tailed()
	}
	return p
}

func (m matcher) matchFields(p *pair) {
	old, fields := p.from.Fields(), p.to.Fields()
	used := make([]bool, len(old))
	same := true
	for i, source := range plan.Sources(old, fields) {
		if source < 0 {
			p.added = append(p.added, fields[i])
			continue
		}
		used[source] = true
		part := fieldPair{from: old[source], to: fields[i], pair: m.match(old[source].Type, fields[i].Type)}
		p.fields = append(p.fields, part)
		same = same && part.same && part.from.At == part.to.At
	}
	for i, field := range old {
		if !used[i] {
			p.removed = append(p.removed, field)
		}
	}
	p.same = same && len(p.added)+len(p.removed) == 0
}

func isSequence(t plan.Type) bool { return t.Class() == plan.Array || t.Class() == plan.Slice }

// walk visits each pair at or below this one once, with its place as a person would name it.
func (p *pair) walk(place string, seen map[*pair]bool, visit func(p *pair, place string)) {
	if seen[p] {
		return
	}
	seen[p] = true
	visit(p, place)
	if p.elem != nil {
		p.elem.walk(place+"[]", seen, visit)
	}
	for _, field := range p.fields {
		field.walk(p.placeOf(field.to, place), seen, visit)
	}
}
