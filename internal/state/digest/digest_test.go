package digest

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"lukechampine.com/blake3"
)

func random(r *rand.Rand, size int) []byte {
	data := make([]byte, size)
	for i := range data {
		data[i] = byte(r.Uint32())
	}
	return data
}

// edges are the lengths at which a block, a chunk, a group or a level of the tree ends.
var edges = []int{0, blockSize, 2 * blockSize, ChunkSize, 2 * ChunkSize, 3 * ChunkSize, 4 * ChunkSize, GroupSize, GroupSize + ChunkSize, 2 * GroupSize, 3 * GroupSize, 4 * GroupSize, 5 * GroupSize}

func TestSumIsBLAKE3AroundEveryEdge(t *testing.T) {
	data := random(rand.New(rand.NewPCG(1, 0)), 6*GroupSize)
	for _, edge := range edges {
		for size := max(0, edge-1); size <= edge+1; size++ {
			require.Equal(t, blake3.Sum256(data[:size]), Sum(data[:size]), "%d bytes", size)
		}
	}
	assert.Zero(t, testing.AllocsPerRun(10, func() { Sum(data[:len(data)-5000]) }))
}

// watched is a source that counts what is read from it.
type watched struct {
	data []byte
	read int
}

func (w *watched) Bytes(from, to int) []byte {
	w.read += to - from
	return w.data[from:to]
}

func (w *watched) change(tree *Tree, at int) {
	w.data[at]++
	tree.Change(at/GroupSize, 1<<(at%GroupSize/ChunkSize))
}

// onEachProcessor runs a test with each of the choices between chunks and groups that a build makes.
func onEachProcessor(t *testing.T, test func(*testing.T)) {
	defer func(gain int) { vectorGain = gain }(vectorGain)
	for name, gain := range map[string]int{"plain": 1, "arm64": 2, "amd64": 4} {
		vectorGain = gain
		t.Run(name, test)
	}
}

func TestTreeIsBLAKE3WhateverChanges(t *testing.T) {
	onEachProcessor(t, func(t *testing.T) {
		for seed := range uint64(40) {
			r := rand.New(rand.NewPCG(seed, 0))
			var tree Tree
			var source watched
			for round := range 60 {
				if r.IntN(6) == 0 {
					size := max(0, edges[r.IntN(len(edges))]+[]int{-1, 0, 1, r.IntN(GroupSize)}[r.IntN(4)])
					kept := min(size, len(source.data))
					source.data = slices.Concat(source.data[:kept], random(r, size-kept))
				}
				for range min(len(source.data), []int{0, 1, 1, 1, 2, 3, 8, 200}[r.IntN(8)]) {
					source.change(&tree, r.IntN(len(source.data)))
				}
				require.Equal(t, blake3.Sum256(source.data), tree.Sum(&source, len(source.data)), "seed %d, round %d", seed, round)
			}
		}
	})
}

func TestTreeReadsOnlyTheChunkThatKeepsChanging(t *testing.T) {
	onEachProcessor(t, func(t *testing.T) {
		var tree Tree
		source := watched{data: make([]byte, 20*GroupSize)}
		for _, most := range []int{len(source.data), GroupSize, ChunkSize, ChunkSize} {
			source.read = 0
			source.change(&tree, 123456)
			assert.Equal(t, blake3.Sum256(source.data), tree.Sum(&source, len(source.data)))
			assert.LessOrEqual(t, source.read, most)
		}
	})
}
