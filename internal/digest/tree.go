package digest

import (
	"math/bits"
	"runtime"

	"lukechampine.com/blake3/guts"
)

// vectorGain is about how many chunks the vector code hashes in the time that one takes alone.
var vectorGain = map[string]int{"amd64": 4, "arm64": 2}[runtime.GOARCH]

// Tree keeps the values of BLAKE3's subtrees from one hash to the next. The zero value is ready.
type Tree struct {
	levels  [][]branch // levels[l][i] is over the chunks from i<<l, up to (i+1)<<l or the end
	changed []uint16   // by group: a bit for each chunk that has changed since the last Sum
	group   *[groupSize]byte
}

type branch struct {
	value [8]uint32
	known bool
}

// Change tells the tree that a chunk is not what it was at the last Sum: it has other bytes or
// another length, or it came or went.
func (t *Tree) Change(chunk int) {
	group, bit := chunk/groupChunks, uint16(1)<<(chunk%groupChunks)
	if group >= len(t.changed) || t.changed[group]&bit != 0 {
		return
	}
	levels := t.levels
	if t.changed[group] != 0 {
		levels = levels[:groupLevel] // an earlier change has seen to the rest
	}
	t.changed[group] |= bit
	for level, branches := range levels {
		branches[chunk>>level].known = false
	}
}

// Sum returns the hash of the chunks joined. All but the last are ChunkSize long.
func (t *Tree) Sum(chunks [][]byte) [32]byte {
	if len(chunks) == 0 {
		return Sum(nil)
	}
	if len(chunks) == 1 {
		return Sum(chunks[0])
	}
	top := bits.Len(uint(len(chunks) - 1))
	if top >= len(t.levels) {
		t.grow(top)
	}
	hash := rootHash(t.node(chunks, top, 0))
	clear(t.changed)
	return hash
}

// Size returns the bytes held.
func (t *Tree) Size() int {
	if t.group == nil {
		return 0
	}
	const branchSize = 36
	return groupSize + 2*len(t.levels[0])*branchSize
}

// grow starts afresh with room for 1<<top chunks.
func (t *Tree) grow(top int) {
	top = max(top, groupLevel)
	t.levels = make([][]branch, top+1)
	for level := range t.levels {
		t.levels[level] = make([]branch, 1<<(top-level))
	}
	t.changed = make([]uint16, 1<<(top-groupLevel))
	t.group = new([groupSize]byte)
}

func (t *Tree) value(chunks [][]byte, level, i int) [8]uint32 {
	b := &t.levels[level][i]
	if !b.known {
		if level > 0 && (2*i+1)<<(level-1) >= len(chunks) {
			b.value = t.value(chunks, level-1, 2*i) // it has no right child
		} else {
			b.value = guts.ChainingValue(t.node(chunks, level, i))
		}
		b.known = true
	}
	return b.value
}

// node computes a leaf, or a branch that has two children.
func (t *Tree) node(chunks [][]byte, level, i int) guts.Node {
	first := i << level
	if level == 0 {
		return guts.CompressSlice(chunks[first], &guts.IV, uint64(first), 0)
	}
	if level > groupLevel || t.fewChanged(level, first) {
		return guts.ParentNode(t.value(chunks, level-1, 2*i), t.value(chunks, level-1, 2*i+1), &guts.IV, 0)
	}
	size := 0
	for _, chunk := range chunks[first:min(first+1<<level, len(chunks))] {
		size += copy(t.group[size:], chunk)
	}
	return guts.CompressBuffer(t.group, size, &guts.IV, uint64(first), 0)
}

// fewChanged reports whether a branch inside a group is cheaper by its children than in one go.
func (t *Tree) fewChanged(level, first int) bool {
	if vectorGain == 0 {
		return true
	}
	width := 1 << level
	changed := bits.OnesCount(uint(t.changed[first/groupChunks]) >> (first % groupChunks) & (1<<width - 1))
	return changed > 0 && changed*vectorGain <= width
}
