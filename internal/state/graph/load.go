package graph

import (
	"bytes"
	"fmt"
	"reflect"
	"slices"
	"sync"

	"github.com/framelock-go/framelock/internal/state/plan"
	"github.com/framelock-go/framelock/internal/state/shape"
)

// loader builds a state from a document, which may be of another layout: fields go by name, a new one
// is zero, a removed one is skipped, and numbers convert. Nobody vouches for the document, so every
// reference is held against the Go type of what it leads to.
type loader struct {
	codec *Codec
	types *compiler
	counterparts
	doc *shape.Document

	source       *Image // what the document was made of, if this process made it
	shareLeftOut bool
	rehearsing   bool            // into new memory, and without the game's own load
	tolerant     bool            // a value that does not fit is left zero
	dropped      map[*node][]int // fields that are left zero

	places     []memory // by object
	queue      []int    // the objects that have memory, in the order in which they are filled
	late       []func() // references into values whose holders may have no memory yet
	commits    []func() // they fill the maps, once their keys and values are whole
	capacities map[[2]int]shape.Capacity
	rooms      map[int]int // by object: how many values its slices may grow it to
	reshaping  int         // arrays and slices around the present value that have become each other
	spare      int         // bytes of capacity that may still be allocated

	matcher
	bindings map[*shape.Type]*node // made when first needed
	dynamics map[int]*node

	obstacles, misfits problems
	failure            error // of a Custom's load
}

func (c *Codec) newLoader(doc *shape.Document) *loader {
	l := &loader{
		codec: c, types: c.types, doc: doc, places: make([]memory, doc.Len()+1),
		matcher: matcher{}, dynamics: map[int]*node{},
	}
	l.readCapacities()
	return l
}

// load fills the state at an address.
func (l *loader) load(root pointer) error {
	l.start(root)
	l.value(l.doc.Root(), l.codec.root, root)
	return l.finish()
}

func (l *loader) start(root pointer) {
	l.begin()
	l.places[1] = memory{run: l.codec.root.runAt(root), room: l.codec.root.Count}
}

func (l *loader) begin() {
	for _, number := range l.queue {
		l.places[number] = memory{}
	}
	l.queue, l.late, l.commits, l.spare = l.queue[:0], nil, nil, mostSpare
	l.obstacles, l.misfits, l.failure = problems{}, problems{}, nil
}

// finish fills each object that has been referred to.
func (l *loader) finish() error {
	for next := 0; next < len(l.queue) || len(l.late) > 0; {
		if next < len(l.queue) {
			l.fill(l.queue[next])
			next++
			continue
		}
		late := l.late
		l.late = nil
		for _, write := range late {
			write()
		}
	}
	for _, commit := range l.commits {
		commit()
	}
	if l.obstacles.places != nil {
		return unsendable(l.obstacles.texts())
	}
	if l.misfits.places != nil && !l.tolerant {
		return inTheWay(l.misfits.texts())
	}
	return l.failure
}

func (l *loader) fill(number int) {
	m := &l.places[number]
	if m.filled {
		return
	}
	from := l.doc.Whole(number)
	l.run(from, m.run)
	if l.shareLeftOut && m.of.kept {
		for i := range from.Count {
			m.of.copyLeftOut(m.index(i), l.source.objects[number].index(i))
		}
	}
}

func (l *loader) run(from shape.Run, to run) {
	switch n := to.of; {
	case !n.plain || l.dropped != nil || !l.mappingOf(from.Type, n).same:
	case n.flat:
		copy(bytesAt(to.at, from.Count*n.Head), from.Heads())
		return
	case from.Count >= worthPacking && wordSize == 8 && n.plan() != nil: // or an int may not fit
		n.plan().Unpack(to.at, from.Heads(), from.Count)
		return
	}
	if l.source != nil && from.Type == &to.of.Type {
		l.copyRun(from, to)
		return
	}
	for i := range from.Count {
		l.value(from.Index(i), to.of, to.index(i))
	}
}

// value overwrites all of the value at p that a snapshot covers.
func (l *loader) value(v shape.Value, n *node, p pointer) {
	switch from := v.Type.Kind; {
	case n.Kind.Scalar() && from.Scalar():
		l.scalar(v, n, p)
	case from == shape.Unhashed:
		l.embedded(v, n.unwrapped(), p)
	case n.Kind == shape.Unhashed:
		l.value(v, n.elem, p)
	case n.Kind == shape.Opaque:
	case from == shape.Opaque || v.Type.Head == 0:
		n.clear(p)
	case isSequence(from) && isSequence(n.Kind) && (from == shape.Array || n.Kind == shape.Array):
		l.array(v, n, p)
	case from != n.Kind:
		l.misfit(v, " was %v and is now %v", from, n.Kind)
		n.clear(p)
	case from == shape.Struct:
		l.structure(v, n, p)
	default:
		l.leaf(v, n, p)
	}
}

func isSequence(kind shape.Kind) bool { return kind == shape.Array || kind == shape.Slice }

// unwrapped returns the type that an Unhashed stands for, and any other as it is.
func (n *node) unwrapped() *node {
	if n.Kind == shape.Unhashed {
		return n.elem
	}
	return n
}

func (l *loader) leaf(v shape.Value, n *node, p pointer) {
	switch n.Kind {
	case shape.String:
		*as[string](p) = string(v.Text())
	case shape.Pointer, shape.Slice:
		l.reference(v, n, p)
	case shape.Map:
		l.entries(v, n, p)
	case shape.Interface:
		l.held(v, n, p)
	case shape.Func:
		*as[pointer](p) = l.function(v, n)
	case shape.Asset:
		*as[pointer](p) = l.asset(v, n)
	case shape.Address:
		if l.source == nil {
			l.obstruct(v, whyAddress)
			return
		}
		*as[uintptr](p) = l.source.externals[v.Label()].address
	case shape.Custom:
		if l.rehearsing || l.failure != nil {
			return
		}
		if err := n.custom.load(p, bytes.Clone(v.Text())); err != nil {
			l.failure = fmt.Errorf("snapshot: %s: Custom[%v] could not load it: %w", v.Path(), n.goType, err)
		}
	}
}

func (l *loader) scalar(v shape.Value, n *node, p pointer) {
	bits, fits := v.Bits(), true
	if v.Type.Kind != n.Kind || n.size != n.Head {
		bits, fits = plan.ConvertNumber(bits, v.Type.Kind.Number(v.Type.Head), n.Kind.Number(n.size))
	}
	if !fits {
		bits = 0
		l.misfit(v, " is %s, which does not fit %v", v.Format(), n.Kind)
	}
	n.storeScalar(p, bits)
}

func (l *loader) structure(v shape.Value, n *node, p pointer) {
	m := l.mappingOf(v.Type, n)
	if m.same && n.flat && l.dropped == nil {
		copy(bytesAt(p, n.size), v.Head())
		return
	}
	if n.pool {
		emptyPool(as[sync.Pool](p))
	}
	dropped := l.dropped[n]
	for i, partner := range m.partners {
		if partner >= 0 && !slices.Contains(dropped, partner) {
			f := &n.fields[partner]
			l.value(v.Field(i), f.node, advance(p, f.mem))
		}
	}
	n.clearFields(p, m.added)
	n.clearFields(p, dropped)
}

// array loads an array into an array or a slice, or a slice into an array. An array may lose the
// elements that it never used.
func (l *loader) array(v shape.Value, n *node, p pointer) {
	if n.Kind == shape.Array && l.mappingOf(v.Type, n).sameDimensions {
		l.run(v.Elements(), n.runAt(p))
		return
	}
	if l.reshaping == shape.MaxDepth {
		l.misfit(v, " nests too deeply")
		return
	}
	l.reshaping++
	defer func() { l.reshaping-- }()
	count, room := v.Len(), n.Len
	if n.Kind == shape.Slice {
		room = count
		slice := sliceHeader{n.elem.allocate(count), count, count}
		*as[sliceHeader](p), p = slice, slice.data
	}
	if count > room && (v.Type.Kind == shape.Slice || slices.ContainsFunc(v.Head()[room*v.Type.Elem.Head:], isSet)) {
		l.misfit(v, " has %d elements, which do not fit %v", count, n.goType)
	}
	for i := range room {
		if i < count {
			l.value(v.Elem(i), n.elem, advance(p, i*n.elem.size))
		} else {
			n.elem.clear(advance(p, i*n.elem.size))
		}
	}
}

func isSet(b byte) bool { return b != 0 }

func (l *loader) entries(v shape.Value, n *node, p pointer) {
	number := v.Target().Object
	if number == 0 {
		*as[pointer](p) = nil
		return
	}
	m := &l.places[number]
	if m.of == nil {
		l.makeMap(v, n)
	}
	if m.of != n.elem {
		l.misfit(v, " shares its map with a field of another type")
		m = new(memory)
	}
	*as[pointer](p) = m.original
}

func (l *loader) makeMap(v shape.Value, n *node) {
	number, count := v.Target().Object, v.Len()
	kept := keptMap{entries: run{n.elem.allocate(count), n.elem, count}}
	old, asIs := l.counterpart(number, n.elem, count)
	if old != nil {
		kept.original = reflect.ValueOf(valueAt(n.goType, pointer(&old.original)).Interface())
	} else {
		kept.original = reflect.MakeMapWithSize(n.goType, count)
	}
	l.settle(number, memory{run: kept.entries, original: kept.original.UnsafePointer(), filled: asIs})
	if asIs {
		return
	}
	l.commits = append(l.commits, func() {
		for i := range count {
			if !kept.entries.value(i).Field(0).Comparable() {
				l.misfit(v, " has a key that cannot be compared")
				return
			}
		}
		kept.fill()
		if kept.original.Len() != count {
			l.misfit(v, " has keys that are equal in its new type")
		}
	})
}

func (l *loader) held(v shape.Value, n *node, p pointer) {
	header := as[interfaceHeader](p)
	*header = interfaceHeader{}
	if v.IsNil() {
		return
	}
	held := l.dynamic(v.Dynamic())
	if held == nil {
		name := shape.ShortName(l.doc.Names[v.Dynamic()])
		l.obstruct(v, " holds a %s; add a value of that type to snapshot.Types", name)
		return
	}
	header.table = n.tableFor(held)
	if header.table == 0 {
		l.misfit(v, " holds a %v, which is no longer a %v", held.goType, n.goType)
		return
	}
	if !held.direct {
		header.data = held.allocate(1)
	}
	switch value := v.Held(); {
	case l.source != nil && held.Kind == shape.Pointer && l.copyPointer(value.Head(), held, held.heldAt(p)):
	case value.Type.Kind == shape.Pointer || value.Type.Head == 0:
		l.value(value, held, held.heldAt(p))
	default:
		l.inside(value, held, held.heldAt(p))
	}
}

// dynamic returns the Go type that goes with one of the document's names, or nil.
func (l *loader) dynamic(index int) *node {
	if l.source != nil {
		return l.source.dynamics[index]
	}
	n, known := l.dynamics[index]
	if !known {
		if t := l.types.rules.typeNamed(l.doc.Names[index]); t != nil {
			n = l.types.dynamic(t)
		}
		l.dynamics[index] = n
	}
	return n
}

func (l *loader) function(v shape.Value, n *node) pointer {
	if v.IsNil() {
		return nil
	}
	if l.source != nil {
		return l.source.externals[v.Label()].pointer
	}
	const remedy = "; keep a number that picks the func, or give its owner a snapshot.Custom rule, or a snapshot.Asset rule if that never changes"
	ours, found := l.funcs[v.Label()]
	switch label := l.doc.Labels[v.Label()]; {
	case !found || ours.of != n:
		l.obstruct(v, " is a func, and Init leaves none at that path"+remedy)
	case !sameLabel(shape.Func, label, ours.label()):
		l.obstruct(v, " is the func %.200q, and Init leaves %q at that path"+remedy, label[min(1, len(label)):], ours.label()[1:])
	default:
		return ours.pointer
	}
	return nil
}

func (l *loader) asset(v shape.Value, n *node) pointer {
	if l.source != nil {
		return l.source.externals[v.Label()].pointer
	}
	label := l.doc.Labels[v.Label()]
	if label == "" {
		return nil
	}
	if label[:1] != named || n.asset.find == nil {
		l.obstruct(v, "%s", whyUnnamed(n))
		return nil
	}
	found := n.asset.find(label[1:])
	if found == nil {
		l.obstruct(v, " is the asset %.200q; %s", label[1:], n.asset.unknown)
	}
	return found
}
