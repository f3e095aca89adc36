package shape

import (
	"encoding/binary"
	"errors"

	"github.com/framelock-go/framelock/internal/state/plan"
)

// This file reads a plain value as a graph, for a game whose state was plain in an earlier version.

// Lift returns the bytes of a plain layout as a document.
func Lift(layout plan.Layout, data []byte) (*Document, error) {
	if err := layout.Check(data); err != nil {
		return nil, err
	}
	root, types, err := liftType(layout)
	if err != nil {
		return nil, err
	}
	l := lifter{types: types, doc: &Document{root: root, objects: make([]Object, 1)}, tail: data[layout.Root().Head():]}
	l.object(layout.Root(), data, 1)
	return l.doc, l.doc.check()
}

// LiftLayout returns a plain layout as a graph's.
func LiftLayout(layout plan.Layout) (Layout, error) {
	root, _, err := liftType(layout)
	if err != nil {
		return Layout{}, err
	}
	return LayoutOf(root), nil
}

// lifted is a plain type as a graph's, with those of its fields that have bytes.
type lifted struct {
	*Type
	fields []plan.Field
}

func liftType(layout plan.Layout) (*Type, map[plan.Type]*lifted, error) {
	types := map[plan.Type]*lifted{}
	var lift func(from plan.Type) *Type
	lift = func(from plan.Type) *Type {
		if types[from] != nil {
			return types[from].Type
		}
		t := &lifted{Type: &Type{Name: from.Name()}}
		types[from] = t
		switch from.Class() {
		case plan.Struct:
			t.Kind = Struct
			for _, f := range from.Fields() {
				if f.Type.Head() > 0 {
					t.Defined, t.fields = true, append(t.fields, f)
					t.Fields = append(t.Fields, Field{Name: f.Name, Was: f.Was, Type: lift(f.Type)})
				}
			}
		case plan.Array:
			t.Kind, t.Len, t.Elem = Array, from.Len(), lift(from.Elem())
		case plan.Slice:
			t.Kind, t.Defined = Slice, true
			t.Elem = lift(from.Elem())
		default:
			t.Kind, _ = kindNamed(from.String())
		}
		return t.Type
	}
	root := lift(layout.Root())
	for _, t := range types {
		if !sealAll(t.Type, 0) {
			return nil, nil, errors.New("snapshot: the old layout is too large")
		}
	}
	return root, types, nil
}

type lifter struct {
	types map[plan.Type]*lifted
	doc   *Document
	tail  []byte
}

func (l *lifter) take(size int) []byte {
	taken := l.tail[:size]
	l.tail = l.tail[size:]
	return taken
}

// object adds an object of count plain values, and returns its number.
func (l *lifter) object(from plan.Type, heads []byte, count int) int {
	to := l.types[from]
	o := Object{Type: to.Base, Count: count * to.Count, heads: make([]byte, count*to.Head)}
	number := len(l.doc.objects)
	l.doc.objects = append(l.doc.objects, o)
	l.values(from, heads, o.heads, count)
	return number
}

func (l *lifter) values(from plan.Type, heads, dst []byte, count int) {
	if !from.Tailed() {
		copy(dst, heads[:count*from.Head()])
		return
	}
	to := l.types[from]
	for i := range count {
		head, dst := heads[i*from.Head():], dst[i*to.Head:]
		switch to.Kind {
		case Struct:
			for j, f := range to.fields {
				l.values(f.Type, head[f.At:], dst[to.Fields[j].At:], 1)
			}
		case Array:
			l.values(from.Elem(), head, dst, to.Len)
		case String:
			binary.LittleEndian.PutUint64(dst, uint64(len(l.doc.texts[0]))|uint64(word(head))<<32)
			l.doc.texts[0] = append(l.doc.texts[0], l.take(word(head))...)
		default:
			length := word(head)
			binary.LittleEndian.PutUint32(dst[2*Word:], uint32(length))
			if size := length * from.Elem().Head(); size > 0 {
				binary.LittleEndian.PutUint32(dst, uint32(l.object(from.Elem(), l.take(size), length)))
			}
		}
	}
}
