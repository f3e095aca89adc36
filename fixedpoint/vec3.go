package fixedpoint

// Vec3 is a point or a direction in space. Its arithmetic is as exact as that of [Vec2].
type Vec3 struct{ X, Y, Z Fixed }

// Add returns v + w.
func (v Vec3) Add(w Vec3) Vec3 { return Vec3{v.X + w.X, v.Y + w.Y, v.Z + w.Z} }

// Sub returns v - w.
func (v Vec3) Sub(w Vec3) Vec3 { return Vec3{v.X - w.X, v.Y - w.Y, v.Z - w.Z} }

// Neg returns -v.
func (v Vec3) Neg() Vec3 { return Vec3{-v.X, -v.Y, -v.Z} }

// Scale returns v × k.
func (v Vec3) Scale(k Fixed) Vec3 { return Vec3{v.X.Mul(k), v.Y.Mul(k), v.Z.Mul(k)} }

// Div returns v ÷ k. It panics if k is 0.
func (v Vec3) Div(k Fixed) Vec3 { return Vec3{v.X.Div(k), v.Y.Div(k), v.Z.Div(k)} }

// Dot returns the dot product.
func (v Vec3) Dot(w Vec3) Fixed {
	return Vec2{v.X, v.Y}.dot(Vec2{w.X, w.Y}).addSaturating(product(v.Z, w.Z)).round()
}

// Cross returns the cross product: X × Y is Z.
func (v Vec3) Cross(w Vec3) Vec3 {
	return Vec3{
		Vec2{v.Y, v.Z}.Cross(Vec2{w.Y, w.Z}),
		Vec2{v.Z, v.X}.Cross(Vec2{w.Z, w.X}),
		Vec2{v.X, v.Y}.Cross(Vec2{w.X, w.Y}),
	}
}

// Length returns the length of v.
func (v Vec3) Length() Fixed { return v.Distance(Vec3{}) }

// Distance returns the distance from v to w.
func (v Vec3) Distance(w Vec3) Fixed { return v.distanceSquared(w).root() }

// Within reports, exactly, whether w is no farther from v than radius. It takes no root.
func (v Vec3) Within(w Vec3, radius Fixed) bool {
	return radius >= 0 && !square(uint64(radius)).below(v.distanceSquared(w))
}

func (v Vec3) distanceSquared(w Vec3) wide {
	return square(gap(v.X, w.X)).add(square(gap(v.Y, w.Y))).add(square(gap(v.Z, w.Z)))
}

// Normalize returns the vector of length 1 in v's direction. Zero stays zero.
func (v Vec3) Normalize() Vec3 { return v.WithLength(One) }

// WithLength returns the vector of the given length in v's direction. Zero stays zero.
func (v Vec3) WithLength(length Fixed) Vec3 {
	all := magnitude(v.X) | magnitude(v.Y) | magnitude(v.Z)
	if all == 0 {
		return v
	}
	v = Vec3{enlarge(v.X, all, length), enlarge(v.Y, all, length), enlarge(v.Z, all, length)}
	was := v.Length()
	return Vec3{v.X.MulDiv(length, was), v.Y.MulDiv(length, was), v.Z.MulDiv(length, was)}
}

// ClampLength returns v, shortened to limit if it is longer.
func (v Vec3) ClampLength(limit Fixed) Vec3 {
	if v.Within(Vec3{}, limit) {
		return v
	}
	return v.WithLength(max(limit, 0))
}

// Lerp returns the point a part t of the way from v to w.
func (v Vec3) Lerp(w Vec3, t Fixed) Vec3 {
	return Vec3{Lerp(v.X, w.X, t), Lerp(v.Y, w.Y, t), Lerp(v.Z, w.Z, t)}
}

// Rotate returns v turned by an angle in radians about an axis of any length: about +Z, from +X
// towards +Y. A zero axis leaves v as it is.
func (v Vec3) Rotate(axis Vec3, angle Fixed) Vec3 {
	if axis == (Vec3{}) {
		return v
	}
	axis = axis.Normalize()
	along := axis.Scale(axis.Dot(v))
	return along.Add(v.Sub(along).Scale(Cos(angle))).Add(axis.Cross(v).Scale(Sin(angle)))
}
