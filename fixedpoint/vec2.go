package fixedpoint

import "math/bits"

// Vec2 is a point or a direction in the plane. Angles run from +X towards +Y.
//
// Products and lengths are worked out in 128 bits and rounded once, so they are right whenever the
// answer itself is in range.
type Vec2 struct{ X, Y Fixed }

// FromAngle returns the vector of length 1 at an angle in radians.
func FromAngle(angle Fixed) Vec2 { return Vec2{Cos(angle), Sin(angle)} }

// Add returns v + w.
func (v Vec2) Add(w Vec2) Vec2 { return Vec2{v.X + w.X, v.Y + w.Y} }

// Sub returns v - w.
func (v Vec2) Sub(w Vec2) Vec2 { return Vec2{v.X - w.X, v.Y - w.Y} }

// Neg returns -v.
func (v Vec2) Neg() Vec2 { return Vec2{-v.X, -v.Y} }

// Scale returns v × k.
func (v Vec2) Scale(k Fixed) Vec2 { return Vec2{v.X.Mul(k), v.Y.Mul(k)} }

// Div returns v ÷ k. It panics if k is 0.
func (v Vec2) Div(k Fixed) Vec2 { return Vec2{v.X.Div(k), v.Y.Div(k)} }

// Dot returns the dot product.
func (v Vec2) Dot(w Vec2) Fixed { return v.dot(w).round() }

// Cross returns the cross product, which is positive if w is less than half a turn ahead of v.
func (v Vec2) Cross(w Vec2) Fixed { return v.cross(w).round() }

func (v Vec2) dot(w Vec2) wide { return product(v.X, w.X).addSaturating(product(v.Y, w.Y)) }

func (v Vec2) cross(w Vec2) wide { return product(v.X, w.Y).sub(product(v.Y, w.X)) }

// Length returns the length of v.
func (v Vec2) Length() Fixed { return Hypot(v.X, v.Y) }

// Distance returns the distance from v to w.
func (v Vec2) Distance(w Vec2) Fixed { return v.distanceSquared(w).root() }

// Within reports, exactly, whether w is no farther from v than radius. It takes no root.
func (v Vec2) Within(w Vec2, radius Fixed) bool {
	return radius >= 0 && !square(uint64(radius)).below(v.distanceSquared(w))
}

// Nearer reports, exactly, whether a is nearer to v than b is. It takes no root. Points more than
// [Max] away along an axis count as that far.
func (v Vec2) Nearer(a, b Vec2) bool { return v.distanceSquared(a).below(v.distanceSquared(b)) }

func (v Vec2) distanceSquared(w Vec2) wide { return square(gap(v.X, w.X)).add(square(gap(v.Y, w.Y))) }

// gap returns |a-b|, held to one unit past Max so that three squares fit in 128 bits.
func gap(a, b Fixed) uint64 { return min(uint64(max(a, b)-min(a, b)), 1<<63) }

// Normalize returns the vector of length 1 in v's direction. Zero stays zero.
func (v Vec2) Normalize() Vec2 { return v.WithLength(One) }

// WithLength returns the vector of the given length in v's direction. Zero stays zero.
func (v Vec2) WithLength(length Fixed) Vec2 {
	all := magnitude(v.X) | magnitude(v.Y)
	if all == 0 {
		return v
	}
	x, y := enlarge(v.X, all, length), enlarge(v.Y, all, length)
	was := Hypot(x, y)
	return Vec2{x.MulDiv(length, was), y.MulDiv(length, was)}
}

// enlarge scales one coordinate of a vector by the power of two that gives the vector's length 12
// more bits than the wanted length has, so that rounding it loses nothing. all is the coordinates'
// magnitudes, ORed.
func enlarge(a Fixed, all uint64, length Fixed) Fixed {
	shift := min(bits.Len64(magnitude(length))+12, 62) - bits.Len64(all)
	if shift < 0 {
		return withSign(magnitude(a)>>-shift, a>>63)
	}
	return a << shift
}

// ClampLength returns v, shortened to limit if it is longer.
func (v Vec2) ClampLength(limit Fixed) Vec2 {
	if v.Within(Vec2{}, limit) {
		return v
	}
	return v.WithLength(max(limit, 0))
}

// MoveToward returns the point that is step nearer to target, or target if it is that close.
func (v Vec2) MoveToward(target Vec2, step Fixed) Vec2 {
	if v.Within(target, step) {
		return target
	}
	return v.Add(target.Sub(v).WithLength(step))
}

// Lerp returns the point a part t of the way from v to w.
func (v Vec2) Lerp(w Vec2, t Fixed) Vec2 { return Vec2{Lerp(v.X, w.X, t), Lerp(v.Y, w.Y, t)} }

// Perp returns v turned by a quarter, from +X towards +Y.
func (v Vec2) Perp() Vec2 { return Vec2{-v.Y, v.X} }

// Angle returns v's angle in radians, from -Pi to Pi. That of zero is 0.
func (v Vec2) Angle() Fixed { return Atan2(v.Y, v.X) }

// AngleTo returns the angle in radians that turns v's direction into w's, from -Pi to Pi. The
// vectors may have any length. It is 0 if either is zero.
func (v Vec2) AngleTo(w Vec2) Fixed {
	sine, cosine := v.cross(w), v.dot(w)
	y, x := sine.withSign(sine.sign()), cosine.withSign(cosine.sign())
	shift := uint(bits.Len64(y.hi|x.hi) + 1)
	if (y.hi|x.hi) == 0 && (y.lo|x.lo) < 1<<63 {
		shift = 0
	}
	angle := Atan2(Fixed(y.shiftRight(shift)), withSign(x.shiftRight(shift), cosine.sign()))
	return withSign(uint64(angle), sine.sign())
}

// Rotate returns v turned by an angle in radians.
func (v Vec2) Rotate(angle Fixed) Vec2 {
	turn := FromAngle(angle)
	return Vec2{v.Dot(Vec2{turn.X, -turn.Y}), v.Dot(Vec2{turn.Y, turn.X})}
}

// Hypot returns the square root of x² + y², correctly rounded, with no overflow on the way.
func Hypot(x, y Fixed) Fixed { return square(magnitude(x)).add(square(magnitude(y))).root() }
