package graph

import (
	"errors"
	"fmt"
	"reflect"
	"sync"
	"time"
)

// Rule is a snapshot.Rule, which documents each.
type Rule struct {
	apply func(*Rules) error
}

// AnyRule is Rule, or a type that is defined as it.
type AnyRule interface {
	~struct{ apply func(*Rules) error }
}

// Rules is what a game has said about its types.
type Rules struct {
	floats   bool
	unhashed map[reflect.Type]bool
	assets   map[reflect.Type]*asset // by what is pointed at
	customs  map[reflect.Type]*custom
	listed   []reflect.Type          // as given to Types
	named    map[string]reflect.Type // what an interface may hold in a state that is loaded
}

type asset struct {
	name func(pointer) string // nil if it has none
	find func(string) pointer // likewise

	unknown string // what it means if find returns nil
}

type custom struct {
	save func(dst []byte, value pointer) []byte
	load func(value pointer, data []byte) error
}

// NewRules gathers rules, or says which of them are wrong.
func NewRules[R AnyRule](list []R) (*Rules, error) {
	r := &Rules{
		unhashed: map[reflect.Type]bool{}, assets: map[reflect.Type]*asset{},
		customs: map[reflect.Type]*custom{}, named: map[string]reflect.Type{},
	}
	var faults []error
	for i, given := range list {
		rule := Rule(given)
		if rule.apply == nil {
			faults = append(faults, fmt.Errorf("snapshot: rule %d is a zero Rule; make it with Floats, Unhashed, Types, Asset or Custom", i))
			continue
		}
		faults = append(faults, rule.apply(r))
	}
	return r, errors.Join(faults...)
}

// Floats reports whether the state may hold floats.
func (r *Rules) Floats() bool { return r.floats }

// Touch reports whether a rule other than Floats applies to a part of a type that is otherwise plain.
func (r *Rules) Touch(t reflect.Type) bool { return r.touch(t, map[reflect.Type]bool{}) }

func (r *Rules) touch(t reflect.Type, seen map[reflect.Type]bool) bool {
	if r.unhashed[t] || r.customs[t] != nil {
		return true
	}
	if seen[t] {
		return false
	}
	seen[t] = true
	switch t.Kind() {
	case reflect.Array, reflect.Slice:
		return r.touch(t.Elem(), seen)
	case reflect.Struct:
		for f := range t.Fields() {
			if f.Tag.Get("snapshot") != "-" && r.touch(f.Type, seen) {
				return true
			}
		}
	}
	return false
}

// Floats is snapshot.Floats.
func Floats() Rule {
	return Rule{func(r *Rules) error {
		r.floats = true
		return nil
	}}
}

// Unhashed is snapshot.Unhashed.
func Unhashed[T any]() Rule {
	return Rule{func(r *Rules) error {
		r.unhashed[reflect.TypeFor[T]()] = true
		return nil
	}}
}

// Types is snapshot.Types.
func Types(values ...any) Rule {
	types := make([]reflect.Type, len(values))
	for i, value := range values {
		types[i] = reflect.TypeOf(value)
	}
	return Rule{func(r *Rules) error {
		for i, t := range types {
			if t == nil {
				return fmt.Errorf("snapshot: value %d of Types is nil, which has no type; give a value such as &Sword{}", i)
			}
			if other := r.named[typeName(t)]; other != nil && other != t {
				return fmt.Errorf("snapshot: Types has two types that are both named %v; rename one", t)
			}
			r.listed = append(r.listed, t)
			r.named[typeName(t)] = t
		}
		return nil
	}}
}

// Asset is snapshot.Asset.
func Asset[T any](name func(*T) string, find func(string) *T) Rule {
	return Rule{func(r *Rules) error {
		t := reflect.TypeFor[T]()
		switch {
		case r.assets[t] != nil:
			return fmt.Errorf("snapshot: there are two Asset rules for %v; keep one", t)
		case t.Kind() == reflect.Pointer:
			return fmt.Errorf("snapshot: Asset[%v] is for pointers to pointers; write Asset[%v]", t, t.Elem())
		}
		r.assets[t] = newAsset(name, find)
		return nil
	}}
}

func newAsset[T any](name func(*T) string, find func(string) *T) *asset {
	a := &asset{unknown: fmt.Sprintf("the find function of snapshot.Asset[%v] does not know it", reflect.TypeFor[T]())}
	if name != nil {
		a.name = func(p pointer) string { return name(as[T](p)) }
	}
	if find != nil {
		a.find = func(name string) pointer { return pointer(find(name)) }
	}
	return a
}

// Custom is snapshot.Custom.
func Custom[T any](save func([]byte, *T) []byte, load func(*T, []byte) error) Rule {
	return Rule{func(r *Rules) error {
		t := reflect.TypeFor[T]()
		switch {
		case save == nil || load == nil:
			return fmt.Errorf("snapshot: Custom[%v] needs both save and load", t)
		case r.customs[t] != nil:
			return fmt.Errorf("snapshot: there are two Custom rules for %v; keep one", t)
		}
		r.customs[t] = &custom{
			save: func(dst []byte, value pointer) []byte { return save(dst, as[T](value)) },
			load: func(value pointer, data []byte) error { return load(as[T](value), data) },
		}
		return nil
	}}
}

// goType is what a reflect.Type points at.
var goType = reflect.TypeOf(reflect.TypeFor[int]()).Elem()

// assetFor returns the rule for pointers to a type, or nil. Two types are assets without one.
func (r *Rules) assetFor(t reflect.Type) *asset {
	switch {
	case r.assets[t] != nil:
		return r.assets[t]
	case t == reflect.TypeFor[time.Location](): // it is filled on first use, and differs between machines
		zones := newAsset((*time.Location).String, func(name string) *time.Location {
			zone, _ := time.LoadLocation(name) // nil says that there is none
			return zone
		})
		zones.unknown = "this machine has no such time zone"
		return zones
	case t == goType: // entity systems keep their components by it
		return &asset{name: nameOfType, find: r.findType, unknown: "add a value of that type to snapshot.Types"}
	}
	return nil
}

func nameOfType(p pointer) string {
	return typeName(reflect.NewAt(goType, p).Interface().(reflect.Type))
}

func (r *Rules) findType(name string) pointer {
	if t := r.typeNamed(name); t != nil {
		return reflect.ValueOf(t).UnsafePointer()
	}
	return nil
}

// isUnhashed counts a sync.Once in: it must go back with what it guards, but any goroutine may set it off.
func (r *Rules) isUnhashed(t reflect.Type) bool {
	return r.unhashed[t] || t == reflect.TypeFor[sync.Once]()
}

// typeNamed returns the type that an interface in a loaded state may hold under a name, or nil. With a
// listed type goes the pointer to it, or what it points at; assets and predeclared types need no listing.
func (r *Rules) typeNamed(name string) reflect.Type {
	if t := r.named[name]; t != nil {
		return t
	}
	implied := []reflect.Type{reflect.PointerTo(goType)}
	for _, t := range r.listed {
		implied = append(implied, reflect.PointerTo(t))
		if t.Kind() == reflect.Pointer {
			implied = append(implied, t.Elem())
		}
	}
	for t := range r.assets {
		implied = append(implied, reflect.PointerTo(t))
	}
	for _, value := range []any{
		false, "", 0, int8(0), int16(0), int32(0), int64(0), uint(0), uint8(0), uint16(0), uint32(0), uint64(0), float32(0), 0.0,
	} {
		implied = append(implied, reflect.TypeOf(value))
	}
	for _, t := range implied {
		if typeName(t) == name {
			return t
		}
	}
	return nil
}

// typeName is equal in every process: the type as Go spells it, with a named one's whole import path.
func typeName(t reflect.Type) string {
	switch {
	case t.Name() != "" && t.PkgPath() != "":
		return t.PkgPath() + "." + t.Name()
	case t.Name() == "" && t.Kind() == reflect.Pointer:
		return "*" + typeName(t.Elem())
	}
	return t.String()
}
