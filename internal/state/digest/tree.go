package digest

import (
	"math/bits"
	"reflect"
	"runtime"

	"lukechampine.com/blake3/guts"
)

// vectorGain is about how many chunks the vector code hashes in the time that one takes alone.
var vectorGain = max(1, map[string]int{"amd64": 4, "arm64": 2}[runtime.GOARCH])

// Crowd returns how many chunks take as long to hash one by one as their whole group at once.
func Crowd() int { return GroupChunks / vectorGain }

// Source is the bytes that a Tree hashes.
type Source interface {
	// Bytes returns the bytes from the start of a chunk up to an offset in the same group, until the
	// next call. A capacity of GroupSize spares a copy.
	Bytes(from, to int) []byte
}

// Tree keeps the values of BLAKE3's subtrees from one hash to the next. The zero value is ready.
type Tree struct {
	// Lean spares the 31 KiB that make a change in the first group cheaper, for one tree among many.
	Lean bool

	sum          [32]byte
	summed       bool       // nothing has changed since
	size, chunks int        // at the last Sum
	levels       [][]branch // levels[l][i] is over the chunks from i<<l, up to (i+1)<<l or the end
	changed      []uint16   // by group: a bit for each chunk that has changed since the last Sum
	leaves       []leaf     // of the first group, where one chunk is much of the whole cost
}

// words is a block, or what compressing one gives. The first eight of those are a chaining value.
type words = [16]uint32

type branch struct {
	value [8]uint32
	known bool
}

// Change tells the tree that some chunks of a group, one for each bit, are not what they were at the
// last Sum. It finds out by itself when the length has changed.
func (t *Tree) Change(group int, chunks uint16) {
	if group >= len(t.changed) {
		return
	}
	t.summed = false
	before := t.changed[group]
	t.changed[group] |= chunks
	for fresh := chunks &^ before; fresh != 0; fresh &= fresh - 1 {
		chunk := group*GroupChunks + bits.TrailingZeros16(fresh)
		for level, branches := range t.levels[:groupLevel] {
			branches[chunk>>level].known = false
		}
	}
	if before == 0 {
		for level, branches := range t.levels[groupLevel:] {
			branches[group>>level].known = false
		}
	}
}

// Sum returns the hash of the source, which has so many bytes.
func (t *Tree) Sum(source Source, size int) [32]byte {
	if size != t.size || t.levels == nil {
		t.resize(size)
	}
	if !t.summed {
		var root words
		t.compress(&root, source, bits.Len(uint(t.chunks-1)), 0, guts.FlagRoot)
		clear(t.changed)
		t.sum, t.summed = hashOf(root[:8]), true
	}
	return t.sum
}

// Size returns the bytes held.
func (t *Tree) Size() int {
	return 2*GroupChunks*len(t.changed)*int(reflect.TypeFor[branch]().Size()) + cap(t.leaves)*int(reflect.TypeFor[leaf]().Size())
}

func (t *Tree) resize(size int) {
	chunks := max(1, (size+ChunkSize-1)/ChunkSize)
	if top := max(groupLevel, bits.Len(uint(chunks-1))); top >= len(t.levels) {
		t.levels = make([][]branch, top+1)
		for level := range t.levels {
			t.levels[level] = make([]branch, 1<<(top-level))
		}
		t.changed = make([]uint16, 1<<(top-groupLevel))
	}
	for chunk := min(size, t.size) / ChunkSize; chunk < max(chunks, t.chunks); chunk++ {
		t.Change(chunk/GroupChunks, 1<<(chunk%GroupChunks))
	}
	if more := min(chunks, GroupChunks) - len(t.leaves); more > 0 && !t.Lean {
		t.leaves = append(t.leaves, make([]leaf, more)...)
	}
	t.size, t.chunks, t.summed = size, chunks, false
}

func (t *Tree) value(source Source, level, i int) *[8]uint32 {
	b := &t.levels[level][i]
	if !b.known {
		if level > 0 && (2*i+1)<<(level-1) >= t.chunks {
			b.value = *t.value(source, level-1, 2*i) // it has no right child
		} else {
			var out words
			t.compress(&out, source, level, i, 0)
			b.value = [8]uint32(out[:])
		}
		b.known = true
	}
	return &b.value
}

// compress computes a leaf, or a branch that has two children.
func (t *Tree) compress(out *words, source Source, level, i int, flags uint32) {
	first := i << level
	if level > groupLevel || level > 0 && t.fewChanged(level, first) {
		left, right := t.value(source, level-1, 2*i), t.value(source, level-1, 2*i+1)
		var block words
		*(*[8]uint32)(block[:]), *(*[8]uint32)(block[8:]) = *left, *right
		guts.Compress(out, &guts.IV, &block, 0, blockSize, flags|guts.FlagParent)
		return
	}
	data := source.Bytes(first*ChunkSize, min(t.size, (first+1<<level)*ChunkSize))
	if level == 0 && first < len(t.leaves) {
		t.leaves[first].compress(out, data, uint64(first), flags)
		return
	}
	n := subtree(data, uint64(first))
	guts.Compress(out, &n.CV, &n.Block, n.Counter, n.BlockLen, n.Flags|flags)
}

// fewChanged reports whether a branch inside a group is cheaper by its children than in one go.
func (t *Tree) fewChanged(level, first int) bool {
	width := 1 << level
	changed := bits.OnesCount(uint(t.changed[first/GroupChunks]) >> (first % GroupChunks) & (1<<width - 1))
	return vectorGain == 1 || changed > 0 && changed <= max(2, width/vectorGain)
}
