package fixedpoint

import "math"

// Quantizer turns the numbers from Low to High into codes of Bits bits, for an input, and back.
// Zero and both ends come back exactly. The code 0 stands for zero, or else for the end nearest to
// it, so an absent player's input is at rest. Where Low is -High, -x comes back as the opposite of x.
//
// Bits is 1 to 32, and at least 2 if the range has both signs. The methods panic if it is not, or
// unless Low is below High.
type Quantizer struct {
	Low, High Fixed
	Bits      int
}

// steps returns the value of code 0, and the number of codes on each side of it. Those below count
// down from the top, as in two's complement.
func (q Quantizer) steps() (origin Fixed, below, above uint64) {
	if q.Low >= q.High {
		panic("fixedpoint: a Quantizer needs Low < High")
	}
	codes := codeMask(q.Bits)
	switch {
	case q.Low >= 0:
		return q.Low, 0, codes
	case q.High <= 0:
		return q.High, codes, 0
	case q.Bits < 2:
		panic("fixedpoint: a Quantizer with both signs needs at least 2 Bits")
	}
	codes-- // an even number, which a range about zero splits equally
	above = min(max(rescale(uint64(q.High), codes, uint64(q.High-q.Low)), 1), codes-1)
	return 0, codes - above, above
}

func codeMask(bits int) uint64 {
	if bits < 1 || bits > 32 {
		panic("fixedpoint: a code has 1 to 32 bits")
	}
	return 1<<bits - 1
}

// rescale returns n × to ÷ from, rounded, for an n that is at most from.
func rescale(n, to, from uint64) uint64 {
	q, _ := unsignedProduct(n, to).add(wide{0, from / 2}).divide(from)
	return q
}

// Encode returns the code nearest to x, which is first held to the range.
func (q Quantizer) Encode(x Fixed) uint32 {
	origin, below, above := q.steps()
	switch x = Clamp(x, q.Low, q.High); {
	case x > origin:
		return uint32(rescale(uint64(x-origin), above, uint64(q.High-origin)))
	case x < origin:
		return uint32(-rescale(uint64(origin-x), below, uint64(origin-q.Low)) & codeMask(q.Bits))
	}
	return 0
}

// Decode returns the number that a code stands for. It reads only the low Bits bits, and every
// code gives a number in the range, whatever a peer sent.
func (q Quantizer) Decode(code uint32) Fixed {
	origin, below, above := q.steps()
	mask := codeMask(q.Bits)
	switch n := uint64(code) & mask; {
	case n == 0:
		return origin
	case n <= above:
		return origin + Fixed(rescale(n, uint64(q.High-origin), above))
	default:
		return origin - Fixed(rescale(min(-n&mask, below), uint64(origin-q.Low), below))
	}
}

// EncodeVec2 encodes each coordinate.
func (q Quantizer) EncodeVec2(v Vec2) (x, y uint32) { return q.Encode(v.X), q.Encode(v.Y) }

// DecodeVec2 decodes each coordinate.
func (q Quantizer) DecodeVec2(x, y uint32) Vec2 { return Vec2{q.Decode(x), q.Decode(y)} }

// EncodeVec3 encodes each coordinate.
func (q Quantizer) EncodeVec3(v Vec3) (x, y, z uint32) {
	return q.Encode(v.X), q.Encode(v.Y), q.Encode(v.Z)
}

// DecodeVec3 decodes each coordinate.
func (q Quantizer) DecodeVec3(x, y, z uint32) Vec3 {
	return Vec3{q.Decode(x), q.Decode(y), q.Decode(z)}
}

// EncodeAngle returns the nearest of 2^bits directions to any angle in radians. It panics unless
// bits is 1 to 32.
func EncodeAngle(angle Fixed, bits int) uint32 {
	mask := codeMask(bits)
	n := (turns(angle)>>(63-bits) + 1) >> 1
	return uint32(uint64(withSign(n, angle>>63)) & mask)
}

// DecodeAngle returns the angle of a code from [EncodeAngle]: above -Pi, and up to Pi. Zero, Pi and,
// from 2 bits on, ±HalfPi come back exactly.
func DecodeAngle(code uint32, bits int) Fixed {
	turn := Fixed(uint64(code) & codeMask(bits) << (64 - bits)) // signed, in 2^-64 turns
	if turn == Min {
		return Pi
	}
	return withSign((mulHigh(magnitude(turn), quarterPi64)>>28+1)>>1, turn>>63)
}

// Stick is an analogue stick in two bytes, for an input. Each axis runs from -127 to 127.
type Stick struct{ X, Y int8 }

// QuantizeStick turns a reading, with 1 for a full tilt, into a Stick. Inside the round dead zone
// it is zero, so a resting stick's jitter causes no rollback. From there the tilt grows evenly to 1.
func QuantizeStick(reading Vec2, deadZone Fixed) Stick {
	deadZone = Clamp(deadZone, 0, One)
	tilt := min(reading.Length(), One)
	if tilt <= deadZone {
		return Stick{}
	}
	v := reading.WithLength((tilt - deadZone).Div(One - deadZone))
	return Stick{int8((v.X * math.MaxInt8).Round().Int()), int8((v.Y * math.MaxInt8).Round().Int())}
}

// Vec2 returns the stick's tilt. It is no longer than 1, but for rounding, whatever a peer sent.
func (s Stick) Vec2() Vec2 {
	return Vec2{Ratio(int(s.X), math.MaxInt8), Ratio(int(s.Y), math.MaxInt8)}.ClampLength(One)
}
