package history

import (
	"fmt"
	"math/bits"
	"reflect"

	"github.com/framelock-go/framelock/internal/ring"
	"github.com/framelock-go/framelock/internal/state/digest"
)

const (
	chunkSize = digest.ChunkSize
	pageSize  = digest.GroupSize
	wholePage = 1<<digest.GroupChunks - 1
)

// store is one part of a run of frames: the newest in pages, and a log that undoes it frame by frame.
//
// Where a few chunks of a page change, they are copied to the log and overwritten, so the pages stay
// side by side for the next comparison. Where many do, the old page itself goes to the log, so a state
// that changes all over is copied once and hashed where it lies. What pages hold past a frame's size
// is left over, and is undone like the rest.
type store struct {
	stock *stock
	id    int // its place among the stores of its history

	pages  []page
	log    ring.Queue[undo]
	frames ring.Queue[mark]
	pin    pin
	past   past

	oldest   int64 // the frame at the front of frames
	released int64 // the entries that have left the front of the log
	written  int   // bytes of the frame that is being saved
	clock    int64 // counts the saves and rewinds that are done

	tree   digest.Tree
	hashed int64 // the frame that the tree has been told of
}

// undo is what one chunk of a page, or the whole page, was in the frame before.
type undo struct {
	page   int
	chunks uint16 // one bit, or wholePage
	old    []byte
}

// mark is what is kept for each frame.
type mark struct {
	end   int64 // the entries that the log has ever had, up to the frame's own
	size  int
	clock int64  // when it was saved
	next  *store // of the frame's next part, if it has one
}

// spill adds the whole pages of pending, followed by run, to the next frame. It returns the rest in
// pending's memory.
func (s *store) spill(pending, run []byte) []byte {
	if more := (s.written+len(pending)+len(run)+pageSize-1)/pageSize - len(s.pages) - len(s.stock.pages.free); more > 1 {
		s.stock.pages.reserve(more)
	}
	if lacks := min(len(run), -len(pending)&(pageSize-1)); lacks > 0 {
		pending, run = append(pending, run[:lacks]...), run[lacks:]
	}
	if len(pending) >= pageSize {
		pending = append(pending[:0], s.putPages(pending)...)
	}
	return append(pending, s.putPages(run)...)
}

// putPages adds the whole pages of data to the next frame, and returns the rest.
func (s *store) putPages(data []byte) []byte {
	for ; len(data) >= pageSize; data = data[pageSize:] {
		s.put(data[:pageSize])
	}
	return data
}

// endFrame keeps the next frame, which ends with data.
func (s *store) endFrame(data []byte, next *store) {
	if data = s.putPages(data); len(data) > 0 {
		s.put(data)
	}
	*s.frames.Push() = mark{s.released + int64(s.log.Len()), s.written, s.clock, next}
	s.written = 0
	s.clock++
}

func (s *store) newest() int64 { return s.oldest + int64(s.frames.Len()) - 1 }

// logEnd returns the index in the log just after a frame's own entries.
func (s *store) logEnd(frame int64) int { return int(s.mark(frame).end - s.released) }

// put makes data the start of the next page.
func (s *store) put(data []byte) {
	index := s.written / pageSize
	s.written += len(data)
	if index == len(s.pages) {
		s.pages = append(s.pages, page{newest: s.stock.pageFor(len(data)), changedAt: s.clock})
		copy(s.pages[index].newest, data) // no kept frame reaches this far
		return
	}
	p := &s.pages[index]
	if len(data) > len(p.newest) {
		p.newest = s.stock.widen(p.newest)
	}
	changed := differences(p.newest, data)
	if changed == 0 {
		return
	}
	p.changedAt = s.clock
	if changed == wholePage {
		*s.log.Push() = undo{index, wholePage, p.newest}
		p.newest = s.stock.pages.take()
		copy(p.newest, data)
		return
	}
	for ; changed != 0; changed &= changed - 1 {
		at, old := bits.TrailingZeros16(changed)*chunkSize, s.stock.chunks.take()
		copy(old, p.newest[at:])
		copy(p.newest[at:], data[at:min(len(data), at+chunkSize)])
		*s.log.Push() = undo{index, changed & -changed, old}
	}
}

// differences returns a bit for each chunk of data that old does not have, or wholePage as soon as
// there are so many that hashing them all is as quick.
func differences(old, data []byte) (chunks uint16) {
	if len(data) == pageSize && equal(old, data) {
		return 0
	}
	bit := uint16(1)
	for ; len(data) >= chunkSize; old, data, bit = old[chunkSize:], data[chunkSize:], bit<<1 {
		if !equal(old[:chunkSize], data[:chunkSize]) {
			if chunks |= bit; bits.OnesCount16(chunks) == digest.Crowd() {
				return wholePage
			}
		}
	}
	if len(data) > 0 && !equal(old[:len(data)], data) {
		chunks |= bit
	}
	return chunks
}

func (s *store) mark(frame int64) *mark {
	if frame < s.oldest || frame > s.newest() {
		s.notKept(frame)
	}
	return s.frames.At(int(frame - s.oldest))
}

// kept is mark for a frame that may be the pinned one.
func (s *store) kept(frame int64) *mark {
	if s.pin.holds(frame) {
		return &s.pin.mark
	}
	return s.mark(frame)
}

func (s *store) notKept(frame int64) {
	panic(fmt.Sprintf("history: frame %d is not among the kept frames %d to %d", frame, s.oldest, s.newest()))
}

// rewind forgets the frames after this one. A copy of the newest, if given, becomes one of this frame.
func (s *store) rewind(frame int64, copied []byte) {
	if frame < s.hashed {
		s.tellTree(frame)
	}
	end := s.logEnd(frame)
	for position := s.log.Len() - 1; position >= end; position-- {
		u := s.log.At(position)
		p := &s.pages[u.page]
		if u.chunks == wholePage {
			p.newest, u.old = u.old, p.newest
		} else {
			copy(p.newest[bits.TrailingZeros16(u.chunks)*chunkSize:], u.old)
		}
		s.stock.giveBack(u)
	}
	for position := end; position < s.log.Len(); position++ {
		index := s.log.At(position).page
		if p := &s.pages[index]; p.changedAt != s.clock {
			p.changedAt = s.clock
			if copied != nil {
				copy(copied[index*pageSize:], p.newest)
			}
		}
	}
	s.log.Truncate(end)
	s.frames.Truncate(int(frame-s.oldest) + 1)
	s.clock++
}

// release forgets the frames before this one, except the pinned one.
func (s *store) release(frame int64) {
	if frame > s.hashed {
		s.tellTree(frame)
	}
	end := s.logEnd(frame)
	if s.pin.held {
		s.keepForPin(end)
	}
	// From the back, so that neighbours are taken in rising order, which the processor reads ahead.
	for position := end - 1; position >= 0; position-- {
		if u := s.log.At(position); u.old != nil {
			s.stock.giveBack(u)
		}
	}
	s.log.Pop(end)
	s.frames.Pop(int(frame - s.oldest))
	s.released += int64(end)
	s.oldest = frame
}

// tellTree tells the tree of all that differs between the frame that it knows and this one.
func (s *store) tellTree(frame int64) {
	a, b := s.logEnd(s.hashed), s.logEnd(frame)
	for position := min(a, b); position < max(a, b); position++ {
		u := s.log.At(position)
		s.tree.Change(u.page, u.chunks)
	}
	s.hashed = frame
}

func (s *store) hash(frame int64) [32]byte {
	s.tellTree(frame)
	return s.tree.Sum(s.look(frame), s.mark(frame).size)
}

func (s *store) append(dst []byte, frame int64) []byte {
	then, size := s.look(frame), s.kept(frame).size
	for at := 0; at < size; at += pageSize {
		dst = then.append(dst, at, min(size, at+pageSize))
	}
	return dst
}

// differs reports whether a page may differ between a frame and the one that was saved at some clock.
func (s *store) differs(index int, frame *mark, clock int64) bool {
	return s.pages[index].changedAt > min(frame.clock, clock)
}

// held returns the bytes that the store takes, besides its stock.
func (s *store) held() int {
	return room(s.pages) + room(s.pin.log) + s.log.Size() + s.frames.Size() + s.tree.Size()
}

func room[T any](list []T) int { return cap(list) * int(reflect.TypeFor[T]().Size()) }
