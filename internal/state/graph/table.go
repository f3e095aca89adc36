package graph

// scatter spreads addresses over a table: 2^64 divided by the golden ratio.
const scatter = 0x9e3779b97f4a7c15

// table finds an extent by its run. Each pointer in a state is looked up for each snapshot, so a
// slot has all that it takes to know a single value, and the extent itself stays out of the cache.
type table struct {
	slots []slot // at most a third are in use
	shift int
}

type slot struct {
	address uintptr
	tag     uint32 // the type's id, and the count if that is small
	extent  int32  // its index, from 1; 0 if the slot is free
}

// A tag's low bits are the count, or manyValues if the extent has to be asked.
const (
	countBits  = 8
	manyValues = 1<<countBits - 1
)

func (r run) tag() uint32 { return r.of.id<<countBits | uint32(min(uint(r.count), manyValues)) }

// slot returns the place that has a run's extent, or else the free one where it belongs.
func (t *table) slot(r run, extents []extent) (found *slot, tag uint32) {
	slots, tag := t.slots, r.tag()
	for i := int((uint64(r.start()) + uint64(r.count)<<40) * scatter >> (t.shift & 63)); ; i = (i + 1) & (len(slots) - 1) {
		s := &slots[i]
		if s.extent == 0 || s.address == r.start() && s.tag == tag && (uint(r.count) < manyValues || extents[s.extent-1].count == r.count) {
			return s, tag
		}
	}
}

// grow makes room for as many extents again.
func (t *table) grow(extents []extent) {
	t.slots, t.shift = make([]slot, 2*len(t.slots)), t.shift-1
	t.fill(extents)
}

// fill makes some extents, which fit, the only ones.
func (t *table) fill(extents []extent) {
	const firstBits = 6
	if t.slots == nil {
		t.slots, t.shift = make([]slot, 1<<firstBits), 64-firstBits
	}
	clear(t.slots)
	for i := range extents {
		s, tag := t.slot(extents[i].run, extents)
		*s = slot{extents[i].start(), tag, int32(i + 1)}
	}
}
