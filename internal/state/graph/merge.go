package graph

import (
	"cmp"
	"slices"
	"sort"
)

// merger is the memory that merge works in.
type merger struct {
	order, spare []sorted
	open         []int32    // the regions that reach past the address that the sweep is at
	sorted       [2][]int32 // the regions of memory by address: the hashed, and the others
}

type sorted struct {
	address uintptr
	extent  int32
}

// merge gives a region to each extent of memory from the first on. Where types tie, root wins.
func (s *survey) merge(first int, root *node) {
	m := &s.merger
	m.order, m.open = m.order[:0], m.open[:0]
	for i := first; i < len(s.extents); i++ {
		if e := &s.extents[i]; e.count > 0 {
			m.order = append(m.order, sorted{e.start(), int32(i)})
		}
	}
	m.sort()
	s.breakTies(root)
	made := &m.sorted[0]
	if s.unhashed {
		made = &m.sorted[1]
	}
	*made = (*made)[:0]
	for _, next := range m.order {
		e := &s.extents[next.extent]
		for len(m.open) > 0 && s.regions[m.open[len(m.open)-1]].end() <= e.start() {
			m.open = m.open[:len(m.open)-1]
		}
		at := &s.spots[next.extent]
		if len(m.open) > 0 && s.joinOpen(e, at) || s.unhashed && s.placeIn(m.sorted[0], e, at) {
			continue
		}
		if len(*made) > 0 {
			s.regions[(*made)[len(*made)-1]].limit = e.start()
		}
		*at = s.addRegion(e, 0)
		m.open, *made = append(m.open, at.region), append(*made, at.region)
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
	for _, index := range slices.Backward(s.merger.open) {
		r := &s.regions[index]
		if e.start() >= r.end() {
			continue
		}
		if offset := int(e.start() - r.start()); e.end() > r.end() && offset%r.of.size == 0 && r.of.convertsTo(e.of) {
			r.count = offset/r.of.size + e.count
		}
		if s.place(index, e, at) {
			return true
		}
	}
	return false
}

// placeIn makes an extent part of one of some regions, if it lies wholly in that.
func (s *survey) placeIn(regions []int32, e *extent, at *spot) bool {
	after := sort.Search(len(regions), func(i int) bool { return s.regions[regions[i]].start() > e.start() })
	return after > 0 && e.start() < s.regions[regions[after-1]].end() && s.place(regions[after-1], e, at)
}

func (s *survey) place(index int32, e *extent, at *spot) bool {
	r := &s.regions[index]
	offset, found := r.of.locate(r.count, int(e.start()-r.start()), e.of, e.count)
	if found {
		*at = spot{index, int32(offset)}
		r.sliced = r.sliced || e.sliced && e.of == r.of
	}
	return found
}
