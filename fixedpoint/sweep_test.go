package fixedpoint

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func at(x, y int) Vec2 { return Vec2{FromInt(x), FromInt(y)} }

func TestShapesThatTouchDoNotOverlap(t *testing.T) {
	box, circle := Box{at(0, 0), at(2, 2)}, Circle{at(5, 6), 5 * One}
	assert.True(t, box.Contains(at(2, 2)) && circle.Contains(at(2, 2)))
	for nudge, want := range []bool{false, true} {
		by := Vec2{X: -Fixed(nudge)}
		circle := Circle{circle.Center.Add(by), circle.Radius}
		assert.Equal(t, want, box.Overlaps(box.Move(at(2, 1).Add(by))))
		assert.Equal(t, want, box.FlipX().Overlaps(box.Move(at(2, 1).Add(by)).FlipX()))
		assert.Equal(t, want, circle.OverlapsBox(box))
		assert.Equal(t, want, circle.Overlaps(Circle{at(-1, -2), 5 * One}))
		assert.Equal(t, want, circle.OverlapsSegment(Segment{at(0, -9), at(0, 9)}))
	}
	shared, _ := box.Intersect(BoxBetween(at(5, 1), at(1, -5)))
	assert.Equal(t, Box{at(1, 0), at(2, 1)}, shared)
}

func TestSegmentsIntersectWhereTheyFirstMeet(t *testing.T) {
	path := Segment{at(0, 0), at(8, 0)}
	for wall, want := range map[Segment]Fixed{
		{at(2, -1), at(2, 1)}: One / 4, {at(8, 0), at(9, 9)}: One, {at(9, 0), at(4, 0)}: Half, {at(-1, 0), at(1, 0)}: 0,
		{at(6, 0), at(6, 0)}: One * 3 / 4, {at(9, 0), at(12, 0)}: -1, {at(0, 1), at(8, 1)}: -1, {at(7, 3), at(10, -1)}: -1,
	} {
		got, ok := path.Intersect(wall)
		assert.Equal(t, want >= 0, ok, "%v", wall)
		assert.Equal(t, max(want, 0), got, "%v", wall)
		_, back := wall.Intersect(path)
		assert.Equal(t, ok, back)
	}
}

func TestAFastShotHitsAThinWall(t *testing.T) {
	wall, motion := Segment{at(1<<20, -1), at(1<<20, 1)}, at(1<<28, 0)
	want := Hit{One >> 8, at(-1, 0)}
	check := func(got Hit, ok bool) {
		t.Helper()
		assert.True(t, ok)
		assert.Equal(t, want, got)
	}
	check(Box{}.Sweep(motion, Box{wall.A, wall.B}))
	check(Circle{}.SweepBox(motion, Box{wall.A, wall.B}))
	check(Circle{}.SweepSegment(motion, wall))
	check(Circle{at(-1, 0), One}.SweepSegment(motion, Segment{wall.B, wall.A}))
	check(Circle{}.Sweep(motion, Circle{at(1<<20+1, 0), One}))
}

func TestAShotFindsNoGapWhereWallsMeet(t *testing.T) {
	r := seeded()
	for range 5000 {
		joint := Vec2{One + anyUnit(r).Abs(), anyUnit(r)}
		motion := joint.Scale(3*One + anyUnit(r)) // through the joint, but for rounding
		_, upper := Circle{}.SweepSegment(motion, Segment{joint, at(1, 9)})
		_, lower := Circle{}.SweepSegment(motion, Segment{at(1, -9), joint})
		require.True(t, upper || lower, "%d", joint)
	}
}

func TestSlidingAlongOrLeavingASurfaceIsNoHit(t *testing.T) {
	floor, ball := Box{at(-9, -1), at(9, 0)}, Circle{at(0, 1), One}
	for motion, want := range map[Vec2]bool{at(20, 0): false, at(1, 1): false, {}: false, {One, -1}: true} {
		_, box := ball.Bounds().Sweep(motion, floor)
		_, circle := ball.SweepBox(motion, floor)
		_, segment := ball.SweepSegment(motion, Segment{at(-9, 0), at(9, 0)})
		assert.Equal(t, []bool{want, want, want}, []bool{box, circle, segment}, "%v", motion)
	}
}

// Each sweep is held against the overlap test, at many places along the motion. The shape is a
// little smaller or larger there, by the rounding that the sweep is allowed.
func TestSweepsFindTheFirstContact(t *testing.T) {
	r := seeded()
	for i := range 8000 {
		scale := One << r.IntN(22)
		slack := scale >> 26
		start, motion, a, b := somewhere(r, scale), somewhere(r, 2*scale), somewhere(r, scale), somewhere(r, scale)
		radius := scale/64 + Fixed(r.Int64N(int64(scale/4)))
		var hit Hit
		var ok bool
		var overlaps func(Circle) bool
		switch mover := (Circle{start, radius}); i % 4 {
		case 0:
			hit, ok = mover.Bounds().Sweep(motion, BoxBetween(a, b))
			overlaps, slack = func(c Circle) bool { return c.Bounds().Overlaps(BoxBetween(a, b)) }, slack/4
		case 1:
			hit, ok = mover.Sweep(motion, Circle{a, b.X.Abs() / 2})
			overlaps = func(c Circle) bool { return c.Overlaps(Circle{a, b.X.Abs() / 2}) }
		case 2:
			hit, ok = mover.SweepBox(motion, BoxBetween(a, b))
			overlaps = func(c Circle) bool { return c.OverlapsBox(BoxBetween(a, b)) }
		case 3:
			hit, ok = mover.SweepSegment(motion, Segment{a, b})
			overlaps = func(c Circle) bool { return c.OverlapsSegment(Segment{a, b}) }
		}
		if overlaps(Circle{start, radius}) {
			require.True(t, ok && hit == Hit{}, "case %d", i)
			continue
		}
		free := One
		if ok {
			free = hit.Time
			end := start.Add(motion.Scale(free))
			require.True(t, overlaps(Circle{end, radius + slack}), "case %d stops short", i)
			require.False(t, overlaps(Circle{end.Add(hit.Normal.Scale(3 * slack)), radius + 2*slack}), "case %d: the normal", i)
			require.InDelta(t, 1, hit.Normal.Length().Float64(), 1e-9)
			require.LessOrEqual(t, hit.Normal.Dot(motion), Fixed(0))
		}
		for step := range Fixed(33) {
			require.False(t, overlaps(Circle{start.Add(motion.Scale(free * step / 32)), radius - 4}), "case %d goes too far", i)
		}
	}
}

// somewhere often lands on a coarse lattice, where edges line up and motions run along axes.
func somewhere(r *rand.Rand, scale Fixed) Vec2 {
	if r.IntN(3) == 0 {
		return at(r.IntN(3)-1, r.IntN(3)-1).Scale(scale)
	}
	return Vec2{Fixed(r.Int64N(int64(2*scale))) - scale, Fixed(r.Int64N(int64(2*scale))) - scale}
}
