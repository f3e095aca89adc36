package history

import (
	"bytes"
	"fmt"

	"github.com/framelock-go/framelock/internal/digest"
)

// image is one frame's bytes, cut into BLAKE3's chunks. Frames share the chunks that did not change.
type image [][]byte

// set puts a chunk in its place. Nil ends the image there.
func (m *image) set(index int, chunk []byte) {
	switch {
	case chunk == nil:
		*m = (*m)[:index]
	case index == len(*m):
		*m = append(*m, chunk)
	default:
		(*m)[index] = chunk
	}
}

// change is one chunk that differs between a frame and the one before. Nil is a chunk past the end.
// A frame's changes add chunks in rising order and remove them in falling order, so they can be
// replayed on an image in either direction.
type change struct {
	index         int
	before, after []byte
}

// store is the bytes of a run of frames. A chunk in it never changes until it is free again.
type store struct {
	changes ring[change]
	frames  ring[int64] // by frame: the position in changes just after the frame's own

	newest image
	hashed image // the frame that the tree has been told of
	at     int64 // that frame
	tree   digest.Tree
	other  image // whichever frame was last asked for

	chunkSize int // the capacity of a chunk
	free      [][]byte
	allocated int    // chunks
	joined    []byte // room for a chunk that lies across pieces
}

// start keeps the first frame.
func (s *store) start(frame int64, pieces [][]byte) {
	s.frames.start, s.frames.end = frame, frame
	s.save(pieces)
	s.changes.start = s.changes.end
	s.hashed, s.at = append(s.hashed, s.newest...), frame
}

// save keeps the pieces, joined, as the next frame.
func (s *store) save(pieces [][]byte) {
	index, joined := 0, s.joined[:0]
	for i, piece := range pieces {
		if len(joined) > 0 {
			n := min(len(piece), digest.ChunkSize-len(joined))
			if joined, piece = append(joined, piece[:n]...), piece[n:]; len(joined) < digest.ChunkSize {
				continue
			}
			index, joined = s.put(index, joined), joined[:0]
		}
		whole := len(piece)
		if i < len(pieces)-1 {
			whole -= whole % digest.ChunkSize
			joined = append(joined, piece[whole:]...)
		}
		index = s.put(index, piece[:whole])
	}
	index = s.put(index, joined)
	for len(s.newest) > index {
		s.record(len(s.newest)-1, nil)
	}
	s.joined = joined
	*s.frames.push() = s.changes.end
}

// put makes data the newest frame's chunks from index on, and returns the index after them.
func (s *store) put(index int, data []byte) int {
	for ; len(data) > 0; index++ {
		chunk := data[:min(len(data), digest.ChunkSize)]
		data = data[len(chunk):]
		if index >= len(s.newest) || !bytes.Equal(s.newest[index], chunk) {
			s.record(index, append(s.take(), chunk...))
		}
	}
	return index
}

func (s *store) record(index int, chunk []byte) {
	c := s.changes.push()
	c.index, c.before, c.after = index, nil, chunk
	if index < len(s.newest) {
		c.before = s.newest[index]
	}
	s.newest.set(index, chunk)
}

// take returns an empty chunk.
func (s *store) take() []byte {
	if len(s.free) == 0 {
		// Growing by a share of the whole soon leaves room for the busiest run of frames.
		count := max(32, s.allocated/8)
		slab := make([]byte, count*s.chunkSize)
		s.allocated += count
		s.free = make([][]byte, 0, s.allocated)
		for i := count - 1; i >= 0; i-- {
			s.give(slab[i*s.chunkSize:][:0:s.chunkSize])
		}
	}
	chunk := s.free[len(s.free)-1]
	s.free = s.free[:len(s.free)-1]
	return chunk
}

func (s *store) give(chunk []byte) {
	if chunk != nil {
		s.free = append(s.free, chunk[:0])
	}
}

// endOf returns the position in changes just after the frame's own.
func (s *store) endOf(frame int64) int64 {
	if frame < s.frames.start || frame >= s.frames.end {
		panic(fmt.Sprintf("history: frame %d is not among the kept frames %d to %d", frame, s.frames.start, s.frames.end-1))
	}
	return *s.frames.at(frame)
}

// rewind forgets the frames after this one.
func (s *store) rewind(frame int64) {
	if frame < s.at {
		s.moveHashed(frame)
	}
	for end := s.endOf(frame); s.changes.end > end; s.changes.end-- {
		c := s.changes.at(s.changes.end - 1)
		s.newest.set(c.index, c.before)
		s.give(c.after)
	}
	s.frames.end = frame + 1
}

// release forgets the frames before this one.
func (s *store) release(frame int64) {
	if frame > s.at {
		s.moveHashed(frame)
	}
	// From the back, so that take hands out neighbours in rising order, which the processor reads ahead.
	end := s.endOf(frame)
	for position := end - 1; position >= s.changes.start; position-- {
		s.give(s.changes.at(position).before)
	}
	s.changes.start, s.frames.start = end, frame
}

func (s *store) hash(frame int64) [32]byte {
	s.moveHashed(frame)
	return s.tree.Sum(s.hashed)
}

func (s *store) moveHashed(frame int64) {
	s.replay(&s.hashed, s.at, frame, &s.tree)
	s.at = frame
}

// replay turns the image of one frame into that of another, and tells the tree, if there is one.
func (s *store) replay(m *image, from, to int64, tree *digest.Tree) {
	for position, end := s.endOf(from), s.endOf(to); position != end; {
		var c *change
		if position < end {
			c = s.changes.at(position)
			m.set(c.index, c.after)
			position++
		} else {
			position--
			c = s.changes.at(position)
			m.set(c.index, c.before)
		}
		if tree != nil {
			tree.Change(c.index)
		}
	}
}

// image returns a frame's chunks, until the next call of any method.
func (s *store) image(frame int64) image {
	nearest, from := s.newest, s.frames.end-1
	if frame-s.at < from-frame {
		nearest, from = s.hashed, s.at
	}
	if frame == from {
		return nearest
	}
	s.other = append(s.other[:0], nearest...)
	s.replay(&s.other, from, frame, nil)
	return s.other
}

func (s *store) size() int {
	const sliceSize, changeSize = 24, 56
	lists := cap(s.newest) + cap(s.hashed) + cap(s.other) + cap(s.free)
	return s.allocated*s.chunkSize + lists*sliceSize + len(s.changes.slots)*changeSize + len(s.frames.slots)*8 + s.tree.Size()
}
