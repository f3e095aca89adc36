// Package digest computes BLAKE3-256 without goroutines or allocation: of whole bytes, and of bytes
// of which only some chunks have changed. Both give exactly what blake3.Sum256 gives.
package digest

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"lukechampine.com/blake3/guts"
)

// ChunkSize is the length of a leaf of BLAKE3's tree: the least that can be hashed again.
const ChunkSize = guts.ChunkSize

// A group is as many chunks as the vector code takes in one call.
const (
	GroupChunks = 1 << groupLevel
	GroupSize   = GroupChunks * ChunkSize

	groupLevel = 4
)

// Sum returns the hash of data.
func Sum(data []byte) [32]byte {
	root := subtree(slices.Clip(data), 0) // what lies past the data may be another goroutine's
	root.Flags |= guts.FlagRoot
	value := guts.ChainingValue(root)
	return hashOf(value[:])
}

// subtree returns the node over data, which starts at the given chunk.
func subtree(data []byte, chunk uint64) guts.Node {
	switch {
	case len(data) > GroupSize:
		half := 1 << (bits.Len(uint(len(data)-1)) - 1)
		left := guts.ChainingValue(subtree(data[:half], chunk))
		right := guts.ChainingValue(subtree(data[half:], chunk+uint64(half/ChunkSize)))
		return guts.ParentNode(left, right, &guts.IV, 0)
	case len(data) <= ChunkSize:
		return guts.CompressSlice(data, &guts.IV, chunk, 0)
	case cap(data) >= GroupSize:
		return guts.CompressBuffer((*[GroupSize]byte)(data[:GroupSize]), len(data), &guts.IV, chunk, 0)
	}
	return shortGroup(data, chunk)
}

// shortGroup copies the data, as the vector code reads a whole group.
func shortGroup(data []byte, chunk uint64) guts.Node {
	var group [GroupSize]byte
	return guts.CompressBuffer(&group, copy(group[:], data), &guts.IV, chunk, 0)
}

func hashOf(value []uint32) (hash [32]byte) {
	for i, word := range value[:8] {
		binary.LittleEndian.PutUint32(hash[4*i:], word)
	}
	return hash
}
