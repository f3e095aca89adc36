package record

import (
	"bytes"
	"crypto/subtle"
	"encoding/binary"
	"fmt"
	"io"
	"slices"

	"github.com/framelock-go/framelock/internal/ledger"
	"github.com/framelock-go/framelock/internal/ledger/field"
	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/snapshot"
)

// fullBlock is the size at which a block of frames is written without waiting for Flush.
const fullBlock = 64 << 10

// Writer writes one replay: a key frame first, End last. Each Write that it makes holds whole
// blocks. After an error it writes no more, and Err has the cause.
type Writer struct {
	out io.Writer
	err error

	buf  []byte // whole blocks, then the open one
	open int    // where the open block starts; -1 if there is none

	frame, keyFrame int64
	previous, delta []byte // the cells of the open block's last row, and their change
	items           []ledger.Item
}

// NewWriter starts a replay. The header goes out with the first key frame.
func NewWriter(out io.Writer, header Header) *Writer { return newWriter(out, replaySignature, &header) }

func newWriter(out io.Writer, signature string, header *Header) *Writer {
	w := &Writer{out: out, buf: appendSignature(nil, signature), open: -1}
	w.begin(headerBlock)
	w.buf = header.append(w.buf)
	w.limit("the header", len(w.buf)-w.open-prefixSize, maxHeader)
	w.finish()
	return w
}

// begin opens a block, and finishes the one before.
func (w *Writer) begin(kind byte) {
	w.finish()
	w.open = len(w.buf)
	w.buf = append(w.buf, make([]byte, prefixSize)...)
	w.buf[w.open] = kind
}

func (w *Writer) finish() {
	if w.open < 0 {
		return
	}
	block := w.buf[w.open:]
	w.limit("a block", len(block)-prefixSize, MaxBlock)
	seal(block)
	w.open = -1
}

// limit fails the writer on what a reader would refuse.
func (w *Writer) limit(what string, size, most int) {
	if size > most && w.err == nil {
		w.err = fmt.Errorf("replay: at frame %d, %s is %d bytes, over the limit of %d", w.frame, what, size, most)
	}
}

// KeyFrame writes the newest state. The first one says at which frame the replay starts.
func (w *Writer) KeyFrame(frame int64, state []byte) {
	w.frame, w.keyFrame = frame, frame
	w.limit("the state", len(state), match.MaxState)
	w.begin(keyBlock)
	w.buf = appendState(field.AppendCount(w.buf, frame), state)
	w.Flush()
}

// WantsKeyFrame reports whether KeyFrame must come before the next Frame.
func (w *Writer) WantsKeyFrame() bool { return w.frame-w.keyFrame >= KeyInterval }

// HasKeyFrame reports whether the newest state has been written.
func (w *Writer) HasKeyFrame() bool { return w.frame == w.keyFrame }

// Frame adds the next row, and if hashed is true the hash of the state that it led to.
func (w *Writer) Frame(row *ledger.Row, hash snapshot.Hash, hashed bool) {
	if w.open < 0 {
		w.begin(framesBlock)
		w.buf = field.AppendCount(w.buf, w.frame)
		w.previous = append(w.previous[:0], make([]byte, len(row.Cells))...)
	}
	flags := len(w.buf)
	w.buf = append(w.buf, 0)
	if !bytes.Equal(row.Cells, w.previous) {
		w.buf[flags] |= hasCells
		w.delta = append(w.delta[:0], row.Cells...)
		subtle.XORBytes(w.delta, w.delta, w.previous)
		w.buf = field.AppendSparse(w.buf, w.delta)
		copy(w.previous, row.Cells)
	}
	if w.items = slices.DeleteFunc(append(w.items[:0], row.Items...), ofProtocol); len(w.items) > 0 {
		w.buf[flags] |= hasItems
		w.buf = field.AppendCount(w.buf, len(w.items))
		for _, item := range w.items {
			w.buf = field.AppendBytes(field.AppendCount(field.AppendCount(w.buf, item.Kind), item.Player), item.Body)
		}
	}
	if hashed {
		w.buf[flags] |= hasHash
		w.buf = binary.LittleEndian.AppendUint32(w.buf, ShortHash(hash))
	}
	if w.frame++; len(w.buf) >= fullBlock {
		w.Flush()
	}
}

// ofProtocol reports whether an item concerns the peers alone. A player's absence shows in the cells.
func ofProtocol(item ledger.Item) bool {
	return item.Kind != ledger.Arrival && item.Kind != ledger.Rate && item.Kind < ledger.Command
}

// Repair notes that a peer took another's state. If the peer is the one that records, state is that
// state and frame is the newest; otherwise state is nil.
func (w *Writer) Repair(frame int64, peer match.Peer, state []byte) {
	w.limit("the state", len(state), match.MaxState)
	w.begin(repairBlock)
	w.buf = appendOptionalState(appendPeer(field.AppendCount(w.buf, frame), peer), state)
	w.Flush()
}

// End closes the replay with the newest state's hash, and whether the match finished there.
func (w *Writer) End(finished bool, hash snapshot.Hash) {
	w.begin(endBlock)
	w.buf = append(field.AppendBool(field.AppendCount(w.buf, w.frame), finished), hash[:]...)
	w.Flush()
}

// Flush writes what has been added so far.
func (w *Writer) Flush() {
	if w.finish(); w.err == nil && len(w.buf) > 0 {
		n, err := w.out.Write(w.buf)
		if err == nil && n < len(w.buf) {
			err = io.ErrShortWrite
		}
		if err != nil {
			w.err = fmt.Errorf("replay: recording stopped at frame %d: %w", w.frame, err)
		}
	}
	w.buf = w.buf[:0]
}

// Err returns the error that stopped the writer, or nil.
func (w *Writer) Err() error { return w.err }

func appendPeer(dst []byte, peer match.Peer) []byte { return field.AppendCount(dst, int64(peer)) }
