package plan

import "hash/crc32"

const (
	// spareBytes, plus twice a value's bytes, is how much a Memory may hold before it stops
	// matching the capacity of the value's slices. A slice of a large table has a large capacity.
	spareBytes = 1 << 20

	recentTexts = 256
	shortText   = 128
)

// Memory holds the slices of one value from one decoding to the next, so that steady restores
// allocate nothing. The zero value is ready.
//
// A slice that the value holds may be a package's table, or share its memory with another, so it is
// never written through. Each slice is pointed at a buffer of the Memory's instead, and no two at
// the same one.
type Memory struct {
	// Cautious gives up a buffer once the value no longer holds it in the same place, in case the
	// value's owner has kept it. That costs allocations when slices move, as in a swap.
	Cautious bool

	sites  []site // by slice node
	held   int64  // bytes in buffers
	budget int64
	texts  *[recentTexts]string

	counts []uint32 // a reader's, between decodings
	joined []byte
}

// site has the buffers of one slice node, in the order in which a decoding meets its slices.
type site struct {
	buffers []buffer
	used    int
	size    int64 // of an element
}

func (m *Memory) begin(sites, dataBytes int) {
	if m.sites == nil {
		m.sites = make([]site, sites)
	}
	m.budget = spareBytes + 2*int64(dataBytes)
	for i := range m.sites {
		s := &m.sites[i]
		for m.wasteful() && len(s.buffers) > s.used {
			last := &s.buffers[len(s.buffers)-1]
			m.held -= int64(last.cap) * s.size
			*last, s.buffers = buffer{}, s.buffers[:len(s.buffers)-1]
		}
		s.used = 0
	}
}

// wasteful reports whether buffers that are mostly unused must go. A large slice that moves along a
// list would otherwise leave a large buffer at each place.
func (m *Memory) wasteful() bool { return m.held > 2*m.budget }

// next returns up to so many of the buffers that slice would give for a site, if they may stay as they are.
func (m *Memory) next(site, most int) []buffer {
	if m == nil || m.wasteful() {
		return nil
	}
	s := &m.sites[site]
	return s.buffers[s.used:min(len(s.buffers), s.used+most)]
}

// slice returns a slice of the given length to put in place of old. A nil Memory allocates it.
func (m *Memory) slice(n *node, old header, length int) header {
	if m == nil || n.elem.size == 0 {
		return n.fresh(length)
	}
	s := &m.sites[n.site]
	if s.used == len(s.buffers) {
		s.buffers = append(s.buffers, buffer{})
	}
	own := &s.buffers[s.used]
	s.used++

	size := int64(n.elem.size)
	s.size = size
	others := m.held - int64(own.cap)*size
	unused := old.cap == 0 && length == 0 // as in a slot that the game has cleared
	if unused || m.Cautious && old.data != own.data || m.wasteful() && own.cap/2 > length {
		*own = buffer{}
	}
	capacity := own.cap
	if length > capacity {
		capacity = max(length, capacity+capacity/2)
	}
	// With less capacity than it had, the game's next append would allocate, after every restore.
	if old.cap > capacity && others+int64(old.cap)*size <= m.budget {
		capacity = old.cap
	}
	if capacity > own.cap {
		*own = n.allocate(capacity)
	}
	m.held = others + int64(capacity)*size
	return header{own.data, length, own.cap}
}

func (n *node) fresh(length int) header {
	if length == 0 {
		return header{}
	}
	return header{n.allocate(length).data, length, length}
}

// text returns b as a string. It remembers short ones, as a state goes back and forth between a few.
func (m *Memory) text(b []byte) string {
	if m == nil || len(b) > shortText {
		return string(b)
	}
	if m.texts == nil {
		m.texts = new([recentTexts]string)
	}
	set := m.texts[crc32.ChecksumIEEE(b)%(recentTexts/4)*4:][:4]
	for _, text := range set {
		if text == string(b) {
			return text
		}
	}
	copy(set[1:], set)
	set[0] = string(b)
	return set[0]
}
