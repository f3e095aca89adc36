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
	first    int  // the first extent of this stage

	// Most steps change no reference. While it meets just what it met the last time, the survey searches
	// nothing, and if that holds to the end, the last regions stand.
	repeating  bool
	linksAfter [2]int // the hashed stage, and the other

	extents []extent
	spots   []spot  // as extents
	numbers []int32 // likewise: of a region's object; 0 until it has one
	table   table
	links   []slot // what add found, in order
	maps    []keptMap

	queue   []task
	next    int   // in the queue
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

// extent is what one or more references lead to. Extents that overlap are a region, which goes by the
// index of its outermost first, and becomes one object. A map's entries are a region too.
type extent struct {
	run
	length    int   // of its region, in its own values
	firstLink int32 // of those that were added while it was scanned
	copied    int32 // a map's index in maps
	sliced    bool  // a slice leads to it
	unhashed  bool
}

// region returns the memory of the region that starts with the extent.
func (e *extent) region() run { return run{e.at, e.of, e.length} }

// spot is where an extent lies.
type spot struct {
	region int32
	offset int32 // in the region's heads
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
	s.finishStage(&s.linksAfter[0], root.of)

	s.unhashed, s.first = true, len(s.extents)
	for len(s.later) > 0 {
		value := s.later[len(s.later)-1]
		s.later = s.later[:len(s.later)-1]
		s.visit(value)
		s.drain()
	}
	s.finishStage(&s.linksAfter[1], nil)
	s.numbers = slices.Grow(s.numbers[:0], len(s.extents))[:len(s.extents)]
	clear(s.numbers)
}

// reset starts again. The lists keep the last survey's contents beyond their lengths.
func (s *survey) reset() {
	clear(s.scanned)
	cutTo(&s.maps, 0)
	s.extents, s.spots, s.links = s.extents[:0], s.spots[:0], s.links[:0]
	s.queue, s.next, s.later = s.queue[:0], 0, s.later[:0]
	s.unhashed, s.first, s.repeating = false, 0, true
}

func (s *survey) finishStage(links *int, root *node) {
	if s.repeating && len(s.links) == *links {
		return
	}
	if s.repeating {
		s.stopRepeating()
	}
	*links = len(s.links)
	s.merge(s.first, root)
}

// repeat is add, if the last survey met the same run at this point.
func (s *survey) repeat(r run) (index int32, isNew, same bool) {
	next, end := len(s.links), s.linksAfter[0]
	if s.unhashed {
		end = s.linksAfter[1]
	}
	if next >= end {
		return 0, false, false
	}
	link := &s.links[:next+1][next]
	if link.address != r.start() || link.tag != r.tag() || uint(r.count) >= manyValues && s.extents[:link.extent][link.extent-1].count != r.count {
		return 0, false, false
	}
	s.links, isNew = s.links[:next+1], int(link.extent) > len(s.extents)
	if isNew {
		s.extents, s.spots = s.extents[:link.extent], s.spots[:link.extent]
	}
	return link.extent - 1, isNew, true
}

// stopRepeating keeps of the last survey only the extents that have been met again.
func (s *survey) stopRepeating() {
	s.repeating = false
	s.table.fill(s.extents)
	for i := s.first; i < len(s.extents); i++ {
		s.extents[i].length, s.spots[i] = s.extents[i].count, spot{region: int32(i)}
	}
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
	if s.repeating {
		if index, isNew, same := s.repeat(r); same {
			return index, isNew
		}
		s.stopRepeating()
	}
	place, tag := s.table.slot(r, s.extents)
	isNew = place.extent == 0
	if isNew {
		e := push(&s.extents)
		e.run, e.length, e.firstLink, e.sliced, e.unhashed = r, r.count, 0, false, s.unhashed
		s.spots = append(s.spots, spot{region: int32(len(s.spots))})
		place.address, place.tag, place.extent = r.start(), tag, int32(len(s.extents))
	}
	link := push(&s.links)
	link.address, link.tag, link.extent = r.start(), tag, place.extent
	if isNew && 3*len(s.extents) > len(s.table.slots) {
		s.table.grow(s.extents)
	}
	return link.extent - 1, isNew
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

func (s *survey) visit(r run) {
	if index, isNew := s.add(r); isNew && len(r.of.refs) > 0 {
		s.postpone(r, index)
	}
}

func (s *survey) postpone(r run, extent int32) {
	t := push(&s.queue)
	t.run, t.extent = r, extent
}

// drain goes breadth first, as the writer does, which then reads the survey's lists from front to back.
func (s *survey) drain() {
	for ; s.next < len(s.queue); s.next++ {
		t := &s.queue[s.next]
		s.extents[t.extent].firstLink = int32(len(s.links))
		s.scan(t.run)
	}
}

// scan follows the references in a run.
func (s *survey) scan(r run) {
	refs := r.of.refs
	for i := range r.count {
		value := r.index(i)
		for j := range refs {
			m := &refs[j]
			n, p := m.of, advance(value, m.mem)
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
	s.extents[index].copied = int32(len(s.maps))
	s.maps = append(s.maps, keptMap{original, copied})
	if len(n.elem.refs) > 0 {
		s.postpone(copied, index)
	}
}

// index returns the address of one of the values.
func (r run) index(i int) pointer { return advance(r.at, i*r.of.size) }

func (r run) value(i int) reflect.Value { return valueAt(r.of.goType, r.index(i)) }
