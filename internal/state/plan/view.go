package plan

import "fmt"

// Type is one place in a layout, for code that reads or writes canonical bytes by itself. Types are
// equal when they are the same place.
type Type struct{ node *node }

// Class is a kind of type, whatever its width.
type Class uint8

// The classes.
const (
	Bool Class = iota
	Signed
	Unsigned
	Fixed
	String
	Slice
	Array
	Struct
	Float
)

// Field is a part of a struct.
type Field struct {
	Name string
	Was  []string // its earlier names; none in a layout that was parsed
	At   int      // the offset in the struct's head
	Type Type
}

// Root returns the type of a whole value.
func (l Layout) Root() Type { return Type{l.orEmpty().root} }

// Class returns what kind of type this is.
func (t Type) Class() Class {
	switch t.node.kind {
	case kindBool:
		return Bool
	case kindInt8, kindInt16, kindInt32, kindInt64, kindInt:
		return Signed
	case kindUint8, kindUint16, kindUint32, kindUint64, kindUint:
		return Unsigned
	case kindFixed:
		return Fixed
	case kindFloat32, kindFloat64:
		return Float
	case kindString:
		return String
	case kindSlice:
		return Slice
	case kindArray:
		return Array
	}
	return Struct
}

// Number returns the type of a bool or a number.
func (t Type) Number() Number { return Number{t.Class(), t.node.head} }

// Head returns the size of a value's head.
func (t Type) Head() int { return t.node.head }

// Tailed reports whether the head has counts of strings or slices.
func (t Type) Tailed() bool { return t.node.tailed }

// Len returns an array's length.
func (t Type) Len() int { return t.node.length }

// Elem returns the element of an array or a slice.
func (t Type) Elem() Type { return Type{t.node.elem} }

// Fields returns a struct's fields, in new memory.
func (t Type) Fields() []Field {
	fields := make([]Field, len(t.node.fields))
	for i, f := range t.node.fields {
		fields[i] = Field{Name: f.name, Was: t.node.was[f.name], At: f.at, Type: Type{f.node}}
	}
	return fields
}

// Name returns a struct's name in Go. It is empty if it has none, and in a layout that was parsed.
func (t Type) Name() string { return t.node.goName }

// String returns the type without its parts, as in "int16", "[4]struct" or "[]slice".
func (t Type) String() string {
	switch t.node.kind {
	case kindSlice:
		return "[]" + t.Elem().word()
	case kindArray:
		return fmt.Sprintf("[%d]%s", t.node.length, t.Elem().word())
	}
	return t.word()
}

func (t Type) word() string {
	switch t.node.kind {
	case kindSlice:
		return "slice"
	case kindArray:
		return "array"
	case kindStruct:
		return "struct"
	}
	return leaves[t.node.kind].name
}

// Format prints the bool or the number that a head starts with.
func (t Type) Format(head []byte) string { return t.node.format(head) }
