package plan

import "math"

const (
	wordSize = 8
	// shortRun is the most bytes of memory for which setting up the loops for long slices costs more
	// than they save.
	shortRun = 512
)

// piece is some bytes of a padded struct that lie within one word of its memory. A unit's few orders
// are packed piece by piece, with no call and no decision.
type piece struct {
	mem, at int    // the offsets of the word in memory, and of the bytes in the head
	shift   uint   // the bits of the word below them
	mask    uint64 // their bits in the word
}

// planShortLoop sets a slice's few and pieces. It leaves few at 0 if the elements need more than copying.
func (n *node) planShortLoop() {
	elem := n.elem
	if elem.tailed || elem.head == 0 || !elem.flat && elem.size < wordSize {
		return
	}
	if elem.flat {
		n.few = shortRun / elem.size
		return
	}
	var pieces []piece
	for _, m := range elem.moves {
		if m.of != nil || elem.size > shortRun {
			return
		}
		for done := 0; done < m.bytes; {
			word := min((m.mem+done)&^(wordSize-1), elem.size-wordSize)
			below := m.mem + done - word
			length := min(m.bytes-done, wordSize-below)
			mask := uint64(math.MaxUint64) >> (8 * (wordSize - length)) << (8 * below)
			pieces = append(pieces, piece{mem: word, at: m.at + done, shift: uint(8 * below), mask: mask})
			done += length
		}
	}
	n.few, n.pieces = shortRun/elem.size, pieces
}
