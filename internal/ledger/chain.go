package ledger

import (
	"encoding/binary"

	"github.com/framelock-go/framelock/internal/ledger/field"
	"github.com/framelock-go/framelock/snapshot"
)

// Mark sums up a match as far as one confirmed state. Each frame is folded into the one before, so
// one short value covers every frame so far: a difference that lasts a single frame changes all
// later marks. When two peers' marks differ, the first that does shows where it began.
type Mark struct {
	Chain  uint64 // of the rows, the states' hashes and the finish
	Inputs uint64 // of the rows alone
}

// Check returns the part of the chain that packets carry.
func (m Mark) Check() uint32 { return uint32(m.Chain) }

// Append encodes the mark.
func (m Mark) Append(dst []byte) []byte {
	return binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(dst, m.Chain), m.Inputs)
}

// ReadMark reads what Append wrote.
func ReadMark(r *field.Reader) Mark { return Mark{Chain: r.Uint64(), Inputs: r.Uint64()} }

// Entry is what is known of one confirmed state.
type Entry struct {
	Mark
	// Hash is that of all the state's bytes, as files and events give it. The chain has another, of its
	// parts, so this one is set only for the first and the last state, and by a peer that records.
	Hash   snapshot.Hash
	Hashed bool
	Last   bool // the match finished here
}

// FirstEntry returns the entry of state 0.
func FirstEntry(hash snapshot.Hash) Entry {
	return Entry{Mark: Mark{Chain: field.Mix(0, binary.LittleEndian.Uint64(hash[:]))}, Hash: hash, Hashed: true}
}

// Set makes this the entry of the state that a row led to. hash is the one that peers compare, or nil if
// that state is not hashed.
func (e *Entry) Set(before Mark, row *Row, hash *snapshot.Hash, last bool) {
	e.Inputs = foldRow(before.Inputs, row)
	e.Chain, e.Hashed, e.Last = field.Mix(before.Chain, e.Inputs), hash != nil, last
	if hash != nil {
		e.Chain = field.Mix(e.Chain, binary.LittleEndian.Uint64(hash[:]))
	}
	if last {
		e.Chain = field.Mix(e.Chain, 1)
	}
}

// foldRow returns Mark.Inputs after one more row.
func foldRow(inputs uint64, row *Row) uint64 {
	inputs = fold(inputs, row.Cells)
	for _, item := range row.Items {
		inputs = fold(field.Mix(inputs, uint64(item.Kind)<<48|uint64(item.Player)<<32|uint64(len(item.Body))), item.Body)
	}
	return inputs
}

// fold mixes in the bytes as little-endian words, the last one filled with zeros.
func fold(running uint64, data []byte) uint64 {
	for ; len(data) > 8; data = data[8:] {
		running = field.Mix(running, binary.LittleEndian.Uint64(data))
	}
	var word uint64
	for i, b := range data {
		word |= uint64(b) << (8 * i)
	}
	return field.Mix(running, word)
}
