package fixedpoint

import "math/bits"

//go:generate go run ./internal/gentables tables.go

// curve is a smooth function from 0 to 1, as its cubic Taylor polynomial at every 1/256. The
// coefficients are Q40, for a variable that counts in those steps.
type curve [257][4]int64

// at takes a Q63 and returns a Q40, good to about 2^-37.
func (c *curve) at(x uint64) int64 {
	k := &c[min((x>>54+1)>>1, 256)]
	d := int64(x<<9) >> 33 // from the nearest knot: ±1/2 in Q31
	return k[0] + (k[1]+(k[2]+k[3]*d>>31)*d>>31)*d>>31
}

// fromQ40 rounds a magnitude first and gives it its sign after, which keeps a function exactly odd.
func fromQ40(m int64, sign Fixed) Fixed { return withSign(uint64((m+1<<7)>>8), sign) }

// turns returns what is left of |angle| after whole turns, in 2^-64 turns. The constant is long
// enough to make that as good for the largest angle as for the smallest.
func turns(angle Fixed) uint64 {
	m := magnitude(angle)
	return m*turnsWhole + mulHigh(m, turnsFraction)
}

// Sin returns the sine of x radians.
func Sin(x Fixed) Fixed {
	turn := Fixed(turns(x))
	return fromQ40(sineCurve.at(magnitude(turn<<1)), (turn^x)>>63)
}

// Cos returns the cosine of x radians.
func Cos(x Fixed) Fixed {
	turn := Fixed(turns(x) + 1<<62)
	return fromQ40(sineCurve.at(magnitude(turn<<1)), turn>>63)
}

// Tan returns the tangent of x radians. Beside a pole it saturates at ±Max.
func Tan(x Fixed) Fixed {
	// Beside a pole every bit of the distance to it counts, so this keeps 64 more than turns does.
	m := magnitude(x)
	turn := unsignedProduct(m, turnsFraction).add(wide{m * turnsWhole, mulHigh(m, turnsTail)})
	nearPole := (turn.hi+1<<61)>>62&1 == 1
	offset := wide{turn.hi<<2 | turn.lo>>62, turn.lo << 2} // from the nearest axis, in quarter turns
	sign := offset.sign() ^ x>>63
	offset = offset.withSign(offset.sign())

	// In radians the offset is r × 2^-(63+zeros).
	zeros := uint(bits.LeadingZeros64(offset.hi))
	r := mulHigh(offset.hi<<zeros|offset.lo>>(64-zeros), quarterPi64)
	rr := mulHigh(r, r) >> (2*zeros - 2)
	sin, cos := mulHigh(r, alternating(rr, 1)), alternating(rr, 0) // Q(62+zeros) and Q63
	if !nearPole {
		return quotient(sin>>(31+zeros), wide{sin, 0}.shiftRight(31+zeros), cos, sign)
	}
	if zeros > 32 {
		return withSign(uint64(Max), ^sign)
	}
	return withSign(uint64(quotient(cos>>(33-zeros), cos<<(31+zeros), sin, 0)), ^sign)
}

// alternating sums the series of cos(r) for first 0, or of sin(r)/r for first 1. It takes r² as a
// Q64, for an r up to π/4, and returns a Q63.
func alternating(rr uint64, first int) uint64 {
	var sum uint64
	for n := len(inverseFactorials) - 2 + first; n >= 0; n -= 2 {
		sum = inverseFactorials[n] - mulHigh(sum, rr)
	}
	return sum
}

// Atan2 returns the angle of the point (x, y), from -Pi to Pi. It is 0 for a neutral stick.
func Atan2(y, x Fixed) Fixed {
	across, up := magnitude(x), magnitude(y)
	short, long := min(across, up), max(across, up, 1)
	slope, _ := bits.Div64(short>>1, short<<63, long)
	angle := arctangentCurve.at(slope)

	// Unfold the octant with masks: a stick's direction is as random as a branch can be.
	_, borrow := bits.Sub64(across, up, 0)
	steep, left := -int64(borrow), int64(x>>63)
	angle = angle ^ steep - steep + steep&halfPi40
	angle = angle ^ left - left + left&(2*halfPi40)
	return fromQ40(angle, y>>63)
}

// Atan returns the angle whose tangent is x, from -HalfPi to HalfPi.
func Atan(x Fixed) Fixed { return Atan2(x, One) }

// Asin returns the angle whose sine is x, from -HalfPi to HalfPi. An x that rounding has taken
// past ±1, by up to 2^-16, counts as ±1. It panics on one that is farther out.
func Asin(x Fixed) Fixed {
	if magnitude(x) > uint64(One+domainSlack) {
		panic("fixedpoint: Asin of a number outside [-1, 1]; Clamp it first")
	}
	x = Clamp(x, -One, One)
	return Atan2(x<<legShift, otherLeg(x))
}

// Acos returns the angle whose cosine is x, from 0 to Pi. It forgives and panics as [Asin] does.
// For the angle between two vectors, [Vec2.AngleTo] is more precise.
func Acos(x Fixed) Fixed {
	if magnitude(x) > uint64(One+domainSlack) {
		panic("fixedpoint: Acos of a number outside [-1, 1]; Clamp it first")
	}
	x = Clamp(x, -One, One)
	return Atan2(otherLeg(x), x<<legShift)
}

const domainSlack = One >> 16

const legShift = 14

// otherLeg returns the square root of 1 - x², with legShift more bits than a Fixed has.
func otherLeg(x Fixed) Fixed { return product((One-x)<<legShift, (One+x)<<legShift).root() }
