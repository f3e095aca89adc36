package convert

import (
	"encoding/binary"
	"math"

	"github.com/framelock-go/framelock/internal/state/plan"
)

const fractionBits = 32 // of a fixedpoint.Fixed

func isNumber(t plan.Type) bool {
	return t.Class() == plan.Signed || t.Class() == plan.Unsigned || t.Class() == plan.Fixed
}

// integer is any value of a signed or an unsigned type.
type integer struct {
	bits     uint64 // in two's complement
	negative bool
}

// convertNumber writes a number's head in another type, and reports false if its value does not fit.
func convertNumber(dst []byte, to plan.Type, src []byte, from plan.Type) bool {
	value, whole := readInteger(src, from)
	if !whole {
		return false
	}
	switch to.Class() {
	case plan.Fixed:
		if !value.fitsSigned(64 - fractionBits) {
			return false
		}
		value.bits <<= fractionBits
	case plan.Signed:
		if !value.fitsSigned(8 * to.Head()) {
			return false
		}
	default:
		if value.negative || value.bits > math.MaxUint64>>(64-8*to.Head()) {
			return false
		}
	}
	var word [8]byte
	binary.LittleEndian.PutUint64(word[:], value.bits)
	copy(dst[:to.Head()], word[:])
	return true
}

// readInteger reports false for a number with a fraction.
func readInteger(src []byte, t plan.Type) (value integer, whole bool) {
	var word [8]byte
	copy(word[:], src[:t.Head()])
	bits := binary.LittleEndian.Uint64(word[:])
	switch t.Class() {
	case plan.Unsigned:
		return integer{bits: bits}, true
	case plan.Fixed:
		return signed(int64(bits) >> fractionBits), uint32(bits) == 0
	}
	spare := 64 - 8*t.Head()
	return signed(int64(bits<<spare) >> spare), true
}

func signed(v int64) integer { return integer{bits: uint64(v), negative: v < 0} }

func (v integer) fitsSigned(width int) bool {
	if v.negative {
		return int64(v.bits) >= -1<<(width-1)
	}
	return v.bits < 1<<(width-1)
}
