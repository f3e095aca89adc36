package fixedpoint

import (
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/fixedpoint/internal/precise"
)

func anyVec3(r *rand.Rand) Vec3 {
	v := anyVec2(r)
	return Vec3{v.X, v.Y, anyFixed(r)}
}

func exactDot(v, w Vec3) *big.Rat {
	sum := new(big.Rat).Mul(exact(v.X), exact(w.X))
	sum.Add(sum, new(big.Rat).Mul(exact(v.Y), exact(w.Y)))
	return sum.Add(sum, new(big.Rat).Mul(exact(v.Z), exact(w.Z)))
}

func longDistance(v, w Vec3) *big.Float {
	sum := precise.Int(0)
	for _, pair := range [][2]Fixed{{v.X, w.X}, {v.Y, w.Y}, {v.Z, w.Z}} {
		d := precise.Sub(long(pair[0]), long(pair[1]))
		sum = precise.Add(sum, precise.Mul(d, d))
	}
	return precise.Sqrt(sum)
}

func nearestTo(x *big.Float) Fixed {
	rat, _ := x.Rat(nil)
	return nearest(rat)
}

func TestProductsAndDistancesAreCorrectlyRoundedOnAnyMap(t *testing.T) {
	r := seeded()
	for range 4000 {
		v, w := anyVec3(r), anyVec3(r)
		require.Equal(t, nearest(exactDot(v, w)), v.Dot(w), "%d · %d", v, w)
		require.Equal(t, nearestTo(longDistance(v, w)), v.Distance(w), "%d to %d", v, w)

		v.Z, w.Z = 0, 0
		a, b, distance := Vec2{v.X, v.Y}, Vec2{w.X, w.Y}, longDistance(v, w)
		require.Equal(t, nearest(exactDot(v, w)), a.Dot(b))
		require.Equal(t, nearestTo(precise.Sub(precise.Mul(long(a.X), long(b.Y)), precise.Mul(long(a.Y), long(b.X)))), a.Cross(b))
		require.Equal(t, nearestTo(longDistance(v, Vec3{})), a.Length(), "%d", a)
		radius := nearestTo(distance)
		require.Equal(t, radius, a.Distance(b))
		for _, radius := range []Fixed{radius, radius - 1} {
			require.Equal(t, distance.Cmp(long(radius)) <= 0, a.Within(b, radius))
			require.Equal(t, a.Within(b, radius), v.Within(w, radius))
		}
	}
	assert.Equal(t, Max, Vec3{Min, Min, Min}.Dot(Vec3{Min, Min, Min}))
}

func TestRootIsRightOnBothSidesOfATie(t *testing.T) {
	r := seeded()
	for range 20000 {
		n := uint64(anyFixed(r).Abs()/2) + 1
		under := unsignedProduct(n, n+1)
		require.Equal(t, []Fixed{Fixed(n), Fixed(n), Fixed(n), Fixed(n + 1)}, []Fixed{square(n).root(),
			square(n).sub(wide{0, min(n-1, 1)}).root(), under.root(), under.add(wide{0, 1}).root()})
	}
}

func TestNormalizeIsWithinOneUnitForAnyLength(t *testing.T) {
	r := seeded()
	for i := range 3000 {
		v, length := anyVec3(r), anyFixed(r)>>3
		if i%2 == 0 {
			v.Z, length = 0, One
			flat := Vec2{v.X, v.Y}.Normalize()
			require.Equal(t, Vec3{flat.X, flat.Y, 0}, v.Normalize())
		}
		if v == (Vec3{}) {
			require.Zero(t, v.WithLength(length))
			continue
		}
		want := precise.Div(precise.Mul(long(v.X), long(length)), longDistance(v, Vec3{}))
		require.Less(t, errorOf(v.WithLength(length).X, want), 1.0, "%d to %d", v, length)
	}
}

func TestRotationsTurnFromXTowardsY(t *testing.T) {
	x, y, z := Vec3{X: One}, Vec3{Y: One}, Vec3{Z: One}
	assert.Equal(t, []Vec3{z, x, y}, []Vec3{x.Cross(y), y.Cross(z), z.Cross(x)})
	assert.Equal(t, y, x.Rotate(z.Scale(7*One), HalfPi))
	assert.True(t, x.Rotate(Vec3{1, 1, 1}, TwoPi/3).Within(y, 4))
	assert.Equal(t, x, x.Rotate(Vec3{}, One))

	r := seeded()
	for range 1000 {
		v, angle := Vec2{anyUnit(r) * 1000, anyUnit(r) * 1000}, anyAngle(r)
		require.Equal(t, v.Perp(), v.Rotate(HalfPi))
		want := precise.Sub(precise.Mul(long(v.X), precise.Cos(long(angle))), precise.Mul(long(v.Y), precise.Sin(long(angle))))
		require.Less(t, errorOf(v.Rotate(angle).X, want), 1+v.Length().Float64())
	}
}

func TestMoveTowardArrivesAndStays(t *testing.T) {
	target := Vec2{3 * One, 4 * One}
	assert.Equal(t, Vec2{3 * Half, 2 * One}, Vec2{}.MoveToward(target, 5*Half))
	assert.Equal(t, target, Vec2{}.MoveToward(target, 6*One))
	assert.Equal(t, target, target.MoveToward(target, One))
	assert.Equal(t, Vec2{3 * Half, 2 * One}, target.ClampLength(5*Half))
	assert.True(t, Vec2{}.Nearer(target, target.Add(Vec2{1, 0})))
	assert.False(t, Vec2{}.Nearer(target, target.Neg()))
}
