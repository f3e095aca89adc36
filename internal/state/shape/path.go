package shape

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/framelock-go/framelock/internal/state/plan"
)

const (
	// A path through more than longestWay objects keeps its first few and its last.
	longestWay = 24
	firstFew   = 3

	longestPath = 4096 // bytes
	mostParts   = 16   // references into parts of an object that are tried for a name
)

// home is the way by which an object is named: the shortest through references to whole objects, and
// if there is none, through one to a part.
type home struct {
	from  Value // the reference
	rank  int   // the order in which objects got their homes, from 1
	depth int
	top   int     // the object on the way that is firstFew deep, or this one
	parts []Value // references to parts of it
}

func (d *Document) findHomes() {
	if d.homes != nil {
		return
	}
	d.homes = make([]home, len(d.objects))
	d.homes[1] = home{rank: 1, top: 1}
	queue := []int{1}
	settle := func(number int, from Value) {
		h, parent := &d.homes[number], &d.homes[from.Object]
		if h.rank > 0 {
			return
		}
		queue = append(queue, number)
		h.from, h.rank, h.depth, h.top = from, len(queue), parent.depth+1, parent.top
		if h.depth <= firstFew {
			h.top = number
		}
	}
	var partial []Value
	visit := func(v Value) error {
		switch target := v.Target(); {
		case target.Object == 0:
		case d.objects[target.Object].Embedded && v.Type.Kind != Unhashed, !target.whole():
			partial = append(partial, v)
			if h := &d.homes[target.Object]; len(h.parts) < mostParts {
				h.parts = append(h.parts, v)
			}
		default:
			settle(target.Object, v)
		}
		return nil
	}
	for next := 0; next < len(queue); next++ {
		_ = d.Whole(queue[next]).eachSlot(visit) // visit never fails
		for next+1 == len(queue) && len(partial) > 0 {
			settle(partial[0].Target().Object, partial[0])
			partial = partial[1:]
		}
	}
}

// Path returns a value's place as Go spells it, such as Actors[3].Bag["gold"], without the stars and
// the type assertions.
func (v Value) Path() string { return v.path(true) }

// Home returns the reference by which an object other than the first is named.
func (d *Document) Home(number int) Value {
	d.findHomes()
	return d.homes[number].from
}

// Place returns the path of the innermost value at an offset of an object.
func (d *Document) Place(number, at int) string { return Value{d, nil, number, at}.Path() }

func (v Value) path(keyPaths bool) string {
	d := v.doc
	d.findHomes()
	var parts []string // the last first
	for v.Object != 1 {
		if top := d.homes[v.Object].top; len(parts) == longestWay && top != v.Object {
			parts = append(parts, fmt.Sprintf(".(%d more)", d.homes[v.Object].depth-firstFew+1))
			v = d.homes[top].from
			continue
		}
		from := d.referenceTo(v)
		parts = append(parts, from.stepsTo(v, keyPaths))
		v = from
	}
	parts = append(parts, stepsInto(d.root, v.At, v.Type))
	slices.Reverse(parts)
	path := strings.TrimPrefix(strings.Join(parts, ""), ".")
	switch {
	case path == "":
		return "value"
	case len(path) > longestPath:
		return strings.ToValidUTF8(path[:longestPath], "") + "…"
	}
	return path
}

// referenceTo returns the reference through which a value is named.
func (d *Document) referenceTo(v Value) Value {
	h := &d.homes[v.Object]
	if h.from.Target().covers(v) {
		return h.from
	}
	for _, part := range h.parts {
		if d.homes[part.Object].rank < h.rank && part.Target().covers(v) {
			return part
		}
	}
	return h.from
}

func (r Run) covers(v Value) bool { return v.At >= r.At && v.At < r.At+r.Count*r.Type.Head }

// stepsTo spells the way from a reference to a value in the object that it refers to.
func (v Value) stepsTo(to Value, keyPaths bool) string {
	target := v.Target()
	if !target.covers(to) {
		o := &v.doc.objects[to.Object]
		if o.Count > 1 {
			return fmt.Sprintf(".(around)[%d]", to.At/o.Type.Head) + stepsInto(o.Type, to.At%o.Type.Head, to.Type)
		}
		return ".(around)" + stepsInto(o.Type, to.At, to.Type)
	}
	if v.Type.Kind == Interface {
		v = v.Held()
		if v.Object == to.Object && v.doc.objects[v.Object].Role == Box {
			return stepsInto(v.Type, to.At, to.Type)
		}
	}
	elem := v.Elem(0).Type
	index, at := (to.At-target.At)/elem.Head, (to.At-target.At)%elem.Head
	switch v.Type.Kind {
	case Slice:
		return "[" + strconv.Itoa(index) + "]" + stepsInto(elem, at, to.Type)
	case Map:
		f := elem.Fields[elem.FieldAt(at)]
		if f.Name == "Key" && to.Type != elem {
			return fmt.Sprintf(".(key %d)", index) + stepsInto(f.Type, at-f.At, to.Type)
		}
		step := "[" + v.Elem(index).keyText(keyPaths) + "]"
		if to.Type == elem {
			return step
		}
		return step + stepsInto(f.Type, at-f.At, to.Type)
	}
	return stepsInto(elem, at, to.Type)
}

// stepsInto spells the way from a value to the part of the wanted type at an offset of its head.
func stepsInto(t *Type, at int, want *Type) string {
	var steps strings.Builder
	for (t != want || at > 0) && t.Head > 0 && steps.Len() <= longestPath {
		switch t.Kind {
		case Struct:
			f := &t.Fields[t.FieldAt(at)]
			steps.WriteString("." + f.Name[:min(len(f.Name), longestPath)])
			t, at = f.Type, at-f.At
		case Array:
			steps.WriteString("[" + strconv.Itoa(at/t.Elem.Head) + "]")
			t, at = t.Elem, at%t.Elem.Head
		default:
			return steps.String()
		}
	}
	return steps.String()
}

// keyText prints the key of a map's entry.
func (v Value) keyText(paths bool) string {
	key, found := v.Named("Key")
	if !found {
		return "{}"
	}
	return key.summary(paths)
}

// summary prints a value in a few words. A pointer is the path of what it points at, if paths is set.
func (v Value) summary(paths bool) string {
	s := summarizer{paths: paths, left: 12}
	s.value(v)
	return s.text.String()
}

type summarizer struct {
	text  strings.Builder
	paths bool
	left  int // parts that may still be printed
}

func (s *summarizer) write(text string) { s.text.WriteString(text) }

func (s *summarizer) value(v Value) {
	s.left--
	switch kind := v.Type.Kind; {
	case s.left < 0:
		s.write("…")
	case kind.Scalar():
		s.write(v.Format())
	case kind == String:
		s.write(plan.Excerpt(v.Text(), nil))
	case kind == Struct:
		s.list(len(v.Type.Fields), v.Field)
	case kind == Array:
		s.list(v.Len(), v.Elem)
	case kind == Slice:
		s.write(fmt.Sprintf("a slice of %d", v.Len()))
	case kind == Asset && len(v.doc.Labels[v.Label()]) > 1:
		s.write(plan.Excerpt([]byte(v.doc.Labels[v.Label()][1:]), nil))
	case kind == Custom || kind == Asset || kind == Address || kind == Opaque || kind == Unhashed:
		s.write("(" + kind.String() + ")")
	case v.IsNil():
		s.write("nil")
	case kind == Interface:
		s.value(v.Held())
	case kind == Map:
		s.write(fmt.Sprintf("a map of %d", v.Len()))
	case kind == Pointer && s.paths && v.Type.Elem.Head > 0:
		s.write("&" + v.Elem(0).path(false))
	default:
		s.write("a " + kind.String())
	}
}

func (s *summarizer) list(count int, item func(int) Value) {
	s.write("{")
	for i := 0; i < count && s.left >= 0; i++ {
		if i > 0 {
			s.write(", ")
		}
		s.value(item(i))
	}
	s.write("}")
}
