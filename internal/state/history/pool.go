package history

import (
	"slices"

	"github.com/framelock-go/framelock/internal/state/digest"
)

// largestStep is the most bytes that a pool adds beyond what it is asked for.
const largestStep = 32 << 10

// stock is the memory that the stores of one history share.
type stock struct {
	pages, chunks pool
	joined        []byte // room for bytes of an earlier frame that do not lie side by side
}

// newStock returns the memory for stores of which none will be longer than longest.
func newStock(longest int) *stock {
	length := min(longest, pageSize)
	return &stock{pages: newPool(length, pageSize-length), chunks: newPool(min(longest, chunkSize), 0)}
}

// pageFor returns memory for a page that begins with so many bytes. Most parts between two large slices are tiny.
func (s *stock) pageFor(size int) []byte {
	if size < s.chunks.size {
		return s.chunks.take()
	}
	return s.pages.take()
}

// widen moves a page of one chunk into a whole one.
func (s *stock) widen(chunk []byte) []byte {
	page := s.pages.take()
	copy(page, chunk)
	s.chunks.give(chunk)
	return page
}

func (s *stock) giveBack(u *undo) {
	if u.chunks == wholePage {
		s.pages.give(u.old)
	} else {
		s.chunks.give(u.old)
	}
}

func (s *stock) held() int { return s.pages.held() + s.chunks.held() + cap(s.joined) }

// pool hands out buffers of one size. One given back last is taken first, while it is still cached.
type pool struct {
	size  int
	least int // buffers in a slab
	slack int // bytes after a slab, which the hash's vector code may read

	free      [][]byte
	allocated int // buffers
}

func newPool(size, slack int) pool {
	return pool{size: size, slack: slack, least: min(32, 2*digest.GroupSize/max(1, size))}
}

func (p *pool) take() []byte {
	if len(p.free) == 0 {
		// Growing by a share of the whole soon leaves room for the busiest run of frames.
		p.reserve(max(p.least, min(p.allocated/8, largestStep/max(1, p.size))))
	}
	buffer := p.free[len(p.free)-1]
	p.free = p.free[:len(p.free)-1]
	return buffer
}

// reserve adds buffers that lie side by side, in the order in which they will be taken.
func (p *pool) reserve(count int) {
	slab := make([]byte, count*p.size+p.slack)
	p.allocated += count
	p.free = slices.Grow(p.free, p.allocated-len(p.free))
	for i := count - 1; i >= 0; i-- {
		p.give(slab[i*p.size:][:p.size])
	}
}

func (p *pool) give(buffer []byte) { p.free = append(p.free, buffer) }

func (p *pool) held() int { return p.allocated*p.size + room(p.free) }
