package history

import (
	"sort"

	"github.com/framelock-go/framelock/internal/state/digest"
)

// whole hashes frames of several parts as one run of bytes, as a replay needs them. A part that lies
// where it did at the last hash costs only its changed pages.
type whole struct {
	tree   digest.Tree
	spans  []span
	joined []byte
}

// span is where a part lay in the frame that was hashed last.
type span struct {
	store    *store
	from, to int
	clock    int64
}

func (w *whole) hash(first *store, frame int64) [32]byte {
	w.tree.Lean = true
	count, size := 0, 0
	for s := first; s != nil; s, count = s.mark(frame).next, count+1 {
		if count == len(w.spans) {
			w.spans = append(w.spans, span{})
		}
		m, old := s.mark(frame), w.spans[count]
		now := span{s, size, size + m.size, m.clock}
		for at := now.from; at < now.to; at += pageSize {
			end := min(now.to, at+pageSize)
			if old.store != s || old.from != now.from || old.to < end || s.differs((at-now.from)/pageSize, m, old.clock) {
				w.change(at, end)
			}
		}
		s.look(frame)
		w.spans[count], size = now, now.to
	}
	w.spans = w.spans[:count]
	return w.tree.Sum(w, size)
}

// change tells the tree of the bytes between two offsets.
func (w *whole) change(from, to int) {
	for group := from / pageSize; group*pageSize < to; group++ {
		start := group * pageSize
		w.tree.Change(group, uint16(chunksIn(max(from, start)-start, min(to-start, pageSize))))
	}
}

// Bytes implements digest.Source.
func (w *whole) Bytes(from, to int) []byte {
	if w.joined == nil {
		w.joined = make([]byte, pageSize)
	}
	data := w.joined[:0]
	for i := sort.Search(len(w.spans), func(i int) bool { return w.spans[i].to > from }); from < to; i++ {
		for s := &w.spans[i]; from < min(to, s.to); {
			at := from - s.from
			start := at &^ (chunkSize - 1)
			end := min(min(to, s.to)-s.from, at&^(pageSize-1)+pageSize)
			data = append(data, s.store.past.Bytes(start, end)[at-start:]...)
			from += end - at
		}
	}
	return data
}
