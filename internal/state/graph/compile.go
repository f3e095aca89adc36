package graph

import (
	"reflect"
	"strings"
	"sync"

	"github.com/framelock-go/framelock/fixedpoint"
	"github.com/framelock-go/framelock/internal/state/plan"
	"github.com/framelock-go/framelock/internal/state/shape"
)

const orRule = `; give its owner a snapshot.Custom rule, or a snapshot.Asset rule if it is no state`

// compiler makes one node for each Go type: those of the state at first, and the others as interfaces
// turn out to hold them. A type that cannot be state gets a node too, with its refusal.
type compiler struct {
	rules   *Rules
	nodes   map[reflect.Type]*node
	byShape map[*shape.Type]*node
	waiting []*node // references that still lack their elements, which may contain them

	tables map[uintptr]*node
	recent [64]struct {
		table uintptr
		node  *node
	}
}

var leafKinds = map[reflect.Kind]shape.Kind{
	reflect.Bool: shape.Bool, reflect.String: shape.String, reflect.Float32: shape.Float32, reflect.Float64: shape.Float64,
	reflect.Int8: shape.Int8, reflect.Int16: shape.Int16, reflect.Int32: shape.Int32, reflect.Int64: shape.Int64,
	reflect.Uint8: shape.Uint8, reflect.Uint16: shape.Uint16, reflect.Uint32: shape.Uint32, reflect.Uint64: shape.Uint64,
	reflect.Int: shape.Int, reflect.Uint: shape.Uint, reflect.Uintptr: shape.Address,
	reflect.Func: shape.Func, reflect.Interface: shape.Interface,
	reflect.Pointer: shape.Pointer, reflect.Slice: shape.Slice, reflect.Map: shape.Map,
}

func newCompiler(rules *Rules) *compiler {
	return &compiler{rules: rules, nodes: map[reflect.Type]*node{}, byShape: map[*shape.Type]*node{}, tables: map[uintptr]*node{}}
}

// compile returns a type's node, complete with all that it refers to.
func (c *compiler) compile(t reflect.Type) *node {
	root := c.nodeOf(t)
	for i := 0; i < len(c.waiting); i++ {
		n := c.waiting[i]
		if n.Kind == shape.Map {
			n.setElem(c.nodeOf(reflect.StructOf([]reflect.StructField{
				{Name: "Key", Type: n.goType.Key()}, {Name: "Value", Type: n.goType.Elem()},
			})))
		} else {
			n.setElem(c.nodeOf(n.goType.Elem()))
		}
		if n.Kind == shape.Pointer && n.elem.Head > 0 && n.elem.Count < manyValues {
			n.pointee = n.elem.runAt(nil).tag()
		}
	}
	c.waiting = nil
	return root
}

func (n *node) setElem(elem *node) { n.elem, n.Elem = elem, &elem.Type }

// heldBy returns the type of the value in the interface at p, or nil if it is nil.
func (c *compiler) heldBy(n *node, p pointer) *node {
	table := as[interfaceHeader](p).table
	if table == 0 {
		return nil
	}
	recent := &c.recent[uint64(table)*scatter>>58]
	if recent.table != table {
		if c.tables[table] == nil {
			c.tables[table] = c.dynamic(valueAt(n.goType, p).Elem().Type())
		}
		recent.table, recent.node = table, c.tables[table]
	}
	return recent.node
}

// dynamic is compile for a type that an interface holds.
func (c *compiler) dynamic(t reflect.Type) *node {
	n := c.compile(t)
	if n.name == "" {
		n.name, n.direct = typeName(t), liesInInterface(t)
		n.faulted = [2]bool{len(c.faults(n, "", false)) > 0, len(c.faults(n, "", true)) > 0}
	}
	return n
}

func (c *compiler) newNode(t reflect.Type, kind shape.Kind) *node {
	n := &node{goType: t, id: uint32(len(c.byShape)), size: int(t.Size())}
	n.Kind, n.base = kind, n
	c.byShape[&n.Type] = n
	return n
}

func (c *compiler) nodeOf(t reflect.Type) *node {
	if c.nodes[t] != nil {
		return c.nodes[t]
	}
	n := c.build(t)
	if n.Head > 0 {
		n.size = max(n.size, 1) // a Custom of no size may stand for package variables
	}
	if c.rules.isUnhashed(t) && n.Head > 0 {
		inner := n
		n = c.newNode(t, shape.Unhashed)
		n.size, n.kept = inner.size, inner.kept
		n.setElem(inner)
		n.finishLeaf()
	}
	c.nodes[t] = n
	return n
}

func (c *compiler) build(t reflect.Type) *node {
	kind, isLeaf := leafKinds[t.Kind()]
	switch {
	case c.rules.customs[t] != nil:
		n := c.leaf(t, shape.Custom)
		n.custom = c.rules.customs[t]
		return n
	case t.Kind() == reflect.Pointer && c.rules.assetFor(t.Elem()) != nil:
		n := c.leaf(t, shape.Asset)
		n.asset = c.rules.assetFor(t.Elem())
		return n
	case t == reflect.TypeFor[fixedpoint.Fixed]():
		return c.leaf(t, shape.Fixed)
	case isLeaf:
		return c.leaf(t, kind)
	case plan.IsLock(t), t == reflect.TypeFor[sync.Cond]():
		return c.leaf(t, shape.Opaque)
	case t == reflect.TypeFor[sync.Pool]():
		return c.pool(t)
	case t == reflect.TypeFor[reflect.Value]():
		return c.refuse(t, "a reflect.Value, which hides what it leads to"+orRule)
	case t.Kind() == reflect.Struct:
		return c.structure(t)
	case t.Kind() == reflect.Array:
		return c.array(t)
	case t.Kind() == reflect.Chan:
		return c.refuse(t, "a channel, which cannot be stored"+orRule)
	case t.Kind() == reflect.UnsafePointer:
		return c.refuse(t, "an unsafe.Pointer, which hides what it leads to"+orRule)
	}
	return c.complexNumber(t)
}

func (c *compiler) leaf(t reflect.Type, kind shape.Kind) *node {
	n := c.newNode(t, kind)
	n.finishLeaf()
	switch kind {
	case shape.Pointer, shape.Slice, shape.Map:
		n.Defined = t.Name() != ""
		c.waiting = append(c.waiting, n)
	case shape.Float32, shape.Float64:
		c.checkFloats(n)
	}
	return n
}

func (c *compiler) checkFloats(n *node) {
	if !c.rules.floats {
		n.refusal = "a " + n.goType.Kind().String() + ", which differs between processors; use fixedpoint.Fixed, or the rule snapshot.Floats"
	}
}

func (c *compiler) refuse(t reflect.Type, why string) *node {
	n := c.leaf(t, shape.Opaque)
	n.refusal = why
	return n
}

func (c *compiler) complexNumber(t reflect.Type) *node {
	part := c.nodeOf(reflect.TypeFor[float64]())
	if t.Kind() == reflect.Complex64 {
		part = c.nodeOf(reflect.TypeFor[float32]())
	}
	n := c.newNode(t, shape.Struct)
	n.addField("Real", field{node: part})
	n.addField("Imag", field{node: part, mem: part.size})
	n.finishStruct()
	c.checkFloats(n)
	return n
}

func (c *compiler) pool(t reflect.Type) *node {
	f, _ := t.FieldByName("New")
	n := c.newNode(t, shape.Struct)
	n.addField(f.Name, field{node: c.nodeOf(f.Type), mem: int(f.Offset)})
	n.Seal()
	n.pool, n.moves = true, []move{{of: n, count: 1}}
	return n
}

func (c *compiler) structure(t reflect.Type) *node {
	n := c.newNode(t, shape.Struct)
	n.Name, _, _ = strings.Cut(t.Name(), "[")
	for f := range t.Fields() {
		tag := f.Tag.Get("snapshot")
		was, renamed := plan.EarlierNames(tag)
		switch {
		case tag == "-":
			n.leftOut = append(n.leftOut, f)
			continue
		case tag != "" && !renamed:
			n.mistags = append(n.mistags, f)
		}
		if part := c.nodeOf(f.Type); part.Head > 0 {
			n.addField(f.Name, field{node: part, mem: int(f.Offset)}, was...)
		}
	}
	if len(n.fields) == 0 && n.size > 0 {
		n.Kind, n.kept = shape.Opaque, true
		n.finishLeaf()
		return n
	}
	if !n.finishStruct() {
		return c.refuse(t, tooLarge)
	}
	return n
}

const tooLarge = "2 GiB or more, or more than 100 structs and arrays deep; make it smaller"

func (n *node) addField(name string, f field, was ...string) {
	n.Defined = true
	n.fields = append(n.fields, f)
	n.Fields = append(n.Fields, shape.Field{Name: name, Was: was, Type: &f.Type})
}

func (n *node) finishStruct() bool {
	if !n.Seal() {
		return false
	}
	whole := len(n.leftOut) == 0
	n.plain, n.flat, n.solid, n.kept = whole, n.size == n.Head, whole, !whole
	for i, f := range n.fields {
		n.include(f.base, f.Count, f.mem, n.Fields[i].At)
	}
	return true
}

func (c *compiler) array(t reflect.Type) *node {
	if t.Len() == 0 || c.nodeOf(t.Elem()).Head == 0 {
		n := c.newNode(t, shape.Struct)
		n.finishStruct()
		return n
	}
	n := c.newNode(t, shape.Array)
	n.Len, n.Defined = t.Len(), t.Name() != ""
	n.setElem(c.nodeOf(t.Elem()))
	if !n.Seal() {
		return c.refuse(t, tooLarge)
	}
	n.base, n.kept = n.elem.base, n.elem.kept
	return n
}
