package graph

import (
	"cmp"
	"math"
	"slices"
	"sort"
)

// merger is the memory that merge works in.
type merger struct {
	order, spare []sorted
	open         []int32     // the regions that may reach past the address that the sweep is at
	regions      [2][]sorted // by address: the hashed, and the others
}

type sorted struct {
	address uintptr
	size    uint32 // no state is larger
	extent  int32
}

// merge gives a region to each extent of memory from the first on. Where types tie, root wins.
func (s *survey) merge(first int, root *node) {
	m := &s.merger
	m.order = m.order[:0]
	for i := first; i < len(s.extents); i++ {
		if e := &s.extents[i]; e.count > 0 {
			item := push(&m.order)
			item.address, item.size, item.extent = e.start(), uint32(min(e.end()-e.start(), math.MaxUint32)), int32(i)
		}
	}
	m.sort()
	s.breakTies(root)
	made := &m.regions[0]
	if s.unhashed {
		made = &m.regions[1]
	}
	*made = (*made)[:0]
	var reach uintptr // of the extents so far
	for _, next := range m.order {
		if next.address >= reach {
			m.open = m.open[:0]
		}
		reach = max(reach, next.address+uintptr(next.size))
		e, at := &s.extents[next.extent], &s.spots[next.extent]
		if len(m.open) > 0 && s.joinOpen(e, at) || s.unhashed && s.placeIn(m.regions[0], e, at) {
			continue
		}
		m.open, *made = append(m.open, next.extent), append(*made, next)
	}
}

// sort sorts by address, a byte at a time, since comparing would take a fifth of a snapshot's time.
func (m *merger) sort() {
	var differ uintptr
	for _, item := range m.order {
		differ |= item.address ^ m.order[0].address
	}
	m.spare = slices.Grow(m.spare[:0], len(m.order))[:len(m.order)]
	for shift := 0; differ>>shift != 0; {
		if differ>>shift&1 == 0 {
			shift++
			continue
		}
		var starts [256]int32
		for _, item := range m.order {
			starts[byte(item.address>>shift)]++
		}
		var total int32
		for digit, count := range starts {
			starts[digit], total = total, total+count
		}
		for _, item := range m.order {
			start := &starts[byte(item.address>>shift)]
			m.spare[*start] = item
			*start++
		}
		m.order, m.spare = m.spare, m.order
		shift += 8
	}
}

// breakTies puts first, of the extents at one address, the one that holds the others.
func (s *survey) breakTies(root *node) {
	order := s.merger.order
	outermost := func(a, b sorted) int {
		x, y := &s.extents[a.extent], &s.extents[b.extent]
		switch c := cmp.Or(cmp.Compare(y.end(), x.end()), cmp.Compare(y.of.Depth, x.of.Depth)); {
		case c != 0:
			return c
		case x.of == root:
			return -1
		case y.of == root:
			return 1
		}
		return cmp.Compare(typeName(x.of.goType), typeName(y.of.goType))
	}
	for from := 0; from < len(order); {
		to := from + 1
		for to < len(order) && order[to].address == order[from].address {
			to++
		}
		if to-from > 1 {
			slices.SortFunc(order[from:to], outermost)
		}
		from = to
	}
}

// joinOpen makes an extent part of a region that it starts in, which grows if it is more of the same.
func (s *survey) joinOpen(e *extent, at *spot) bool {
	m := &s.merger
	m.open = slices.DeleteFunc(m.open, func(region int32) bool { return s.extents[region].region().end() <= e.start() })
	for _, region := range slices.Backward(m.open) {
		r := &s.extents[region]
		if offset := int(e.start() - r.start()); e.end() > r.region().end() && offset%r.of.size == 0 && r.of.convertsTo(e.of) {
			r.length = offset/r.of.size + e.count
		}
		if s.place(region, e, at) {
			return true
		}
	}
	return false
}

// after returns the index of the first of some regions that starts past an address.
func after(regions []sorted, address uintptr) int {
	return sort.Search(len(regions), func(i int) bool { return regions[i].address > address })
}

// placeIn makes an extent part of one of some regions, if it lies wholly in that.
func (s *survey) placeIn(regions []sorted, e *extent, at *spot) bool {
	i := after(regions, e.start()) - 1
	return i >= 0 && e.start() < s.extents[regions[i].extent].region().end() && s.place(regions[i].extent, e, at)
}

func (s *survey) place(region int32, e *extent, at *spot) bool {
	r := &s.extents[region]
	offset, found := r.of.locate(r.length, int(e.start()-r.start()), e.of, e.count)
	if found {
		*at = spot{region, int32(offset)}
		r.sliced = r.sliced || e.sliced && e.of == r.of
	}
	return found
}

// limit returns how far a region could grow before it met another.
func (s *survey) limit(r *extent) uintptr {
	regions, end := s.merger.regions[0], r.region().end()
	if r.unhashed {
		regions = s.merger.regions[1]
	}
	if i := after(regions, end-1); i < len(regions) {
		return regions[i].address
	}
	return ^uintptr(0)
}
