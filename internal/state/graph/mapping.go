package graph

import "github.com/framelock-go/framelock/internal/state/shape"

// This file matches the types of a document with this process's, by the names of their fields.

// mapping is how the values of a type in the document become those of a Go type.
type mapping struct {
	partners []int // for each field of a struct, the index of the one that takes it, or -1
	added    []int

	same           bool // both are plain, and their heads mean the same
	sameDimensions bool // both are arrays of the same lengths, or neither is an array
	sameStrides    bool // likewise, but for the outermost length
}

type mappingKey struct {
	from *shape.Type
	to   *node
}

// matcher works each mapping out once.
type matcher map[mappingKey]*mapping

func (all matcher) mappingOf(from *shape.Type, to *node) *mapping {
	if to.mapped.from == from {
		return to.mapped.mapping
	}
	m := all[mappingKey{from, to}]
	if m == nil {
		m = all.newMapping(from, to)
		all[mappingKey{from, to}] = m
	}
	to.mapped.from, to.mapped.mapping = from, m
	return m
}

func (all matcher) newMapping(from *shape.Type, to *node) *mapping {
	m := &mapping{sameDimensions: from.Kind != shape.Array && to.Kind != shape.Array}
	switch {
	case from.Kind == shape.Array && to.Kind == shape.Array:
		elem := all.mappingOf(from.Elem, to.elem)
		m.sameStrides = elem.sameDimensions
		m.sameDimensions = elem.sameDimensions && from.Len == to.Len
		m.same = elem.same && from.Len == to.Len
		return m
	case from.Kind == shape.Struct && to.Kind == shape.Struct:
		all.matchFields(m, from, to)
	default:
		m.same = from.Kind == to.Kind && from.Kind.Scalar()
	}
	m.sameStrides = m.sameDimensions
	return m
}

func (all matcher) matchFields(m *mapping, from *shape.Type, to *node) {
	m.partners = shape.MatchFields(from, &to.Type)
	m.same = len(from.Fields) == len(to.fields)
	taken := make([]bool, len(to.fields))
	for i, partner := range m.partners {
		m.same = m.same && partner == i && all.mappingOf(from.Fields[i].Type, to.fields[i].node).same
		if partner >= 0 {
			taken[partner] = true
		}
	}
	for i := range taken {
		if !taken[i] {
			m.added = append(m.added, i)
		}
	}
}

// binding returns the Go type that stands where a type of the document does, or nil. It is for an
// object that is first met through a pointer to one of its fields.
func (l *loader) binding(t *shape.Type) *node {
	if l.source != nil {
		return l.types.byShape[t]
	}
	if l.bindings == nil {
		l.bind()
	}
	return l.bindings[t]
}

// added returns the fields of each Go type that the document's types lack.
func (l *loader) added() map[*node][]int {
	l.bind()
	added := map[*node][]int{}
	for from, to := range l.bindings {
		if fields := l.mappingOf(from, to).added; fields != nil {
			added[to] = append(added[to], fields...)
		}
	}
	return added
}

func (l *loader) bind() {
	l.bindings = map[*shape.Type]*node{}
	queue, seen := []mappingKey{{l.doc.Root().Type, l.codec.root}}, map[mappingKey]bool{}
	for index := range l.doc.Names {
		if held := l.dynamic(index); held != nil {
			queue = append(queue, mappingKey{l.doc.Dynamic(index), held})
		}
	}
	for i := 0; i < len(queue); i++ {
		from, to := queue[i].from, queue[i].to
		if from.Kind != shape.Unhashed {
			to = to.unwrapped()
		}
		if seen[queue[i]] {
			continue
		}
		seen[queue[i]] = true
		if l.bindings[from] == nil && from.Kind == to.Kind {
			l.bindings[from] = to
		}
		switch {
		case from.Kind == shape.Unhashed:
			queue = append(queue, mappingKey{from.Elem, to.unwrapped()})
		case from.Elem != nil && to.elem != nil:
			queue = append(queue, mappingKey{from.Elem, to.elem})
		case from.Kind == shape.Struct && to.Kind == shape.Struct:
			for j, partner := range l.mappingOf(from, to).partners {
				if partner >= 0 {
					queue = append(queue, mappingKey{from.Fields[j].Type, to.fields[partner].node})
				}
			}
		}
	}
}
