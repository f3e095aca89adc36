package graph

import (
	"bytes"
	"fmt"
	"path"
	"reflect"
	"runtime"
	"slices"
	"strconv"

	"github.com/framelock-go/framelock/internal/state/shape"
)

// Image is one snapshot, but for its hashed bytes, which the caller stores: a copy of each object that
// the state reached, with its address, and the rest of the canonical bytes. It keeps those objects alive.
// The zero value is ready, and each capture reuses its memory.
type Image struct {
	root, byteType *node

	objects     []object // by number; the first stands for nil
	objectTypes []*node
	dynamics    []*node // the types that interfaces hold
	hashedNames int     // how many of those the hashed bytes name
	externals   []external
	capacities  []capacity
	annex       []byte // the sections of the unhashed objects and texts

	// What a restore writes back.
	copies  []run
	memory  []byte    // of the copies, one after another
	words   []pointer // the pointers in that, where the collector sees them
	bulks   []bulk
	maps    []keptMap
	pools   []pointer
	customs []keptCustom
	saved   []byte // of the customs
}

type object struct {
	run
	original  pointer // the map, of which the run is a copy
	room      int     // how many values slices may grow it to
	firstLink int32
	region    int32 // or -1
	role      shape.Role
	unhashed  bool
	embedded  bool
	sliced    bool // it lies in a slice
	boxed     bool // it is, or lies in, an interface's value, which nothing may write to
}

// identity returns what references to the object hold.
func (o *object) identity() pointer {
	if o.role == shape.Entries {
		return o.original
	}
	return o.at
}

// external is a value that only this process can make sense of. The bytes have its label.
type external struct {
	of      *node
	pointer pointer // a func or an asset
	address uintptr
}

// capacity is a shape.Capacity.
type capacity struct{ object, at, room, target, offset int }

// mark is the lengths of the lists that a trial adds to.
type mark struct{ objects, objectTypes, dynamics, externals, capacities, pools int }

func (im *Image) mark() mark {
	return mark{len(im.objects), len(im.objectTypes), len(im.dynamics), len(im.externals), len(im.capacities), len(im.pools)}
}

func (im *Image) truncate(to mark) {
	cutTo(&im.objects, to.objects)
	cutTo(&im.externals, to.externals)
	cutTo(&im.pools, to.pools)
	im.objectTypes, im.dynamics = im.objectTypes[:to.objectTypes], im.dynamics[:to.dynamics]
	im.capacities = im.capacities[:to.capacities]
}

// cutTo shortens a list, and lets go of what the rest pointed at.
func cutTo[T any](list *[]T, length int) {
	clear((*list)[length:])
	*list = (*list)[:length]
}

func (im *Image) freeTypeIndexes(from mark) {
	for _, n := range im.objectTypes[from.objectTypes:] {
		n.objectIndex = 0
	}
	for _, n := range im.dynamics[from.dynamics:] {
		n.dynamicIndex = 0
	}
}

// reset empties the image, and returns what it held. The long lists keep their old pointers until forget.
func (im *Image) reset() (before Image) {
	before = *im
	im.objects, im.copies, im.words = append(im.objects[:0], object{}), im.copies[:0], im.words[:0]
	im.memory, im.saved, im.annex = im.memory[:0], im.saved[:0], im.annex[:0]
	im.truncate(mark{objects: 1})
	cutTo(&im.bulks, 0)
	cutTo(&im.maps, 0)
	cutTo(&im.customs, 0)
	return before
}

// forget lets go of the old pointers that have not been overwritten.
func (im *Image) forget(before Image) {
	clear(before.objects[min(len(im.objects), len(before.objects)):])
	clear(before.copies[min(len(im.copies), len(before.copies)):])
	clear(before.words[min(len(im.words), len(before.words)):])
}

// Size returns about the bytes that the image takes.
func (im *Image) Size() int {
	size := cap(im.memory) + cap(im.saved) + cap(im.annex) + room(im.objects) + room(im.copies) + room(im.words) +
		room(im.externals) + room(im.capacities)
	for _, m := range im.maps {
		size += m.entries.count * m.entries.of.size
	}
	return size
}

func room[T any](list []T) int { return cap(list) * int(reflect.TypeFor[T]().Size()) }

// AppendRest appends to the hashed bytes of a state all the others. It asks the game for the names of assets.
func (im *Image) AppendRest(dst []byte) []byte {
	dst = im.appendUnlabelled(dst)
	dst = appendSection(dst, func(dst []byte) []byte {
		for _, value := range im.externals {
			label := value.label()
			dst = append(appendWord(dst, len(label)), label...)
		}
		return dst
	})
	layout := shape.Describe(im.types()...)
	return append(appendWord(dst, len(layout)), layout...)
}

func (im *Image) appendUnlabelled(dst []byte) []byte {
	dst = appendNames(append(dst, im.annex...), im.dynamics[im.hashedNames:])
	dst = appendWord(dst, len(im.capacities)*shape.CapacitySize)
	for _, c := range im.capacities {
		for _, word := range [...]int{c.object, c.at, c.room, c.target, c.offset} {
			dst = appendWord(dst, word)
		}
	}
	return dst
}

// AppendLocal is AppendRest for this process alone: the labels are empty, and there is no layout.
func (im *Image) AppendLocal(dst []byte) []byte {
	dst = appendWord(im.appendUnlabelled(dst), len(im.externals)*shape.Word)
	return appendWord(append(dst, make([]byte, len(im.externals)*shape.Word)...), 0)
}

// document reads what AppendLocal gave, with this process's own types.
func (im *Image) document(data []byte) (*shape.Document, error) {
	doc, err := shape.Own(data, im.types())
	for number := 1; err == nil && number < len(im.objects); number++ {
		o := doc.Object(number)
		o.Role, o.Embedded = im.objects[number].role, im.objects[number].embedded
	}
	return doc, err
}

// types returns what the layout in the bytes lists.
func (im *Image) types() []*shape.Type {
	var types []*shape.Type
	for _, n := range slices.Concat([]*node{im.root}, im.dynamics, im.objectTypes) {
		types = append(types, &n.Type)
	}
	return types
}

func appendSection(dst []byte, fill func([]byte) []byte) []byte {
	start := len(dst) + shape.Word
	dst = fill(appendWord(dst, 0))
	putWord(dst[start-shape.Word:], len(dst)-start)
	return dst
}

func appendNames(dst []byte, types []*node) []byte {
	return appendSection(dst, func(dst []byte) []byte {
		for _, n := range types {
			dst = append(appendWord(dst, len(n.name)), n.name...)
		}
		return dst
	})
}

// A label is empty for nil, or opens with one of these.
const (
	named   = "="
	unnamed = "?"
)

// label names a func by its code, as in "=game.Init.func1 world.go:12", and an asset as the game does.
func (e external) label() string {
	switch {
	case e.of.Kind == shape.Address:
		return unnamed
	case e.pointer == nil:
		return ""
	case e.of.Kind == shape.Func:
		code := runtime.FuncForPC(valueAt(e.of.goType, pointer(&e.pointer)).Pointer())
		if code == nil {
			return unnamed
		}
		file, line := code.FileLine(code.Entry())
		return named + code.Name() + " " + path.Base(file) + ":" + strconv.Itoa(line)
	case e.of.asset.name == nil:
		return unnamed
	}
	return named + e.of.asset.name(e.pointer)
}

// keep copies a run for a restore, without the parts that a restore passes over.
func (im *Image) keep(r run) {
	n := r.of
	if n.solid {
		*push(&im.copies) = r
		im.memory = append(im.memory, bytesAt(r.at, r.count*n.size)...)
		words := im.words
		for i := 0; i < r.count && len(n.words) > 0; i++ {
			for _, word := range n.words {
				words = append(words, *as[pointer](advance(r.at, i*n.size+word)))
			}
		}
		im.words = words
		return
	}
	for i := 0; i < r.count && n.Kind == shape.Struct; i++ {
		if n.pool {
			im.keep(n.fields[0].runAt(advance(r.index(i), n.fields[0].mem)))
			continue
		}
		for j := range n.moves {
			im.keep(n.moves[j].runAt(r.index(i), im.byteType))
		}
	}
}

type keptCustom struct {
	of         *node
	at         pointer
	start, end int // in saved

	// Values in a slice change places, and two may then share what they point at. So each gets its own
	// memory back before it is loaded. One in an interface is loaded in this copy alone.
	shallow pointer
	boxed   bool
}

func (im *Image) keepCustom(n *node, p pointer, data []byte, moving, boxed bool) {
	kept := keptCustom{of: n, at: p, start: len(im.saved), end: len(im.saved) + len(data), boxed: boxed}
	im.saved = append(im.saved, data...)
	if moving || boxed {
		kept.shallow = n.allocate(1)
		valueAt(n.goType, kept.shallow).Set(valueAt(n.goType, p))
	}
	im.customs = append(im.customs, kept)
}

func (k *keptCustom) restore(saved []byte) error {
	at := k.at
	if k.boxed {
		at = k.of.allocate(1)
	}
	if k.shallow != nil {
		valueAt(k.of.goType, at).Set(valueAt(k.of.goType, k.shallow))
	}
	if err := k.of.custom.load(at, bytes.Clone(saved[k.start:k.end])); err != nil {
		return fmt.Errorf("snapshot: Custom[%v] could not load what it had saved: %w", k.of.goType, err)
	}
	return nil
}
