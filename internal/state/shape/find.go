package shape

import (
	"fmt"
	"strconv"
	"strings"
)

// Find returns the value at a path such as Actors[3].Bag["gold"]. It goes through pointers and
// interfaces by itself.
func (d *Document) Find(path string) (Value, error) {
	v := d.Root()
	for path != "" {
		var found bool
		var step string
		v = v.Through()
		if strings.HasPrefix(path, "[") {
			step, path = cutKey(path)
			v, found = v.lookUp(step)
			step = "element [" + step + "]"
		} else {
			path = strings.TrimPrefix(path, ".")
			end := strings.IndexAny(path+".", ".[")
			step, path = path[:end], path[end:]
			v, found = v.Named(step)
			step = "field " + step
		}
		if !found {
			return Value{}, fmt.Errorf("there is no %s", step)
		}
	}
	return v, nil
}

// Through returns what a value leads to, if it is a pointer, an interface or an Unhashed.
func (v Value) Through() Value {
	for range MaxDepth {
		switch kind := v.Type.Kind; {
		case kind == Interface && !v.IsNil():
			v = v.Held()
		case kind == Unhashed, kind == Pointer && !v.IsNil():
			v = v.Elem(0)
		default:
			return v
		}
	}
	return v
}

// cutKey takes "[key]" from the front of a path. A quoted key may hold brackets.
func cutKey(path string) (key, rest string) {
	if quoted, err := strconv.QuotedPrefix(path[1:]); err == nil {
		return quoted, strings.TrimPrefix(path[1+len(quoted):], "]")
	}
	key, rest, _ = strings.Cut(path[1:], "]")
	return key, rest
}

func (v Value) lookUp(key string) (Value, bool) {
	switch v.Type.Kind {
	case Array, Slice:
		if i, err := strconv.Atoi(key); err == nil && i >= 0 && i < v.Len() {
			return v.Elem(i), true
		}
	case Map:
		text, err := strconv.Unquote(key)
		for i := range v.Len() {
			k, found := v.Elem(i).Named("Key")
			if found && (k.Type.Kind.Scalar() && k.Format() == key || k.Type.Kind == String && err == nil && string(k.Text()) == text) {
				return v.Elem(i).Named("Value")
			}
		}
	}
	return Value{}, false
}
