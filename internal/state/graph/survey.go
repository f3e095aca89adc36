package graph

import (
	"reflect"

	"github.com/framelock-go/framelock/internal/state/shape"
)

// scatter spreads addresses over a table: 2^64 divided by the golden ratio.
const scatter = 0x9e3779b97f4a7c15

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
	table   []int32 // indexes in extents, from 1; at most half full
	shift   int
	regions []region

	stack   []run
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
	region int32
	offset int32 // in the region's heads
	sliced bool  // a slice leads to it
}

// region is extents that overlap, or a copy of a map's entries. It becomes one object.
type region struct {
	run
	limit    uintptr // where the next region starts
	number   int     // of its object; 0 until it has one
	unhashed bool
	sliced   bool
	original reflect.Value // the map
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
	s.visit(root, false)
	s.drain()
	s.merge(0, root.of)

	first := len(s.extents)
	s.unhashed = true
	for len(s.later) > 0 {
		value := s.later[len(s.later)-1]
		s.later = s.later[:len(s.later)-1]
		s.visit(value, false)
		s.drain()
	}
	s.merge(first, nil)
}

// reset lets go of the last state.
func (s *survey) reset() {
	clear(s.extents)
	clear(s.regions)
	clear(s.table)
	clear(s.scanned)
	s.extents, s.regions, s.stack, s.later = s.extents[:0], s.regions[:0], s.stack[:0], s.later[:0]
	s.unhashed = false
}

// slot returns the place in the table that has a run's extent, or that is free for it.
func (s *survey) slot(r run) *int32 {
	for i := int((uint64(r.start()) + uint64(r.count)<<40) * scatter >> s.shift); ; i = (i + 1) & (len(s.table) - 1) {
		slot := &s.table[i]
		if *slot == 0 || s.extents[*slot-1].run == r {
			return slot
		}
	}
}

// find returns a run's extent, or nil if the survey did not meet it.
func (s *survey) find(r run) *extent {
	if slot := *s.slot(r); slot > 0 {
		return &s.extents[slot-1]
	}
	return nil
}

// add returns a run's extent, and whether that is new. It is good until the next call.
func (s *survey) add(r run) (e *extent, isNew bool) {
	if 2*len(s.extents) >= len(s.table) {
		s.grow()
	}
	slot := s.slot(r)
	if *slot > 0 {
		return &s.extents[*slot-1], false
	}
	s.extents = append(s.extents, extent{run: r})
	*slot = int32(len(s.extents))
	return &s.extents[*slot-1], true
}

func (s *survey) grow() {
	if s.table == nil {
		s.table, s.shift = make([]int32, 64), 64-6
		return
	}
	s.table, s.shift = make([]int32, 2*len(s.table)), s.shift-1
	for i := range s.extents {
		*s.slot(s.extents[i].run) = int32(i + 1)
	}
}

func (s *survey) visit(r run, sliced bool) {
	e, isNew := s.add(r)
	e.sliced = e.sliced || sliced
	if isNew && len(r.of.refs) > 0 {
		s.stack = append(s.stack, r)
	}
}

func (s *survey) drain() {
	for len(s.stack) > 0 {
		r := s.stack[len(s.stack)-1]
		s.stack = s.stack[:len(s.stack)-1]
		s.scan(r)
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
		s.visit(n.elem.runAt(target), false)
	}
}

func (s *survey) held(n *node, p pointer) {
	held := s.types.heldBy(n, p)
	switch {
	case held == nil || held.isFaulted(s.unhashed) || len(held.base.refs) == 0:
	case held.Kind == shape.Pointer:
		s.pointer(held, held.heldAt(p))
	default:
		if _, isNew := s.add(run{held.heldAt(p), held, aBox}); isNew {
			s.stack = append(s.stack, held.runAt(held.heldAt(p)))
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
	if r.count < long || len(r.of.refs) == 0 {
		s.visit(r, true)
		return
	}
	e, isNew := s.add(r)
	e.sliced = true
	if isNew {
		s.scanRest(r, backing{r.start() + uintptr(slice.cap*n.elem.size), r.of})
	}
}

// scanRest leaves out of a slice what was scanned through others of the same array. Many long slices
// of one array would otherwise cost the square of its length.
func (s *survey) scanRest(r run, array backing) {
	if s.scanned == nil {
		s.scanned = map[backing]span{}
	}
	done, size := s.scanned[array], uintptr(r.of.size)
	if r.end() < done.start || r.start() > done.end {
		s.stack = append(s.stack, r)
		s.scanned[array] = span{r.start(), r.end()}
		return
	}
	if r.start() < done.start {
		s.stack = append(s.stack, run{r.at, r.of, int((done.start - r.start()) / size)})
	}
	if r.end() > done.end {
		s.stack = append(s.stack, run{advance(r.at, int(done.end-r.start())), r.of, int((r.end() - done.end) / size)})
	}
	s.scanned[array] = span{min(done.start, r.start()), max(done.end, r.end())}
}

// entries copies a map's entries. The copy is what gets written, and what a restore goes back to.
func (s *survey) entries(n *node, p pointer) {
	identity := *as[pointer](p)
	if identity == nil {
		return
	}
	e, isNew := s.add(run{identity, n.elem, aMap})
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
	e.region = int32(len(s.regions))
	s.regions = append(s.regions, region{run: copied, original: original, unhashed: s.unhashed})
	if len(n.elem.refs) > 0 {
		s.stack = append(s.stack, copied)
	}
}

// index returns the address of one of the values.
func (r run) index(i int) pointer { return advance(r.at, i*r.of.size) }

func (r run) value(i int) reflect.Value { return valueAt(r.of.goType, r.index(i)) }
