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
	blocks [chunkBlocks - 1][16]uint32
	values [(chunkBlocks + 1) * 8]uint32 // 8 words before each block; Compress writes 16
}

// node returns the node of the chunk with this index.
func (l *leaf) node(chunk []byte, index uint64) guts.Node {
	last, block := max(0, len(chunk)-1)/blockSize, 0
	for block < min(l.done, last) && l.blocks[block] == guts.PadBlock(chunk[block*blockSize:][:blockSize]) {
		block++
	}
	for i := block; i < last; i++ {
		l.blocks[i] = guts.PadBlock(chunk[i*blockSize:][:blockSize])
	}
	var flags uint32
	if block == 0 {
		flags = guts.FlagChunkStart
		*(*[8]uint32)(l.values[:]) = guts.IV
	}
	for ; block < last; block++ {
		guts.Compress((*[16]uint32)(l.values[8*block+8:]), (*[8]uint32)(l.values[8*block:]), &l.blocks[block], index, blockSize, flags)
		flags = 0
	}
	l.done, chunk = last, chunk[last*blockSize:]
	return guts.Node{
		CV: [8]uint32(l.values[8*last:]), Block: guts.PadBlock(chunk), Counter: index,
		BlockLen: uint32(len(chunk)), Flags: flags | guts.FlagChunkEnd,
	}
}
