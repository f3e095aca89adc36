package mover

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/fixedpoint"
)

func at(x, y int) vec { return vec{X: fixedpoint.FromInt(x), Y: fixedpoint.FromInt(y)} }

func block(x0, y0, x1, y1 int) Solid {
	return Solid{Shape: fixedpoint.BoxBetween(at(x0, y0), at(x1, y1)).Shape()}
}

func triangle(a, b, c vec) Solid { return Solid{Shape: fixedpoint.MustPolygon(a, b, c)} }

var floor = block(-999, -16, 999, 0)

// Both are 16 wide and 32 high, with their feet at Position.
func crate() Body { return Body{Shape: block(-8, 0, 8, 32).Shape} }
func pill() Body  { return Body{Shape: fixedpoint.Capsule(at(0, 8), at(0, 24), 8*one)} }

// play holds a speed for some frames, under gravity, and moves the solids by their Motion.
func play(b *Body, speed fixed, frames int, solids []Solid) {
	for range frames {
		for i, s := range solids {
			solids[i].Shape = s.Shape.Move(s.Motion)
		}
		b.Velocity.X = speed
		b.Velocity.Y -= one / 2
		b.Move(solids)
	}
}

func TestABodyRestsExactlyAndSaysWhatItTouches(t *testing.T) {
	for _, body := range []Body{crate(), pill()} {
		solids := []Solid{block(50, 0, 60, 99), floor, block(30, 32, 50, 40)}
		body.Position = at(0, 7)
		play(&body, one*7/3, 40, solids)
		play(&body, 0, 1, solids)
		assert.Equal(t, at(42, 0), body.Position)
		assert.Zero(t, body.Velocity)
		assert.Equal(t, []Contact{{true, 1, at(0, 1)}, {true, 0, at(-1, 0)}, {true, 2, at(0, -1)}},
			[]Contact{body.Ground, body.Wall, body.Ceiling})
	}
}

func TestSlopesAreWalkedUpToTheLimit(t *testing.T) {
	for degrees := 1; degrees < 90; degrees++ {
		top := fixedpoint.FromAngle(fixedpoint.Pi * fixed(degrees) / 180).Scale(5000 * one)
		solids := []Solid{floor, triangle(vec{}, top, vec{X: top.X})}
		for _, body := range []Body{crate(), pill()} {
			body.Position, body.MaxSlope, body.StepHeight = at(-20, 0), fixedpoint.Pi*50/180, 4*one
			play(&body, 2*one, 50, solids)
			require.True(t, body.Ground.Touching, "%d°", degrees)
			if degrees > 50 {
				require.True(t, body.Wall.Touching && body.Position.Y == 0, "%d°: at %v", degrees, body.Position)
				continue
			}
			there := body.Position
			play(&body, 0, 50, solids)
			require.Equal(t, 80*one, body.Position.X, "%d°", degrees)
			require.InDelta(t, there.Y.Float64(), body.Position.Y.Float64(), 1e-6, "it must not creep")
		}
	}
}

func TestABodyThatLandsOnASlopeStopsASkinAboveIt(t *testing.T) {
	slope := triangle(at(-99, 0), at(99, 70), at(99, 0))
	body := crate()
	body.Position = at(0, 90)
	play(&body, 0, 30, []Solid{slope})
	depth, _, _ := body.Shape.Move(body.Position).Grow(one).Penetration(slope.Shape)
	assert.InDelta(t, float64(skin), float64(one-depth), 64)
}

func TestABodySlidesDownASteepSlopeEvenIfItPushes(t *testing.T) {
	solids := []Solid{floor, triangle(at(0, 0), at(100, 200), at(100, 0))}
	body := crate()
	body.Position = at(70, 180)
	play(&body, 3*one, 40, solids)
	assert.Zero(t, body.Position.Y)
}

func TestLedgesAreSteppedUpToTheLimitAtAnySpeed(t *testing.T) {
	for _, speed := range []fixed{one / 16, one, 7 * one, 40 * one} {
		for height := 1; height <= 9; height++ {
			for _, body := range []Body{crate(), pill()} {
				body.Position, body.StepHeight = at(-10, 0), 5*one
				solids := []Solid{floor, block(0, 0, 999, height)}
				play(&body, speed, int(20*one/speed)+1, solids)
				want := fixedpoint.FromInt(height)
				if height > 5 {
					want = 0
				}
				require.Equal(t, want, body.Position.Y, "speed %v, height %d, %v", speed, height, body.Shape)
				for range 20 * one / speed {
					play(&body, -speed, 1, solids)
					require.True(t, body.Ground.Touching, "it walks down again")
				}
			}
		}
	}
}

func TestABodyFitsAShaftOfItsOwnWidth(t *testing.T) {
	body := crate()
	body.Position = vec{X: -one * 10 / 7, Y: 300 * one}
	solids := []Solid{floor, block(8, 0, 24, 400), block(-24, 0, -8, 100)}
	play(&body, one*3/7, 60, solids)
	assert.Equal(t, at(0, 0), body.Position)
}

func TestAWallWhoseTilesAreOutOfLineByRoundingHasNoLedges(t *testing.T) {
	solids := []Solid{floor}
	for y := 0; y < 320; y += 16 {
		solids = append(solids, Solid{Shape: block(8, y, 24, y+16).Shape.Move(vec{X: fixed(y / 64)})})
	}
	body := crate()
	body.Position = at(0, 280)
	play(&body, one, 34, solids)
	assert.Zero(t, body.Position.Y)
}

func TestABodyWalksOverMoreTilesThanTheShortlistHolds(t *testing.T) {
	var grains []Solid
	for x := range 200 {
		grains = append(grains, block(x, -2, x+1, -1), block(x, -1, x+1, 0))
	}
	body := crate()
	play(&body, 9*one, 20, grains)
	assert.Equal(t, at(180, 0), body.Position)
}

func TestABodyCanJumpOutOfAV(t *testing.T) {
	for _, body := range []Body{crate(), pill()} {
		solids := []Solid{triangle(at(0, 0), at(-40, 200), at(-40, 0)), triangle(at(0, 0), at(70, 200), at(70, 0))}
		body.Position = at(5, 190)
		play(&body, 0, 60, solids)
		assert.True(t, body.Ground.Touching)
		assert.Zero(t, body.Velocity)
	}
}

func TestAOneWayPlatformIsPassedFromBelowAndDroppedThrough(t *testing.T) {
	for _, shelf := range []Solid{block(-50, 40, 50, 44), {Shape: fixedpoint.Segment{A: at(-50, 30), B: at(50, 50)}.Shape()}} {
		shelf.OneWay = true
		body, solids := crate(), []Solid{floor, shelf}
		body.Velocity.Y = 5 * one
		play(&body, 0, 40, solids)
		assert.Zero(t, body.Position.Y, "a low jump falls back")
		body.Velocity.Y = 9 * one
		play(&body, 0, 40, solids)
		assert.Equal(t, 1, body.Ground.Solid)

		body.DropThrough = true
		play(&body, 0, 1, solids)
		body.DropThrough = false
		play(&body, 0, 40, solids)
		assert.Equal(t, at(0, 0), body.Position)
	}
}

func TestAPlatformCarriesItsRiderExactlyAtAnySpeed(t *testing.T) {
	for _, motion := range []vec{at(0, 1), at(0, -90), at(70, 70), {X: -one / 3, Y: -one / 7}} {
		for _, oneWay := range []bool{false, true} {
			solids := []Solid{block(-30, -4, 0, 0), block(0, -4, 30, 0), block(-30, 0, -9, 50)}
			for i := range solids {
				solids[i].Motion, solids[i].OneWay = motion, oneWay
			}
			body := crate()
			play(&body, one, 10, solids)
			assert.Equal(t, at(10, 0).Add(motion.Scale(10*one)), body.Position, "%v", motion)
			assert.True(t, body.Ground.Touching)
		}
	}
}

func TestAFastThinWallPushesABodyUpASlope(t *testing.T) {
	solids := []Solid{floor, triangle(at(20, 0), at(420, 200), at(420, 0)), block(-30, 0, -30, 999)}
	solids[2].Motion = at(50, 0)
	body := crate()
	play(&body, 0, 4, solids)
	assert.InDelta(t, 178, body.Position.X.Float64(), 1e-3)
	assert.True(t, body.Wall.Touching && body.Ground.Touching && !body.Crushed)
}

func TestALiftCrushesABodyAgainstTheCeilingAndLetsItGoAgain(t *testing.T) {
	solids := []Solid{block(-99, -8, 99, 0), block(-99, 40, 99, 40)}
	solids[0].Motion = at(0, 1)
	body := crate()
	play(&body, 0, 8, solids)
	assert.False(t, body.Crushed, "it just fits")
	play(&body, 0, 3, solids)
	assert.True(t, body.Crushed)
	assert.Equal(t, at(0, 8), body.Position, "it stays under the ceiling")

	solids[0].Motion = at(0, -1)
	play(&body, 0, 11, solids)
	assert.True(t, !body.Crushed && body.Ground.Touching)
}

func TestABodyIsPushedOutTheShortWay(t *testing.T) {
	var tiles []Solid
	for x := -64; x < 64; x += 16 {
		tiles = append(tiles, block(x, -16, x+16, 0), block(x, -32, x+16, -16))
	}
	tiles = append(tiles, block(32, 0, 48, 99))
	for from, want := range map[vec]vec{at(3, -1): at(3, 0), at(1, -13): at(1, 0), at(0, -20): at(0, 0), at(26, -2): at(24, 0)} {
		body := crate()
		body.Position = from
		body.Move(tiles)
		assert.Equal(t, want, body.Position, "from %v", from)
	}
}

func TestInTheDeadCentreOfAPillarTheVelocityPicksTheSide(t *testing.T) {
	for half, want := range map[int]vec{4: at(-13, 0), 40: at(-49, 0)} {
		solids := []Solid{floor, block(-half, 0, half, 999)}
		body := crate()
		play(&body, 0, 1, solids)
		assert.True(t, body.Crushed)
		play(&body, -one, 1, solids)
		assert.Equal(t, want, body.Position)
	}
}

func TestFromAboveACornerStopsABody(t *testing.T) {
	body := Body{Shape: fixedpoint.Circle{Radius: one}.Shape(), View: TopDown, Velocity: at(30, 1)}
	body.Move([]Solid{triangle(at(0, 5), at(10, 0), at(10, 5)), triangle(at(0, -5), at(10, 0), at(10, -5))})
	assert.InDelta(t, 10-2.236, body.Position.X.Float64(), 1e-3)
	assert.Zero(t, body.Velocity)
}

func TestABodyWithoutAShapeIsRefused(t *testing.T) {
	assert.PanicsWithValue(t, "mover: Body.Shape has no area; set it to a box, a capsule or a polygon", func() { new(Body).Move(nil) })
}

func TestMovingAllocatesNothing(t *testing.T) {
	solids := []Solid{floor, block(20, 0, 40, 3), block(-50, 0, -7, 50)}
	assert.Zero(t, testing.AllocsPerRun(5, func() {
		body := pill()
		body.StepHeight, solids[1].Motion = 4*one, vec{X: 1}
		play(&body, 3*one, 20, solids)
	}))
}

// BenchmarkMove walks over hills, in a level of 1,000 solids.
func BenchmarkMove(b *testing.B) {
	for name, body := range map[string]Body{"box": crate(), "capsule": pill()} {
		b.Run(name, func(b *testing.B) {
			body.StepHeight = 4 * one
			solids, length := dice{newDice(1).Rand, 8 * one, false}.hills(body)
			for len(solids) < 1000 {
				solids = append(solids, block(-99, len(solids), -90, 9999))
			}
			land(&body, length/2, solids)
			for frame := 0; b.Loop(); frame++ {
				body.Velocity = at(3-frame/200%2*6, -1)
				body.Move(solids)
			}
			require.True(b, body.Ground.Touching)
		})
	}
}
