package plan

import (
	"encoding/binary"
	"fmt"
	"reflect"
	"sync"

	"github.com/framelock-go/framelock/fixedpoint"
)

// maxNodes bounds a type's description, which spells out each use of a named type.
const maxNodes = 1 << 16

var littleEndian = binary.NativeEndian.Uint16([]byte{1, 0}) == 1

// native is how a node lies in this processor's memory.
type native struct {
	size  int    // bytes in memory
	flat  bool   // the memory is the canonical bytes
	moves []move // they cover the head, in order
	refs  []ref  // the strings and slices, and the arrays that have some, in order
	texts []ref  // those that are no slices

	sliceType reflect.Type
	unit      int // bytes in memory of an element of a string or a slice
	site      int // the number in its plan of a slice, or of an array that has strings or slices

	few    int     // a string or a slice of up to so many elements is carried by a short loop
	pieces []piece // of an element, for that loop; nil if it is copied as it is
}

// move carries one part of a head between memory and canonical bytes.
type move struct {
	mem, at int   // the offsets in memory and in the head
	bytes   int   // of the head
	of      *node // a number to convert, a count, an array or a lock; nil for bytes that are copied as they are
}

type ref struct {
	mem, at int
	*node
}

// include adds the moves and refs of a part that lies at these offsets, and joins runs that touch.
func (n *native) include(part *node, mem, at int) {
	for _, m := range part.moves {
		m.mem, m.at = m.mem+mem, m.at+at
		if len(n.moves) > 0 {
			if last := &n.moves[len(n.moves)-1]; last.of == nil && m.of == nil && last.mem+last.bytes == m.mem {
				last.bytes += m.bytes
				continue
			}
		}
		n.moves = append(n.moves, m)
	}
	for _, r := range part.refs {
		n.addRef(ref{r.mem + mem, r.at + at, r.node})
	}
}

func (n *native) addRef(r ref) {
	n.refs = append(n.refs, r)
	if r.kind != kindSlice {
		n.texts = append(n.texts, r)
	}
}

type compiler struct {
	open   []*node // the slices around the type being compiled
	nodes  int
	sites  int
	floats bool // they are allowed
	leaves bool // a field has been left out
}

var kinds = map[reflect.Kind]kind{
	reflect.Bool: kindBool, reflect.String: kindString, reflect.Int: kindInt, reflect.Uint: kindUint,
	reflect.Int8: kindInt8, reflect.Int16: kindInt16, reflect.Int32: kindInt32, reflect.Int64: kindInt64,
	reflect.Uint8: kindUint8, reflect.Uint16: kindUint16, reflect.Uint32: kindUint32, reflect.Uint64: kindUint64,
	reflect.Float32: kindFloat32, reflect.Float64: kindFloat64,
}

func (c *compiler) compile(t reflect.Type, path string) (*node, error) {
	if c.nodes++; c.nodes > maxNodes {
		return nil, fmt.Errorf("snapshot: %s is past the %d fields that a type may have in all; use arrays", path, maxNodes)
	}
	switch t.Kind() {
	case reflect.Struct:
		return c.compileStruct(t, path)
	case reflect.Array:
		return c.compileArray(t, path)
	case reflect.Slice:
		return c.compileSlice(t, path)
	}
	k, ok := kinds[t.Kind()]
	if !ok || !c.floats && (k == kindFloat32 || k == kindFloat64) {
		return nil, fmt.Errorf("snapshot: %s is %s", path, refusal(t))
	}
	if t == reflect.TypeFor[fixedpoint.Fixed]() {
		k = kindFixed
	}
	n := leaf(k)
	n.size = int(t.Size())
	if k == kindString {
		n.unit, n.few = 1, shortRun
	}
	n.flat = k != kindString && n.size == n.head && (littleEndian || n.size == 1)
	n.moveWhole()
	return n, nil
}

// moveWhole makes the node a single move.
func (n *node) moveWhole() {
	switch {
	case n.head == 0:
	case n.flat:
		n.moves = []move{{bytes: n.head}}
	default:
		n.moves = []move{{bytes: n.head, of: n}}
	}
	if n.tailed {
		n.addRef(ref{node: n})
	}
}

func (c *compiler) compileStruct(t reflect.Type, path string) (*node, error) {
	n := &node{kind: kindStruct, naming: naming{goName: t.Name()}, native: native{size: int(t.Size()), flat: true}}
	for f := range t.Fields() {
		fieldPath := path + "." + f.Name
		switch tag := f.Tag.Get("snapshot"); {
		case tag == "-" && len(c.open) > 0:
			return nil, fmt.Errorf(`snapshot: %s is tagged snapshot:"-" inside a slice's element, where `+
				`a restore could not keep it; move it out of the slice, or use an array`, fieldPath)
		case tag == "-":
			c.leaves = true
			continue
		case f.Name == "_" && f.Type.Size() == 0:
			continue
		case tag != "" && !n.noteRename(f.Name, tag):
			return nil, fmt.Errorf(`snapshot: %s is tagged snapshot:%q; the tags are snapshot:"-" and snapshot:"was=OldName"`, fieldPath, tag)
		}
		part, err := c.compile(f.Type, fieldPath)
		if err != nil {
			return nil, err
		}
		n.include(part, int(f.Offset), n.head)
		n.flat = n.flat && part.flat
		if !n.addField(f.Name, part) {
			return nil, tooLarge(path)
		}
	}
	n.flat = n.flat && n.head == n.size
	if IsLock(t) {
		n.flat = false
		n.moveWhole()
	}
	return n, nil
}

// IsLock reports whether a type is sync.Mutex or one of its kin. Its bytes are zeros, whoever holds it,
// and a restore passes over it.
func IsLock(t reflect.Type) bool {
	return t == reflect.TypeFor[sync.Mutex]() || t == reflect.TypeFor[sync.RWMutex]() || t == reflect.TypeFor[sync.WaitGroup]()
}

func (c *compiler) compileArray(t reflect.Type, path string) (*node, error) {
	elem, err := c.compile(t.Elem(), path+"[]")
	if err != nil {
		return nil, err
	}
	n, ok := newArray(t.Len(), elem)
	if !ok {
		return nil, tooLarge(path)
	}
	n.size = int(t.Size())
	n.flat = elem.flat || n.size == 0
	if n.tailed {
		n.site = c.sites
		c.sites++
	}
	n.moveWhole()
	return n, nil
}

func (c *compiler) compileSlice(t reflect.Type, path string) (*node, error) {
	for _, open := range c.open {
		if open.sliceType.Elem() == t.Elem() {
			return open, nil
		}
	}
	n := newSlice()
	n.size, n.sliceType, n.unit, n.site = int(t.Size()), t, int(t.Elem().Size()), c.sites
	n.moveWhole()
	c.sites++
	c.open = append(c.open, n)
	var err error
	n.elem, err = c.compile(t.Elem(), path+"[]")
	c.open = c.open[:len(c.open)-1]
	if err != nil {
		return nil, err
	}
	n.planShortLoop()
	return n, nil
}

func tooLarge(path string) error {
	return fmt.Errorf("snapshot: %s is 2 GiB or more; make it smaller", path)
}

// RootName returns how the paths in errors name a whole value of a type.
func RootName(t reflect.Type) string {
	switch {
	case t.Name() != "":
		return t.Name()
	case t.Kind() == reflect.Struct:
		return "struct"
	}
	return t.String()
}

// refusal says why a type is not plain, and what to do.
func refusal(t reflect.Type) string {
	const orTag = `, or tag the field snapshot:"-" if Step never changes it`
	switch t.Kind() {
	case reflect.Float32, reflect.Float64, reflect.Complex64, reflect.Complex128:
		return "a " + t.Kind().String() + ", which differs between processors; use fixedpoint.Fixed"
	case reflect.Map:
		return "a map, whose order differs between runs; use a slice" + orTag
	case reflect.Interface:
		return "an interface, whose type cannot be stored; use a struct with a field for the kind" + orTag
	case reflect.Func:
		return "a func, which cannot be stored; use a number that picks one" + orTag
	case reflect.Chan:
		return "a channel, which cannot be stored; use a slice" + orTag
	}
	what := "a pointer"
	if t.Kind() == reflect.Uintptr {
		what = "a uintptr"
	}
	return what + ", whose address differs between peers; use a value or an index" + orTag
}
