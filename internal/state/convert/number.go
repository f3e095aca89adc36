package convert

import (
	"encoding/binary"

	"github.com/framelock-go/framelock/internal/state/plan"
)

func isNumber(t plan.Type) bool {
	return t.Class() == plan.Signed || t.Class() == plan.Unsigned || t.Class() == plan.Fixed || t.Class() == plan.Float
}

// convertNumber writes a number's head in another type, and reports false if its value does not fit.
func convertNumber(dst []byte, to plan.Type, src []byte, from plan.Type) bool {
	var word [8]byte
	copy(word[:], src[:from.Head()])
	bits, fits := plan.ConvertNumber(binary.LittleEndian.Uint64(word[:]), from.Number(), to.Number())
	if fits {
		binary.LittleEndian.PutUint64(word[:], bits)
		copy(dst[:to.Head()], word[:])
	}
	return fits
}
