package graph

import (
	"bytes"
	"reflect"
	"strings"

	"github.com/framelock-go/framelock/internal/state/shape"
)

// Origin is a state as Init left it. Loading reuses its objects, since closures and the fields that a
// snapshot leaves out may refer to them.
type Origin struct {
	root   pointer
	image  Image
	hashed []byte
	doc    *shape.Document // made when first needed

	// shared has the objects that Init did not make, but found: a package's tables, say. Nothing is
	// ever loaded into them.
	shared map[pointer]bool
}

// Shared is the objects that every state of one set-up refers to.
type Shared struct{ objects map[pointer]bool }

// Shared returns the objects that two states have in common.
func (c *Codec) Shared(a, b any) (Shared, error) {
	var first, second Image
	if _, err := c.Capture(a, &first, toReuse); err != nil {
		return Shared{}, err
	}
	if _, err := c.Capture(b, &second, toReuse); err != nil {
		return Shared{}, err
	}
	inFirst, inBoth := map[pointer]bool{}, map[pointer]bool{}
	for _, o := range first.objects[2:] {
		inFirst[o.identity()] = true
	}
	for _, o := range second.objects[2:] {
		if inFirst[o.identity()] {
			inBoth[o.identity()] = true
		}
	}
	return Shared{inBoth}, nil
}

// NewOrigin takes a state that Init has just made, and keeps a snapshot of it.
func (c *Codec) NewOrigin(state any, shared Shared) (*Origin, error) {
	return c.newOrigin(state, shared, ToRestore)
}

func (c *Codec) newOrigin(state any, shared Shared, purpose Purpose) (*Origin, error) {
	o := &Origin{root: reflect.ValueOf(state).UnsafePointer(), shared: shared.objects}
	pieces, err := c.Capture(state, &o.image, purpose)
	o.hashed = bytes.Join(pieces, nil)
	return o, err
}

// NewBareOrigin is for a state of which nothing is to be reused but the state itself.
func (c *Codec) NewBareOrigin(state any) *Origin {
	return &Origin{root: reflect.ValueOf(state).UnsafePointer()}
}

// Load overwrites a state from bytes of its own layout. If they cannot be loaded it is unchanged,
// unless it was a Custom's load that failed.
func (c *Codec) Load(o *Origin, data []byte) error {
	doc, err := c.layout.Parse(data)
	if err != nil {
		return err
	}
	return c.newLoader(doc).into(o)
}

// Loadable returns the error that Load would, as far as that can be known without a Custom's load.
func (c *Codec) Loadable(o *Origin, data []byte) error {
	doc, err := c.layout.Parse(data)
	if err != nil {
		return err
	}
	return c.newLoader(doc).rehearse(o)
}

// into puts a state back as Init left it, and loads the document over that.
func (l *loader) into(o *Origin) error {
	if err := l.rehearse(o); err != nil {
		return err
	}
	if err := l.codec.Restore(&o.image, Bytes(o.hashed)); err != nil {
		return err
	}
	return l.load(o.root)
}

// rehearse loads the document into new memory. The loader is then ready to do it for good.
func (l *loader) rehearse(o *Origin) error {
	if err := l.pairWith(o); err != nil {
		return err
	}
	l.rehearsing = true
	defer func() { l.rehearsing = false }()
	return l.load(l.codec.root.allocate(1))
}

// Decode is Load for a state that may be anything. Not knowing which of its objects are tables, it
// writes only into those that it must: all if there are closures, and else those that only Init can make.
func (c *Codec) Decode(state any, data []byte) error {
	doc, err := c.layout.Parse(data)
	if err != nil {
		return err
	}
	o, err := c.newOrigin(state, Shared{}, toReuse)
	if err != nil {
		o = c.NewBareOrigin(state) // what the state holds now is no reason to refuse the bytes
	}
	l := c.newLoader(doc)
	if err := l.rehearse(o); err != nil {
		return err
	}
	l.onlyKept = len(l.funcs) == 0
	return l.load(o.root)
}

// counterparts is what a loader knows of the state that Init left.
type counterparts struct {
	origin   *Origin
	partners []int            // for each object, the origin's at the same path, or 0
	differs  []bool           // by object: it, or something that it leads to, is not as its partner
	funcs    map[int]external // by label
	onlyKept bool             // objects that the bytes can rebuild whole are not reused
}

// pairWith finds the counterparts of the objects and the funcs.
func (l *loader) pairWith(o *Origin) (err error) {
	if o.hashed == nil {
		return nil
	}
	if o.doc == nil {
		o.doc, err = o.image.document(o.image.AppendLocal(o.hashed))
		if err != nil {
			return err
		}
	}
	l.origin, l.differs, l.funcs = o, make([]bool, l.doc.Len()+1), map[int]external{}
	var changed []int
	holders := map[int][]int{}
	differ := func(a, _ shape.Value, _ shape.Mismatch) bool {
		if !l.differs[a.Object] {
			l.differs[a.Object] = true
			changed = append(changed, a.Object)
		}
		return true
	}
	follow := func(a, b shape.Value) {
		if a.Type.Kind != shape.Func && a.Type.Kind != shape.Asset {
			if len(o.shared) > 0 {
				holders[a.Target().Object] = append(holders[a.Target().Object], a.Object)
			}
			return
		}
		theirs := o.image.externals[b.Label()]
		if a.Type.Kind == shape.Func {
			l.funcs[a.Label()] = theirs
		}
		if len(o.shared) > 0 && l.source == nil && !sameLabel(a.Type.Kind, l.doc.Labels[a.Label()], theirs.label()) {
			differ(a, b, shape.Contents)
		}
	}
	pairing := shape.Pairing{Differ: differ, Follow: follow, Unhashed: true}
	pairing.Walk(l.doc, o.doc)
	l.partners = pairing.Partner
	for i := 0; i < len(changed); i++ {
		for _, holder := range holders[changed[i]] {
			differ(l.doc.Whole(holder).Value, shape.Value{}, shape.Contents)
		}
	}
	return nil
}

// sameLabel takes two funcs for the same if they have one name, or one place in the source. Inlining
// changes the name of a closure, and an edit its line.
func sameLabel(kind shape.Kind, a, b string) bool {
	if kind != shape.Func {
		return a == b
	}
	nameA, placeA, _ := strings.Cut(a, " ")
	nameB, placeB, _ := strings.Cut(b, " ")
	return nameA == nameB || placeA == placeB && !strings.HasPrefix(placeA, "<autogenerated>")
}

// counterpart returns the object of the origin that one of a type may be loaded into, or nil. If asIs
// is set, it has the right contents and must not be written to.
func (l *loader) counterpart(number int, of *node, room int) (found *object, asIs bool) {
	if l.origin == nil || l.partners[number] == 0 {
		return nil, false
	}
	o, wanted := &l.origin.image.objects[l.partners[number]], l.doc.Object(number)
	switch {
	case o.of != of || o.role != wanted.Role || o.embedded || l.onlyKept && !of.kept:
		return nil, false
	case l.origin.shared[o.identity()]:
		if l.source != nil || l.differs[number] || o.count != wanted.Count {
			return nil, false
		}
		return o, true
	case l.rehearsing || o.role == shape.Memory && o.room < room:
		return nil, false
	}
	return o, false
}
