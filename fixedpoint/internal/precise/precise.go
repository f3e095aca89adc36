// Package precise is the elementary functions in math/big, by their plain series, to far more bits
// than a Fixed has. The tables of package fixedpoint come from it, and its tests measure against it.
// No function changes its arguments.
package precise

import (
	"math/big"
	"sync"
)

const precision = 256

func fresh() *big.Float { return new(big.Float).SetPrec(precision) }

// Int returns n.
func Int(n int64) *big.Float { return fresh().SetInt64(n) }

// Shift returns x × 2^n.
func Shift(x *big.Float, n int) *big.Float { return fresh().SetMantExp(x, n) }

// Add returns a + b.
func Add(a, b *big.Float) *big.Float { return fresh().Add(a, b) }

// Sub returns a - b.
func Sub(a, b *big.Float) *big.Float { return fresh().Sub(a, b) }

// Mul returns a × b.
func Mul(a, b *big.Float) *big.Float { return fresh().Mul(a, b) }

// Div returns a ÷ b.
func Div(a, b *big.Float) *big.Float { return fresh().Quo(a, b) }

// Neg returns -x.
func Neg(x *big.Float) *big.Float { return fresh().Neg(x) }

// Sqrt returns the square root of x.
func Sqrt(x *big.Float) *big.Float { return fresh().Sqrt(x) }

// Round returns the integer nearest to x, ties away from zero.
func Round(x *big.Float) *big.Int {
	n, _ := Add(x, Shift(Int(int64(x.Sign())), -1)).Int(nil)
	return n
}

// Pi returns π.
var Pi = sync.OnceValue(func() *big.Float { return Shift(Atan(Int(1)), 2) })

// Ln2 returns the natural logarithm of 2.
var Ln2 = sync.OnceValue(func() *big.Float { return logNearOne(Int(2)) })

// series sums term(0), term(1) and so on, until they are too small to matter.
func series(term func(n int64) *big.Float) *big.Float {
	sum := fresh()
	for n := int64(0); ; n++ {
		t := term(n)
		if t.Sign() == 0 || n > 0 && t.MantExp(nil) < sum.MantExp(nil)-200 {
			return sum
		}
		sum.Add(sum, t)
	}
}

// reduce returns k and x - k × period, for the k that makes the latter smallest.
func reduce(x, period *big.Float) (int64, *big.Float) {
	k := Round(Div(x, period)).Int64()
	return k, Sub(x, Mul(Int(k), period))
}

// Sin returns the sine of x.
func Sin(x *big.Float) *big.Float {
	k, x := reduce(x, Pi())
	if k%2 != 0 {
		x = Neg(x)
	}
	step, t := Neg(Mul(x, x)), x
	return series(func(n int64) *big.Float {
		if n > 0 {
			t = Div(Mul(t, step), Int(2*n*(2*n+1)))
		}
		return t
	})
}

// Cos returns the cosine of x.
func Cos(x *big.Float) *big.Float { return Sin(Add(x, Shift(Pi(), -1))) }

// oddSeries returns x + x·step/3 + x·step²/5 and so on.
func oddSeries(x, step *big.Float) *big.Float {
	return series(func(n int64) *big.Float {
		if n > 0 {
			x = Mul(x, step)
		}
		return Div(x, Int(2*n+1))
	})
}

// Atan returns the arctangent of x.
func Atan(x *big.Float) *big.Float {
	const halvings = 4
	for range halvings {
		x = Div(x, Add(Int(1), Sqrt(Add(Int(1), Mul(x, x)))))
	}
	return Shift(oddSeries(x, Neg(Mul(x, x))), halvings)
}

// Atan2 returns the angle of the point (x, y), or 0 for the origin.
func Atan2(y, x *big.Float) *big.Float {
	switch {
	case x.Sign() == 0:
		return Mul(Shift(Pi(), -1), Int(int64(y.Sign())))
	case x.Sign() > 0:
		return Atan(Div(y, x))
	case y.Sign() < 0:
		return Sub(Atan(Div(y, x)), Pi())
	}
	return Add(Atan(Div(y, x)), Pi())
}

// Exp returns e^x, held between 2^-1000 and 2^1000 or so.
func Exp(x *big.Float) *big.Float {
	k, x := reduce(x, Ln2())
	t := Int(1)
	return Shift(series(func(n int64) *big.Float {
		if n > 0 {
			t = Div(Mul(t, x), Int(n))
		}
		return t
	}), int(min(max(k, -1000), 1000)))
}

// Log returns the natural logarithm of a positive x.
func Log(x *big.Float) *big.Float {
	mantissa := fresh()
	exponent := x.MantExp(mantissa)
	return Add(logNearOne(Shift(mantissa, 1)), Mul(Int(int64(exponent-1)), Ln2()))
}

func logNearOne(x *big.Float) *big.Float {
	s := Div(Sub(x, Int(1)), Add(x, Int(1)))
	return Shift(oddSeries(s, Mul(s, s)), 1)
}
