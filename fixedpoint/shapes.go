package fixedpoint

// Circle is a disc. Its Radius is not negative.
type Circle struct {
	Center Vec2
	Radius Fixed
}

// Bounds returns the smallest box that holds c.
func (c Circle) Bounds() Box { return Box{c.Center, c.Center}.Grow(c.Radius) }

// Contains reports whether p is inside c or on its edge.
func (c Circle) Contains(p Vec2) bool { return c.Center.Within(p, c.Radius) }

// Overlaps reports whether the circles do more than touch.
func (c Circle) Overlaps(d Circle) bool {
	return c.Center.distanceSquared(d.Center).below(square(uint64(c.Radius + d.Radius)))
}

// OverlapsBox reports whether the shapes do more than touch.
func (c Circle) OverlapsBox(b Box) bool {
	return b.Overlaps(c.Bounds()) && (c.Radius == 0 || c.Overlaps(Circle{Center: b.Closest(c.Center)}))
}

// OverlapsSegment reports whether the shapes do more than touch.
func (c Circle) OverlapsSegment(s Segment) bool {
	return c.Overlaps(Circle{Center: s.Closest(c.Center)})
}

// Segment is the straight line from A to B: a wall, or a shot's path.
type Segment struct{ A, B Vec2 }

// Closest returns the point of s that is nearest to p.
func (s Segment) Closest(p Vec2) Vec2 {
	line := newRuler(s.B.Sub(s.A))
	along := line.measure(p.Sub(s.A)).X
	switch {
	case along <= 0:
		return s.A
	case along >= line.length:
		return s.B
	}
	return s.A.Add(line.place(Vec2{X: along}))
}

// Intersect reports, exactly, whether the segments have a point in common, an end included, and
// returns the part of the way from s.A to s.B at which they first do, rounded down.
func (s Segment) Intersect(o Segment) (t Fixed, ok bool) {
	if !BoxBetween(s.A, s.B).Grow(1).Overlaps(BoxBetween(o.A, o.B)) {
		return 0, false
	}
	path, wall, offset := s.B.Sub(s.A), o.B.Sub(o.A), o.A.Sub(s.A)
	whole := path.cross(wall)
	sign := whole.sign()
	whole = whole.withSign(sign)
	onPath, onWall := offset.cross(wall).withSign(sign), offset.cross(path).withSign(sign)
	if whole.below(onPath) || whole.below(onWall) { // a negative one is huge here
		return 0, false
	}
	if whole != (wide{}) {
		return part(onPath, whole), true
	}
	// They lie on one line, and their boxes meet.
	first := BoxBetween(o.A, o.B).Closest(s.A)
	if first == s.A {
		return 0, true
	}
	return part(first.Sub(s.A).dot(path), path.dot(path)), true
}

// part returns n ÷ whole, rounded down, for 0 <= n <= whole.
func part(n, whole wide) Fixed {
	if n == whole {
		return One
	}
	if whole.hi == 0 {
		q, _ := wide{n.lo >> 32, n.lo << 32}.divide(whole.lo)
		return Fixed(q)
	}
	var t Fixed
	for range 32 {
		n, t = n.add(n), t<<1
		if !n.below(whole) {
			n, t = n.sub(whole), t|1
		}
	}
	return t
}

// ruler measures along and across a line. Its axis is far longer than 1, and so has the bits to
// stay true over any distance.
type ruler struct {
	axis   Vec2
	length Fixed
}

const rulerShift = 28

func newRuler(line Vec2) ruler { return ruler{line.WithLength(One << rulerShift), line.Length()} }

// measure returns how far p lies along the line, and how far to the side that Perp turns to.
func (r ruler) measure(p Vec2) Vec2 { return Vec2{shorten(r.axis.dot(p)), shorten(r.axis.cross(p))} }

// place is the inverse of measure.
func (r ruler) place(p Vec2) Vec2 {
	r.axis.Y = -r.axis.Y
	return r.measure(p)
}

func shorten(w wide) Fixed {
	return wide{uint64(Fixed(w.hi) >> rulerShift), w.shiftRight(rulerShift)}.round()
}
