package history

import (
	"slices"

	"github.com/framelock-go/framelock/internal/state/digest"
)

// parts is the bytes of a run of frames, with a store for each part that plan cuts them into. A part
// stays in its store when those around it grow, come or go. Every store has every frame, which is
// empty where the frame has no such part.
type parts struct {
	first  store
	others []*store
	places []place
	open   *store // of the part that is being saved

	sums  []byte
	whole whole
}

// place has the stores of the parts that begin at one place in the state's type, in their order.
type place struct {
	stores []*store
	used   int // by the frame that is being saved
}

// start says which frame is saved first. No part will be longer than longest.
func (p *parts) start(frame int64, longest int) {
	p.first.stock, p.first.oldest, p.first.hashed = newStock(longest), frame, frame
	p.open = &p.first
}

// Spill implements plan.Sink.
func (p *parts) Spill(pending, run []byte) []byte { return p.open.spill(pending, run) }

// Cut implements plan.Sink.
func (p *parts) Cut(pending []byte, at int) []byte {
	for len(p.places) <= at {
		p.places = append(p.places, place{})
	}
	place := &p.places[at]
	if place.used == len(place.stores) {
		place.stores = append(place.stores, p.newStore())
	}
	next := place.stores[place.used]
	place.used++
	p.open.endFrame(pending, next)
	p.open = next
	return pending[:0]
}

// newStore returns a store that is empty in all frames before the one that is being saved.
func (p *parts) newStore() *store {
	s := &store{stock: p.first.stock, id: len(p.others) + 1, oldest: p.first.oldest, hashed: p.first.oldest}
	s.tree.Lean = true
	for range p.open.frames.Len() {
		s.endFrame(nil, nil)
	}
	p.others = append(p.others, s)
	return s
}

// endFrame keeps the next frame, which ends with data.
func (p *parts) endFrame(data []byte) {
	p.open.endFrame(data, nil)
	p.open = &p.first
	for i := range p.places {
		place := &p.places[i]
		for _, unused := range place.stores[place.used:] {
			unused.endFrame(nil, nil)
		}
		place.used = 0
	}
}

// rewind forgets the frames after this one. copied is as in store.rewind, for frames of one part.
func (p *parts) rewind(frame int64, copied []byte) {
	p.first.rewind(frame, copied)
	for _, s := range p.others {
		s.rewind(frame, nil)
	}
}

// release forgets the frames before this one. If pin is set, it keeps the very first.
func (p *parts) release(frame int64, pin bool) {
	for i, s := 0, &p.first; ; i++ {
		if pin {
			s.pinOldest()
		} else if s.pin.held {
			s.unpin()
		}
		s.release(frame)
		if i == len(p.others) {
			return
		}
		s = p.others[i]
	}
}

// single reports whether a frame has only one part.
func (p *parts) single(frame int64) bool {
	return len(p.others) == 0 || p.first.mark(frame).next == nil
}

// hash returns what plan.Plan.PartsHash gives for a frame's bytes.
func (p *parts) hash(frame int64) [32]byte {
	if p.single(frame) {
		return p.first.hash(frame)
	}
	p.sums = p.sums[:0]
	for s := &p.first; s != nil; s = s.mark(frame).next {
		sum := s.hash(frame)
		p.sums = append(p.sums, sum[:]...)
	}
	return digest.Sum(p.sums)
}

// plainHash returns the hash of a frame's bytes.
func (p *parts) plainHash(frame int64) [32]byte {
	if p.single(frame) {
		return p.first.hash(frame)
	}
	return p.whole.hash(&p.first, frame)
}

func (p *parts) size(frame int64) (size int) {
	for s := &p.first; s != nil; s = s.kept(frame).next {
		size += s.kept(frame).size
	}
	return size
}

func (p *parts) append(dst []byte, frame int64) []byte {
	dst = slices.Grow(dst, p.size(frame))
	for s := &p.first; s != nil; s = s.kept(frame).next {
		dst = s.append(dst, frame)
	}
	return dst
}

// held returns the bytes that the stores take.
func (p *parts) held() int {
	held := p.first.stock.held() + p.first.held() + p.whole.tree.Size()
	for _, s := range p.others {
		held += s.held()
	}
	return held
}
