package history

import (
	"math/bits"

	"github.com/framelock-go/framelock/internal/state/digest"
)

// page is one group of chunks.
type page struct {
	newest    []byte // only one chunk, if the page has never had more
	changedAt int64  // by its store's clock
	pinned    uint16 // a bit for each chunk that the store's pin holds

	// The page in the frame that is looked at, if look is the past's. If not, it is the newest.
	look    int64
	base    []byte
	patched uint16 // a bit for each chunk that is in patches, and not in base
	patches [digest.GroupChunks]*undo
}

// past is an earlier frame, read from the pages and the log without changing them.
type past struct {
	pages []page
	look  int64 // counts the frames looked at
	stock *stock
}

// look returns a frame, until the next call of any method.
func (s *store) look(frame int64) *past {
	s.past.pages, s.past.stock = s.pages, s.stock
	s.past.look++
	end, pinned := 0, s.pin.log
	if !s.pin.holds(frame) {
		end, pinned = s.logEnd(frame), nil
	}
	for position := s.log.Len() - 1; position >= end; position-- {
		s.past.undo(s.log.At(position))
	}
	for position := len(pinned) - 1; position >= 0; position-- {
		s.past.undo(&pinned[position])
	}
	return &s.past
}

func (t *past) undo(u *undo) {
	if p := t.page(u.page); u.chunks == wholePage {
		p.base, p.patched = u.old, 0
	} else {
		p.patched |= u.chunks
		p.patches[bits.TrailingZeros16(u.chunks)] = u
	}
}

func (t *past) page(index int) *page {
	p := &t.pages[index]
	if p.look != t.look {
		p.look, p.base, p.patched = t.look, p.newest, 0
	}
	return p
}

// chunksIn returns a bit for each chunk of a page from one offset up to another.
func chunksIn(from, to int) uint { return 1<<((to+chunkSize-1)/chunkSize) - 1<<(from/chunkSize) }

// patchesIn is chunksIn for the patched chunks.
func (p *page) patchesIn(from, to int) uint { return uint(p.patched) & chunksIn(from, to) }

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
		return p.patches[start/chunkSize].old[:length]
	case t.stock.joined == nil:
		t.stock.joined = make([]byte, pageSize)
	}
	return t.append(t.stock.joined[:0], from, to)
}

// append appends the bytes from the start of a chunk up to an offset in the same page.
func (t *past) append(dst []byte, from, to int) []byte {
	p, start := t.page(from/pageSize), from%pageSize
	dst = append(dst, p.base[start:][:to-from]...)
	added := dst[len(dst)-(to-from):]
	for patched := p.patchesIn(start, start+to-from); patched != 0; patched &= patched - 1 {
		chunk := bits.TrailingZeros(patched)
		copy(added[chunk*chunkSize-start:], p.patches[chunk].old)
	}
	return dst
}
