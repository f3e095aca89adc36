package history

import "github.com/framelock-go/framelock/internal/state/digest"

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
		p.reserve(max(p.least, p.allocated/8))
	}
	buffer := p.free[len(p.free)-1]
	p.free = p.free[:len(p.free)-1]
	return buffer
}

// reserve adds buffers that lie side by side, in the order in which they will be taken.
func (p *pool) reserve(count int) {
	slab := make([]byte, count*p.size+p.slack)
	p.allocated += count
	p.free = append(make([][]byte, 0, p.allocated), p.free...)
	for i := count - 1; i >= 0; i-- {
		p.give(slab[i*p.size:][:p.size])
	}
}

func (p *pool) give(buffer []byte) { p.free = append(p.free, buffer) }

func (p *pool) held() int { return p.allocated*p.size + room(p.free) }
