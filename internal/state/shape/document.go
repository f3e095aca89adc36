package shape

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
)

// The sizes of the fixed parts of a state's bytes.
const (
	Word         = 4        // every number of the format
	RecordHeader = 3 * Word // an object's number, its type and its count
	CapacitySize = 5 * Word
)

// The sections of a state's bytes, in order. Each opens with its length.
const (
	hashedRecords = iota
	hashedTexts
	hashedNames
	unhashedRecords
	unhashedTexts
	unhashedNames
	capacities
	labels
	layout
	sections
)

// The most bytes of the layout that a state carries, and of a type's name.
const (
	maxLayout = 2 << 20
	maxName   = 4096
)

var (
	errShort  = errors.New("they end too soon")
	errLong   = errors.New("they go on after the value")
	errRecord = errors.New("an object has a wrong number, type or count")
)

// Document is the bytes of one state, checked. It is for one goroutine at a time.
type Document struct {
	Names  []string // of the types that interfaces hold
	Labels []string // of funcs and assets

	hashed     []byte
	objects    []Object // by number; the first stands for nil
	root       *Type
	dynamic    []*Type // as Names
	texts      [2][]byte
	capacities []byte
	homes      []home // found when the first path is asked for
}

// Role is what an object is to the values that refer to it.
type Role uint8

// The roles.
const (
	unreached Role = iota
	Memory         // what pointers and slices point into
	Entries        // a map's
	Box            // the value that one interface holds
)

// Object is a run of values.
type Object struct {
	Type     *Type
	Count    int
	Role     Role
	Embedded bool // an Unhashed stands for it, so its memory is part of another object's
	Unhashed bool
	heads    []byte
}

// Capacity is what the hash leaves out of a slice that is not nil.
type Capacity struct {
	Slice  Value
	Cap    int
	Target Run // its elements; of an empty slice, the memory that it would grow into, or none
}

func word(b []byte) int { return int(binary.LittleEndian.Uint32(b) & (1<<31 - 1)) }

// cut takes one part that opens with its length.
func cut(data []byte) (part, rest []byte, ok bool) {
	if len(data) < Word || uint64(binary.LittleEndian.Uint32(data)) > uint64(len(data)-Word) {
		return nil, nil, false
	}
	end := Word + word(data)
	return data[Word:end], data[end:], true
}

// Hashed returns the start of a state's bytes, which its hash covers; all, if they are malformed.
func Hashed(data []byte) []byte {
	rest := data
	for range unhashedRecords {
		_, rest, _ = cut(rest)
	}
	return data[:len(data)-len(rest)]
}

// Parse checks bytes that nobody vouches for, in time and memory that follow their length. The
// document refers to them.
func Parse(data []byte) (*Document, error) {
	d, err := split(data, nil)
	if err == nil {
		err = d.check()
	}
	if err != nil {
		return nil, refuse(data, err)
	}
	return d, nil
}

// Own is Parse for bytes that this process has written, of types that it knows, and checks no value.
// The caller sets each object's Role and Embedded.
func Own(data []byte, types []*Type) (*Document, error) { return split(data, types) }

func refuse(data []byte, cause error) error {
	return fmt.Errorf("snapshot: the %d bytes are not a value of this layout: %w", len(data), cause)
}

// split finds the sections and the objects. The types are the layout's, unless some are given.
func split(data []byte, types []*Type) (_ *Document, err error) {
	var parts [sections][]byte
	rest := data
	for i := range parts {
		var ok bool
		parts[i], rest, ok = cut(rest)
		if !ok {
			return nil, errShort
		}
	}
	if len(rest) > 0 {
		return nil, errLong
	}
	if len(parts[layout]) > maxLayout {
		return nil, fmt.Errorf("their layout is longer than %d bytes", maxLayout)
	}
	if types == nil {
		types, err = parseTypes(string(parts[layout]))
		if err != nil {
			return nil, err
		}
	}
	d := &Document{
		hashed: Hashed(data), root: types[0], capacities: parts[capacities],
		texts: [2][]byte{parts[hashedTexts], parts[unhashedTexts]},
	}
	err = errors.Join(readList(&d.Names, parts[hashedNames]), readList(&d.Names, parts[unhashedNames]), readList(&d.Labels, parts[labels]))
	if err != nil || len(d.Names) >= len(types) || len(d.capacities)%CapacitySize != 0 {
		return nil, errShort
	}
	if slices.ContainsFunc(d.Names, func(name string) bool { return len(name) > maxName }) {
		return nil, fmt.Errorf("the name of a type is longer than %d bytes", maxName)
	}
	d.dynamic = types[1 : 1+len(d.Names)]
	if err := d.readRecords(types[1+len(d.Names):], parts[hashedRecords], parts[unhashedRecords]); err != nil {
		return nil, err
	}
	return d, nil
}

func readList(list *[]string, data []byte) error {
	for len(data) > 0 {
		text, rest, ok := cut(data)
		if !ok {
			return errShort
		}
		*list, data = append(*list, string(text)), rest
	}
	return nil
}

// readRecords counts the objects, and then puts each under its number.
func (d *Document) readRecords(types []*Type, hashed, unhashed []byte) error {
	count := 0
	err := eachRecord(types, hashed, unhashed, func(int, Object) bool {
		count++
		return true
	})
	if err != nil {
		return err
	}
	d.objects = make([]Object, 1+count)
	return eachRecord(types, hashed, unhashed, func(number int, o Object) bool {
		if number < 1 || number > count || d.objects[number].Type != nil {
			return false
		}
		d.objects[number] = o
		return true
	})
}

func eachRecord(types []*Type, hashed, unhashed []byte, visit func(number int, o Object) bool) error {
	for section, data := range [][]byte{hashed, unhashed} {
		for len(data) > 0 {
			if len(data) < RecordHeader {
				return errShort
			}
			number, index, count := word(data), word(data[Word:]), word(data[2*Word:])
			data = data[RecordHeader:]
			if index >= len(types) || types[index].Base != types[index] {
				return errRecord
			}
			size := int64(count) * int64(types[index].Head)
			if size > int64(len(data)) {
				return errShort
			}
			if !visit(number, Object{Type: types[index], Count: count, Unhashed: section == 1, heads: data[:size]}) {
				return errRecord
			}
			data = data[size:]
		}
	}
	return nil
}

// Len returns the number of objects. They are numbered from 1, the state itself.
func (d *Document) Len() int { return len(d.objects) - 1 }

// Object returns an object by its number.
func (d *Document) Object(number int) *Object { return &d.objects[number] }

// Root returns the state itself.
func (d *Document) Root() Value { return Value{d, d.root, 1, 0} }

// Dynamic returns the type that goes with one of Names.
func (d *Document) Dynamic(index int) *Type { return d.dynamic[index] }

// Whole returns all the values of an object.
func (d *Document) Whole(number int) Run {
	o := &d.objects[number]
	return Run{Value{d, o.Type, number, 0}, o.Count}
}

// EachCapacity visits the capacities. They are hints: one may be more than there is room for.
func (d *Document) EachCapacity(visit func(Capacity)) {
	anySlice := &Type{Kind: Slice, Head: kinds[Slice].head}
	for data := d.capacities; len(data) > 0; data = data[CapacitySize:] {
		slice, found := d.find(word(data), word(data[Word:]), anySlice, 1)
		if !found {
			continue
		}
		c := Capacity{Slice: slice.Value, Cap: word(data[2*Word:]), Target: slice.Target()}
		if slice.Len() == 0 && slice.Type.Elem.Head > 0 {
			target, found := d.find(word(data[3*Word:]), word(data[4*Word:]), slice.Type.Elem.Base, 0)
			if found && d.objects[target.Object].Role == Memory {
				c.Target = target
			}
		}
		visit(c)
	}
}

// find returns the run of count values, of about the wanted type, at an offset of an object.
func (d *Document) find(number, at int, want *Type, count int) (Run, bool) {
	if number < 1 || number >= len(d.objects) || at >= len(d.objects[number].heads) {
		return Run{}, false
	}
	o := &d.objects[number]
	found, room := o.Type, o.Count
	if at > 0 || found != want {
		found, room = locate(o.Type, o.Count, at, want)
	}
	if found == nil || room < count {
		return Run{}, false
	}
	return Run{Value{d, found, number, at}, count}, true
}
