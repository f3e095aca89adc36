// Package check compares peers' hashes. Each confirmed frame is folded into a chain, with its
// inputs, so one short value covers every frame so far: a difference that lasts a single frame
// changes all later values. When two chains differ, the marks of single frames show where it began.
package check

import (
	"encoding/binary"

	"github.com/framelock-go/framelock/internal/ledger"
	"github.com/framelock-go/framelock/internal/ledger/field"
	"github.com/framelock-go/framelock/internal/ring"
	"github.com/framelock-go/framelock/snapshot"
)

// Mark sums up a match as far as one confirmed state.
type Mark struct {
	Chain  uint64 // of the rows, the states' hashes and the finish
	Inputs uint64 // of the rows alone
}

// Short returns the part of the chain that packets carry.
func (m Mark) Short() uint32 { return uint32(m.Chain) }

// Append encodes the mark.
func (m Mark) Append(dst []byte) []byte {
	return binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(dst, m.Chain), m.Inputs)
}

// ReadMark reads what Append wrote.
func ReadMark(r *field.Reader) Mark { return Mark{Chain: r.Uint64(), Inputs: r.Uint64()} }

// Entry is what is known of one confirmed state.
type Entry struct {
	Mark
	Hash   snapshot.Hash
	Hashed bool
	Last   bool // the match finished here
}

// First returns the entry of state 0.
func First(hash snapshot.Hash) Entry {
	return Entry{Mark: Mark{Chain: field.Mix(0, binary.LittleEndian.Uint64(hash[:]))}, Hash: hash, Hashed: true}
}

// Ledger is the entries of a run of confirmed states. It is never empty.
type Ledger struct {
	entries ring.Queue[Entry]
	oldest  int64
}

// NewLedger starts at a state.
func NewLedger(frame int64, entry Entry) *Ledger {
	l := &Ledger{oldest: frame}
	*l.entries.Push() = entry
	return l
}

// Oldest returns the first frame held.
func (l *Ledger) Oldest() int64 { return l.oldest }

// Newest returns the last frame held: the newest confirmed state.
func (l *Ledger) Newest() int64 { return l.oldest + int64(l.entries.Len()) - 1 }

// At returns the entry of a frame that is held.
func (l *Ledger) At(frame int64) *Entry { return l.entries.At(int(frame - l.oldest)) }

// Add appends the entry of the next state, for the caller to fill.
func (l *Ledger) Add() *Entry { return l.entries.Push() }

// Set makes this the entry of the state that a row led to. hash is nil if that state is not hashed.
func (e *Entry) Set(before Mark, row *ledger.Row, hash *snapshot.Hash, last bool) {
	e.Inputs = FoldRow(before.Inputs, row)
	e.Chain, e.Hashed, e.Last = field.Mix(before.Chain, e.Inputs), hash != nil, last
	if hash != nil {
		e.Chain, e.Hash = field.Mix(e.Chain, binary.LittleEndian.Uint64(hash[:])), *hash
	}
	if last {
		e.Chain = field.Mix(e.Chain, 1)
	}
}

// FoldRow returns Mark.Inputs after one more row.
func FoldRow(inputs uint64, row *ledger.Row) uint64 {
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

// Replace makes another peer's entry this ledger's newest, for a repair.
func (l *Ledger) Replace(frame int64, entry Entry) {
	l.entries.Truncate(int(frame-l.oldest) + 1)
	*l.At(frame) = entry
}

// Release forgets the entries before a frame.
func (l *Ledger) Release(frame int64) {
	if n := min(frame, l.Newest()) - l.oldest; n > 0 {
		l.entries.Pop(int(n))
		l.oldest += n
	}
}
