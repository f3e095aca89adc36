// Package history keeps the snapshots of a run of frames, and hashes them.
//
// The newest frame's hashed bytes are kept whole, and an earlier frame as the chunks that the next
// one overwrote. They are found by comparing, and a hash is computed from those chunks alone. Those bytes
// are all of a plain state's snapshot, and each of its large slices is kept and hashed as a part of its
// own. A graph has one part, and an image beside it, of its objects where they lie.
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

// History is the snapshots of the frames from Oldest to Newest, less those that Thin has taken.
type History[S any] struct {
	parts parts
	path  path[S]
}

// path carries one kind of state to and from its parts. Its methods are those of [History].
type path[S any] interface {
	Save(state *S) error
	Rewind(frame int64, state *S) error
	Release(frame int64, pin bool)
	Append(dst []byte, frame int64) []byte
	Copy(frame int64, into *codec.Instance[S], shareLeftOut bool) error
	Size() int
}

// New returns a history that keeps the state as the given frame.
func New[S any](c *codec.Codec[S], state *S, frame int64) (*History[S], error) {
	h := new(History[S])
	if c.Plain != nil {
		h.path = &plainPath[S]{codec: c.Plain, parts: &h.parts}
	} else {
		h.path = &graphPath[S]{codec: c.Graph, parts: &h.parts}
	}
	longest, fixed := c.FixedSize()
	if !fixed {
		longest = math.MaxInt
	}
	h.parts.start(frame, longest)
	return h, h.Save(state)
}

// Oldest returns the first frame that is kept.
func (h *History[S]) Oldest() int64 {
	if pin := &h.parts.first.pin; pin.held {
		return pin.frame
	}
	return h.parts.first.oldest
}

// Keeps reports whether a frame is kept.
func (h *History[S]) Keeps(frame int64) bool {
	return frame == h.Oldest() || h.parts.first.oldest <= frame && frame <= h.Newest()
}

// Newest returns the last frame that is kept.
func (h *History[S]) Newest() int64 { return h.parts.first.newest() }

// Size returns the bytes held, besides the slices of the structs that were restored.
func (h *History[S]) Size() int { return h.parts.held() + h.path.Size() }

// Save keeps the state as the frame after Newest. On an error, it keeps nothing.
func (h *History[S]) Save(state *S) error { return h.path.Save(state) }

// Rewind forgets the frames after this one, and restores it into the state, which must be the one that
// was saved and hold Newest: what those frames did not change need not be written.
func (h *History[S]) Rewind(frame int64, state *S) error { return h.path.Rewind(frame, state) }

// Release forgets the frames before this one, if there are any. It always keeps Newest.
func (h *History[S]) Release(frame int64) {
	frame = min(frame, h.Newest())
	if frame > h.Oldest() {
		h.path.Release(max(frame, h.parts.first.oldest), false)
	}
}

// Thin is Release, except that it keeps Oldest. That frame can then be read, but not hashed or rewound to.
func (h *History[S]) Thin(frame int64) {
	frame = min(frame, h.Newest())
	if frame > h.parts.first.oldest {
		h.path.Release(frame, true)
	}
}

// Hash returns the hash of a frame that peers compare, as codec.Type.PartsHash does. It is cheapest
// near the last one hashed.
func (h *History[S]) Hash(frame int64) snapshot.Hash { return h.parts.hash(frame) }

// PlainHash returns the hash of a frame that files hold, as codec.Type.Hash does.
func (h *History[S]) PlainHash(frame int64) snapshot.Hash { return h.parts.plainHash(frame) }

// Append appends a frame's canonical bytes.
func (h *History[S]) Append(dst []byte, frame int64) []byte { return h.path.Append(dst, frame) }

// Copy makes another state a deep copy of a frame. The memory that an earlier Copy gave to that state
// may be overwritten. shareLeftOut is as in graph.Codec.Copy.
func (h *History[S]) Copy(frame int64, into *codec.Instance[S], shareLeftOut bool) error {
	return h.path.Copy(frame, into, shareLeftOut)
}
