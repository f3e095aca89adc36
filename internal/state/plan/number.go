package plan

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/framelock-go/framelock/fixedpoint"
)

// Number is a type of scalar.
type Number struct {
	Class Class
	Bytes int
}

const fractionBits = 32 // of a fixedpoint.Fixed

// ConvertNumber returns a scalar's bits in another type, or false if its value does not fit. A float or
// a Fixed takes the nearest value; an integer takes only its own.
func ConvertNumber(bits uint64, from, to Number) (uint64, bool) {
	if spare := 64 - 8*from.Bytes; from.Class == Signed {
		bits = uint64(int64(bits<<spare) >> spare)
	}
	switch {
	case from == to:
		return bits, true
	case from.Class == Bool || to.Class == Bool:
		return 0, false
	case to.Class == Float:
		return floatBits(from.float(bits), to.Bytes)
	case from.Class == Float:
		return to.fromFloat(from.float(bits))
	case from.Class == Fixed && uint32(bits) != 0:
		return 0, false
	case from.Class == Fixed:
		bits = uint64(int64(bits) >> fractionBits)
	}
	return to.fromInteger(bits, from.Class != Unsigned && int64(bits) < 0)
}

func (n Number) float(bits uint64) float64 {
	switch {
	case n.Class == Signed:
		return float64(int64(bits))
	case n.Class == Unsigned:
		return float64(bits)
	case n.Class == Fixed:
		return math.Ldexp(float64(int64(bits)), -fractionBits)
	case n.Bytes == 4:
		return float64(math.Float32frombits(uint32(bits)))
	}
	return math.Float64frombits(bits)
}

func floatBits(value float64, bytes int) (uint64, bool) {
	if bytes == 8 {
		return math.Float64bits(value), true
	}
	tooLarge := math.Abs(value) > math.MaxFloat32 && !math.IsInf(value, 0)
	return uint64(math.Float32bits(float32(value))), !tooLarge
}

func (n Number) fromFloat(value float64) (uint64, bool) {
	if n.Class == Fixed {
		value, n = math.Round(math.Ldexp(value, fractionBits)), Number{Signed, 8}
	}
	switch {
	case value != math.Trunc(value) || value < -0x1p63 || value >= 0x1p64:
		return 0, false
	case value < 0:
		return n.fromInteger(uint64(int64(value)), true)
	}
	return n.fromInteger(uint64(value), false)
}

// fromInteger takes any value of a signed or an unsigned type, in two's complement.
func (n Number) fromInteger(bits uint64, negative bool) (uint64, bool) {
	width, shift := 8*n.Bytes, 0
	switch n.Class {
	case Unsigned:
		return bits, !negative && bits <= math.MaxUint64>>(64-width)
	case Fixed:
		width, shift = 64-fractionBits, fractionBits
	}
	if negative {
		return bits << shift, int64(bits) >= -1<<(width-1)
	}
	return bits << shift, bits < 1<<(width-1)
}

// Format prints a scalar. Values with different bits print differently.
func (n Number) Format(bits uint64) string {
	switch n.Class {
	case Bool:
		return strconv.FormatBool(bits == 1)
	case Fixed:
		return fixedpoint.Fixed(bits).String()
	case Signed:
		spare := 64 - 8*n.Bytes
		return strconv.FormatInt(int64(bits<<spare)>>spare, 10)
	case Unsigned:
		return strconv.FormatUint(bits, 10)
	}
	if value := n.float(bits); !math.IsNaN(value) {
		return strconv.FormatFloat(value, 'g', -1, 8*n.Bytes)
	}
	return fmt.Sprintf("NaN(%#x)", bits)
}

// NumberJSON quotes what Format gave, if JSON has no such number.
func NumberJSON(text string) string {
	if strings.HasPrefix(text, "NaN") || strings.HasSuffix(text, "Inf") {
		return strconv.Quote(text)
	}
	return text
}
