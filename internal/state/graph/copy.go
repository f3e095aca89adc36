package graph

import (
	"encoding/binary"
	"slices"

	"github.com/framelock-go/framelock/internal/state/shape"
)

// A copy is a load, with the short cuts that are safe on this process's own bytes, since a game may ask
// for one on each frame that it draws.

// NewSpare takes a state that Init has just made, to take copies. Unless some of its objects have parts
// that only Init can make, it lets go of them all.
func (c *Codec) NewSpare(state any, shared Shared) (*Origin, error) {
	o, err := c.newOrigin(state, shared, toReuse)
	if err != nil || slices.ContainsFunc(o.image.objects[2:], func(o object) bool { return o.of.kept }) {
		return o, err
	}
	c.root.clear(o.root)
	return c.NewBareOrigin(state), nil
}

// Copy overwrites a spare with a deep copy of a snapshot, which need not be fit to send: funcs and
// assets are the snapshot's own. If shareLeftOut is set, so are the fields that snapshots leave out,
// in all but the state itself. data is from AppendLocal.
func (c *Codec) Copy(into *Origin, im *Image, data []byte, shareLeftOut bool) error {
	doc, err := im.document(data)
	if err != nil {
		return err
	}
	l := c.newLoader(doc)
	l.source, l.shareLeftOut, l.onlyKept = im, shareLeftOut, true
	if err := l.pairWith(into); err != nil {
		return err
	}
	l.start(into.root)
	l.allocateAll()
	l.value(doc.Root(), c.root, into.root)
	return l.finish()
}

// allocateAll gives memory to the objects that need no counterpart, with one allocation for each type.
func (l *loader) allocateAll() {
	isNew := func(o *object) bool { return o.role == shape.Memory && !o.embedded && !o.of.kept }
	objects, slabs := l.source.objects, make([]run, len(l.types.byShape))
	for i := 2; i < len(objects); i++ {
		if o := &objects[i]; isNew(o) {
			slabs[o.of.id].count += o.count
		}
	}
	for i := 2; i < len(objects); i++ {
		if o := &objects[i]; isNew(o) {
			slab := &slabs[o.of.id]
			if slab.of == nil {
				*slab = run{o.of.allocate(slab.count), o.of, 0}
			}
			m := &l.places[i]
			m.run, m.room = run{slab.index(slab.count), o.of, o.count}, o.count
			slab.count += o.count
			l.queue = append(l.queue, i)
		}
	}
}

// copyRun is run by the type's moves, and not field by field.
func (l *loader) copyRun(from shape.Run, to run) {
	heads, n := from.Heads(), to.of
	for i := range from.Count {
		for j := range n.moves {
			m := &n.moves[j]
			at, p := i*n.Head+m.at, advance(to.index(i), m.mem)
			switch {
			case m.of == nil:
				copy(bytesAt(p, m.count), heads[at:])
			case m.nested:
				l.run(shape.Run{Value: from.Part(&m.of.Type, at), Count: m.count}, run{p, m.of, m.count})
			case m.of.Kind != shape.Pointer || !l.copyPointer(heads[at:], m.of, p):
				l.value(from.Part(&m.of.Type, at), m.of, p)
			}
		}
	}
}

// copyPointer takes nil, and a pointer to the start of an object of its type that has memory.
func (l *loader) copyPointer(head []byte, n *node, p pointer) bool {
	number := binary.LittleEndian.Uint64(head) // and the offset
	if number >= uint64(len(l.places)) || number > 0 && l.places[number].of != n.elem.base {
		return false
	}
	*as[pointer](p) = l.places[number].at
	return true
}
