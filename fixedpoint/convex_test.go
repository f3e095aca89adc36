package fixedpoint

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// stage draws shapes at one scale. On a lattice they often touch exactly, or miss that by a unit.
type stage struct {
	*rand.Rand
	scale   Fixed
	lattice bool
}

func newStage(r *rand.Rand) stage { return stage{r, One >> 8 << r.IntN(34), r.IntN(2) == 0} }

func (s stage) point() Vec2 {
	if s.lattice {
		return Vec2{Fixed(s.IntN(9)-4) * s.scale / 4, Fixed(s.IntN(9)-4) * s.scale / 4}
	}
	return Vec2{Fixed(s.Int64N(int64(2*s.scale))) - s.scale, Fixed(s.Int64N(int64(2*s.scale))) - s.scale}
}

func (s stage) shape() Shape {
	a, b, radius := s.point(), s.point(), s.point().X.Abs()
	polygon := around(a, b, s.point(), s.point(), s.point(), s.point())
	kinds := [...]Shape{
		around(a), Segment{a, b}.Shape(), Circle{a, radius}.Shape(), Capsule(a, b, radius), BoxBetween(a, b).Shape(),
		RotatedBox(a, b, Fixed(s.Int64())), polygon, polygon.Grow(radius),
	}
	return kinds[s.IntN(len(kinds))].Move(s.point()).Move(Vec2{X: Fixed(s.IntN(8) / 7)})
}

func flip(v Vec2) Vec2 { return Vec2{-v.X, v.Y} }

func TestOverlapAndPenetrationAgreeWithRationalArithmetic(t *testing.T) {
	r := seeded()
	seen := map[int]int{}
	for i := range *samples {
		s := newStage(r)
		a, b, p := s.shape(), s.shape(), s.point()
		sign, gap := exactGap(a, Vec2{}, b)
		seen[sign]++
		depth, direction, ok := a.Penetration(b)
		require.Equal(t, []bool{sign < 0, sign < 0, sign < 0}, []bool{a.Overlaps(b), b.Overlaps(a), ok}, "case %d", i)
		if ok {
			// The direction is good to a unit, and the depth makes up for that.
			require.InDelta(t, -gap, float64(depth), 4+3*depth.Float64(), "case %d", i)
			after, _ := exactGap(a.Move(direction.Scale(depth)), Vec2{}, b)
			require.GreaterOrEqual(t, after, 0, "case %d", i)
		}
		sign, _ = exactGap(around(p), Vec2{}, a)
		require.Equal(t, sign <= 0, a.Contains(p), "case %d", i)
	}
	assert.Greater(t, min(seen[-1], seen[0], seen[1]), *samples/100, "overlapping, touching and apart")
}

func TestSweepsAndRaysAgreeWithRationalArithmetic(t *testing.T) {
	r := seeded()
	for i := range *samples {
		s := newStage(r)
		a, b, motion := s.shape(), s.shape(), s.point().Add(s.point())
		hit, ok := a.Sweep(motion, b)
		if i%4 == 0 {
			from := s.point()
			a = around(from)
			hit, ok = b.Ray(from, motion)
		}
		if a.Overlaps(b) {
			require.True(t, ok && hit == Hit{}, "case %d", i)
			continue
		}
		if sign, _ := exactGap(a, motion, b); sign != 0 {
			require.Equal(t, sign < 0, ok, "case %d", i)
		} else if ok && i%4 != 0 && len(a.Corners())+len(b.Corners()) > 4 {
			require.InDelta(t, 1, hit.Time.Float64(), 1e-6, "case %d: a touch is a hit only at the end", i)
		}
		if !ok {
			continue
		}
		made, slack := motion.Scale(hit.Time), 4+2*motion.Length().Float64()
		sign, gap := exactGap(a.Move(made), Vec2{}, b)
		require.True(t, sign >= 0 && gap <= slack, "case %d stops at a gap of %v units", i, gap)
		_, least := exactGap(a, made, b)
		require.GreaterOrEqual(t, least, -1.0, "case %d passes an earlier contact", i)
		require.InDelta(t, 1, hit.Normal.Length().Float64(), 1e-9, "case %d", i)
		require.LessOrEqual(t, hit.Normal.Dot(motion), Fixed(0), "case %d", i)
		between := a.Move(made).Farthest(hit.Normal.Neg()).Sub(b.Farthest(hit.Normal)).Dot(hit.Normal)
		require.InDelta(t, 0, between.Float64(), s.scale.Float64()/1e5, "case %d: the normal must part the shapes", i)
	}
}

func TestMirroredShapesGiveMirroredResults(t *testing.T) {
	r := seeded()
	for i := range 40000 {
		s := newStage(r)
		a, b, from, motion := s.shape(), s.shape(), s.point(), s.point()
		hit, ok := a.Sweep(motion, b)
		ray, seen := b.Ray(from, motion)
		depth, out, _ := a.Penetration(b)
		hit.Normal, ray.Normal = flip(hit.Normal), flip(ray.Normal)

		hit2, ok2 := a.FlipX().Sweep(flip(motion), b.FlipX())
		ray2, seen2 := b.FlipX().Ray(flip(from), flip(motion))
		depth2, out2, _ := a.FlipX().Penetration(b.FlipX())
		centred := a.bounds.Min.X+a.bounds.Max.X == b.bounds.Min.X+b.bounds.Max.X
		same := hit == hit2 && ok == ok2 && ray == ray2 && seen == seen2 && depth == depth2
		require.True(t, same && (flip(out) == out2 || centred && out == out2), "case %d", i)
	}
}

func TestBoxesSweepAsShapesDo(t *testing.T) {
	r := seeded()
	for i := range 20000 {
		s := newStage(r)
		a, b, motion := BoxBetween(s.point(), s.point()).Grow(s.scale/4), BoxBetween(s.point(), s.point()), s.point()
		want, wantOK := a.Sweep(motion, b)
		got, ok := a.Shape().Sweep(motion, b.Shape())
		require.True(t, got == want && ok == wantOK, "case %d", i)
	}
}

func TestAnyShapeSlidesDownEverySlope(t *testing.T) {
	bodies := []Shape{Circle{Radius: One}.Shape(), Capsule(at(0, -1), at(0, 1), One), RotatedBox(Vec2{}, at(1, 1), One)}
	for degrees := range 90 {
		downhill := FromAngle(-Pi * Fixed(degrees) / 180)
		ramp := Segment{downhill.Scale(-999 * One), downhill.Scale(999 * One)}.Shape()
		for _, body := range bodies {
			sweep := func(from, motion Vec2) (Hit, bool) { return body.Move(from).Sweep(motion, ramp) }
			place := downhill.Perp().Scale(3 * One)
			for range 100 {
				place, _ = slide(place, downhill.Sub(downhill.Perp()), sweep)
			}
			assert.InDelta(t, 100, place.Dot(downhill).Float64(), 1e-4, "%d°", degrees)
			assert.False(t, body.Move(place).Overlaps(ramp))
		}
	}
}

func TestARayFindsNoGapWhereShapesMeet(t *testing.T) {
	tile, wall := Box{at(2, 0), at(3, 1)}.Shape(), Segment{at(2, 0), at(2, 1)}.Shape()
	for _, target := range []Shape{tile, wall} {
		hit, ok := target.Ray(at(0, 0), at(8, 0))
		assert.True(t, ok)
		assert.Equal(t, Hit{One / 4, at(-1, 0)}, hit)
		_, ok = Shape{}.Sweep(at(8, 0), target)
		assert.False(t, ok, "a sweep slides by")
	}
	_, ok := tile.Ray(at(2, 0), at(-8, 0))
	assert.False(t, ok, "leaving is no hit")
	hit, _ := Shape{}.Sweep(at(8, 2), wall)
	assert.Equal(t, Hit{One / 4, at(-1, 0)}, hit, "a point does not pass through a line")
}

func TestAPolygonIsCheckedAndHasOneForm(t *testing.T) {
	square := Box{at(0, 0), at(2, 2)}.Shape()
	assert.Equal(t, square, MustPolygon(at(2, 2), at(2, 1), at(2, 0), at(0, 0), at(0, 2), at(2, 2)))
	var nine []Vec2
	for x := range 9 {
		nine = append(nine, at(x, x*x))
	}
	assert.Len(t, MustPolygon(nine[:8]...).Corners(), 8)
	for want, corners := range map[string][]Vec2{
		"at least one": nil, "more than 8": nine, "out of range": {{X: Min}},
		"concave at {1 1}": {at(0, 0), at(4, 0), at(1, 1), at(0, 4)},
	} {
		_, err := Polygon(corners...)
		assert.ErrorContains(t, err, want)
	}
}

func TestAShapeGoesToJSONAndBack(t *testing.T) {
	capsule := Capsule(at(0, 1), at(0, 3), Half)
	text, err := json.Marshal(capsule)
	require.NoError(t, err)
	assert.JSONEq(t, `{"Corners": [{"X": 0, "Y": 1}, {"X": 0, "Y": 3}], "Radius": 0.5}`, string(text))
	var back Shape
	require.NoError(t, json.Unmarshal(text, &back))
	assert.Equal(t, capsule, back)
	assert.Equal(t, "{[{0 1} {0 3}] 0.5}", fmt.Sprint(back))
	require.ErrorContains(t, json.Unmarshal([]byte(`{"Corners": [{}], "Radius": -1}`), &back), "radius is -1")
	require.ErrorContains(t, json.Unmarshal([]byte(`{"Points": [{}]}`), &back), "at least one corner")
}

func TestShapesAllocateNothing(t *testing.T) {
	assert.Zero(t, testing.AllocsPerRun(10, func() {
		a, b := RotatedBox(at(0, 0), at(2, 1), One).FlipX(), Capsule(at(1, 0), at(5, 5), One)
		a.Penetration(b)
		a.Move(at(-9, 0)).Sweep(at(9, 0), b)
		a.Ray(at(-9, 0), at(9, 0))
	}))
}

func BenchmarkShapeSweep(b *testing.B) {
	ramp := MustPolygon(at(2, -1), at(9, -1), at(9, 6))
	for name, body := range map[string]Shape{"box": Box{at(0, 0), at(1, 2)}.Shape(), "capsule": Capsule(at(0, 1), at(0, 2), One)} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				body.Sweep(at(9, 0), ramp)
			}
		})
	}
}
