package digest

import "lukechampine.com/blake3/guts"

const (
	blockSize   = guts.BlockSize
	chunkBlocks = ChunkSize / blockSize
)

// leaf remembers its way through one chunk. A chunk's blocks are hashed one after another, so only
// those from the first changed one on need hashing again.
type leaf struct {
	done   int // the blocks that are remembered
	bytes  [ChunkSize]byte
	values [(chunkBlocks + 1) * 8]uint32 // 8 words before each block; Compress writes 16
}

// compress computes the chunk with this index.
func (l *leaf) compress(out *words, chunk []byte, index uint64, flags uint32) {
	last, block := max(0, len(chunk)-1)/blockSize, 0
	for end := min(l.done, last); block < end && sameBlock(l.bytes[block*blockSize:], chunk[block*blockSize:]); {
		block++
	}
	var start uint32
	if block == 0 {
		start = guts.FlagChunkStart
		*(*[8]uint32)(l.values[:]) = guts.IV
	}
	copy(l.bytes[block*blockSize:], chunk[block*blockSize:])
	for l.done = last; block < last; block++ {
		data := guts.PadBlock(chunk[block*blockSize:][:blockSize])
		guts.Compress((*words)(l.values[8*block+8:]), (*[8]uint32)(l.values[8*block:]), &data, index, blockSize, start)
		start = 0
	}
	rest := chunk[last*blockSize:]
	data := guts.PadBlock(rest)
	guts.Compress(out, (*[8]uint32)(l.values[8*last:]), &data, index, uint32(len(rest)), start|guts.FlagChunkEnd|flags)
}

func sameBlock(a, b []byte) bool { return string(a[:blockSize]) == string(b[:blockSize]) }
