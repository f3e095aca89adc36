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
}

// site has the buffers of one slice node, in the order in which a decoding meets its slices.
type site struct {
	buffers []header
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
			*last, s.buffers = header{}, s.buffers[:len(s.buffers)-1]
		}
		s.used = 0
	}
}

// wasteful reports whether buffers that are mostly unused must go. A large slice that moves along a
// list would otherwise leave a large buffer at each place.
func (m *Memory) wasteful() bool { return m.held > 2*m.budget }

// slice returns a slice of the given length to put in place of old. A nil Memory allocates it.
func (m *Memory) slice(n *node, old header, length int) header {
	if m == nil || n.elem.size == 0 {
		return n.fresh(length)
	}
	s := &m.sites[n.site]
	if s.used == len(s.buffers) {
		s.buffers = append(s.buffers, header{})
	}
	buffer := &s.buffers[s.used]
	s.used++

	size := int64(n.elem.size)
	s.size = size
	others := m.held - int64(buffer.cap)*size
	if m.Cautious && old.data != buffer.data || m.wasteful() && buffer.cap/2 > length {
		*buffer = header{}
	}
	capacity := buffer.cap
	if length > capacity {
		capacity = max(length, capacity+capacity/2)
	}
	// With less capacity than it had, the game's next append would allocate, after every restore.
	if old.cap > capacity && others+int64(old.cap)*size <= m.budget {
		capacity = old.cap
	}
	if capacity > buffer.cap {
		*buffer = n.allocate(capacity)
	}
	m.held = others + int64(capacity)*size
	return header{buffer.data, length, buffer.cap}
}

func (n *node) fresh(length int) header {
	if length == 0 {
		return header{}
	}
	slice := n.allocate(length)
	slice.len = length
	return slice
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
