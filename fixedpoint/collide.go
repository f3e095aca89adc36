package fixedpoint

import "cmp"

// Contains reports whether p is inside s or on its edge.
func (s Shape) Contains(p Vec2) bool {
	if !s.bounds.Contains(p) {
		return false
	}
	o := Shape{}.outlineOf(&s)
	from, outside := o.offsetOf(p)
	return !outside || from.compare(o.radius) <= 0
}

// Overlaps reports whether the shapes do more than touch.
func (s Shape) Overlaps(other Shape) bool {
	if !s.bounds.Overlaps(other.bounds) {
		return false
	}
	o := s.outlineOf(&other)
	return o.overlapsAt(Vec2{})
}

// Penetration returns the shortest way for s to leave other, if they overlap. The direction has
// length 1. The depth is rounded up: moved by direction.Scale(depth), s overlaps other no more.
//
// Of ways that are equally short it takes the one nearest to the Y axis, then the one towards +Y.
func (s Shape) Penetration(other Shape) (depth Fixed, direction Vec2, ok bool) {
	if !s.bounds.Overlaps(other.bounds) {
		return 0, Vec2{}, false
	}
	o := s.outlineOf(&other)
	if !o.overlapsAt(Vec2{}) {
		return 0, Vec2{}, false
	}
	if from, outside := o.offsetOf(Vec2{}); outside {
		depth, direction = o.radius-from.distance(), from.direction.Normalize()
	} else {
		leaning := (s.bounds.Min.X + s.bounds.Max.X) - (other.bounds.Min.X + other.bounds.Max.X)
		depth, direction = o.nearestSide(leaning)
		depth += o.radius
	}
	for more := Fixed(1); o.overlapsAt(direction.Scale(depth)); more *= 2 {
		depth += more
	}
	return depth, direction, true
}

// nearestSide is for a start inside the polygon. Between left and right the sign of leaning decides.
func (o *outline) nearestSide(leaning Fixed) (distance Fixed, normal Vec2) {
	if o.count == 1 {
		return 0, Vec2{Y: One}
	}
	distance = Max
	for i := range o.count {
		d := offset{o.corners[i], o.outward(i)}.distance()
		if d > distance {
			continue
		}
		n := o.outward(i).Normalize()
		better := cmp.Or(
			cmp.Compare(distance, d),
			cmp.Compare(n.Y.Abs(), normal.Y.Abs()),
			cmp.Compare(n.Y, normal.Y),
			cmp.Compare(n.X, normal.X)*cmp.Or(leaning.Sign(), 1))
		if better > 0 {
			distance, normal = d, n
		}
	}
	return distance, normal
}

// Sweep moves s by motion and reports whether it runs into target. Moved by motion.Scale(hit.Time),
// it does not overlap target yet. Where corner meets corner, the normal is that of the side which
// the motion runs most nearly along.
//
// Rounding may turn a slide along a slope into a graze. The normal of such a hit leans a little
// against the motion, so that the next slide is free.
func (s Shape) Sweep(motion Vec2, target Shape) (hit Hit, ok bool) {
	if !s.bounds.Union(s.bounds.Move(motion)).Grow(1).Overlaps(target.bounds) {
		return Hit{}, false
	}
	o := s.outlineOf(&target)
	if o.overlapsAt(Vec2{}) {
		return Hit{}, true
	}
	if o.radius == 0 && !o.straddles(motion) {
		return Hit{}, false
	}
	hit, ok = o.enter(motion)
	if ok && !alongAnAxis(hit.Normal) && -motion.Dot(hit.Normal) <= sinkLimit+slideError(motion) {
		hit.Normal = lean(hit.Normal, motion)
	}
	return hit, ok
}

// Ray reports where the line from a point to from.Add(motion) first meets s. It is the sweep of a
// point, except that it also hits a sharp corner that it only touches. So a ray finds no gap
// where two polygons or segments meet.
func (s Shape) Ray(from, motion Vec2) (hit Hit, ok bool) {
	if !BoxBetween(from, from.Add(motion)).Grow(1).Overlaps(s.bounds) {
		return Hit{}, false
	}
	o := Shape{}.Move(from).outlineOf(&s)
	if o.overlapsAt(Vec2{}) {
		return Hit{}, true
	}
	return o.enter(motion)
}

// straddles reports whether the endless line of a motion does more than touch the outline.
func (o *outline) straddles(motion Vec2) bool {
	var left, right bool
	for _, corner := range o.corners[:o.count] {
		left = left || offset{corner, motion.Perp()}.compare(o.radius) < 0
		right = right || offset{corner.Neg(), motion.Perp()}.compare(o.radius) < 0
	}
	return left && right
}

// enter finds where a motion that starts outside meets the outline.
func (o *outline) enter(motion Vec2) (hit Hit, ok bool) {
	if o.radius == 0 {
		return o.enterSharp(motion)
	}
	if !o.reachesRound(motion) {
		return Hit{}, false
	}
	return o.approachRound(motion), true
}

func (o *outline) enterSharp(motion Vec2) (hit Hit, ok bool) {
	time := One
	for i := range o.count {
		a, b, outward := o.corners[i], o.corners[i+1], o.outward(i)
		room, speed := a.Neg().dot(outward), motion.Neg().dot(outward)
		if speed.signum() <= 0 || speed.below(room) { // a negative room is huge here
			continue
		}
		if motion.cross(a).signum()*motion.cross(b).signum() > 0 {
			continue
		}
		time = min(time, retreat(part(room, speed), func(t Fixed) bool {
			return motion.Scale(t).Sub(a).dot(outward).signum() < 0
		}))
		normal := outward.Normalize()
		if ok {
			normal = cornerNormal(hit.Normal, normal, motion)
		}
		hit, ok = Hit{time, normal}, true
	}
	return hit, ok
}

// cornerNormal chooses between two sides that are hit at once, as Box.Sweep does.
func cornerNormal(a, b, motion Vec2) Vec2 {
	order := cmp.Or(a.Sub(b).dot(motion).signum(), cmp.Compare(a.X.Abs(), b.X.Abs()))
	switch {
	case order > 0:
		return a
	case order < 0:
		return b
	}
	return motion.Neg().Normalize() // straight onto a tip
}

// retreat lowers a time until the place that it rounds to is not too far.
func retreat(time Fixed, tooFar func(Fixed) bool) Fixed {
	for less := Fixed(1); time > 0 && tooFar(time); less *= 2 {
		time = max(time-less, 0)
	}
	return time
}

// reachesRound rests on this: along a straight line, the distance to a convex polygon falls and then rises.
func (o *outline) reachesRound(motion Vec2) bool {
	start, _ := o.offsetOf(Vec2{})
	if start.direction.dot(motion).signum() >= 0 {
		return false
	}
	end, outside := o.offsetOf(motion)
	if outside && end.direction.dot(motion).signum() < 0 {
		return end.compare(o.radius) <= 0
	}
	return o.straddles(motion)
}

// approachRound is Newton's method on the distance, which is convex: no step passes the contact.
// It takes one step to a side, and a few to a corner.
func (o *outline) approachRound(motion Vec2) Hit {
	var time Fixed
	var outward Vec2
	for range 64 {
		from, outside := o.offsetOf(motion.Scale(time))
		if !outside || from.direction.dot(motion).signum() >= 0 {
			break
		}
		outward = from.direction
		room, speed := from.distance()-o.radius, offset{motion.Neg(), outward}.distance()
		if room <= 0 || speed == 0 {
			break
		}
		next := min(time+timeFor(min(room, speed), speed), One)
		if next == time {
			break
		}
		time = next
	}
	time = retreat(time, func(t Fixed) bool { return o.overlapsAt(motion.Scale(t)) })
	return Hit{time, outward.Normalize()}
}
