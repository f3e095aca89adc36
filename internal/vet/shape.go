package vet

import (
	"fmt"
	"go/token"
	"go/types"
	"reflect"
	"slices"
	"strings"
)

// shape is a type as a snapshot sees it. Shapes travel in the graph, because the package that gives a
// game its rules may not be the one that declares its state.
type shape struct {
	Key     string
	Class   class
	Refusal string // for a class that may be refused: what it is, and the remedy
	Parts   []part
}

type class int

const (
	plainClass     class = iota // a number or a string; a struct or an array of other shapes
	pointerClass                // its part lies in an object of its own
	containerClass              // a slice or a map
	interfaceClass
	floatClass   // needs snapshot.Floats
	addressClass // needs snapshot.Unhashed
	opaqueClass  // needs snapshot.Custom or snapshot.Asset
)

// part is a field or an element.
type part struct {
	Step    string // as in a path: ".Speed" or "[]"
	Shape   string
	At      token.Position // of a field in the module being checked
	Holder  string         // the node of a field that holds functions
	Skipped bool           // tagged snapshot:"-"
}

// describe records the shape of a type and of all that it holds, and returns its key.
func (s *scanner) describe(t types.Type) string {
	key := s.typeKey(t)
	if _, found := s.shapes[key]; found {
		return key
	}
	s.shapes[key] = shape{Key: key} // a type may hold itself
	described := s.shapeOf(t)
	described.Key = key
	s.shapes[key] = described
	return key
}

func (s *scanner) shapeOf(t types.Type) shape {
	opaque := func(what string) shape {
		return shape{Class: opaqueClass, Refusal: what + ", which a snapshot cannot follow; " +
			`give its owner a snapshot.Custom rule; if it is no state, a snapshot.Asset rule or the tag snapshot:"-"`}
	}
	switch {
	case isNamed(t, "reflect", "Value"):
		return opaque("a reflect.Value")
	case needsNoRule(t):
		return shape{}
	}
	switch u := t.Underlying().(type) {
	case *types.Struct:
		return shape{Parts: s.describeFields(u)}
	case *types.Array:
		if u.Len() == 0 { // a marker, as in _ [0]chan int
			return shape{}
		}
		return shape{Parts: []part{{Step: "[]", Shape: s.describe(u.Elem())}}}
	case *types.Pointer:
		return shape{Class: pointerClass, Parts: []part{{Shape: s.describe(u.Elem())}}}
	case *types.Slice:
		return shape{Class: containerClass, Parts: []part{{Step: "[]", Shape: s.describe(u.Elem())}}}
	case *types.Map:
		return shape{Class: containerClass, Parts: []part{
			{Step: ".(key)", Shape: s.describe(u.Key())}, {Step: "[]", Shape: s.describe(u.Elem())},
		}}
	case *types.Interface:
		return shape{Class: interfaceClass}
	case *types.Chan:
		return opaque("a channel")
	case *types.Basic:
		switch {
		case isFloat(u):
			return shape{Class: floatClass, Refusal: "a " + u.Name() + ", which differs between processors; " +
				"use fixedpoint.Fixed, or the rule snapshot.Floats"}
		case u.Kind() == types.Uintptr:
			return shape{Class: addressClass, Refusal: "a uintptr, which differs between processes; " +
				"give its owner a snapshot.Unhashed or a snapshot.Custom rule"}
		case u.Kind() == types.UnsafePointer:
			return opaque("an unsafe.Pointer")
		}
	}
	return shape{}
}

// needsNoRule reports whether a snapshot knows the type, whatever is inside it.
func needsNoRule(t types.Type) bool {
	known := []string{"Mutex", "RWMutex", "WaitGroup", "Cond", "Pool", "Once"}
	return isNamed(t, "time", "Location") || slices.ContainsFunc(known, func(name string) bool { return isNamed(t, "sync", name) })
}

func (s *scanner) describeFields(fields *types.Struct) (parts []part) {
	for i := range fields.NumFields() {
		field := fields.Field(i)
		if s.fieldSilenced(field) {
			continue
		}
		p := part{Step: "." + field.Name(), Skipped: reflect.StructTag(fields.Tag(i)).Get("snapshot") == "-"}
		if s.owns(field) {
			p.At = s.position(field.Pos())
		}
		if !p.Skipped {
			p.Shape = s.describe(field.Type())
		}
		if holdsFuncs(field.Type()) {
			p.Holder = s.varKey(field)
		}
		parts = append(parts, p)
	}
	return parts
}

func (s *scanner) fieldSilenced(field *types.Var) bool {
	if other := s.summaryOf(field); other != nil {
		return slices.Contains(other.Silenced, s.lineOf(field.Pos()).String())
	}
	return s.silenced(field.Pos())
}

// typeKey is equal for identical types, under any alias. It holds generic if they depend on a type parameter.
func (s *source) typeKey(t types.Type) string {
	switch t := types.Unalias(t).(type) {
	case *types.TypeParam:
		return generic
	case *types.Named:
		key := pathOf(t.Obj()) + "." + t.Obj().Name()
		if t.Obj().Pkg() != nil && !isGlobal(t.Obj()) {
			key = s.placeKey(t.Obj())
		}
		for argument := range t.TypeArgs().Types() {
			key += "[" + s.typeKey(argument) + "]"
		}
		return key
	case *types.Pointer:
		return "*" + s.typeKey(t.Elem())
	case *types.Slice:
		return "[]" + s.typeKey(t.Elem())
	case *types.Array:
		return fmt.Sprint("[", t.Len(), "]", s.typeKey(t.Elem()))
	case *types.Map:
		return "map[" + s.typeKey(t.Key()) + "]" + s.typeKey(t.Elem())
	default:
		return strings.ReplaceAll(types.TypeString(t, nil), generic, "") // a tag may hold one
	}
}

func typeName(t types.Type) string {
	if _, unnamed := types.Unalias(t).(*types.Struct); unnamed {
		return "struct"
	}
	return types.TypeString(types.Unalias(t), func(*types.Package) string { return "" })
}
