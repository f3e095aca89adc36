package history

import (
	"math/bits"

	"github.com/framelock-go/framelock/internal/state/digest"
)

// page is one group of chunks.
type page struct {
	newest []byte
	stale  bool // a rewind has yet to copy it out

	// The page in the frame that is looked at, if look is the past's. If not, it is the newest.
	look    int64
	base    []byte
	patched uint16 // a bit for each chunk that is in patches, and not in base
	patches [digest.GroupChunks][]byte
}

// past is an earlier frame, read from the pages and the log without changing them.
type past struct {
	pages  []page
	look   int64  // counts the frames looked at
	joined []byte // room for bytes that do not lie side by side
}

// look returns a frame, until the next call of any method.
func (s *store) look(frame int64) *past {
	s.past.pages = s.pages
	s.past.look++
	for position, end := s.log.Len()-1, s.logEnd(frame); position >= end; position-- {
		u := s.log.At(position)
		if p := s.past.page(u.page); u.chunks == wholePage {
			p.base, p.patched = u.old, 0
		} else {
			p.patched |= u.chunks
			p.patches[bits.TrailingZeros16(u.chunks)] = u.old
		}
	}
	return &s.past
}

func (t *past) page(index int) *page {
	p := &t.pages[index]
	if p.look != t.look {
		p.look, p.base, p.patched = t.look, p.newest, 0
	}
	return p
}

// patchesIn returns the bits of the patched chunks from one offset in the page up to another.
func (p *page) patchesIn(from, to int) uint {
	return uint(p.patched) & (1<<((to+chunkSize-1)/chunkSize) - 1<<(from/chunkSize))
}

// Bytes implements digest.Source.
func (t *past) Bytes(from, to int) []byte {
	if from == to {
		return nil
	}
	p, start := t.page(from/pageSize), from%pageSize
	switch length := to - from; {
	case p.patchesIn(start, start+length) == 0:
		return p.base[start:][:length]
	case length <= chunkSize:
		return p.patches[start/chunkSize][:length]
	case t.joined == nil:
		t.joined = make([]byte, pageSize)
	}
	return t.append(t.joined[:0], from, to)
}

// append appends the bytes from the start of a chunk up to an offset in the same page.
func (t *past) append(dst []byte, from, to int) []byte {
	p, start := t.page(from/pageSize), from%pageSize
	dst = append(dst, p.base[start:][:to-from]...)
	added := dst[len(dst)-(to-from):]
	for patched := p.patchesIn(start, start+to-from); patched != 0; patched &= patched - 1 {
		chunk := bits.TrailingZeros(patched)
		copy(added[chunk*chunkSize-start:], p.patches[chunk])
	}
	return dst
}
