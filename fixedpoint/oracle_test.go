package fixedpoint

import (
	"flag"
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/fixedpoint/internal/precise"
)

var samples = flag.Int("samples", 1500, "how many operands each function is measured on")

func long(a Fixed) *big.Float { return precise.Shift(precise.Int(int64(a)), -32) }

// errorOf measures got against the true value, which saturates. The unit is 2^-32, or above 2^24
// the true value's 2^-56th part.
func errorOf(got Fixed, want *big.Float) float64 {
	if want.Cmp(long(Max)) > 0 {
		want = long(Max)
	} else if want.Cmp(long(Min)) < 0 {
		want = long(Min)
	}
	off, _ := precise.Sub(long(got), want).Float64()
	size, _ := want.Float64()
	return math.Abs(off) * 0x1p32 / max(1, math.Abs(size)*0x1p-24)
}

// anyAngle is often right beside a zero crossing or a pole, small or huge.
func anyAngle(r *rand.Rand) Fixed {
	switch r.IntN(3) {
	case 0:
		return anyFixed(r)
	case 1:
		return Fixed(r.Int64N(int64(4*Pi))) - 2*Pi
	}
	quarters := precise.Int(int64(int32(r.Uint32()) >> (1 + r.IntN(31))))
	axis := precise.Round(precise.Shift(precise.Mul(precise.Pi(), quarters), 31))
	return Fixed(axis.Int64()) + Fixed(r.Uint64())>>(34+r.IntN(30))
}

func anyUnit(r *rand.Rand) Fixed {
	x := Fixed(r.Int64N(int64(One)+1)) >> (r.IntN(2) * r.IntN(34))
	if r.IntN(2) == 0 {
		x = One - x
	}
	return withSign(uint64(x), -Fixed(r.IntN(2)))
}

func anyPositive(r *rand.Rand) Fixed {
	if r.IntN(4) == 0 {
		return max(One+anyUnit(r), 1)
	}
	return max(anyFixed(r).Abs(), 1)
}

func anyExponent(r *rand.Rand) Fixed {
	if r.IntN(8) == 0 {
		return anyFixed(r)
	}
	return Fixed(r.Int64N(int64(48*One))) - 24*One
}

func leg(x *big.Float) *big.Float {
	return precise.Sqrt(precise.Sub(precise.Int(1), precise.Mul(x, x)))
}

var unary = []struct {
	name   string
	fixed  func(Fixed) Fixed
	oracle func(*big.Float) *big.Float
	float  func(float64) float64
	draw   func(*rand.Rand) Fixed
}{
	{"Sin", Sin, precise.Sin, math.Sin, anyAngle},
	{"Cos", Cos, precise.Cos, math.Cos, anyAngle},
	{"Tan", Tan, func(x *big.Float) *big.Float { return precise.Div(precise.Sin(x), precise.Cos(x)) }, math.Tan, anyAngle},
	{"Asin", Asin, func(x *big.Float) *big.Float { return precise.Atan2(x, leg(x)) }, math.Asin, anyUnit},
	{"Acos", Acos, func(x *big.Float) *big.Float { return precise.Atan2(leg(x), x) }, math.Acos, anyUnit},
	{"Atan", Atan, precise.Atan, math.Atan, anyFixed},
	{"Exp", Exp, precise.Exp, math.Exp, anyExponent},
	{"Log", Log, precise.Log, math.Log, anyPositive},
	{"Log2", Log2, func(x *big.Float) *big.Float { return precise.Div(precise.Log(x), precise.Ln2()) }, math.Log2, anyPositive},
}

// The tables come from the oracle, so a fault in it would hide itself without a second opinion.
func TestOracleAgreesWithPackageMath(t *testing.T) {
	for _, f := range unary {
		for _, x := range []Fixed{One / 1000, One / 3, One * 7 / 8} {
			got, _ := f.oracle(long(x)).Float64()
			assert.InEpsilon(t, f.float(x.Float64()), got, 1e-14, "%s(%v)", f.name, x)
		}
	}
}

// measure fails at the first error of a unit or more, and logs the worst.
func measure(t *testing.T, sample func(r *rand.Rand) (got Fixed, want *big.Float, operands []Fixed)) {
	r, worst := seeded(), 0.0
	for range *samples {
		got, want, operands := sample(r)
		off := errorOf(got, want)
		// Only saturating at -Max, which keeps Tan odd, is a whole unit off.
		if got != -Max || off > 1 {
			require.Less(t, off, 1.0, "operands %d: got %d", operands, got)
			worst = max(worst, off)
		}
	}
	t.Logf("worst error: %.3f", worst)
}

func TestFunctionsAreWithinOneUnit(t *testing.T) {
	for _, f := range unary {
		t.Run(f.name, func(t *testing.T) {
			measure(t, func(r *rand.Rand) (Fixed, *big.Float, []Fixed) {
				x := f.draw(r)
				return f.fixed(x), f.oracle(long(x)), []Fixed{x}
			})
		})
	}
	t.Run("Atan2", func(t *testing.T) {
		measure(t, func(r *rand.Rand) (Fixed, *big.Float, []Fixed) {
			v := anyVec2(r)
			y, x := v.Y, v.X
			return Atan2(y, x), precise.Atan2(long(y), long(x)), []Fixed{y, x}
		})
	})
	t.Run("Pow", func(t *testing.T) {
		measure(t, func(r *rand.Rand) (Fixed, *big.Float, []Fixed) {
			x, y := anyPositive(r), anyFixed(r)
			if log := Log(x); log != 0 && r.IntN(8) > 0 {
				y = anyExponent(r).Div(log) // a result in range, however near to 1 x is
			}
			want := precise.Exp(precise.Mul(long(y), precise.Log(long(x))))
			return Pow(x, y), want, []Fixed{x, y}
		})
	})
}

// anyVec2 has coordinates of like size half of the time.
func anyVec2(r *rand.Rand) Vec2 {
	if shift := r.IntN(128); shift < 64 {
		return Vec2{Fixed(r.Uint64()) >> shift, Fixed(r.Uint64()) >> shift}
	}
	return Vec2{anyFixed(r), anyFixed(r)}
}
