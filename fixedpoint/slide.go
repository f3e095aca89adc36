package fixedpoint

// A game slides a body by moving it to a hit and taking the normal's part out of its motion. Both
// steps round, so on a slope the body ends a few units inside, or heads a few units inwards. This
// file keeps that from stopping it.

// sinkLimit is the deepest overlap that a circle's sweep takes for touching.
const sinkLimit = One >> 20

// contact is how a circle lies to a target before it moves.
type contact struct {
	gap    Fixed // negative if they overlap
	normal Vec2  // out of the target; zero unless they are within sinkLimit of touching
}

func (c Circle) beside(target Circle) contact {
	radius := c.Radius + target.Radius
	gap := c.Center.Distance(target.Center) - radius
	if gap.Abs() > sinkLimit || radius <= 2*sinkLimit {
		return contact{}
	}
	return contact{gap, c.Center.Sub(target.Center).Normalize()}
}

func (c Circle) besideSegment(target Segment) contact {
	closest := target.Closest(c.Center)
	touch := c.beside(Circle{Center: closest})
	if touch.normal == (Vec2{}) || closest == target.A || closest == target.B {
		return touch
	}
	// The closest point is rounded, so the wall's own direction gives a truer normal.
	normal := target.B.Sub(target.A).Perp().Normalize()
	if normal.Dot(touch.normal) < 0 {
		normal = normal.Neg()
	}
	return contact{touch.gap, normal}
}

// forgive corrects the hit of a circle that starts on the target's surface.
func (c contact) forgive(motion Vec2, hit Hit) (Hit, bool) {
	overlaps := hit.Normal == Vec2{}
	if c.normal == (Vec2{}) || !overlaps && alongAnAxis(hit.Normal) {
		return hit, true
	}
	inward := -motion.Dot(c.normal)
	if inward <= 0 || inward+max(-c.gap, 0) <= sinkLimit/2 {
		return Hit{}, false
	}
	if overlaps {
		hit.Normal = c.normal
	}
	// Slide after slide may round the same way, so a circle that has sunk is led out again.
	if c.gap < -sinkLimit/4 || inward <= slideError(motion) {
		hit.Normal = lean(c.normal, motion)
	}
	return hit, true
}

// alongAnAxis reports whether sliding by a normal is free of rounding.
func alongAnAxis(normal Vec2) bool { return normal.X == 0 || normal.Y == 0 }

// slideError is more than rounding can leave of a motion's part along a normal.
func slideError(motion Vec2) Fixed { return 16 + motion.Length()>>28 }

// lean tilts a normal against a motion, so that a slide by it leaves the surface however it rounds.
func lean(normal, motion Vec2) Vec2 {
	const most = One >> 10
	tangent := normal.Perp()
	slide := motion.Dot(tangent)
	if slide == 0 {
		return normal
	}
	tilt := Clamp(slideError(motion).Div(slide), -most, most)
	return normal.Sub(tangent.Scale(tilt)).Normalize()
}
