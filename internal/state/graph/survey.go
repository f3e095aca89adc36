package graph

import (
	"reflect"
	"slices"

	"github.com/framelock-go/framelock/internal/state/shape"
)

// The counts of extents that are not runs of memory.
const (
	aMap = -1
	aBox = -2
)

// survey finds all the memory that a state reaches, and which of it overlaps. It must come before the
// first object is written, since a pointer to a field may be met before the struct is.
//
// Its order depends on addresses and on the order of maps. Its result does not.
type survey struct {
	types    *compiler
	unhashed bool // it has come to what only Unhashed values lead to

	extents []extent
	spots   []spot // as extents
	table   table
	links   []slot // what add found, in order
	regions []region
	numbers []int32 // of the regions' objects; 0 until they have one
	maps    []reflect.Value

	stack   []task
	later   []run // the Unhashed values
	scanned map[backing]span
	iter    reflect.MapIter
	merger  merger
}

// run is values of one type, which is no array, that lie side by side.
type run struct {
	at    pointer
	of    *node
	count int
}

func (r run) start() uintptr { return uintptr(r.at) }
func (r run) end() uintptr   { return uintptr(r.at) + uintptr(r.count*r.of.size) }

// extent is what one or more references lead to.
type extent struct {
	run
	firstLink int32 // of those that were added while it was scanned
	sliced    bool  // a slice leads to it
}

// spot is where an extent lies.
type spot struct {
	region int32
	offset int32 // in the region's heads
}

// region is extents that overlap, or a copy of a map's entries. It becomes one object.
type region struct {
	run
	limit     uintptr // where the next region starts
	firstLink int32
	original  int32 // the map's index in maps, from 1
	unhashed  bool
	sliced    bool
}

// task is a run that is still to be scanned, and its extent.
type task struct {
	run
	extent int32
}

// backing is the array of some slices, known by where their capacity ends.
type backing struct {
	end uintptr
	of  *node
}

type span struct{ start, end uintptr }

// take surveys the state that is a run. The first extent is that run.
func (s *survey) take(root run) {
	s.reset()
	s.visit(root)
	s.drain()
	s.merge(0, root.of)

	first := len(s.extents)
	s.unhashed = true
	for len(s.later) > 0 {
		value := s.later[len(s.later)-1]
		s.later = s.later[:len(s.later)-1]
		s.visit(value)
		s.drain()
	}
	s.merge(first, nil)
}

// reset forgets the last state. What is left in the lists' memory, the last image keeps alive anyway.
func (s *survey) reset() {
	clear(s.table.slots)
	clear(s.scanned)
	cutTo(&s.maps, 0)
	s.extents, s.spots, s.regions, s.numbers = s.extents[:0], s.spots[:0], s.regions[:0], s.numbers[:0]
	s.stack, s.later, s.links, s.unhashed = s.stack[:0], s.later[:0], s.links[:0], false
}

// find returns where a run lies, if the survey met it.
func (s *survey) find(r run) (at spot, found bool) {
	slot, _ := s.table.slot(r, s.extents)
	if slot.extent == 0 {
		return spot{}, false
	}
	return s.spots[slot.extent-1], true
}

// add returns the index of a run's extent, and whether that is new.
func (s *survey) add(r run) (index int32, isNew bool) {
	if 2*len(s.extents) >= len(s.table.slots) {
		s.table.grow(s.extents)
	}
	place, tag := s.table.slot(r, s.extents)
	if place.extent > 0 {
		s.links = append(s.links, *place)
		return place.extent - 1, false
	}
	e := push(&s.extents)
	e.run, e.firstLink, e.sliced = r, 0, false
	*push(&s.spots) = spot{}
	index = int32(len(s.extents))
	link := push(&s.links)
	place.address, place.tag, place.extent = r.start(), tag, index
	link.address, link.tag, link.extent = r.start(), tag, index
	return index - 1, true
}

// push adds an element that may hold an old value. Filling that in place is several times faster than
// building a struct of small fields and appending it.
func push[T any](list *[]T) *T {
	if len(*list) == cap(*list) {
		*list = slices.Grow(*list, 1)
	}
	*list = (*list)[:len(*list)+1]
	return &(*list)[len(*list)-1]
}

func (s *survey) addRegion(first *extent, original int32) spot {
	r := push(&s.regions)
	r.run, r.limit, r.firstLink, r.original = first.run, ^uintptr(0), first.firstLink, original
	r.unhashed, r.sliced = s.unhashed, first.sliced
	s.numbers = append(s.numbers, 0)
	return spot{region: int32(len(s.regions) - 1)}
}

func (s *survey) visit(r run) {
	if index, isNew := s.add(r); isNew && len(r.of.refs) > 0 {
		s.postpone(r, index)
	}
}

func (s *survey) postpone(r run, extent int32) {
	t := push(&s.stack)
	t.run, t.extent = r, extent
}

func (s *survey) drain() {
	for len(s.stack) > 0 {
		t := &s.stack[len(s.stack)-1]
		s.stack = s.stack[:len(s.stack)-1]
		s.extents[t.extent].firstLink = int32(len(s.links))
		s.scan(t.run)
	}
}

// scan follows the references in a run.
func (s *survey) scan(r run) {
	for i := range r.count {
		for j := range r.of.refs {
			m := &r.of.refs[j]
			n, p := m.of, advance(r.at, i*r.of.size+m.mem)
			switch {
			case m.nested:
				s.scan(run{p, n, m.count})
			case n.Kind != shape.Unhashed && *as[uintptr](p) == 0: // it is nil
			case n.Kind == shape.Pointer:
				s.pointer(n, p)
			case n.Kind == shape.Interface:
				s.held(n, p)
			case n.Kind == shape.Slice:
				s.slice(n, as[sliceHeader](p))
			case n.Kind == shape.Map:
				s.entries(n, p)
			default:
				s.later = append(s.later, n.elem.runAt(p))
			}
		}
	}
}

// runAt returns the run that one value is.
func (n *node) runAt(p pointer) run { return run{p, n.base, n.Count} }

func (s *survey) pointer(n *node, p pointer) {
	if target := *as[pointer](p); target != nil && n.elem.Head > 0 {
		s.visit(n.elem.runAt(target))
	}
}

func (s *survey) held(n *node, p pointer) {
	held := s.types.heldBy(n, p)
	switch {
	case held == nil || held.isFaulted(s.unhashed) || len(held.base.refs) == 0:
	case held.Kind == shape.Pointer:
		s.pointer(held, held.heldAt(p))
	default:
		if index, isNew := s.add(run{held.heldAt(p), held, aBox}); isNew {
			s.postpone(held.runAt(held.heldAt(p)), index)
		}
	}
}

func (n *node) isFaulted(unhashed bool) bool {
	if unhashed {
		return n.faulted[1]
	}
	return n.faulted[0]
}

func (s *survey) slice(n *node, slice *sliceHeader) {
	const long = 32
	if slice.len == 0 || n.elem.Head == 0 {
		return
	}
	r := run{slice.data, n.elem.base, slice.len * n.elem.Count}
	index, isNew := s.add(r)
	s.extents[index].sliced = true
	switch {
	case !isNew || len(r.of.refs) == 0:
	case r.count < long:
		s.postpone(r, index)
	default:
		s.scanRest(r, index, backing{r.start() + uintptr(slice.cap*n.elem.size), r.of})
	}
}

// scanRest leaves out of a slice what was scanned through others of the same array. Many long slices
// of one array would otherwise cost the square of its length.
func (s *survey) scanRest(r run, index int32, array backing) {
	if s.scanned == nil {
		s.scanned = map[backing]span{}
	}
	done, size := s.scanned[array], uintptr(r.of.size)
	if r.end() < done.start || r.start() > done.end {
		s.postpone(r, index)
		s.scanned[array] = span{r.start(), r.end()}
		return
	}
	if r.start() < done.start {
		s.postpone(run{r.at, r.of, int((done.start - r.start()) / size)}, index)
	}
	if r.end() > done.end {
		s.postpone(run{advance(r.at, int(done.end-r.start())), r.of, int((r.end() - done.end) / size)}, index)
	}
	s.scanned[array] = span{min(done.start, r.start()), max(done.end, r.end())}
}

// entries copies a map's entries. The copy is what gets written, and what a restore goes back to.
func (s *survey) entries(n *node, p pointer) {
	identity := *as[pointer](p)
	if identity == nil {
		return
	}
	index, isNew := s.add(run{identity, n.elem, aMap})
	if !isNew {
		return
	}
	original := reflect.ValueOf(valueAt(n.goType, p).Interface()) // the map, whatever p holds later
	copied := run{n.elem.allocate(original.Len()), n.elem, original.Len()}
	s.iter.Reset(original)
	for i := 0; i < copied.count && s.iter.Next(); i++ {
		entry := copied.value(i)
		entry.Field(0).SetIterKey(&s.iter)
		entry.Field(1).SetIterValue(&s.iter)
	}
	s.iter.Reset(reflect.Value{})
	s.maps = append(s.maps, original)
	s.spots[index] = s.addRegion(&extent{run: copied}, int32(len(s.maps)))
	if len(n.elem.refs) > 0 {
		s.postpone(copied, index)
	}
}

// index returns the address of one of the values.
func (r run) index(i int) pointer { return advance(r.at, i*r.of.size) }

func (r run) value(i int) reflect.Value { return valueAt(r.of.goType, r.index(i)) }
