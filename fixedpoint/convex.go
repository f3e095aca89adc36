package fixedpoint

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
)

// maxCorners keeps a Shape a small plain value.
const maxCorners = 8

// Shape is any convex shape: a polygon of up to eight corners, grown on all sides by a radius. So
// one corner makes a circle, and two make a capsule. Any Shape can be tested against any other.
// The zero Shape is the point (0, 0).
//
// Whether shapes overlap, and whether a sweep or a ray hits, is decided exactly. Coordinates, radii
// and motions must be within ±2^28.
type Shape struct {
	corners [maxCorners]Vec2 // from the least Y, then X, turning from +X towards +Y; no three on a line
	bounds  Box
	radius  Fixed
	last    int // the index of the last corner
}

// Shape returns b as a Shape.
func (b Box) Shape() Shape {
	return around(b.Min, Vec2{b.Max.X, b.Min.Y}, b.Max, Vec2{b.Min.X, b.Max.Y})
}

// Shape returns c as a Shape.
func (c Circle) Shape() Shape { return around(c.Center).Grow(c.Radius) }

// Shape returns s as a Shape.
func (s Segment) Shape() Shape { return around(s.A, s.B) }

// Capsule returns the shape of all points within radius of the line from a to b.
func Capsule(a, b Vec2, radius Fixed) Shape { return around(a, b).Grow(radius) }

// RotatedBox returns the box that reaches half.X and half.Y from its centre, turned about that
// centre by an angle in radians.
func RotatedBox(center, half Vec2, angle Fixed) Shape {
	return BoxAround(Vec2{}, half).Shape().Rotate(angle).Move(center)
}

// Polygon returns the convex polygon with the given corners, in any order. A point that repeats, or
// lies on a side, is passed over. It is an error if the polygon is concave or has more than eight corners.
func Polygon(corners ...Vec2) (Shape, error) {
	if len(corners) == 0 {
		return Shape{}, errors.New("fixedpoint: a polygon needs at least one corner")
	}
	for _, corner := range corners {
		if max(corner.X.Abs(), corner.Y.Abs()) > One<<28 {
			return Shape{}, fmt.Errorf("fixedpoint: the polygon's corner %v is out of range; keep shapes within ±2^28", corner)
		}
	}
	s, fits := hull(corners)
	if !fits {
		return Shape{}, fmt.Errorf("fixedpoint: the polygon has more than %d corners; split it into several", maxCorners)
	}
	edge := Shape{}.outlineOf(&s)
	for _, corner := range corners {
		if edge.surrounds(corner) {
			return Shape{}, fmt.Errorf("fixedpoint: the polygon is concave at %v; split it into convex ones", corner)
		}
	}
	return s, nil
}

// MustPolygon is [Polygon] for corners that are written in the program. It panics on an error.
func MustPolygon(corners ...Vec2) Shape {
	s, err := Polygon(corners...)
	if err != nil {
		panic(err)
	}
	return s
}

// around is hull for points that are known to fit.
func around(points ...Vec2) Shape {
	s, _ := hull(points)
	return s
}

// hull returns the smallest polygon that holds the points, by gift wrapping.
func hull(points []Vec2) (s Shape, fits bool) {
	first := points[0]
	s.bounds = Box{first, first}
	for _, p := range points {
		if lower(p, first) {
			first = p
		}
		s.bounds = s.bounds.Union(Box{p, p})
	}
	for corner := first; s.last < maxCorners; s.last++ {
		s.corners[s.last] = corner
		next := corner
		for _, p := range points {
			turn := next.Sub(corner).cross(p.Sub(corner)).signum()
			if turn < 0 || turn == 0 && corner.Nearer(next, p) {
				next = p
			}
		}
		if next == first {
			return s, true
		}
		corner = next
	}
	return Shape{}, false
}

func lower(a, b Vec2) bool { return a.Y < b.Y || a.Y == b.Y && a.X < b.X }

func (s *Shape) polygon() []Vec2 { return s.corners[:min(uint(s.last), maxCorners-1)+1] }

// Corners returns the corners of s before it is grown by its radius, in order from +X towards +Y.
// They are a copy, which is for drawing or saving.
func (s Shape) Corners() []Vec2 { return slices.Clone(s.polygon()) }

// Radius returns how far s reaches beyond the polygon of its corners.
func (s Shape) Radius() Fixed { return s.radius }

// Bounds returns the smallest box that holds s.
func (s Shape) Bounds() Box { return s.bounds }

// Farthest returns the point of s that lies farthest in a direction. If a whole side does, it is
// that side's middle.
func (s Shape) Farthest(direction Vec2) Vec2 {
	first, second := s.corners[0], s.corners[0]
	for _, corner := range s.polygon() {
		switch corner.Sub(first).dot(direction).signum() {
		case 1:
			first, second = corner, corner
		case 0:
			second = corner
		}
	}
	return first.Lerp(second, Half).Add(direction.WithLength(s.radius))
}

// Move returns s, moved.
func (s Shape) Move(by Vec2) Shape {
	for i := range s.polygon() {
		s.corners[i] = s.corners[i].Add(by)
	}
	s.bounds = s.bounds.Move(by)
	return s
}

// Grow returns s with margin added to its radius, which rounds its corners. The radius stops at 0.
func (s Shape) Grow(margin Fixed) Shape {
	margin = max(margin, -s.radius)
	s.radius += margin
	s.bounds = s.bounds.Grow(margin)
	return s
}

// Rotate returns s turned about (0, 0) by an angle in radians. The corners are rounded, so turn the
// original by the whole angle in each frame, and not the last result by a little more.
func (s Shape) Rotate(angle Fixed) Shape {
	for i := range s.polygon() {
		s.corners[i] = s.corners[i].Rotate(angle)
	}
	return around(s.polygon()...).Grow(s.radius)
}

// FlipX returns s mirrored about x = 0.
func (s Shape) FlipX() Shape {
	for i := range s.polygon() {
		s.corners[i].X = -s.corners[i].X
	}
	return around(s.polygon()...).Grow(s.radius)
}

// String gives the corners and the radius.
func (s Shape) String() string { return fmt.Sprint(shapeJSON{s.polygon(), s.radius}) }

type shapeJSON struct {
	Corners []Vec2
	Radius  Fixed
}

// MarshalJSON gives an object with the fields Corners and Radius.
func (s Shape) MarshalJSON() ([]byte, error) { return json.Marshal(shapeJSON{s.polygon(), s.radius}) }

// UnmarshalJSON reads what MarshalJSON gives, and checks the corners as [Polygon] does.
func (s *Shape) UnmarshalJSON(data []byte) error {
	if string(data) == "null" {
		return nil
	}
	var read shapeJSON
	if err := json.Unmarshal(data, &read); err != nil {
		return err
	}
	if read.Radius < 0 || read.Radius > One<<28 {
		return fmt.Errorf("fixedpoint: a shape's radius is %v, and must be from 0 to 2^28", read.Radius)
	}
	polygon, err := Polygon(read.Corners...)
	if err != nil {
		return err
	}
	*s = polygon.Grow(read.Radius)
	return nil
}
