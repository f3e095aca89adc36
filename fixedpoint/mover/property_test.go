package mover

import (
	"flag"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/fixedpoint"
)

var moves = flag.Int("moves", 40_000, "how many random moves each property is tried on")

// dice draws one scene. Half of the scenes lie on a lattice, where corners meet exactly.
type dice struct {
	*rand.Rand
	unit    fixed // about a body's half width
	lattice bool
}

func newDice(seed int) dice {
	r := rand.New(rand.NewPCG(uint64(seed), 1))
	return dice{r, one / 4 << r.IntN(7), r.IntN(2) == 0}
}

// between counts in units.
func (d dice) between(low, high int) fixed {
	if d.lattice {
		return fixed(2*low+d.IntN(2*(high-low)+1)) * d.unit / 2
	}
	return fixed(low)*d.unit + fixed(d.Int64N(int64(high-low)*int64(d.unit)))
}

func (d dice) within(units int) vec {
	return vec{X: d.between(-units, units), Y: d.between(-units, units)}
}

func (d dice) body() Body {
	half := vec{X: d.unit, Y: d.between(1, 2)}
	shapes := [...]fixedpoint.Shape{
		fixedpoint.BoxAround(vec{}, half).Shape(),
		fixedpoint.BoxAround(vec{X: d.unit / 2}, half).Shape(),
		fixedpoint.Capsule(vec{}, vec{Y: half.Y}, d.unit),
		fixedpoint.Circle{Radius: d.unit}.Shape(),
		fixedpoint.MustPolygon(vec{X: -d.unit}, vec{X: d.unit}, vec{Y: -half.Y}, vec{Y: half.Y}),
	}
	return Body{
		Shape:      shapes[d.IntN(len(shapes))],
		MaxSlope:   fixedpoint.Pi * fixed(d.IntN(80)*d.IntN(2)) / 180,
		StepHeight: d.between(0, 1) * fixed(d.IntN(2)),
	}
}

const roomSize = 14

// room is a closed ring of walls that have no thickness, full of slopes, tiles and corners.
func (d dice) room() (inside fixedpoint.Shape, solids []Solid) {
	var ring []vec
	for _, c := range [][2]int{{-2, -1}, {-1, -2}, {1, -2}, {2, -1}, {2, 1}, {1, 2}, {-1, 2}, {-2, 1}} {
		ring = append(ring, at(c[0], c[1]).Scale(d.unit*roomSize/2).Add(d.within(1)))
	}
	for i, corner := range ring {
		solids = append(solids, Solid{Shape: fixedpoint.Segment{A: corner, B: ring[(i+1)%len(ring)]}.Shape()})
	}
	for range 3 + d.IntN(8) {
		place, a, b := d.within(roomSize), d.within(4), d.within(4)
		shape := [...]fixedpoint.Shape{
			fixedpoint.BoxBetween(a, b).Shape(), fixedpoint.MustPolygon(a, b, d.within(4)),
			fixedpoint.MustPolygon(a, b, vec{X: a.X, Y: b.Y}), fixedpoint.Segment{A: a, B: b}.Shape(),
			fixedpoint.RotatedBox(a, b.Div(2*one), fixed(d.Int64())), fixedpoint.Capsule(a, b, d.between(0, 1)),
		}[d.IntN(6)]
		oneWay, step := d.IntN(6) == 0, [...]vec{b.Sub(a), {X: b.X - a.X}, {Y: b.Y - a.Y}}[d.IntN(3)]
		for range 1 + d.IntN(3) { // a row of them has seams
			solids = append(solids, Solid{Shape: shape.Move(place), OneWay: oneWay})
			place = place.Add(step)
		}
	}
	return fixedpoint.MustPolygon(ring...), solids
}

func flipped(v vec) vec { return vec{X: -v.X, Y: v.Y} }

func mirrored(b Body, solids []Solid) (Body, []Solid) {
	b.Shape, b.Position, b.Velocity = b.Shape.FlipX(), flipped(b.Position), flipped(b.Velocity)
	for _, c := range []*Contact{&b.Ground, &b.Wall, &b.Ceiling} {
		c.Normal = flipped(c.Normal)
	}
	solids = slices.Clone(solids)
	for i, s := range solids {
		solids[i].Shape, solids[i].Motion = s.Shape.FlipX(), flipped(s.Motion)
	}
	return b, solids
}

func overlapped(b Body, solids []Solid) (indexes []int) {
	for i, s := range solids {
		if !s.OneWay && b.Shape.Move(b.Position).Overlaps(s.Shape) {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

func clearWay(b Body, motion vec, solids []Solid) bool {
	return !slices.ContainsFunc(solids, func(s Solid) bool {
		_, hit := b.Shape.Move(b.Position).Grow(4*skin).Sweep(motion, s.Shape)
		return hit
	})
}

// steer plays as a restless player would, and now and then at a speed that crosses the room.
func (d dice) steer(b *Body, down fixed) {
	b.Velocity.Y += down
	b.DropThrough = d.IntN(30) == 0
	switch d.IntN(24) {
	case 0:
		b.Velocity = d.within(1 << d.IntN(12))
	case 1, 2:
		b.Velocity.Y = -down * fixed(d.IntN(12))
	case 3:
		b.Velocity.X = 0
	case 4, 5, 6, 7:
		b.Velocity.X = d.between(-2, 2) / (1 << (d.IntN(2) * d.IntN(12)))
	}
}

// whatIsWrong judges one move among solids that stand still.
func whatIsWrong(before, after Body, solids []Solid) string {
	m := newMove(&before, solids)
	moved, falling := after.Position.Sub(before.Position), m.height(before.Velocity) < 0
	walking := before.Ground.Touching && m.height(before.Velocity) <= 0
	bumped := after.Wall.Touching || after.Ceiling.Touching
	switch {
	case after.Crushed:
		return "crushed by nothing"
	case !walking && clearWay(before, before.Velocity, solids) && moved != before.Velocity:
		return "stopped by nothing"
	case before.View != TopDown && !bumped && moved.X != before.Velocity.X && (moved.X-before.Velocity.X).Abs() > skin:
		return "slowed down with no wall to blame"
	case falling && !before.Ground.Touching && !after.Ground.Touching && moved == (vec{}):
		return "hangs in the air"
	}
	for _, c := range []Contact{after.Ground, after.Wall, after.Ceiling} {
		if c.Touching && (c.Normal.Length()-one).Abs() > 2 {
			return "a normal has not length 1"
		}
	}
	if after.Ground.Touching && !after.Shape.Move(after.Position).Grow(8*skin).Overlaps(solids[after.Ground.Solid].Shape) {
		return "stands on a solid that it does not touch"
	}
	return ""
}

func TestABodyNeverEntersTunnelsOrSticksAndAMirrorAgrees(t *testing.T) {
	const frames = 200
	seen := map[string]int{}
	for seed := 0; seen["moves"] < *moves; seed++ {
		d := newDice(seed)
		inside, solids := d.room()
		body := d.body()
		body.View, body.Position = View(d.IntN(3)), d.within(roomSize/2)
		down := [...]fixed{YUp: -d.unit / 8, YDown: d.unit / 8, TopDown: 0}[body.View]
		lifts := solids[len(solids)-d.IntN(2)*(1+d.IntN(3)):]
		still := len(solids) - len(lifts)
		for frame := range frames {
			for i := range lifts {
				if frame%16 == 0 {
					lifts[i].Motion = d.within(1).Div(4 * one)
				}
				lifts[i].Shape = lifts[i].Shape.Move(lifts[i].Motion)
			}
			d.steer(&body, down)
			before, was := body, overlapped(body, solids)
			twin, twinSolids := mirrored(body, solids)
			body.Move(solids)
			twin.Move(twinSolids)
			twin, _ = mirrored(twin, nil)

			wrong := ""
			now := overlapped(body, solids)
			switch {
			case twin != body:
				wrong = "the mirror differs"
			case !inside.Contains(body.Position):
				wrong = "left the room"
			case len(now) > 0 && !body.Crushed:
				wrong = "is inside a solid"
			case slices.ContainsFunc(now, func(i int) bool { return i < still && !slices.Contains(was, i) }):
				wrong = "was pressed into a wall"
			case len(lifts) == 0 && len(was) == 0:
				wrong = whatIsWrong(before, body, solids)
			}
			require.Empty(t, wrong, "seed %d, frame %d: from %+v to %+v", seed, frame, &before, &body)
			for name, is := range map[string]bool{
				"moves": true, "ground": body.Ground.Touching, "wall": body.Wall.Touching, "ceiling": body.Ceiling.Touching,
				"pushed out": len(was) > 0 && len(now) == 0,
			} {
				if is {
					seen[name]++
				}
			}
			if body.Crushed && len(lifts) == 0 {
				break // it began buried
			}
		}
	}
	t.Log(seen)
	assert.Greater(t, min(seen["ground"], seen["wall"], seen["ceiling"], 10*seen["pushed out"]), *moves/100)
}

// hills is ground of slopes, and of steps that the body can take, cut into tiles of every kind.
func (d dice) hills(b Body) (solids []Solid, length fixed) {
	m := newMove(&b, nil)
	var left vec
	for range 60 {
		run := d.between(1, 5)
		rise := run.Mul(m.steepest) * fixed(d.IntN(9)-4) / 4
		if d.IntN(4) == 0 && b.StepHeight > 0 {
			solids = append(solids, Solid{Shape: fixedpoint.Box{Min: left.Sub(vec{Y: 9 * d.unit}), Max: left.Add(vec{X: 4 * d.unit})}.Shape()})
			left = left.Add(vec{X: 4 * d.unit, Y: b.StepHeight * fixed(d.IntN(3)-1)})
			run, rise = 4*d.unit, 0
		}
		for range 1 + d.IntN(3) {
			right := left.Add(vec{X: run, Y: rise})
			floor := min(left.Y, right.Y) - 9*d.unit
			shape := fixedpoint.MustPolygon(left, right, vec{X: left.X, Y: floor}, vec{X: right.X, Y: floor})
			if rise != 0 && d.IntN(3) == 0 {
				shape = fixedpoint.Segment{A: left, B: right}.Shape()
			}
			solids, left = append(solids, Solid{Shape: shape}), right
		}
	}
	d.Shuffle(len(solids), func(i, j int) { solids[i], solids[j] = solids[j], solids[i] })
	return solids, left.X
}

// land puts a body on the hills, gently enough that no corner throws it aside.
func land(b *Body, x fixed, solids []Solid) {
	const high = 1 << 20 * one
	b.Position = vec{X: x, Y: high}
	m := newMove(b, solids)
	m.advance(vec{Y: -2 * high})
	for range 8 {
		b.Velocity = vec{Y: -b.Shape.Bounds().Size().X / 4}
		b.Move(solids)
	}
}

func TestABodyWalksOverAnyHillsAtItsOwnSpeedAndKeepsToTheGround(t *testing.T) {
	for seed, made := 0, 0; made < *moves; seed++ {
		d := newDice(seed)
		body := d.body()
		if len(body.Shape.Corners()) == 4 && !body.Shape.Contains(body.Shape.Bounds().Min) {
			continue // a diamond's own sides are steeper than some hills
		}
		solids, length := d.hills(body)
		land(&body, length/2, solids)
		speed := fixed(0)
		for frame := 0; frame < 200; frame++ {
			require.True(t, body.Ground.Touching, "seed %d, frame %d", seed, frame)
			if frame%20 == 0 {
				speed = d.between(-3, 3) / (1 << (d.IntN(2) * d.IntN(6)))
			}
			want := body.Position.X + speed
			if want < 5*d.unit || want > length-5*d.unit {
				break
			}
			body.Velocity = vec{X: speed, Y: -d.unit / 8}
			body.Move(solids)
			require.LessOrEqual(t, (body.Position.X - want).Abs(), 2*sliver, "seed %d, frame %d", seed, frame)
			made++
		}
	}
}

func TestABodySlidesAlongARowOfTilesAtAnyAngle(t *testing.T) {
	for seed, made := 0, 0; made < *moves; seed++ {
		d := newDice(seed)
		angle := fixedpoint.Pi * fixed(d.IntN(8)) / 4
		if !d.lattice {
			angle = fixed(d.Int64N(int64(fixedpoint.TwoPi)))
		}
		along := fixedpoint.FromAngle(angle)
		var solids []Solid
		for i := range fixed(60) {
			solids = append(solids, Solid{Shape: fixedpoint.RotatedBox(along.Scale(2*d.unit*i), vec{X: d.unit, Y: d.unit}, angle)})
		}
		d.Shuffle(len(solids), func(i, j int) { solids[i], solids[j] = solids[j], solids[i] })
		body := d.body()
		body.View, body.Position = TopDown, along.Scale(8*d.unit).Add(along.Perp().Scale(5*d.unit))
		for frame := range 50 {
			from, speed := body.Position, d.between(0, 2)
			body.Velocity = along.Scale(speed).Sub(along.Perp().Scale(d.between(0, 3)))
			body.Move(solids)
			require.InDelta(t, speed.Float64(), body.Position.Sub(from).Dot(along).Float64(), d.unit.Float64()/1000, "seed %d, frame %d", seed, frame)
			made++
		}
		require.True(t, body.Wall.Touching, "seed %d", seed)
	}
}
