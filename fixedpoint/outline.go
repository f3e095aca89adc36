package fixedpoint

import "math/bits"

// outline holds the motions that would make one shape overlap another: their Minkowski difference.
// It is again a convex polygon grown by a radius, and is found without rounding. So each question
// about two shapes becomes one about an outline and a point, which starts at (0, 0).
type outline struct {
	corners [2*maxCorners + 1]Vec2 // ordered as a Shape's, with the first repeated at the end
	count   int
	radius  Fixed
}

// outlineOf merges the sides of target, and those of s turned by half, in the order of their angles.
func (s Shape) outlineOf(target *Shape) (o outline) {
	mine, theirs := s.polygon(), target.polygon()
	top := 0
	for i, corner := range mine {
		if lower(mine[top], corner) {
			top = i
		}
	}
	o.radius = s.radius + target.radius
	o.corners[0] = theirs[0].Sub(mine[top])
	for i, j := 0, 0; i < len(mine) || j < len(theirs); {
		var a, b Vec2
		if i < len(mine) {
			a = sideOf(mine, top+i).Neg()
		}
		if j < len(theirs) {
			b = sideOf(theirs, j)
		}
		order := compareAngles(a, b)
		var side Vec2
		if order <= 0 {
			side = side.Add(a)
			i++
		}
		if order >= 0 {
			side = side.Add(b)
			j++
		}
		if side != (Vec2{}) {
			o.corners[o.count+1] = o.corners[o.count].Add(side)
			o.count++
		}
	}
	if o.count == 0 {
		o.corners[1], o.count = o.corners[0], 1
	}
	return o
}

// sideOf returns the side that starts at corner i, which may be up to one round too large.
func sideOf(corners []Vec2, i int) Vec2 {
	if i >= len(corners) {
		i -= len(corners)
	}
	if i+1 == len(corners) {
		return corners[0].Sub(corners[i])
	}
	return corners[i+1].Sub(corners[i])
}

// compareAngles orders directions from +X round a whole turn. Zero comes last.
func compareAngles(a, b Vec2) int {
	half := func(v Vec2) int {
		switch {
		case lower(Vec2{}, v):
			return 0
		case lower(v, Vec2{}):
			return 1
		}
		return 2
	}
	if half(a) != half(b) {
		return half(a) - half(b)
	}
	return b.cross(a).signum()
}

// outward returns a normal of side i, as long as the side.
func (o *outline) outward(i int) Vec2 { return o.corners[i].Sub(o.corners[i+1]).Perp() }

// surrounds reports whether p is inside the polygon, and not on its edge.
func (o *outline) surrounds(p Vec2) bool {
	for i := range o.count {
		if p.Sub(o.corners[i]).dot(o.outward(i)).signum() >= 0 {
			return false
		}
	}
	return true
}

// offset is a distance that is kept exact: how far arm reaches in a direction.
type offset struct{ arm, direction Vec2 }

// offsetOf returns how far p is from the nearest side or corner, unless it is in or on the polygon.
func (o *outline) offsetOf(p Vec2) (from offset, outside bool) {
	before := o.corners[0].Sub(o.corners[o.count-1])
	for i := range o.count {
		arm, side := p.Sub(o.corners[i]), o.corners[i+1].Sub(o.corners[i])
		if arm.dot(side).signum() <= 0 {
			if arm.dot(before).signum() >= 0 {
				return offset{arm, arm}, arm != Vec2{}
			}
		} else if arm.cross(side).signum() > 0 && arm.Sub(side).dot(side).signum() < 0 {
			return offset{arm, o.outward(i)}, true
		}
		before = side
	}
	return offset{}, false
}

// overlapsAt reports whether the shapes overlap once the first has moved by p.
func (o *outline) overlapsAt(p Vec2) bool {
	if o.radius == 0 {
		return o.surrounds(p)
	}
	from, outside := o.offsetOf(p)
	return !outside || from.compare(o.radius) < 0
}

// compare returns, exactly, the sign of the distance less a radius.
func (f offset) compare(radius Fixed) int {
	reach := f.arm.dot(f.direction)
	if radius == 0 || reach.signum() < 0 {
		return reach.signum()
	}
	return compareProducts(reach, reach, square(uint64(radius)), f.direction.dot(f.direction))
}

// distance is rounded to a unit. It is the same from whichever end of a side the arm is taken, which
// keeps a mirrored scene mirrored.
func (f offset) distance() Fixed {
	direction := stretch(f.direction)
	reach := f.arm.dot(direction)
	sign := reach.sign()
	reach = reach.withSign(sign)
	return quotient(reach.hi, reach.lo, uint64(direction.Length()), sign)
}

// stretch scales v exactly, to so many bits that rounding its length loses nothing.
func stretch(v Vec2) Vec2 {
	shift := max(61-bits.Len64(magnitude(v.X)|magnitude(v.Y)), 0)
	return Vec2{v.X << shift, v.Y << shift}
}
