// Package record is the file format of replays and desync reports, which docs/formats.md specifies.
// It needs no game code: a file carries the layouts of its own bytes.
//
// A file is a signature and then blocks, each with its own checksums. Nothing points forward and
// nothing is rewritten, so a file that is cut anywhere is good up to its last whole block.
package record

import (
	"encoding/binary"
	"hash/crc32"
	"slices"

	"github.com/framelock-go/framelock/internal/ledger/field"
	"github.com/framelock-go/framelock/internal/state/plan"
	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/snapshot"
)

const (
	// Version is the format that this package writes and reads.
	Version = 1

	// KeyInterval is the most frames between two key frames, and so the most steps in a seek.
	KeyInterval = 600

	// MaxBlock is the longest body of a block: room for a state of match.MaxState without zeros.
	MaxBlock = match.MaxState + match.MaxState/4

	// maxHeader is the longest body of a header, whose layouts take far more memory than text.
	maxHeader = 2 << 20

	// maxItems is the most items in one frame: twice what the engine lets a full match send.
	maxItems = 1 << 16
)

// Each signature is followed by the version, in two bytes.
const (
	replaySignature = "framelock replay\n"
	reportSignature = "framelock report\n"
	signatureSize   = len(replaySignature) + 2
)

// The kinds of block.
const (
	headerBlock = 'H'
	keyBlock    = 'K'
	framesBlock = 'F'
	repairBlock = 'R'
	desyncBlock = 'D'
	sideBlock   = 'S'
	endBlock    = 'E'
)

// A block's prefix is its kind, its body's length, its body's checksum, and a checksum of those
// three. Without the last, a damaged length would pass for a cut.
const prefixSize = 1 + 4 + 4 + 4

// The bits of the byte that opens a frame.
const (
	hasCells = 1 << iota
	hasItems
	hasHash
)

// ShortHash returns the part of a state's hash that a replay keeps for each frame.
func ShortHash(hash snapshot.Hash) uint32 { return binary.LittleEndian.Uint32(hash[:]) }

func appendSignature(dst []byte, signature string) []byte {
	return binary.LittleEndian.AppendUint16(append(dst, signature...), Version)
}

// seal fills in the prefix of a block whose kind and body are in place.
func seal(block []byte) {
	body := block[prefixSize:]
	binary.LittleEndian.PutUint32(block[1:], uint32(len(body)))
	binary.LittleEndian.PutUint32(block[5:], crc32.ChecksumIEEE(body))
	binary.LittleEndian.PutUint32(block[9:], crc32.ChecksumIEEE(block[:9]))
}

// appendState leaves out the zeros, which are most of a state with pools or fixed-point numbers.
// A real compressor would cost the game a frame at each key frame.
func appendState(dst, state []byte) []byte {
	return field.AppendSparse(field.AppendCount(dst, len(state)), state)
}

// readState expands what appendState wrote, and holds it against its layout.
func readState(r *field.Reader, layout plan.Layout, dst []byte) []byte {
	size := r.Int(match.MaxState)
	state := slices.Grow(dst[:0], size+1)[:size] // not nil, even for a state of no bytes
	if r.Sparse(state); r.OK() && layout.Check(state) != nil {
		r.Fail()
	}
	return state
}

// appendOptionalState tells nil from a state of no bytes.
func appendOptionalState(dst, state []byte) []byte {
	if dst = field.AppendBool(dst, state != nil); state == nil {
		return dst
	}
	return appendState(dst, state)
}
