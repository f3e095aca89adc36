package fixedpoint

import (
	"math"
	"math/big"
	"math/rand/v2"
	"os/exec"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/fixedpoint/internal/precise"
)

var edges = []Fixed{0, 1, -1, 2, 3, Half, -Half, Half - 1, One, -One, One + 1, One - 1, 2 * One, 3 * Half,
	-3 * Half, 1 << 47, 1 << 48, Max, Max - 1, -Max, Min, Max - Half, Max - fraction}

// anyFixed draws every magnitude about equally often, and the edges sometimes.
func anyFixed(r *rand.Rand) Fixed {
	if r.IntN(8) == 0 {
		return edges[r.IntN(len(edges))]
	}
	return Fixed(r.Uint64()) >> r.IntN(64)
}

func seeded() *rand.Rand { return rand.New(rand.NewPCG(1, 2)) }

func exact(a Fixed) *big.Rat { return big.NewRat(int64(a), int64(One)) }

// nearest rounds and saturates as the package promises.
func nearest(x *big.Rat) Fixed {
	n := new(big.Int).Abs(x.Num())
	n.Lsh(n, 33).Quo(n, x.Denom()).Add(n, big.NewInt(1)).Rsh(n, 1)
	if x.Sign() < 0 {
		n.Neg(n)
	}
	if !n.IsInt64() {
		return Fixed(x.Sign())>>63 ^ Max
	}
	return Fixed(n.Int64())
}

func TestArithmeticIsCorrectlyRounded(t *testing.T) {
	r := seeded()
	for range 20000 {
		a, b, c := anyFixed(r), anyFixed(r), anyFixed(r)
		ab := new(big.Rat).Mul(exact(a), exact(b))
		require.Equal(t, nearest(ab), a.Mul(b), "%d × %d", a, b)
		if c != 0 {
			require.Equal(t, nearest(new(big.Rat).Quo(exact(a), exact(c))), a.Div(c), "%d ÷ %d", a, c)
			require.Equal(t, nearest(ab.Quo(ab, exact(c))), a.MulDiv(b, c), "%d × %d ÷ %d", a, b, c)
		}
		lerp := new(big.Rat).Sub(exact(b), exact(a))
		lerp.Mul(lerp, exact(c)).Add(lerp, exact(a))
		require.Equal(t, nearest(lerp), Lerp(a, b, c), "Lerp(%d, %d, %d)", a, b, c)
	}
}

func TestSqrtIsCorrectlyRounded(t *testing.T) {
	r := seeded()
	for i := range 50000 {
		x := anyFixed(r).Abs()
		if i%2 == 0 { // the hardest cases lie beside the square of a tie
			root := Sqrt(x)
			x = (root.Mul(root+1) - Fixed(r.IntN(2))).Abs()
		}
		twice := big.NewInt(int64(x))
		twice.Lsh(twice, 34).Sqrt(twice)
		require.Equal(t, Fixed(twice.Int64()+1)>>1, Sqrt(x), "Sqrt(%d)", x)
	}
}

func TestRoundingToWholeNumbersFollowsPackageMath(t *testing.T) {
	r := seeded()
	for range 5000 {
		a, b := anyFixed(r)>>12, anyFixed(r)>>12|1 // few enough bits for a float
		if r.IntN(2) == 0 {
			a &^= Half - 1
		}
		f := a.Float64()
		require.Equal(t, a, FromFloat64(f))
		want := []Fixed{FromFloat64(math.Floor(f)), FromFloat64(math.Ceil(f)), FromFloat64(math.Round(f)),
			FromFloat64(math.Trunc(f)), FromFloat64(math.Abs(f)), FromFloat64(math.Mod(f, b.Float64()))}
		require.Equal(t, want, []Fixed{a.Floor(), a.Ceil(), a.Round(), a.Trunc(), a.Abs(), a.Mod(b)}, "%v, %v", a, b)
		require.Equal(t, int(f), a.Int())
		require.Equal(t, exact(a).Sign(), a.Sign())
	}
}

func TestResultsOutOfRangeSaturate(t *testing.T) {
	for i, got := range []Fixed{Max.Ceil(), Max.Round(), Min.Abs(), FromFloat64(math.Inf(1)), FromFloat64(0x1p31),
		Min.Div(-One), Lerp(Max, Min, Min), Exp(22 * One), Exp(Max), Pow(0, -One), Pow(2*One, 31*One),
		Pow(-3*One, Max.Floor()-One), Pow(1, Min), Hypot(Min, Min), Tan(HalfPi), -Tan(-HalfPi)} {
		assert.Equal(t, Max, got, "case %d", i)
	}
	for i, got := range []Fixed{Min.Round(), FromFloat64(-1e300), Log(0), Log2(0), Lerp(Min, Max, Min),
		Pow(-3*One, 101*One), Pow(-3*Half, 101*One), Pow(Min, One)} {
		assert.Equal(t, Min, got, "case %d", i)
	}
	if huge := math.MaxInt; huge > math.MaxInt32 {
		assert.Equal(t, Max, FromInt(huge))
		assert.Equal(t, Min, FromInt(-huge))
	}
}

func TestWhatMathCallsNaNPanicsByName(t *testing.T) {
	for want, calls := range map[string][]func(){
		"division by zero": {func() { One.Div(0) }, func() { Ratio(0, 0) }, func() { One.Mod(0) }, func() { One.MulDiv(1, 0) }},
		"Sqrt":             {func() { Sqrt(-1) }},
		"logarithm":        {func() { Log(-1) }, func() { Log2(Min) }},
		"Asin":             {func() { Asin(One + domainSlack + 1) }, func() { Asin(Min) }},
		"Acos":             {func() { Acos(-One - domainSlack - 1) }},
		"Pow":              {func() { Pow(-One, Half) }},
		"NaN":              {func() { FromFloat64(math.NaN()) }},
	} {
		for _, call := range calls {
			func() {
				defer func() { assert.Contains(t, recover(), want) }()
				call()
			}()
		}
	}
}

func TestConstantsAreTheNearest(t *testing.T) {
	for i, c := range []Fixed{HalfPi, Pi, TwoPi} {
		assert.Equal(t, precise.Round(precise.Shift(precise.Pi(), 31+i)).Int64(), int64(c))
	}
}

func TestEdgesOfDomainsGiveExactValues(t *testing.T) {
	for i, c := range [][2]Fixed{
		{HalfPi, Asin(One)}, {-HalfPi, Asin(-One)}, {0, Asin(0)}, {0, Acos(One)}, {Pi, Acos(-One)}, {HalfPi, Acos(0)},
		{0, Sin(0)}, {One, Sin(HalfPi)}, {0, Sin(Pi)}, {0, Sin(TwoPi)}, {One, Cos(0)}, {0, Cos(HalfPi)}, {-One, Cos(Pi)},
		{0, Tan(0)}, {0, Atan2(0, 0)}, {0, Atan2(0, 1)}, {Pi, Atan2(0, -1)}, {HalfPi, Atan2(1, 0)}, {-HalfPi, Atan2(Min, 0)},
		{One, Exp(0)}, {0, Exp(Min)}, {0, Log(One)}, {-32 * One, Log2(1)}, {10 * One, Log2(1024 * One)},
		{One, Pow(0, 0)}, {One, Pow(-Half, 0)}, {One, Pow(One, Min)}, {One, Pow(-One, Min)}, {-One, Pow(-One, -3*One)},
		{0, Pow(0, Half)}, {Max, Pow(Max, One)}, {1e9 * One, Pow(10*One, 9*One)}, {-One / 8, Pow(-2*One, -3*One)},
		{3 * One, Pow(9*One, Half)}, {One << 29, Pow(4*One, 29*Half)}, {5 * One, Hypot(-3*One, 4*One)},
	} {
		assert.Equal(t, c[0], c[1], "case %d", i)
	}
}

func TestSinDoesNotJumpAtAZeroCrossing(t *testing.T) {
	for _, k := range []int64{0, 1, 2, 3, -1, -2, 1001, 600_000_000} {
		zero := Fixed(precise.Round(precise.Shift(precise.Mul(precise.Pi(), precise.Int(k)), 32)).Int64())
		slope := Fixed(1 - 2*(k&1))
		for d := Fixed(-100); d <= 100; d++ {
			require.Equal(t, slope*d, Sin(zero+d), "%d units from %dπ", d, k)
		}
	}
}

func TestMirroredOperandsGiveMirroredResults(t *testing.T) {
	r := seeded()
	for range 5000 {
		x, unit, y := max(anyAngle(r), -Max), anyUnit(r), anyFixed(r)
		require.Equal(t, []Fixed{-Sin(x), -Tan(x), -Atan(x), -Asin(unit), Cos(x), -x.Mul(unit)},
			[]Fixed{Sin(-x), Tan(-x), Atan(-x), Asin(-unit), Cos(-x), (-x).Mul(unit)}, "%d, %d", x, unit)
		if x != 0 {
			require.Equal(t, -Atan2(x, y), Atan2(-x, y))
		}
	}
}

func TestArithmeticDoesNotAllocate(t *testing.T) {
	for _, race := range races {
		o := operandsFor(race.low, race.high)
		o.a = o.a[:100]
		assert.Zero(t, testing.AllocsPerRun(10, func() { race.fixed(o) }), race.name)
	}
	r, grid := NewRand(1), NewGrid[int](BoxAround(Vec2{}, Vec2{9 * One, 9 * One}), One)
	assert.Zero(t, testing.AllocsPerRun(10, func() {
		v := FromAngle(r.Fixed()).Rotate(MustParse("1.5")).Normalize()
		grid.Clear()
		grid.Insert(1, QuantizeStick(v, One/5).Vec2())
		for _, at := range grid.Near(v, One) {
			hit, _ := Circle{Radius: Half}.SweepBox(v, Box{at, at})
			fixedSink[0] = hit.Time
		}
	}))
}

func TestMulInlines(t *testing.T) {
	if runtime.GOARCH != "amd64" && runtime.GOARCH != "arm64" {
		t.Skip("this processor has no instruction for a 128-bit product")
	}
	output, err := exec.Command("go", "build", "-gcflags=-m", ".").CombinedOutput()
	require.NoError(t, err, "%s", output)
	assert.Contains(t, string(output), "can inline Fixed.Mul\n")
}
