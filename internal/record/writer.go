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

const (
	// fullBlock is the size at which a block of frames is written without waiting for Flush.
	fullBlock = 64 << 10

	// A block of frames is compressed if its size is between these. A shorter one would gain nothing,
	// and a longer one would cost the game a frame.
	minPacked, maxPacked = 400, 256 << 10
)

// Writer writes one replay: a key frame first, End last. Each Write that it makes holds whole
// blocks. After an error it writes no more, and Err has the cause.
type Writer struct {
	// KeyFrameEvery, if positive, is the frames between two key frames, whatever their size.
	KeyFrameEvery int
	// Hurried says that a match is running already, so there is no time to compress a large first state.
	Hurried bool

	out        io.Writer
	err        error
	stateLimit int

	buf  []byte // whole blocks, then the open one
	open int    // where the open block starts; -1 if there is none

	frame           int64
	tickRate        int
	previous, delta []byte // the cells of the open block's last row, and their change
	items           []ledger.Item
	deflater        deflater // for frames
	keys            keyFrames
}

// NewWriter starts a replay. The header goes out with the first key frame.
func NewWriter(out io.Writer, header Header) *Writer { return newWriter(out, ReplayFile, &header) }

func newWriter(out io.Writer, kind Kind, header *Header) *Writer {
	w := &Writer{out: out, buf: appendSignature(nil, kind), open: -1, tickRate: max(header.TickRate, 1)}
	w.err, w.stateLimit = header.Check(), stateLimit(header.State)
	w.begin(headerBlock)
	w.buf = header.append(w.buf)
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
	if w.buf[w.open] == framesBlock {
		w.packFrames()
	}
	block := w.buf[w.open:]
	w.limit("a block", len(block)-prefixSize, MaxBlock)
	seal(block)
	w.open = -1
}

// packFrames compresses the open block of frames, if that makes it smaller.
func (w *Writer) packFrames() {
	start := w.open + prefixSize
	size := len(w.buf) - start
	if size < minPacked || size > maxPacked {
		return
	}
	packed := w.deflater.pack(w.buf[start:])
	if len(packed)+binary.MaxVarintLen32 >= size {
		return
	}
	w.buf[w.open] = packedBlock
	w.buf = append(field.AppendCount(w.buf[:start], size), packed...)
	for (len(w.buf)-start)*maxPacking < size {
		w.buf = append(w.buf, 0)
	}
}

// limit fails the writer on what a reader would refuse.
func (w *Writer) limit(what string, size, most int) {
	if size > most && w.err == nil {
		w.err = fmt.Errorf("at frame %d, %s is %d bytes, over the limit of %d", w.frame, what, size, most)
	}
}

// Frame adds the next row, and if hashed is true the hash of the state that it led to.
func (w *Writer) Frame(row *ledger.Row, hash snapshot.Hash, hashed bool) {
	if w.open < 0 {
		w.begin(framesBlock)
		w.buf = field.AppendCount(w.buf, w.frame)
		w.previous = append(w.previous[:0], make([]byte, len(row.Cells))...)
	}
	flags := len(w.buf)
	w.buf = append(w.buf, 0)
	if w.appendCells(row.Cells) {
		w.buf[flags] |= hasCells
	}
	if w.appendItems(row.Items) {
		w.buf[flags] |= hasItems
	}
	if hashed {
		w.buf[flags] |= hasHash
		w.buf = append(w.buf, hash[:shortHashSize]...)
	}
	w.frame++
	if w.keys.pending {
		w.continueKeyFrame()
	}
	if len(w.buf) >= fullBlock {
		w.Flush()
	}
}

func (w *Writer) appendCells(cells []byte) (changed bool) {
	if bytes.Equal(cells, w.previous) {
		return false
	}
	w.delta = append(w.delta[:0], cells...)
	subtle.XORBytes(w.delta, w.delta, w.previous)
	w.buf = field.AppendSparse(w.buf, w.delta)
	copy(w.previous, cells)
	return true
}

func (w *Writer) appendItems(items []ledger.Item) (some bool) {
	w.items = slices.DeleteFunc(append(w.items[:0], items...), ofProtocol)
	if len(w.items) == 0 {
		return false
	}
	w.buf = field.AppendCount(w.buf, len(w.items))
	for _, item := range w.items {
		w.buf = field.AppendBytes(field.AppendCount(field.AppendCount(w.buf, item.Kind), item.Player), item.Body)
		if rate := rateOf(item); rate > 0 {
			w.tickRate = rate
		}
	}
	return true
}

// ofProtocol reports whether an item concerns the peers alone. A player's absence shows in the cells.
func ofProtocol(item ledger.Item) bool {
	return item.Kind != ledger.Arrival && item.Kind != ledger.Rate && item.Kind < ledger.Command
}

// Repair notes that a peer took another's state. If the peer is the one that records, state is that
// state and frame is the newest; otherwise state is nil.
func (w *Writer) Repair(frame int64, peer match.Peer, state []byte) {
	w.settleKeyFrame()
	w.limit("the state", len(state), w.stateLimit)
	w.begin(repairBlock)
	w.buf = appendPeer(field.AppendCount(w.buf, frame), peer)
	w.appendOptionalState(state)
	w.Flush()
}

// End closes the replay with the newest state's hash, and whether the match finished there.
func (w *Writer) End(finished bool, hash snapshot.Hash) {
	w.settleKeyFrame()
	w.begin(endBlock)
	w.buf = append(field.AppendBool(field.AppendCount(w.buf, w.frame), finished), hash[:]...)
	w.Flush()
}

// Flush writes what has been added so far.
func (w *Writer) Flush() {
	w.finish()
	if w.err == nil && len(w.buf) > 0 {
		n, err := w.out.Write(w.buf)
		if err == nil && n < len(w.buf) {
			err = io.ErrShortWrite
		}
		if err != nil {
			w.err = fmt.Errorf("writing stopped at frame %d: %w", w.frame, err)
		}
	}
	w.buf = w.buf[:0]
}

// Err returns the error that stopped the writer, or nil.
func (w *Writer) Err() error {
	if w.err == nil {
		return nil
	}
	return fmt.Errorf("replay: %w", w.err)
}

func appendPeer(dst []byte, peer match.Peer) []byte { return field.AppendCount(dst, int64(peer)) }

func appendPeers(dst []byte, peers []match.Peer) []byte {
	dst = field.AppendCount(dst, len(peers))
	for _, peer := range peers {
		dst = appendPeer(dst, peer)
	}
	return dst
}
