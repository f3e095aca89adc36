package graph

import (
	"github.com/framelock-go/framelock/internal/state/shape"
)

// This file finds the memory and the Go type of each object that a loader meets.

// mostSpare is how many bytes of unused capacity one load gives to slices, whatever the document says.
const mostSpare = 64 << 20

// memory is where an object is loaded. It has no type until something refers to it.
type memory struct {
	run
	room     int
	original pointer // the map that the run's entries go into
	filled   bool
}

func (l *loader) settle(number int, m memory) {
	l.places[number] = m
	l.queue = append(l.queue, number)
}

// readCapacities notes the room of slices. An append must move a slice in every process or in none,
// since pointers to its elements tell the difference.
func (l *loader) readCapacities() {
	l.capacities, l.rooms = map[[2]int]shape.Capacity{}, map[int]int{}
	l.doc.EachCapacity(func(c shape.Capacity) {
		l.capacities[[2]int{c.Slice.Object, c.Slice.At}] = c
		if c.Target.Object != 0 && c.Target.Type == l.doc.Object(c.Target.Object).Type {
			room := int64(c.Target.At/c.Target.Type.Head) + int64(c.Cap)*int64(c.Slice.Type.Elem.Count)
			l.rooms[c.Target.Object] = max(l.rooms[c.Target.Object], int(min(room, 1<<30)))
		}
	})
}

// afford returns how many spare values of a size may be allocated, up to a wish.
func (l *loader) afford(wish, size int) int {
	if l.source != nil {
		return 0 // nothing appends to a copy
	}
	granted := min(wish, l.spare/max(1, size))
	l.spare -= granted * size
	return granted
}

// inside makes an object that is one value part of other memory: an interface's, or its holder's.
func (l *loader) inside(v shape.Value, n *node, p pointer) {
	if !l.mappingOf(v.Type, n).sameDimensions {
		l.misfit(v, " has changed its length where it cannot")
		return
	}
	l.settle(v.Object, memory{run: n.runAt(p), room: n.Count})
}

func (l *loader) embedded(v shape.Value, n *node, p pointer) {
	if n.Head > 0 && v.Type.Elem.Head > 0 {
		l.inside(v.Elem(0), n, p)
	} else {
		n.clear(p)
	}
}

// reference loads a pointer or a slice.
func (l *loader) reference(v shape.Value, n *node, p pointer) {
	length, target := v.Len(), v.Target()
	slice := sliceHeader{len: length, cap: length}
	var c shape.Capacity
	if n.Kind == shape.Slice {
		c = l.capacities[[2]int{v.Object, v.At}]
		slice.cap = max(length, c.Cap)
		if length == 0 {
			target = c.Target
		}
	}
	switch {
	case length == 0 && c.Slice.Object == 0:
	case n.elem.Head == 0:
		slice.data, slice.cap = n.elem.allocate(1), length
	case target.Object == 0 && length == 0:
		slice.cap = l.afford(slice.cap, n.elem.size)
		slice.data = n.elem.allocate(slice.cap)
	case target.Object == 0 || !l.mappingOf(v.Type.Elem, n.elem).sameDimensions:
		l.misfit(v, " leads to something that has changed its size")
		slice = sliceHeader{}
	case l.doc.Object(target.Object).Embedded && l.places[target.Object].of == nil:
		l.late = append(l.late, func() { n.store(p, l.resolve(v, target, n.elem, slice)) })
		return
	default:
		if l.places[target.Object].of == nil {
			l.allocate(target, v.Type.Elem.Base, n.elem.base)
		}
		slice = l.resolve(v, target, n.elem, slice)
	}
	n.store(p, slice)
}

// store writes a slice, or as a pointer the address of its first element.
func (n *node) store(p pointer, slice sliceHeader) {
	if n.Kind == shape.Slice {
		*as[sliceHeader](p) = slice
	} else {
		*as[pointer](p) = slice.data
	}
}

// allocate gives memory to the object that a reference, to the one type in the document and the other
// in Go, leads into.
func (l *loader) allocate(target shape.Run, from *shape.Type, of *node) {
	o := l.doc.Object(target.Object)
	if o.Type != from {
		if bound := l.binding(o.Type); bound != nil {
			of = bound
		} else if o.Type != target.Type {
			return
		}
	}
	room := o.Count + l.afford(max(0, l.rooms[target.Object]-o.Count), of.size)
	old, asIs := l.counterpart(target.Object, of, room)
	if old != nil {
		l.settle(target.Object, memory{run: run{old.at, of, o.Count}, room: old.room, filled: asIs})
	} else {
		l.settle(target.Object, memory{run: run{of.allocate(room), of, o.Count}, room: room})
	}
}

// resolve completes a slice of elem with its address, and cuts its capacity to what is there.
func (l *loader) resolve(v shape.Value, target shape.Run, elem *node, slice sliceHeader) sliceHeader {
	m := &l.places[target.Object]
	if m.of != nil {
		found, room := l.descend(l.doc.Object(target.Object).Type, m, target)
		if room /= elem.Count; room >= max(1, slice.len) && found.of.convertsTo(elem.base) {
			return sliceHeader{found.at, slice.len, min(slice.cap, room)}
		}
	}
	if slice.len > 0 {
		l.misfit(v, " points at a field that was removed, or has another type now")
	}
	return sliceHeader{}
}

// descend follows the way to a run through an object's type in the document and in Go at once. It
// returns the first value, and how many lie side by side from there on: 0 if there is no such place.
func (l *loader) descend(t *shape.Type, m *memory, target shape.Run) (found run, room int) {
	at, n, p, room := target.At, m.of, m.at, m.room
	for {
		index := at / t.Head
		if index >= room {
			return run{}, 0
		}
		at, p, room = at-index*t.Head, advance(p, index*n.size), room-index
		if at == 0 && t == target.Type {
			return run{p, n, 1}, room
		}
		if n.Kind == shape.Unhashed {
			n = n.elem
		}
		if n.Kind != shape.Struct {
			return run{}, 0
		}
		i := t.FieldAt(at)
		partner := l.mappingOf(t, n).partners[i]
		if partner < 0 {
			return run{}, 0
		}
		from, to := &t.Fields[i], &n.fields[partner]
		if !l.mappingOf(from.Type, to.node).sameStrides {
			return run{}, 0
		}
		at, t, n, p, room = at-from.At, from.Type.Base, to.base, advance(p, to.mem), to.Count
	}
}
