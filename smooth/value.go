package smooth

import "math"

// Value is anything that can be smoothed.
type Value interface {
	float64 | Angle | Vec2 | Vec3
}

// Angle is in radians, and turns the short way round. A smoothed one may lie outside -π to π.
type Angle float64

// Vec2 is a point in a plane.
type Vec2 struct{ X, Y float64 }

// Vec3 is a point in space.
type Vec3 struct{ X, Y, Z float64 }

// Lerp returns the value that lies fraction of the way from one to the other: exactly from at 0,
// and exactly to at 1.
func Lerp[T Value](from, to T, fraction float64) T {
	if fraction == 1 {
		return to
	}
	return move(from, between(from, to).times(fraction))
}

// shift is the difference between two values of any type.
type shift struct{ x, y, z float64 }

func (a shift) plus(b shift) shift    { return shift{a.x + b.x, a.y + b.y, a.z + b.z} }
func (a shift) times(k float64) shift { return shift{a.x * k, a.y * k, a.z * k} }
func (a shift) size() float64         { return math.Sqrt(a.x*a.x + a.y*a.y + a.z*a.z) }

func between[T Value](from, to T) shift {
	switch a := any(from).(type) {
	case float64:
		return shift{x: any(to).(float64) - a}
	case Angle:
		return shift{x: math.Remainder(float64(any(to).(Angle)-a), 2*math.Pi)}
	case Vec2:
		b := any(to).(Vec2)
		return shift{x: b.X - a.X, y: b.Y - a.Y}
	default:
		from, to := a.(Vec3), any(to).(Vec3)
		return shift{to.X - from.X, to.Y - from.Y, to.Z - from.Z}
	}
}

func move[T Value](value T, by shift) T {
	switch v := any(&value).(type) {
	case *float64:
		*v += by.x
	case *Angle:
		*v += Angle(by.x)
	case *Vec2:
		*v = Vec2{v.X + by.x, v.Y + by.y}
	case *Vec3:
		*v = Vec3{v.X + by.x, v.Y + by.y, v.Z + by.z}
	}
	return value
}
