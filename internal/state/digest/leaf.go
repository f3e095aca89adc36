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
	blocks [chunkBlocks - 1][blockSize]byte
	after  [chunkBlocks - 1]words
}

// compress computes the chunk with this index.
func (l *leaf) compress(out *words, chunk []byte, index uint64, flags uint32) {
	block, value, start := 0, &guts.IV, uint32(guts.FlagChunkStart)
	for ; len(chunk) > blockSize; block, chunk = block+1, chunk[blockSize:] {
		old, now, after := &l.blocks[block], (*[blockSize]byte)(chunk), &l.after[block]
		if block >= l.done || *old != *now {
			*old, l.done = *now, block+1
			data := guts.PadBlock(now[:])
			guts.Compress(after, value, &data, index, blockSize, start)
		}
		value, start = (*[8]uint32)(after[:]), 0
	}
	data := guts.PadBlock(chunk)
	guts.Compress(out, value, &data, index, uint32(len(chunk)), start|guts.FlagChunkEnd|flags)
}
