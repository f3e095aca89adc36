package fixedpoint

// Hit is where a moving shape first runs into another. Sweeps test the whole of a motion, so no
// shot is fast enough to pass through a wall. Sliding along a surface, or leaving it, is no hit. If
// both shapes move, sweep with the difference of their motions.
//
// A circle that was moved to its Time may overlap by rounding. So in a circle's sweep an overlap of
// up to 2^-20 counts as touching, and a slide that sinks by less than half of that is no hit.
//
// Distances between the shapes must themselves be in range, which holds within ±2^29.
type Hit struct {
	// Time is the part of the motion, 0 to One, that comes before the contact.
	Time Fixed

	// Normal has length 1 and points out of the surface that was hit. It is zero if the shapes
	// overlapped from the start.
	Normal Vec2
}

// Sweep moves b by motion and reports, exactly, whether it runs into target. Moved by
// motion.Scale(hit.Time), it does not overlap target yet. Either box may be a point or a line.
//
// Where corner meets corner, the normal lies on the axis of the smaller motion, so that a box that
// is pressed against a row of tiles slides over their seams.
func (b Box) Sweep(motion Vec2, target Box) (hit Hit, ok bool) {
	return b.sweep(motion, target, motion.Y.Abs() < motion.X.Abs())
}

// sweep gives a hit of corner on corner a normal along Y if cornerIsY, and else along X.
func (b Box) sweep(motion Vec2, target Box, cornerIsY bool) (hit Hit, ok bool) {
	if b.Overlaps(target) {
		return Hit{}, true
	}
	x, okX := crossing(target.Min.X-b.Max.X, target.Max.X-b.Min.X, motion.X)
	y, okY := crossing(target.Min.Y-b.Max.Y, target.Max.Y-b.Min.Y, motion.Y)
	if !okX || !okY || !sooner(x.enter, x.speed, y.leave, y.speed) || !sooner(y.enter, y.speed, x.leave, x.speed) {
		return Hit{}, false
	}
	yIsLast := sooner(x.enter, x.speed, y.enter, y.speed) || x.speed == 0
	xIsLast := sooner(y.enter, y.speed, x.enter, x.speed)
	if yIsLast || !xIsLast && cornerIsY {
		return Hit{timeFor(y.enter, y.speed), Vec2{Y: -FromInt(motion.Y.Sign())}}, true
	}
	return Hit{timeFor(x.enter, x.speed), Vec2{X: -FromInt(motion.X.Sign())}}, true
}

// passage is how far a box goes along one axis before it enters, and leaves, the target's extent.
type passage struct{ enter, leave, speed Fixed }

func crossing(low, high, motion Fixed) (p passage, ok bool) {
	p = passage{low, high, motion}
	if motion < 0 {
		p = passage{-high, -low, -motion}
	}
	if motion == 0 {
		return p, low < 0 && 0 < high
	}
	return p, p.leave > 0 && p.enter <= p.speed
}

// sooner reports whether a ÷ speedA < b ÷ speedB. One speed may be 0.
func sooner(a, speedA, b, speedB Fixed) bool {
	return product(a, speedB).sub(product(b, speedA)).sign() < 0
}

func timeFor(distance, speed Fixed) Fixed {
	return part(wide{0, uint64(max(distance, 0))}, wide{0, uint64(speed)})
}

// Sweep moves c by motion and reports whether it runs into target. A shot may have the radius 0.
func (c Circle) Sweep(motion Vec2, target Circle) (hit Hit, ok bool) {
	hit, ok = c.sweepCircle(motion, target)
	if !ok {
		return Hit{}, false
	}
	return c.beside(target).forgive(motion, hit)
}

func (c Circle) sweepCircle(motion Vec2, target Circle) (hit Hit, ok bool) {
	if c.Overlaps(target) {
		return Hit{}, true
	}
	if !c.reach(motion).Overlaps(target.Bounds()) {
		return Hit{}, false
	}
	path, radius := newRuler(motion), c.Radius+target.Radius
	at := path.measure(target.Center.Sub(c.Center))
	if at.X <= 0 || at.Y.Abs() >= radius {
		return Hit{}, false
	}
	short := product(radius-at.Y, radius+at.Y).root() // of the closest approach
	if at.X-short > path.length {
		return Hit{}, false
	}
	return Hit{timeFor(at.X-short, path.length), path.place(Vec2{-short, -at.Y}).Normalize()}, true
}

// reach returns a box that overlaps all that c can touch on its way.
func (c Circle) reach(motion Vec2) Box {
	return BoxBetween(c.Center, c.Center.Add(motion)).Grow(c.Radius + 1)
}

// SweepBox moves c by motion and reports whether it runs into target.
func (c Circle) SweepBox(motion Vec2, target Box) (hit Hit, ok bool) {
	hit, ok = c.sweepBox(motion, target)
	if !ok {
		return Hit{}, false
	}
	return c.beside(Circle{Center: target.Closest(c.Center)}).forgive(motion, hit)
}

func (c Circle) sweepBox(motion Vec2, target Box) (hit Hit, ok bool) {
	if !c.reach(motion).Overlaps(target) {
		return Hit{}, false
	}
	if c.OverlapsBox(target) {
		return Hit{}, true
	}
	if c.Radius == 0 {
		return c.Bounds().Sweep(motion, target)
	}
	// A circle meets a side with the end of one of two diameters, or else it meets a corner.
	var first earliest
	first.offer(BoxAround(c.Center, Vec2{X: c.Radius}).sweep(motion, target, false))
	first.offer(BoxAround(c.Center, Vec2{Y: c.Radius}).sweep(motion, target, true))
	for _, corner := range [...]Vec2{target.Min, target.Max, {target.Min.X, target.Max.Y}, {target.Max.X, target.Min.Y}} {
		first.offer(c.sweepCircle(motion, Circle{Center: corner}))
	}
	return first.Hit, first.ok
}

// SweepSegment moves c by motion and reports whether it runs into target, from either side. With
// the radius 0 it is exact, so a shot finds no gap where two walls meet, and one that starts on a
// wall hits it.
func (c Circle) SweepSegment(motion Vec2, target Segment) (hit Hit, ok bool) {
	hit, ok = c.sweepSegment(motion, target)
	if !ok {
		return Hit{}, false
	}
	return c.besideSegment(target).forgive(motion, hit)
}

func (c Circle) sweepSegment(motion Vec2, target Segment) (hit Hit, ok bool) {
	if !c.reach(motion).Overlaps(BoxBetween(target.A, target.B)) {
		return Hit{}, false
	}
	line := target.B.Sub(target.A)
	if c.Radius == 0 {
		side := line.cross(motion)
		t, ok := Segment{c.Center, c.Center.Add(motion)}.Intersect(target)
		if !ok || side == (wide{}) {
			return Hit{}, false
		}
		return Hit{t, line.Perp().WithLength(withSign(uint64(One), ^side.sign()))}, true
	}
	if c.OverlapsSegment(target) {
		return Hit{}, true
	}
	var first earliest
	first.offer(c.sweepSide(motion, target.A, newRuler(line)))
	first.offer(c.sweepCircle(motion, Circle{Center: target.A}))
	first.offer(c.sweepCircle(motion, Circle{Center: target.B}))
	return first.Hit, first.ok
}

// sweepSide finds a hit on a wall between its ends.
func (c Circle) sweepSide(motion, start Vec2, wall ruler) (hit Hit, ok bool) {
	at, speed, out := wall.measure(c.Center.Sub(start)), wall.measure(motion), One
	if at.Y < 0 {
		at.Y, speed.Y, out = -at.Y, -speed.Y, -One
	}
	room := max(at.Y-c.Radius, 0)
	if speed.Y >= 0 || room > -speed.Y {
		return Hit{}, false
	}
	if along := at.X + speed.X.MulDiv(room, -speed.Y); along < 0 || along > wall.length {
		return Hit{}, false
	}
	return Hit{timeFor(room, -speed.Y), wall.place(Vec2{Y: out})}, true
}

type earliest struct {
	Hit
	ok bool
}

func (e *earliest) offer(hit Hit, ok bool) {
	if ok && (!e.ok || hit.Time < e.Time) {
		*e = earliest{hit, true}
	}
}
