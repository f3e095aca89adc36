package fixedpoint

import (
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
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

func TestStringParsesBackToTheSameNumber(t *testing.T) {
	r := seeded()
	for range 20000 {
		a := anyFixed(r)
		require.Equal(t, a, MustParse(a.String()))
	}
}
