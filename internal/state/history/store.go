package history

import (
	"fmt"
	"math/bits"
	"reflect"
	"slices"

	"github.com/framelock-go/framelock/internal/ring"
	"github.com/framelock-go/framelock/internal/state/digest"
)

const (
	chunkSize = digest.ChunkSize
	pageSize  = digest.GroupSize
	wholePage = 1<<digest.GroupChunks - 1
)

// store is the bytes of a run of frames: the newest in pages, and a log that undoes it frame by frame.
//
// Where a few chunks of a page change, they are copied to the log and overwritten, so the pages stay
// side by side for the next comparison. Where many do, the old page itself goes to the log, so a state
// that changes all over is copied once and hashed where it lies. What pages hold past a frame's size
// is left over, and is undone like the rest.
type store struct {
	pages  []page
	log    ring.Queue[undo]
	frames ring.Queue[mark]
	past   past

	oldest   int64 // the frame at the front of frames
	released int64 // the entries that have left the front of the log

	tree   digest.Tree
	hashed int64 // the frame that the tree has been told of

	freePages, freeChunks pool
	joined                []byte // room for a page that lies across pieces
}

// undo is what one chunk of a page, or the whole page, was in the frame before.
type undo struct {
	page   int
	chunks uint16 // one bit, or wholePage
	old    []byte
}

// mark is what is kept for each frame.
type mark struct {
	end  int64 // the entries that the log has ever had, up to the frame's own
	size int
}

// start says which frame is saved first. None will be longer than longest.
func (s *store) start(frame int64, longest int) {
	length := min(longest, pageSize)
	s.freePages, s.freeChunks = newPool(length, pageSize-length), newPool(min(longest, chunkSize), 0)
	s.oldest, s.hashed = frame, frame
}

// saveWhole is save for one piece.
func (s *store) saveWhole(data []byte) {
	for index := 0; index*pageSize < len(data); index++ {
		s.put(index, data[index*pageSize:min(len(data), (index+1)*pageSize)])
	}
	s.endFrame(len(data))
}

// save keeps the pieces, joined, as the next frame.
func (s *store) save(pieces [][]byte) {
	size, index, joined := 0, 0, s.joined[:0]
	for _, piece := range pieces {
		size += len(piece)
	}
	if more := (size+pageSize-1)/pageSize - len(s.pages) - len(s.freePages.free); more > 1 {
		s.freePages.reserve(more)
	}
	for _, piece := range pieces {
		for len(piece) > 0 {
			length := min(pageSize, size-index*pageSize)
			data := piece[:min(len(piece), length-len(joined))]
			if piece = piece[len(data):]; len(data) < length {
				if joined = append(joined, data...); len(joined) < length {
					break
				}
				data, joined = joined, joined[:0]
			}
			s.put(index, data)
			index++
		}
	}
	s.joined = joined
	s.endFrame(size)
}

func (s *store) endFrame(size int) {
	*s.frames.Push() = mark{s.released + int64(s.log.Len()), size}
}

func (s *store) newest() int64 { return s.oldest + int64(s.frames.Len()) - 1 }

// logEnd returns the index in the log just after a frame's own entries.
func (s *store) logEnd(frame int64) int { return int(s.mark(frame).end - s.released) }

// put makes data the start of a page.
func (s *store) put(index int, data []byte) {
	if index == len(s.pages) {
		s.pages = append(s.pages, page{newest: s.freePages.take()})
		copy(s.pages[index].newest, data) // no kept frame reaches this far
		return
	}
	p := &s.pages[index]
	changed := differences(p.newest, data)
	if changed == wholePage {
		*s.log.Push() = undo{index, wholePage, p.newest}
		p.newest = s.freePages.take()
		copy(p.newest, data)
		return
	}
	for ; changed != 0; changed &= changed - 1 {
		at, old := bits.TrailingZeros16(changed)*chunkSize, s.freeChunks.take()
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
		if p.stale = true; u.chunks == wholePage {
			s.freePages.give(p.newest)
			p.newest = u.old
		} else {
			copy(p.newest[bits.TrailingZeros16(u.chunks)*chunkSize:], u.old)
			s.freeChunks.give(u.old)
		}
	}
	for position := end; position < s.log.Len(); position++ {
		index := s.log.At(position).page
		if p := &s.pages[index]; p.stale && copied != nil {
			copy(copied[index*pageSize:], p.newest)
		}
		s.pages[index].stale = false
	}
	s.log.Truncate(end)
	s.frames.Truncate(int(frame-s.oldest) + 1)
}

// release forgets the frames before this one.
func (s *store) release(frame int64) {
	if frame > s.hashed {
		s.tellTree(frame)
	}
	// From the back, so that neighbours are taken in rising order, which the processor reads ahead.
	end := s.logEnd(frame)
	for position := end - 1; position >= 0; position-- {
		if u := s.log.At(position); u.chunks == wholePage {
			s.freePages.give(u.old)
		} else {
			s.freeChunks.give(u.old)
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
	then, size := s.look(frame), s.mark(frame).size
	dst = slices.Grow(dst, size)
	for at := 0; at < size; at += pageSize {
		dst = then.append(dst, at, min(size, at+pageSize))
	}
	return dst
}

// held returns the bytes that the store takes.
func (s *store) held() int {
	lists := room(s.pages) + s.log.Size() + s.frames.Size()
	return lists + s.freePages.held() + s.freeChunks.held() + cap(s.joined) + cap(s.past.joined) + s.tree.Size()
}

func room[T any](list []T) int { return cap(list) * int(reflect.TypeFor[T]().Size()) }
