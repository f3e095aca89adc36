package fixedpoint

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// slide moves as a game would: to each hit, and on along its surface. It returns the number of hits.
func slide(from, motion Vec2, sweep func(from, motion Vec2) (Hit, bool)) (to Vec2, hits int) {
	for ; hits < 4; hits++ {
		hit, ok := sweep(from, motion)
		if !ok {
			return from.Add(motion), hits
		}
		from = from.Add(motion.Scale(hit.Time))
		motion = motion.Scale(One - hit.Time)
		motion = motion.Sub(hit.Normal.Scale(motion.Dot(hit.Normal)))
	}
	return from, hits
}

func TestABallSlidesDownEverySlopeForAsLongAsItLasts(t *testing.T) {
	const frames = 6000 // enough for rounding to add up past sinkLimit
	r := seeded()
	for degrees := range 46 {
		downhill := FromAngle(-Pi * Fixed(degrees) / 180)
		speed, radius := One<<r.IntN(12)/64, One<<r.IntN(10)/32
		ramp := Segment{downhill.Scale(-100 * One), downhill.Scale(speed*frames + 100*One)}
		sweep := func(from, motion Vec2) (Hit, bool) { return Circle{from, radius}.SweepSegment(motion, ramp) }
		ball, motion := downhill.Perp().Scale(radius+speed/4), downhill.Sub(downhill.Perp()).Scale(speed)
		for frame := range frames {
			var hits int
			ball, hits = slide(ball, motion, sweep)
			if hits > 1 {
				require.Fail(t, "the slide was a hit", "%d°, frame %d", degrees, frame)
			}
		}
		assert.InEpsilon(t, (speed * frames).Float64(), ball.Dot(downhill).Float64(), 1e-6, "%d°", degrees)
		assert.InDelta(t, radius.Float64(), ball.Distance(ramp.Closest(ball)).Float64(), sinkLimit.Float64(), "%d°", degrees)
	}
}

func TestABallThatWasMovedToItsHitCanSlideOrLeaveButNotGoOn(t *testing.T) {
	r := seeded()
	for i := range 30000 {
		scale := One << r.IntN(8)
		start, motion, a, b := somewhere(r, scale), somewhere(r, 2*scale), somewhere(r, scale), somewhere(r, scale)
		radius := scale/64 + Fixed(r.Int64N(int64(scale/4)))
		sweep := [...]func(from, motion Vec2) (Hit, bool){
			func(from, motion Vec2) (Hit, bool) { return Circle{from, radius}.Sweep(motion, Circle{a, b.X.Abs()}) },
			func(from, motion Vec2) (Hit, bool) { return Circle{from, radius}.SweepBox(motion, BoxBetween(a, b)) },
			func(from, motion Vec2) (Hit, bool) { return Circle{from, radius}.SweepSegment(motion, Segment{a, b}) },
		}[i%3]
		hit, ok := sweep(start, motion)
		if !ok || hit.Normal == (Vec2{}) {
			continue
		}
		there := start.Add(motion.Scale(hit.Time))
		_, slides := sweep(there, motion.Sub(hit.Normal.Scale(motion.Dot(hit.Normal))))
		_, leaves := sweep(there, motion.Neg())
		again, goesOn := sweep(there, hit.Normal.Scale(-scale))
		require.Equal(t, []bool{false, false, true}, []bool{slides, leaves, goesOn}, "case %d", i)
		require.Less(t, again.Normal.Distance(hit.Normal), One>>16, "case %d", i)
	}
}

func TestAVeryLongSlideEndsAfterOneMoreHit(t *testing.T) {
	for degrees := 1; degrees < 90; degrees++ {
		downhill := FromAngle(-Pi * Fixed(degrees) / 180)
		ramp := Segment{downhill.Scale(-One << 22), downhill.Scale(One << 22)}
		sweep := func(from, motion Vec2) (Hit, bool) { return Circle{from, One}.SweepSegment(motion, ramp) }
		_, hits := slide(at(0, 99), at(0, -1<<20), sweep)
		assert.LessOrEqual(t, hits, 2, "%d°", degrees)
	}
}

func TestAnOverlapDeeperThanRoundingIsStillReported(t *testing.T) {
	floor := Segment{at(-9, 0), at(9, 0)}
	hit, ok := Circle{Vec2{Y: One - sinkLimit - 1}, One}.SweepSegment(at(0, 1), floor)
	assert.True(t, ok)
	assert.Zero(t, hit)
}

func TestAtAnExactCornerTheNormalLetsABodySlideOn(t *testing.T) {
	tile := Box{at(0, -1), at(1, 0)}
	for motion, want := range map[Vec2]Vec2{at(2, -1): at(0, 1), at(1, -2): at(-1, 0), at(1, -1): at(-1, 0)} {
		box, _ := Box{at(-1, 0), at(0, 1)}.Sweep(motion, tile)
		point, _ := Circle{}.SweepBox(motion, tile)
		assert.Equal(t, []Hit{{0, want}, {0, want}}, []Hit{box, point}, "%v", motion)

		above, _ := Circle{at(0, 1), One}.SweepBox(motion, tile)
		beside, _ := Circle{at(-1, 0), One}.SweepBox(motion, tile)
		assert.Equal(t, []Hit{{0, at(0, 1)}, {0, at(-1, 0)}}, []Hit{above, beside}, "a ball has a normal of its own")
	}
}

func TestRoundingPastTheDomainIsForgiven(t *testing.T) {
	assert.Equal(t, []Fixed{0, Pi, HalfPi, -HalfPi},
		[]Fixed{Acos(One + 1), Acos(-One - domainSlack), Asin(One + domainSlack), Asin(-One - 1)})
}

func TestTheAngleBetweenVectorsOfAnyLength(t *testing.T) {
	assert.Equal(t, []Fixed{HalfPi, -HalfPi, Pi, 0},
		[]Fixed{at(3, 0).AngleTo(Vec2{0, 1}), at(0, 5).AngleTo(at(1, 0)), at(1, 2).AngleTo(at(-2, -4)), at(1, 2).AngleTo(Vec2{})})
	r := seeded()
	for range 20000 {
		v, w := Vec2{anyFixed(r), anyFixed(r) | 1}, Vec2{anyFixed(r) | 1, anyFixed(r)}
		want := math.Atan2(w.Y.Float64(), w.X.Float64()) - math.Atan2(v.Y.Float64(), v.X.Float64())
		require.InDelta(t, 0, math.Remainder(v.AngleTo(w).Float64()-want, 2*math.Pi), 0x1p-32, "%d %d", v, w)
		require.Zero(t, v.AngleTo(v))
	}
}
