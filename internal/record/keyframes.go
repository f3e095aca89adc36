package record

import "github.com/framelock-go/framelock/internal/ledger/field"

const (
	// KeyInterval is the frames between two key frames of a small state, unless a setting says
	// otherwise.
	KeyInterval = 600

	// keyBytesPerSecond is what key frames may add to a replay: 15 MB an hour. Large ones lie further
	// apart, and a seek steps more.
	keyBytesPerSecond = 4 << 10

	// keySlice is how much of a state is compressed with one frame.
	keySlice = 32 << 10

	// smallState is the size below which DEFLATE's tables take more than it saves.
	smallState = 512
)

// keyFrames is the part of a Writer that spaces and compresses states. The writer runs inside Update
// and has no goroutine, so a large state is compressed a slice at a time, over the frames that follow
// it. Its block comes after theirs, and a mark holds its place.
type keyFrames struct {
	begun bool  // there has been one
	frame int64 // of the newest
	size  int   // of the newest, as stored

	pending  bool // the newest has only its mark so far
	state    []byte
	packed   int // how much of state the deflater has
	deflater deflater
}

// WantsKeyFrame reports whether KeyFrame must come before the next Frame.
func (w *Writer) WantsKeyFrame() bool {
	since := w.frame - w.keys.frame
	if w.KeyFrameEvery > 0 {
		return since >= int64(w.KeyFrameEvery)
	}
	// A match that runs faster than 60 frames a second is no slower to seek in for it.
	earned := since * keyBytesPerSecond / int64(min(w.tickRate, 60))
	return !w.keys.pending && since >= KeyInterval && earned >= int64(w.keys.size)
}

// HasKeyFrame reports whether KeyFrame has been given the newest state.
func (w *Writer) HasKeyFrame() bool { return w.frame == w.keys.frame }

// KeyFrame stores the newest state. The first one says at which frame the replay starts, and is
// compressed at once, while the match is still loading. A later one that WantsKeyFrame did not ask for,
// such as the last, may have no frames after it to share the work, and is stored in the quick way.
func (w *Writer) KeyFrame(frame int64, state []byte) {
	k := &w.keys
	first, asked := !k.begun, frame == w.frame && w.WantsKeyFrame()
	w.settleKeyFrame()
	w.frame, k.frame, k.begun = frame, frame, true
	w.limit("the state", len(state), w.stateLimit)
	if w.err != nil {
		return
	}
	if first || !asked || len(state) <= keySlice {
		w.beginKeyFrame()
		w.appendState(state, first && !w.Hurried)
		w.endKeyFrame()
		return
	}
	w.begin(markBlock)
	w.buf = field.AppendCount(w.buf, frame)
	w.finish()
	k.pending, k.state, k.packed = true, append(k.state[:0], state...), 0
	k.deflater.begin()
}

// continueKeyFrame compresses one more slice of a pending state, and after the last writes its block.
func (w *Writer) continueKeyFrame() {
	k := &w.keys
	slice := keySlice
	if w.KeyFrameEvery > 0 {
		slice = max(slice, len(k.state)/w.KeyFrameEvery+1) // it must be done before the next
	}
	slice = min(slice, len(k.state)-k.packed)
	k.deflater.add(k.state[k.packed:][:slice])
	k.packed += slice
	if k.packed == len(k.state) {
		w.beginKeyFrame()
		w.buf = appendDeflatedState(w.buf, len(k.state), k.deflater.end())
		w.endKeyFrame()
	}
}

// settleKeyFrame writes a pending state at once, for a block that cannot come before it.
func (w *Writer) settleKeyFrame() {
	if w.keys.pending {
		w.beginKeyFrame()
		w.buf = appendSparseState(w.buf, w.keys.state)
		w.endKeyFrame()
	}
}

func (w *Writer) beginKeyFrame() {
	w.begin(keyBlock)
	w.buf = field.AppendCount(w.buf, w.keys.frame)
}

func (w *Writer) endKeyFrame() {
	w.keys.pending, w.keys.size = false, len(w.buf)-w.open
	w.Flush()
}

// appendState ends the open block with a state, in the smaller of the two ways. It tries DEFLATE on a
// large one only if there is time for that.
func (w *Writer) appendState(state []byte, unhurried bool) {
	start := len(w.buf)
	w.buf = appendSparseState(w.buf, state)
	if len(state) < smallState || len(state) > keySlice && !unhurried {
		return
	}
	if packed := w.keys.deflater.pack(state); len(packed) < len(w.buf)-start {
		w.buf = appendDeflatedState(w.buf[:start], len(state), packed)
	}
}

// appendOptionalState tells nil from a state of no bytes.
func (w *Writer) appendOptionalState(state []byte) {
	w.buf = field.AppendBool(w.buf, state != nil)
	if state != nil {
		w.appendState(state, false)
	}
}
