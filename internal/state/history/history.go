// Package history keeps the snapshots of a run of frames, and hashes them.
//
// The newest frame's canonical bytes are kept whole, and an earlier frame as the chunks that the next
// one overwrote. They are found by comparing, and a hash is computed from those chunks alone.
//
// What a call costs depends on the size of the state and on how far it reaches, never on how many
// frames are kept. Once the run has been at its longest and busiest, nothing allocates. Asking for a
// frame that is not kept panics.
package history

import (
	"math"
	"slices"

	"github.com/framelock-go/framelock/internal/state/plan"
	"github.com/framelock-go/framelock/snapshot"
)

// keptTargets is how many structs a History keeps slice memory for.
const keptTargets = 8

// History is the snapshots of the frames from Oldest to Newest.
type History[S any] struct {
	codec   *plan.Typed[S]
	store   store
	pieces  plan.Pieces
	targets []*target[S]
}

// target is a struct that has been restored, with the memory of its slices.
type target[S any] struct {
	state  *S
	memory plan.Memory
}

// New returns a history that keeps the state as the given frame.
func New[S any](codec *plan.Typed[S], state *S, frame int64) *History[S] {
	h := &History[S]{codec: codec}
	longest, fixed := codec.FixedSize()
	if !fixed {
		longest = math.MaxInt
	}
	h.store.start(frame, longest, codec.Split(state, &h.pieces))
	return h
}

// Oldest returns the first frame that is kept.
func (h *History[S]) Oldest() int64 { return h.store.oldest }

// Newest returns the last frame that is kept.
func (h *History[S]) Newest() int64 { return h.store.newest() }

// Size returns the bytes held, besides the slices of the structs that were restored.
func (h *History[S]) Size() int { return h.store.held() + h.pieces.Size() }

// Save keeps the state as the frame after Newest.
func (h *History[S]) Save(state *S) {
	if view, ok := h.codec.View(state); ok {
		h.store.saveWhole(view)
	} else {
		h.store.save(h.codec.Split(state, &h.pieces))
	}
}

// Rewind forgets the frames after this one, and restores it into the state, which must hold Newest:
// what those frames did not change need not be written.
func (h *History[S]) Rewind(frame int64, state *S) {
	view, flat := h.codec.View(state)
	if h.store.rewind(frame, view); !flat {
		h.Load(frame, state)
	}
}

// Release forgets the frames before this one, if there are any. It always keeps Newest.
func (h *History[S]) Release(frame int64) {
	if frame = min(frame, h.Newest()); frame > h.Oldest() {
		h.store.release(frame)
	}
}

// Hash returns the BLAKE3 hash of a frame's canonical bytes. It is cheapest near the last one hashed.
func (h *History[S]) Hash(frame int64) snapshot.Hash { return h.store.hash(frame) }

// Append appends a frame's canonical bytes.
func (h *History[S]) Append(dst []byte, frame int64) []byte { return h.store.append(dst, frame) }

// Load restores a frame into a struct. The slices that an earlier Load or Rewind gave to that
// struct are overwritten.
func (h *History[S]) Load(frame int64, into *S) {
	if view, ok := h.codec.View(into); ok {
		h.Append(view[:0], frame)
		return
	}
	data := h.pieces.Buffer()
	*data = h.Append((*data)[:0], frame)
	h.codec.Restore(into, *data, h.memoryOf(into))
}

func (h *History[S]) memoryOf(state *S) *plan.Memory {
	for _, t := range h.targets {
		if t.state == state {
			return &t.memory
		}
	}
	if len(h.targets) == keptTargets {
		h.targets = slices.Delete(h.targets, 0, 1)
	}
	h.targets = append(h.targets, &target[S]{state: state})
	return &h.targets[len(h.targets)-1].memory
}
