package plan

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
)

var (
	errShort = errors.New("they end too soon")
	errLong  = errors.New("they go on after the value")
	errBool  = errors.New("a bool is neither 0 nor 1")
	errInt   = errors.New("an int or a uint does not fit this processor's 32 bits; use int64 or uint64")
	errCount = errors.New("a count is 2^31 or more")
	errDeep  = fmt.Errorf("slices nest more than %d deep", MaxDepth)
)

// check is scan with a whole message.
func (n *node) check(data []byte, toDecode bool) error {
	if err := n.scan(data, toDecode); err != nil {
		return fmt.Errorf("snapshot: the %d bytes are not a value of this layout: %w", len(data), err)
	}
	return nil
}

// scan returns nil if data is one value's canonical bytes. Bytes that are only to be shown may hold
// an int that is too wide for this processor: that may be the very difference to show.
func (n *node) scan(data []byte, toDecode bool) error {
	if len(data) < n.head {
		return errShort
	}
	s := scanner{tail: data[n.head:], toDecode: toDecode}
	if err := s.each(n, data, 1); err != nil {
		return err
	}
	if len(s.tail) > 0 {
		return errLong
	}
	return nil
}

// tail is the bytes after the heads that a walk has met so far.
type tail []byte

func (t *tail) take(n int) []byte {
	taken := (*t)[:n]
	*t = (*t)[n:]
	return taken
}

// contents returns the number and the heads of the elements of an array or a slice.
func (t *tail) contents(n *node, head []byte) (int, []byte) {
	if n.kind == kindArray {
		return n.length, head
	}
	count := countAt(head)
	return count, t.take(count * n.elem.head)
}

func countAt(head []byte) int { return int(binary.LittleEndian.Uint32(head)) }

type scanner struct {
	tail     tail
	depth    int
	toDecode bool
}

// each scans count values whose heads lie side by side.
func (s *scanner) each(n *node, heads []byte, count int) error {
	if !n.tailed && !n.checked {
		return nil
	}
	for len(n.scanned) == 1 && n.scanned[0].count*n.scanned[0].head == n.head {
		count, n = count*n.scanned[0].count, n.scanned[0].node // it is nothing but that part
	}
	for i := range count {
		if err := s.one(n, heads[i*n.head:]); err != nil {
			return err
		}
	}
	return nil
}

func (s *scanner) one(n *node, head []byte) error {
	switch n.kind {
	case kindBool:
		if head[0] > 1 {
			return errBool
		}
	case kindInt:
		if v := int64(binary.LittleEndian.Uint64(head)); s.toDecode && int64(int(v)) != v {
			return errInt
		}
	case kindUint:
		if s.toDecode && binary.LittleEndian.Uint64(head) > math.MaxUint {
			return errInt
		}
	case kindString, kindSlice:
		return s.counted(n, binary.LittleEndian.Uint32(head))
	case kindArray, kindStruct:
		for _, part := range n.scanned {
			if err := s.each(part.node, head[part.at:], part.count); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *scanner) counted(n *node, count uint32) error {
	size := int64(count)
	if n.kind == kindSlice {
		size *= int64(n.elem.head)
	}
	switch {
	case size > int64(len(s.tail)):
		return errShort
	case count > maxCount:
		return errCount
	}
	heads := s.tail.take(int(size))
	if n.kind == kindString || count == 0 {
		return nil
	}
	if s.depth++; s.depth > MaxDepth {
		return errDeep
	}
	err := s.each(n.elem, heads, int(count))
	s.depth--
	return err
}
