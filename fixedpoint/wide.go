package fixedpoint

import (
	"math"
	"math/bits"
	"slices"
)

// wide is a 128-bit integer, signed unless a function says otherwise. As a sum of products of
// Fixed values it is an exact Q64.64.
type wide struct{ hi, lo uint64 }

func product(a, b Fixed) wide {
	hi, lo := bits.Mul64(uint64(a), uint64(b))
	return wide{hi - uint64(a>>63&b+b>>63&a), lo}
}

func unsignedProduct(a, b uint64) wide {
	hi, lo := bits.Mul64(a, b)
	return wide{hi, lo}
}

func square(m uint64) wide { return unsignedProduct(m, m) }

// mulHigh multiplies by an unsigned fraction of 64 bits, rounding down.
func mulHigh(a, b uint64) uint64 {
	hi, _ := bits.Mul64(a, b)
	return hi
}

// mulHigh returns the upper half of the unsigned product, at most 2 too small.
func (w wide) mulHigh(v wide) wide {
	return unsignedProduct(w.hi, v.hi).add(wide{0, mulHigh(w.hi, v.lo)}).add(wide{0, mulHigh(w.lo, v.hi)})
}

func (w wide) add(v wide) wide {
	lo, carry := bits.Add64(w.lo, v.lo, 0)
	hi, _ := bits.Add64(w.hi, v.hi, carry)
	return wide{hi, lo}
}

func (w wide) addSaturating(v wide) wide {
	sum := w.add(v)
	if Fixed((w.hi^sum.hi)&(v.hi^sum.hi)) < 0 {
		return wide{uint64(w.sign() ^ Max), 0}
	}
	return sum
}

func (w wide) sub(v wide) wide {
	lo, borrow := bits.Sub64(w.lo, v.lo, 0)
	hi, _ := bits.Sub64(w.hi, v.hi, borrow)
	return wide{hi, lo}
}

// sign returns -1 if w is negative, else 0.
func (w wide) sign() Fixed { return Fixed(w.hi) >> 63 }

// signum returns -1, 0 or 1.
func (w wide) signum() int {
	if w == (wide{}) {
		return 0
	}
	return int(w.sign() | 1)
}

// withSign returns w for the sign 0 and -w for the sign -1.
func (w wide) withSign(sign Fixed) wide {
	mask := uint64(sign)
	return wide{w.hi ^ mask, w.lo ^ mask}.sub(wide{mask, mask})
}

// below compares without sign.
func (w wide) below(v wide) bool {
	_, borrow := bits.Sub64(w.lo, v.lo, 0)
	_, borrow = bits.Sub64(w.hi, v.hi, borrow)
	return borrow != 0
}

// compareProducts returns the sign of a×b - c×d, for unsigned factors.
func compareProducts(a, b, c, d wide) int {
	left, right := a.times(b), c.times(d)
	return slices.Compare(left[:], right[:])
}

// times returns the whole unsigned product, its highest word first.
func (w wide) times(v wide) [4]uint64 {
	low := unsignedProduct(w.lo, v.lo)
	first := unsignedProduct(w.hi, v.lo).add(wide{0, low.hi})
	second := unsignedProduct(w.lo, v.hi).add(wide{0, first.lo})
	high := unsignedProduct(w.hi, v.hi).add(wide{0, first.hi}).add(wide{0, second.hi})
	return [4]uint64{high.hi, high.lo, second.lo, low.lo}
}

// round returns the Fixed nearest to the Q64.64 w.
func (w wide) round() Fixed {
	sign := w.sign()
	w = w.add(wide{0, uint64(Half + sign)})
	if Fixed(int32(w.hi)) != Fixed(w.hi) {
		return sign ^ Max
	}
	return Fixed(w.hi<<32 | w.lo>>32)
}

// root returns the Fixed nearest to the square root of the unsigned Q64.64 w. As in Sqrt, floats
// only guess the floor r, and the integers decide between r and r+1.
func (w wide) root() Fixed {
	if w.hi >= 1<<62 {
		return Max
	}
	guess := math.Sqrt(w.float())
	if w.hi < 1<<32 {
		r := Fixed(guess)
		return r - (r-(Fixed(w.lo)-r*r))>>63
	}
	// A float has too few bits for a root this long, so a step of Newton's method adds the rest.
	r := uint64(guess)
	r += uint64(int64(math.Floor(w.sub(square(r)).float() / (2 * guess))))
	r -= uint64(wide{0, r}.sub(w.sub(square(r))).sign())
	return Fixed(min(r, math.MaxInt64))
}

func (w wide) float() float64 {
	// The halves are taken as signed, so that they do not cancel for a small negative w.
	return float64(int64(w.hi+w.lo>>63))*0x1p64 + float64(int64(w.lo))
}

// divide returns the unsigned w ÷ d, which must fit in 64 bits, and the remainder.
func (w wide) divide(d uint64) (q, rest uint64) { return bits.Div64(w.hi, w.lo, d) }

// shiftRight returns the low word of the unsigned w >> n.
func (w wide) shiftRight(n uint) uint64 {
	if n >= 64 {
		return w.hi >> (n - 64)
	}
	return w.hi<<(64-n) | w.lo>>n
}
