package fixedpoint

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestZeroAndBothEndsAreExactInAnyRange(t *testing.T) {
	r := seeded()
	for range 10000 {
		a, b := anyFixed(r), anyFixed(r)
		if a == b {
			continue
		}
		q := Quantizer{min(a, b), max(a, b), 2 + r.IntN(31)}
		rest := Clamp(0, q.Low, q.High)
		require.Equal(t, rest, q.Decode(0), "%d", q)
		for x, want := range map[Fixed]Fixed{0: rest, q.Low: q.Low, q.High: q.High, Min: q.Low, Max: q.High} {
			require.Equal(t, want, q.Decode(q.Encode(x)), "%d in %d", x, q)
			require.Zero(t, uint64(q.Encode(x))>>q.Bits)
		}
		made := q.Decode(r.Uint32())
		require.Equal(t, Clamp(made, q.Low, q.High), made)
		require.Equal(t, made, q.Decode(q.Encode(made)), "%d", q)
	}
}

func TestSixteenBitsOver4096StepByAnEighth(t *testing.T) {
	q, r := Quantizer{-4096 * One, 4096 * One, 16}, seeded()
	assert.InDelta(t, 0.125, q.Decode(1).Float64(), 1e-5)
	for range 5000 {
		v := Vec3{anyUnit(r) * 4096, anyUnit(r) * 4096, anyUnit(r) * 4096}
		back := q.DecodeVec3(q.EncodeVec3(v))
		require.LessOrEqual(t, (back.Z - v.Z).Abs(), q.Decode(1)/2+1)
		require.Equal(t, Vec2{-back.X, -back.Y}, q.DecodeVec2(q.EncodeVec2(Vec2{-v.X, -v.Y})))
		require.Equal(t, back.X, q.Decode(uint32(int16(q.Encode(v.X)))), "a signed field holds a code too")
	}
}

func TestABadQuantizerPanics(t *testing.T) {
	for _, q := range []Quantizer{{}, {One, 0, 8}, {0, One, 0}, {0, One, 33}, {-One, One, 1}} {
		assert.Panics(t, func() { q.Encode(0) }, "%v", q)
	}
	assert.Equal(t, One, Quantizer{0, One, 1}.Decode(1))
}

func TestAnglesComeBackWithinHalfAStep(t *testing.T) {
	r := seeded()
	for range 5000 {
		bits, angle := 2+r.IntN(31), anyAngle(r)
		for _, exactly := range []Fixed{0, HalfPi, -HalfPi, Pi} {
			require.Equal(t, exactly, DecodeAngle(EncodeAngle(exactly, bits), bits), "%d bits", bits)
		}
		code := EncodeAngle(angle, bits)
		back := DecodeAngle(code, bits)
		require.True(t, FromAngle(back).Within(FromAngle(angle), Pi>>bits+3), "%v in %d bits", angle, bits)
		require.Equal(t, code, EncodeAngle(back, bits))
	}
}

func TestStickRestsInItsDeadZoneAndReachesFullTilt(t *testing.T) {
	const dead = One / 4
	assert.Zero(t, QuantizeStick(Vec2{One / 6, -One / 6}, dead))
	assert.Zero(t, QuantizeStick(Vec2{One, One}, One))
	assert.Equal(t, Stick{X: 1}, QuantizeStick(Vec2{X: dead + One/200}, dead))
	assert.Equal(t, Stick{Y: 64}, QuantizeStick(Vec2{Y: One * 5 / 8}, dead))
	assert.Equal(t, Stick{-90, 90}, QuantizeStick(Vec2{-One, One}, dead))
	assert.Equal(t, Vec2{X: -One}, QuantizeStick(Vec2{X: Min}, dead).Vec2())
	assert.LessOrEqual(t, Stick{-128, -128}.Vec2().Length(), One+1)
}
