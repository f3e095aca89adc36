// Package history keeps the snapshots of a run of frames, and hashes them.
//
// The newest frame's hashed bytes are kept whole, and an earlier frame as the chunks that the next
// one overwrote. They are found by comparing, and a hash is computed from those chunks alone. Those bytes
// are all of a plain state's snapshot. A graph has an image beside them, of its objects where they lie.
//
// What a call costs depends on the size of the state and on how far it reaches, never on how many
// frames are kept. Once the run has been at its longest and busiest, nothing allocates for a plain
// state. Asking for a frame that is not kept panics.
package history

import (
	"math"

	"github.com/framelock-go/framelock/internal/state/codec"
	"github.com/framelock-go/framelock/snapshot"
)

// History is the snapshots of the frames from Oldest to Newest.
type History[S any] struct {
	store store
	path  path[S]
}

// path carries one kind of state to and from a store. Its methods are those of [History].
type path[S any] interface {
	Save(state *S) error
	Rewind(frame int64, state *S) error
	Release(frame int64)
	Append(dst []byte, frame int64) []byte
	Copy(frame int64, into *codec.Instance[S], shareLeftOut bool) error
	Size() int
}

// New returns a history that keeps the state as the given frame.
func New[S any](c *codec.Codec[S], state *S, frame int64) (*History[S], error) {
	h := new(History[S])
	if c.Plain != nil {
		h.path = &plainPath[S]{codec: c.Plain, store: &h.store}
	} else {
		h.path = &graphPath[S]{codec: c.Graph, store: &h.store}
	}
	longest, fixed := c.FixedSize()
	if !fixed {
		longest = math.MaxInt
	}
	h.store.start(frame, longest)
	return h, h.Save(state)
}

// Oldest returns the first frame that is kept.
func (h *History[S]) Oldest() int64 { return h.store.oldest }

// Newest returns the last frame that is kept.
func (h *History[S]) Newest() int64 { return h.store.newest() }

// Size returns the bytes held, besides the slices of the structs that were restored.
func (h *History[S]) Size() int { return h.store.held() + h.path.Size() }

// Save keeps the state as the frame after Newest. On an error, it keeps nothing.
func (h *History[S]) Save(state *S) error { return h.path.Save(state) }

// Rewind forgets the frames after this one, and restores it into the state, which must be the one that
// was saved and hold Newest: what those frames did not change need not be written.
func (h *History[S]) Rewind(frame int64, state *S) error { return h.path.Rewind(frame, state) }

// Release forgets the frames before this one, if there are any. It always keeps Newest.
func (h *History[S]) Release(frame int64) {
	frame = min(frame, h.Newest())
	if frame > h.Oldest() {
		h.path.Release(frame)
	}
}

// Hash returns a frame's hash. It is cheapest near the last one hashed.
func (h *History[S]) Hash(frame int64) snapshot.Hash { return h.store.hash(frame) }

// Append appends a frame's canonical bytes.
func (h *History[S]) Append(dst []byte, frame int64) []byte { return h.path.Append(dst, frame) }

// Copy makes another state a deep copy of a frame. The memory that an earlier Copy gave to that state
// may be overwritten. shareLeftOut is as in graph.Codec.Copy.
func (h *History[S]) Copy(frame int64, into *codec.Instance[S], shareLeftOut bool) error {
	return h.path.Copy(frame, into, shareLeftOut)
}
