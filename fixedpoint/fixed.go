package fixedpoint

import (
	"math"
	"math/bits"
)

// Fixed is a Q32.32 number: about ±2.1 billion, in units of 2^-32. Add, subtract and compare with
// Go's operators, and scale by a plain constant with them too (speed * 3 / 2). The product or
// quotient of two Fixed values needs [Fixed.Mul] or [Fixed.Div].
type Fixed int64

// Common numbers. Those that are not exact are the nearest Fixed.
const (
	One  Fixed = 1 << 32
	Half Fixed = One / 2
	Max  Fixed = math.MaxInt64
	Min  Fixed = math.MinInt64

	Pi     Fixed = 13493037705
	HalfPi Fixed = 6746518852
	TwoPi  Fixed = 26986075409
)

const fraction = One - 1

// FromInt returns n as a Fixed.
func FromInt(n int) Fixed {
	if int(int32(n)) != n {
		return Fixed(n)>>63 ^ Max
	}
	return Fixed(n) << 32
}

// Ratio returns the Fixed nearest to num/den.
func Ratio(num, den int) Fixed { return Fixed(num).Div(Fixed(den)) }

// FromFloat64 returns the Fixed nearest to f, and panics on NaN. The conversion is the same
// everywhere, but the float arithmetic that led to f is not: use it on inputs and in tools.
func FromFloat64(f float64) Fixed {
	switch scaled := math.Round(f * 0x1p32); {
	case math.IsNaN(f):
		panic("fixedpoint: FromFloat64 of NaN")
	case scaled >= 0x1p63:
		return Max
	case scaled <= -0x1p63:
		return Min
	default:
		return Fixed(scaled)
	}
}

// Float64 returns the nearest float64, for drawing.
func (a Fixed) Float64() float64 { return float64(a) * 0x1p-32 }

// Int returns a without its fraction, like Go's conversion of a float. For the cell of a grid, use
// a.Floor().Int().
func (a Fixed) Int() int { return int(a / One) }

// Mul returns a × b, correctly rounded.
func (a Fixed) Mul(b Fixed) Fixed {
	// Written out, and not as product(a, b).round(), so that the compiler inlines it.
	hi, lo := bits.Mul64(uint64(a), uint64(b))
	a = Fixed(hi) - a>>63&b - b>>63&a // the signed high word
	lo, hi = bits.Add64(lo, uint64(Half+a>>63), 0)
	a += Fixed(hi)
	if Fixed(int32(a)) != a {
		return a>>63 ^ Max
	}
	return a<<32 | Fixed(lo>>32)
}

// Div returns a ÷ b, correctly rounded. It panics if b is 0.
func (a Fixed) Div(b Fixed) Fixed {
	n := magnitude(a)
	return quotient(n>>32, n<<32, magnitude(b), (a^b)>>63)
}

// MulDiv returns a × b ÷ c, correctly rounded, even where a × b is out of range. It panics if c is 0.
func (a Fixed) MulDiv(b, c Fixed) Fixed {
	hi, lo := bits.Mul64(magnitude(a), magnitude(b))
	return quotient(hi, lo, magnitude(c), (a^b^c)>>63)
}

// Mod returns the remainder of a ÷ b, with the sign of a, like math.Mod. It panics if b is 0.
func (a Fixed) Mod(b Fixed) Fixed {
	if b == 0 {
		panic(divisionByZero)
	}
	return a % b
}

// Abs returns a without its sign.
func (a Fixed) Abs() Fixed { return Fixed(min(magnitude(a), math.MaxInt64)) }

// Sign returns -1, 0 or 1.
func (a Fixed) Sign() int { return int(a>>63) | int(uint64(-a)>>63) }

// Floor returns the greatest whole number that is not above a.
func (a Fixed) Floor() Fixed { return a &^ fraction }

// Ceil returns the least whole number that is not below a.
func (a Fixed) Ceil() Fixed {
	if a > Max-fraction {
		return Max
	}
	return (a + fraction).Floor()
}

// Round returns the whole number nearest to a.
func (a Fixed) Round() Fixed {
	if a > Max-Half {
		return Max
	}
	return (a + Half + a>>63).Floor()
}

// Trunc returns a without its fraction.
func (a Fixed) Trunc() Fixed { return a - a%One }

// Clamp returns x, held between low and high.
func Clamp(x, low, high Fixed) Fixed { return min(max(x, low), high) }

// Lerp returns a + (b-a) × t, correctly rounded, even where b-a is out of range: a at 0 and b at 1.
func Lerp(a, b, t Fixed) Fixed {
	return product(b, t).sub(product(a, t)).addSaturating(product(a, One)).round()
}

// Sqrt returns the square root of x, correctly rounded. It panics if x is negative.
func Sqrt(x Fixed) Fixed {
	if x < 0 {
		panic("fixedpoint: Sqrt of a negative number")
	}
	// The float is only a guess, good to 1/16 of a unit. The integers decide: the root is above
	// r+1/2 exactly when x·2^32 - r² > r, and that difference is small enough to survive wrapping.
	r := Fixed(math.Sqrt(float64(x)) * 0x1p16)
	return r - (r-(x<<32-r*r))>>63
}

const divisionByZero = "fixedpoint: division by zero"

func magnitude(a Fixed) uint64 { return uint64(a ^ a>>63 - a>>63) }

// withSign returns m for the sign 0 and -m for the sign -1, without a branch to mispredict.
func withSign(m uint64, sign Fixed) Fixed { return Fixed(m) ^ sign - sign }

// quotient returns hi:lo ÷ d, rounded and saturated, with the sign 0 or -1.
func quotient(hi, lo, d uint64, sign Fixed) Fixed {
	lo, carry := bits.Add64(lo, d>>1, 0)
	if hi += carry; hi >= d {
		if d == 0 {
			panic(divisionByZero)
		}
		return sign ^ Max
	}
	q, _ := bits.Div64(hi, lo, d)
	if q > math.MaxInt64 {
		return sign ^ Max
	}
	return withSign(q, sign)
}
