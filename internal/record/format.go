// Package record is the file format of replays, desync reports and saves, which docs/formats.md
// specifies. Reading needs no game code: a file carries the layouts of its own bytes.
//
// A file is a signature and then blocks, each with its own checksums. Nothing points forward and
// nothing is rewritten, so a file that is cut anywhere is good up to its last whole block.
package record

import (
	"encoding/binary"
	"errors"
	"hash/crc32"

	"github.com/framelock-go/framelock/snapshot"
)

// What can be wrong with a file. Packages replay and save document them.
var (
	ErrNotReplay = errors.New("not a framelock replay, report or save")
	ErrNotSave   = errors.New("not a framelock save")
	ErrVersion   = errors.New("another version of the format")
	ErrDamaged   = errors.New("the file is damaged")
	ErrCut       = errors.New("the file is cut")
	ErrGame      = errors.New("another game")
	ErrLayout    = errors.New("another layout")
)

// Kind is what a file is for.
type Kind int

// The kinds of file.
const (
	ReplayFile Kind = iota
	ReportFile
	SaveFile
)

// kinds has each kind's signature, and the newest version of its format, which follows in two bytes.
var kinds = [...]struct {
	name, signature string
	version         uint16
}{
	ReplayFile: {"replay", "framelock replay\n", 2},
	ReportFile: {"desync report", "framelock report\n", 2},
	SaveFile:   {"save", "framelock save\n", 1},
}

func (k Kind) String() string { return kinds[k].name }

// The kinds of block. A reader passes over one whose kind is a small letter that it does not know, so
// a later release can add those without a new version.
const (
	headerBlock  = 'H'
	keyBlock     = 'K'
	markBlock    = 'M' // the place of a key frame whose block comes later
	framesBlock  = 'F'
	packedBlock  = 'Z' // frames, compressed
	repairBlock  = 'R'
	desyncBlock  = 'D'
	sideBlock    = 'S'
	playersBlock = 'P'
	endBlock     = 'E'
	stallsBlock  = 's'
)

func isOptional(kind byte) bool { return 'a' <= kind && kind <= 'z' }

// A block's prefix is its kind, its body's length, its body's checksum, and a checksum of those
// three. Without the last, a damaged length would pass for a cut.
const prefixSize = 1 + 4 + 4 + 4

// The bits of the byte that opens a frame.
const (
	hasCells = 1 << iota
	hasItems
	hasHash
)

// shortHashSize is how much of each frame's hash a replay keeps. It is most of a frame's bytes, and
// cannot be compressed. Three miss one difference in 16 million, and then only until the next frame.
const shortHashSize = 3

// ShortHash returns the part of a state's hash that a replay keeps for each frame.
func ShortHash(hash snapshot.Hash) uint32 {
	return uint32(hash[0]) | uint32(hash[1])<<8 | uint32(hash[2])<<16
}

func appendSignature(dst []byte, kind Kind) []byte {
	return binary.LittleEndian.AppendUint16(append(dst, kinds[kind].signature...), kinds[kind].version)
}

// seal fills in the prefix of a block whose kind and body are in place.
func seal(block []byte) {
	body := block[prefixSize:]
	binary.LittleEndian.PutUint32(block[1:], uint32(len(body)))
	binary.LittleEndian.PutUint32(block[5:], crc32.ChecksumIEEE(body))
	binary.LittleEndian.PutUint32(block[9:], crc32.ChecksumIEEE(block[:9]))
}
