package fixedpoint

import "math/bits"

// Exp returns e^x.
func Exp(x Fixed) Fixed {
	x = Clamp(x, -64*One, 64*One)
	t := product(x, log2eFraction) // with x added, x × log2(e) as a Q96
	t.hi += uint64(x)
	return exp2(int64(t.hi)>>32, t.hi<<32|t.lo>>32)
}

// exp2 returns 2^(whole + part/2^64).
func exp2(whole int64, part uint64) Fixed {
	if whole >= 31 {
		return Max
	}
	r := part & (1<<56 - 1)
	p := mulHigh(r, exp2Series4+mulHigh(r, exp2Series5))
	p = mulHigh(r, exp2Series1+mulHigh(r, exp2Series2+mulHigh(r, exp2Series3+p)))
	m := powersOfTwo[part>>56]
	m += mulHigh(m, p) // a Q63; rounding down on the way keeps it under 2 by several bits
	return Fixed((m>>uint64(30-whole) + 1) >> 1)
}

// Log returns the natural logarithm of x. That of 0 is Min. It panics if x is negative.
func Log(x Fixed) Fixed {
	if x <= 0 {
		return logOfNonPositive(x)
	}
	return Fixed(product(log2(x), ln2Q56).add(wide{0, 1 << 63}).hi)
}

// Log2 returns the binary logarithm of x, which is exact for a power of two. That of 0 is Min. It
// panics if x is negative.
func Log2(x Fixed) Fixed {
	if x <= 0 {
		return logOfNonPositive(x)
	}
	return (log2(x) + 1<<7) >> 8
}

func logOfNonPositive(x Fixed) Fixed {
	if x < 0 {
		panic("fixedpoint: logarithm of a negative number")
	}
	return Min
}

// log2 returns a Q40.
func log2(x Fixed) Fixed {
	zeros := bits.LeadingZeros64(uint64(x))
	return Fixed(31-zeros)<<40 + Fixed(log2Curve.at(uint64(x)<<(zeros&63)-1<<63))
}

// Pow returns x^y. As in package math, Pow(x, 0) is 1 for every x, and Pow(0, y) is infinite, so
// Max, for a negative y. Whole powers of whole numbers are exact. It panics if x is negative and y
// is not whole.
func Pow(x, y Fixed) Fixed {
	switch wholeY := y&fraction == 0; {
	case y == One:
		return x
	case wholeY && y >= 0 && x&fraction == 0:
		return wholePower(x, uint64(y>>32))
	case x == 0 && y < 0:
		return Max
	case x == 0:
		return 0
	case x < 0 && !wholeY:
		panic("fixedpoint: Pow of a negative number to a fractional power")
	}
	log := longLog2(magnitude(x))
	sign := log.sign() ^ y>>63
	t := log.withSign(log.sign()).mulHigh(wide{magnitude(y), 0}).withSign(sign) // Q64.64
	power := exp2(int64(t.hi), t.lo)
	switch {
	case x > 0 || y&One == 0:
		return power
	case power == Max:
		return Min
	}
	return -power
}

func wholePower(x Fixed, n uint64) Fixed {
	power := One
	for ; n > 0; n, x = n>>1, x.Mul(x) {
		if n&1 == 1 {
			power = power.Mul(x)
		}
	}
	return power
}

// longLog2 returns log2(x/2^32) as a Q96, since Pow multiplies its error by as much as 2^31.
func longLog2(x uint64) wide {
	zeros := bits.LeadingZeros64(x)
	m := x << zeros >> 1 // from 1 to 2, as a Q62
	knot := (m>>53+1)>>1 - 256
	c := (256 + knot) << 54

	// log2(m/c) is an odd series in s = (m-c)/(m+c), and |s| is at most 2^-10.
	difference := Fixed(m - c)
	hi, rest := bits.Div64(magnitude(difference), 0, m+c)
	lo, _ := bits.Div64(rest, 0, m+c)
	s := wide{hi, lo}
	ss := s.mulHigh(s)
	var sum wide
	for n := len(log2Series) - 1; n >= 0; n-- {
		sum = log2Series[n].add(sum.mulHigh(ss))
	}
	sum = sum.mulHigh(s)
	sum = wide{sum.hi >> 30, sum.shiftRight(30)}.withSign(difference >> 63)
	return sum.add(log2Knots[knot]).add(wide{uint64(31-zeros) << 32, 0})
}
