package fixedpoint

// Box is a rectangle with its sides along the axes. Min is not above Max on either.
//
// For every shape, Contains includes the edge, and shapes that only touch do not overlap. So two
// bodies that were pushed apart stay apart, and a mirrored test gives the same answer.
type Box struct{ Min, Max Vec2 }

// BoxAround returns the box that reaches half.X and half.Y from its centre.
func BoxAround(center, half Vec2) Box { return Box{center.Sub(half), center.Add(half)} }

// BoxBetween returns the box with two opposite corners, in any order.
func BoxBetween(a, b Vec2) Box {
	return Box{Vec2{min(a.X, b.X), min(a.Y, b.Y)}, Vec2{max(a.X, b.X), max(a.Y, b.Y)}}
}

// Center returns the middle of b.
func (b Box) Center() Vec2 { return b.Min.Lerp(b.Max, Half) }

// Size returns b's width and height.
func (b Box) Size() Vec2 { return b.Max.Sub(b.Min) }

// Move returns b, moved.
func (b Box) Move(by Vec2) Box { return Box{b.Min.Add(by), b.Max.Add(by)} }

// Grow returns b with each side moved out by margin.
func (b Box) Grow(margin Fixed) Box {
	return Box{b.Min.Sub(Vec2{margin, margin}), b.Max.Add(Vec2{margin, margin})}
}

// FlipX returns b mirrored about x = 0: the hit box of a fighter who faces the other way.
func (b Box) FlipX() Box { return Box{Vec2{-b.Max.X, b.Min.Y}, Vec2{-b.Min.X, b.Max.Y}} }

// Contains reports whether p is inside b or on its edge.
func (b Box) Contains(p Vec2) bool {
	return b.Min.X <= p.X && p.X <= b.Max.X && b.Min.Y <= p.Y && p.Y <= b.Max.Y
}

// Overlaps reports whether the boxes do more than touch.
func (b Box) Overlaps(c Box) bool {
	return b.Min.X < c.Max.X && c.Min.X < b.Max.X && b.Min.Y < c.Max.Y && c.Min.Y < b.Max.Y
}

// Intersect returns the part that the boxes share, if they overlap.
func (b Box) Intersect(c Box) (shared Box, ok bool) {
	if !b.Overlaps(c) {
		return Box{}, false
	}
	return Box{b.Closest(c.Min), b.Closest(c.Max)}, true
}

// Union returns the smallest box that holds both.
func (b Box) Union(c Box) Box {
	return Box{Vec2{min(b.Min.X, c.Min.X), min(b.Min.Y, c.Min.Y)}, Vec2{max(b.Max.X, c.Max.X), max(b.Max.Y, c.Max.Y)}}
}

// Closest returns the point of b that is nearest to p.
func (b Box) Closest(p Vec2) Vec2 {
	return Vec2{Clamp(p.X, b.Min.X, b.Max.X), Clamp(p.Y, b.Min.Y, b.Max.Y)}
}
