// Package plan turns a plain Go value into canonical bytes and back, by a plan that is compiled once
// for each type. docs/formats.md specifies the bytes.
//
// A value is its head, then its tail. The head has a fixed size: the fields in order, with a count
// in place of each string or slice. The tail holds their contents. So a slice that grows moves no
// field and no array, and their chunks need not be stored or hashed again. For the same reason a
// session cuts the bytes into parts, around each large slice: see [Sink].
//
// A value has one encoding, on every processor. Decoding checks all the bytes before it writes one,
// and writes only to the target itself and to memory that this package allocated.
package plan

import (
	"errors"
	"reflect"
)

// MaxDepth is how deeply slices may nest in a value. It bounds the stack that a recursive type takes.
const MaxDepth = 1000

// Plan encodes and decodes one type. It never changes, so goroutines may share it.
type Plan struct {
	typ    reflect.Type
	root   *node
	layout Layout
	sites  int // see native.site
	leaves bool
}

// For compiles the plan of a type, or says which field is not plain and what to use instead.
func For(t reflect.Type) (*Plan, error) { return compile(t, compiler{}) }

// WithFloats is For for a type that may hold floats.
func WithFloats(t reflect.Type) (*Plan, error) { return compile(t, compiler{floats: true}) }

func compile(t reflect.Type, c compiler) (*Plan, error) {
	if t == nil {
		return nil, errors.New("snapshot: nil has no type; give a value such as Move{}")
	}
	root, err := c.compile(t, RootName(t))
	if err != nil {
		return nil, err
	}
	return &Plan{typ: t, root: root, layout: layoutOf(root), sites: c.sites, leaves: c.leaves}, nil
}

// LeavesOut reports whether the type has a field tagged snapshot:"-".
func (p *Plan) LeavesOut() bool { return p.leaves }

// Fault is what encoding panics with when a value has no bytes: it is too deep or too long.
type Fault struct{ Err error }

func (f Fault) Error() string { return f.Err.Error() }

// Catch is for defer. It turns a panic with a Fault into an error, and lets any other go on.
func Catch(err *error) {
	switch cause := recover().(type) {
	case nil:
	case Fault:
		*err = cause.Err
	default:
		panic(cause)
	}
}

// FixedSize returns the length of every value's bytes, or false if the type has strings or slices.
func (p *Plan) FixedSize() (int, bool) { return p.layout.FixedSize() }

// Layout describes the type's bytes without its Go code.
func (p *Plan) Layout() Layout { return p.layout }

// Valid reports whether Decode would take the bytes. It does not allocate.
func (p *Plan) Valid(data []byte) bool { return p.root.scan(data, true) == nil }

// Diff is [Layout.Diff].
func (p *Plan) Diff(a, b []byte, limit int) ([]Difference, error) { return p.layout.Diff(a, b, limit) }

// AppendAny appends the bytes of a value, which must have the plan's type. It may panic with a [Fault].
func (p *Plan) AppendAny(dst []byte, value any) []byte {
	boxed := reflect.New(p.typ)
	boxed.Elem().Set(reflect.ValueOf(value))
	return p.root.encode(dst, boxed.UnsafePointer(), nil)
}

// DecodeAny returns a new value of the plan's type.
func (p *Plan) DecodeAny(data []byte) (any, error) {
	if err := p.root.check(data, true); err != nil {
		return nil, err
	}
	boxed := reflect.New(p.typ)
	p.root.decode(boxed.UnsafePointer(), 1, &reader{rest: data})
	return boxed.Elem().Interface(), nil
}

// Typed is the plan of T.
type Typed[T any] struct{ *Plan }

// Of is [For] with the type as a parameter.
func Of[T any]() (*Typed[T], error) {
	p, err := For(reflect.TypeFor[T]())
	if err != nil {
		return nil, err
	}
	return &Typed[T]{p}, nil
}

// Append appends the value's canonical bytes. It panics with a [Fault] if slices nest deeper than
// [MaxDepth], as they do in a slice that holds itself.
func (t *Typed[T]) Append(dst []byte, value *T) []byte {
	if t.root.flat {
		return append(dst, bytesOf(value)...)
	}
	return t.root.encode(dst, pointerTo(value), nil)
}

// Decode overwrites the value from bytes that nobody vouches for, or leaves it alone and returns an
// error. Each slice gets new memory.
func (t *Typed[T]) Decode(value *T, data []byte) error {
	if root := t.root; root.flat && !root.checked && len(data) == root.head {
		copy(bytesOf(value), data)
		return nil
	}
	return t.DecodeWith(value, data, nil)
}

// DecodeWith is Decode with the slices taken from a Memory that serves this value alone.
func (t *Typed[T]) DecodeWith(value *T, data []byte, memory *Memory) error {
	if err := t.root.check(data, true); err != nil {
		return err
	}
	t.Restore(value, data, memory)
	return nil
}

// Restore is DecodeWith for bytes that Append gave, which need no check.
func (t *Typed[T]) Restore(value *T, data []byte, memory *Memory) {
	t.restore(pointerTo(value), len(data), reader{rest: data, memory: memory})
}

// View returns the value's own memory if that is its canonical bytes, as it is for most types
// without padding, strings or slices.
func (t *Typed[T]) View(value *T) ([]byte, bool) {
	if !t.root.flat {
		return nil, false
	}
	return bytesOf(value), true
}
