package shape

// Value is one place in a document. Each method is for the kinds that it names.
type Value struct {
	doc    *Document
	Type   *Type
	Object int
	At     int // in the object's heads
}

// Run is values of one type, which is no array, that lie side by side. The zero Run is none.
type Run struct {
	Value // the first
	Count int
}

// Index returns one of the values.
func (r Run) Index(i int) Value { return Value{r.doc, r.Type, r.Object, r.At + i*r.Type.Head} }

// Heads returns the bytes of all the values.
func (r Run) Heads() []byte { return r.doc.objects[r.Object].heads[r.At:][:r.Count*r.Type.Head] }

// whole reports whether the run is all of its object.
func (r Run) whole() bool {
	o := &r.doc.objects[r.Object]
	return r.Type == o.Type && r.Count == o.Count
}

// Head returns the value's bytes.
func (v Value) Head() []byte { return v.doc.objects[v.Object].heads[v.At:][:v.Type.Head] }

// Field returns a field of a struct.
func (v Value) Field(i int) Value {
	f := &v.Type.Fields[i]
	return Value{v.doc, f.Type, v.Object, v.At + f.At}
}

// Part returns the value of a type that lies at an offset of this one's head.
func (v Value) Part(t *Type, at int) Value { return Value{v.doc, t, v.Object, v.At + at} }

// Named returns a field of a struct, or the Key or the Value of a map's entry. One without bytes is
// not there.
func (v Value) Named(name string) (Value, bool) {
	for i, f := range v.Type.Fields {
		if f.Name == name {
			return v.Field(i), true
		}
	}
	return Value{}, false
}

// Len returns the length of an array, a slice or a map. A pointer has 1, unless it is nil.
func (v Value) Len() int {
	switch v.Type.Kind {
	case Array:
		return v.Type.Len
	case Slice:
		return word(v.Head()[2*Word:])
	case Map:
		return v.doc.objects[word(v.Head())].Count
	}
	return min(1, word(v.Head()))
}

// IsNil reports whether a pointer, a map, an interface or a func is nil.
func (v Value) IsNil() bool { return word(v.Head()) == 0 }

// Elem returns an element of an array or a slice, an entry of a map, or with 0 what a pointer points
// at or an Unhashed stands for.
func (v Value) Elem(i int) Value {
	elem := v.Type.Elem
	if v.Type.Kind == Array || elem.Head == 0 {
		return Value{v.doc, elem, v.Object, v.At + i*elem.Head}
	}
	target := v.Target()
	if elem.Kind != Array || target.Type != elem.Base {
		elem = target.Type
	}
	return Value{v.doc, elem, target.Object, target.At + i*elem.Head}
}

// Elements returns what an array is made of, once all its dimensions are gone.
func (v Value) Elements() Run { return Run{Value{v.doc, v.Type.Base, v.Object, v.At}, v.Type.Count} }

// Target returns what a pointer, a slice, a map, an interface or an Unhashed refers to, if anything.
func (v Value) Target() Run {
	switch v.Type.Kind {
	case Pointer, Slice:
		run, _ := v.target()
		return run
	case Map, Unhashed:
		if !v.IsNil() {
			return v.doc.Whole(word(v.Head()))
		}
	case Interface:
		if v.IsNil() {
			break
		}
		held := v.Held()
		if held.Type.Kind == Pointer {
			return held.Target()
		}
		if held.Type.Head > 0 {
			return v.doc.Whole(held.Object)
		}
	}
	return Run{}
}

func (v Value) target() (Run, bool) {
	head, elem, length := v.Head(), v.Type.Elem, v.Len()
	if length == 0 || elem.Head == 0 {
		return Run{}, false
	}
	return v.doc.find(word(head), word(head[Word:]), elem.Base, length*elem.Count)
}

// Dynamic returns the index in Names of the type that an interface holds, which is not nil.
func (v Value) Dynamic() int { return word(v.Head()) - 1 }

// Held returns the value in an interface that is not nil.
func (v Value) Held() Value {
	t := v.doc.dynamic[v.Dynamic()]
	if t.Kind == Pointer || t.Head == 0 {
		return Value{v.doc, t, v.Object, v.At + Word}
	}
	return Value{v.doc, t, word(v.Head()[Word:]), 0}
}

// Label returns the index in Labels of an asset, an address, or a func that is not nil.
func (v Value) Label() int { return word(v.Head()) - 1 }

// Text returns the bytes of a string or a Custom.
func (v Value) Text() []byte {
	head := v.Head()
	return v.texts()[word(head):][:word(head[Word:])]
}

func (v Value) texts() []byte {
	if v.doc.objects[v.Object].Unhashed {
		return v.doc.texts[1]
	}
	return v.doc.texts[0]
}

// Bits returns a scalar. A signed one keeps its sign.
func (v Value) Bits() uint64 {
	var bits uint64
	for i, digit := range v.Head() {
		bits |= uint64(digit) << (8 * i)
	}
	if spare := 64 - 8*v.Type.Head; v.Type.Kind.Signed() {
		return uint64(int64(bits<<spare) >> spare)
	}
	return bits
}

// Format prints a scalar.
func (v Value) Format() string { return v.Type.Kind.Number(v.Type.Head).Format(v.Bits()) }
