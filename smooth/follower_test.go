package smooth_test

import (
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/smooth"
)

const ms = time.Millisecond

func at(millis int) time.Time { return time.Unix(0, 0).Add(time.Duration(millis) * ms) }

// walking is a value that moves one unit a frame, from base.
func walking(frame int, base float64, corrected bool) smooth.Sample[float64] {
	x := base + float64(frame)
	return smooth.Sample[float64]{Frame: int64(frame), Previous: x - 1, Current: x, Fraction: 1, Corrected: corrected}
}

// offsets draws a walk at 100 frames a second that is corrected by so much at some frames, and
// returns how far each drawn value lay behind the simulated one.
func offsets(easing smooth.Easing, corrections map[int]float64) (behind []float64) {
	f, base := smooth.Follower[float64]{Easing: easing}, 0.0
	for frame := range 60 {
		base += corrections[frame]
		sample := walking(frame, base, corrections[frame] != 0)
		behind = append(behind, sample.Current-f.Draw(at(10*frame), sample))
	}
	return behind
}

func TestLerpIsExactAtItsEndsAndTurnsTheShortWay(t *testing.T) {
	assert.Equal(t, smooth.Vec2{X: 0.3}, smooth.Lerp(smooth.Vec2{X: 1e9}, smooth.Vec2{X: 0.3}, 1))
	assert.Equal(t, smooth.Vec3{X: 1, Y: 2, Z: 3}, smooth.Lerp(smooth.Vec3{}, smooth.Vec3{X: 4, Y: 8, Z: 12}, 0.25))
	assert.InDelta(t, math.Pi, float64(smooth.Lerp[smooth.Angle](3, -3, 0.5)), 1e-12)
}

func TestACorrectionTakesLongerTheLargerItIs(t *testing.T) {
	for size, frames := range map[float64]int{4: 11, 20: 15, 40: 20, 90: 20} {
		behind := offsets(smooth.Easing{Large: 40}, map[int]float64{5: size})
		assert.Zero(t, behind[4])
		assert.InDelta(t, size, behind[5], 1e-9, "no jump")
		assert.InDelta(t, size/float64(frames), behind[4+frames], 1e-9, "even steps")
		assert.Zero(t, behind[5+frames], "exactly the simulated value")
	}
}

func TestALaterCorrectionDoesNotProlongAnEarlierOne(t *testing.T) {
	behind := offsets(smooth.Easing{}, map[int]float64{5: 100, 15: 2})
	assert.InDelta(t, 1, behind[25], 1e-9)
	assert.Zero(t, behind[35])
}

func TestTinyCorrectionsAndTeleportsShowAtOnce(t *testing.T) {
	easing := smooth.Easing{Ignore: 1, Snap: 50}
	assert.Zero(t, offsets(easing, map[int]float64{5: 0.9})[5])
	behind := offsets(easing, map[int]float64{5: 20, 7: -60})
	assert.Positive(t, behind[6])
	assert.Zero(t, behind[7], "a teleport ends the easing before it too")
}

func TestCapsBoundEachStep(t *testing.T) {
	for easing, step := range map[smooth.Easing]float64{
		{MaxSpeed: 100}: 1, {MaxStep: 2}: 2, {MaxSpeed: 1000, MaxStep: 3}: 3,
	} {
		behind := offsets(easing, map[int]float64{5: 20, 6: 10})
		for frame := 6; frame < len(behind); frame++ {
			assert.InDelta(t, max(30-step*float64(frame-5), 0), behind[frame], 1e-9, "%+v", easing)
		}
		assert.Zero(t, behind[59])
	}
}

func TestAnotherThingsRollbackDoesNotDisturbAFall(t *testing.T) {
	var f smooth.Follower[smooth.Vec2]
	fall := func(frame int64) smooth.Vec2 { return smooth.Vec2{X: float64(frame), Y: float64(-frame * frame)} }
	random, frame := rand.New(rand.NewPCG(1, 2)), int64(1)
	for i := range 200 {
		frame += random.Int64N(4)
		sample := smooth.Sample[smooth.Vec2]{Frame: frame, Previous: fall(frame - 1), Current: fall(frame), Fraction: random.Float64(), Corrected: true}
		require.Equal(t, sample.Value(), f.Draw(at(7*i), sample))
		require.False(t, f.Correcting())
	}
}

func TestAnAngleIsCorrectedTheShortWay(t *testing.T) {
	var f smooth.Follower[smooth.Angle]
	still := func(frame int64, a smooth.Angle) smooth.Sample[smooth.Angle] {
		return smooth.Sample[smooth.Angle]{Frame: frame, Previous: a, Current: a, Fraction: 1, Corrected: frame == 2}
	}
	f.Draw(at(0), still(1, 3))
	f.Draw(at(10), still(2, -3))
	assert.InDelta(t, -math.Pi, float64(f.Draw(at(110), still(3, -3))), 1e-9)
}

func TestADelayDrawsSparseFramesEvenlyInThePast(t *testing.T) {
	f := smooth.Follower[float64]{Delay: 100 * ms}
	for now := 0; now < 1000; now += 5 {
		drawn := f.Draw(at(now), walking(now/50, 0, false))
		require.InDelta(t, max(float64(now-100)/50, 0), drawn, 1e-9, "at %d ms", now)
	}
}

func TestAStallIsBridgedUpToTheLimitAndEndsWithoutAJump(t *testing.T) {
	for _, delay := range []int{0, 50} {
		f := smooth.Follower[float64]{Extrapolate: 80 * ms, Delay: time.Duration(delay) * ms}
		var drawn []float64
		for i := range 100 {
			frame := min(i, 20) + max(i-50, 0) // stalled from 200 to 500 ms
			drawn = append(drawn, f.Draw(at(10*i), walking(frame, 0, false)))
		}
		late := delay / 10
		assert.InDelta(t, 25, drawn[25+late], 1e-9)
		assert.InDelta(t, 28, drawn[50], 1e-9)
		assert.InDelta(t, float64(69-late), drawn[99], 1e-9)
		for i := 1; i < len(drawn); i++ {
			assert.InDelta(t, drawn[i-1], drawn[i], 1+1e-9, "draw %d", i)
		}
	}
}

func TestATeleportIsNeverDrawnHalfWay(t *testing.T) {
	for _, delay := range []time.Duration{0, 33 * ms} {
		f := smooth.Follower[float64]{Easing: smooth.Easing{Snap: 50}, Delay: delay, Extrapolate: 50 * ms}
		place := func(frame int) float64 { return float64(frame / 10 * 1000) }
		for now := 0; now < 900; now += 7 {
			frame := min(now/50, 10)
			sample := smooth.Sample[float64]{Frame: int64(frame), Previous: place(frame - 1), Current: place(frame), Fraction: min(float64(now-50*frame)/50, 1)}
			require.Contains(t, []float64{0, 1000}, f.Draw(at(now), sample))
		}
	}
}

func TestANewMatchStartsWithoutEasing(t *testing.T) {
	f := smooth.Follower[float64]{Delay: 50 * ms}
	f.Draw(at(0), walking(-1, 0, false))
	assert.InDelta(t, 500, f.Draw(at(10), walking(0, 500, false)), 0)
	f.Draw(at(20), walking(1, 530, true))
	assert.InDelta(t, 7, f.Draw(at(30), walking(0, 7, false)), 0)
	assert.False(t, f.Correcting())
}

func TestDrawingAllocatesNothing(t *testing.T) {
	f, frame := smooth.Follower[smooth.Vec3]{Delay: 100 * ms, Extrapolate: 50 * ms}, 0
	draw := func() {
		frame++
		f.Draw(at(10*frame), smooth.Sample[smooth.Vec3]{Frame: int64(frame), Current: smooth.Vec3{Z: 1}, Fraction: 0.5, Corrected: true})
	}
	for range 100 {
		draw()
	}
	assert.Zero(t, testing.AllocsPerRun(100, draw))
}
