package fight

import "github.com/framelock-go/framelock/fixedpoint"

const px = fixedpoint.One

// Move is an attack's frame data.
type Move struct {
	Startup, Active, Recovery int32

	reach     Box // for a fighter at the origin who faces right
	damage    int16
	stun      int32
	push      fixedpoint.Fixed
	level     level
	knockDown bool
}

// level says which guard stops an attack.
type level uint8

const (
	middle   level = iota // either
	low                   // only a crouching one
	overhead              // only a standing one
)

var moves = [...]Move{
	Punch:    {Startup: 4, Active: 3, Recovery: 8, reach: box(20, 110, 88, 140), damage: 6, stun: 14, push: 5 * px},
	Kick:     {Startup: 9, Active: 4, Recovery: 16, reach: box(20, 75, 112, 125), damage: 13, stun: 20, push: 9 * px},
	Sweep:    {Startup: 8, Active: 4, Recovery: 20, reach: box(20, 0, 115, 35), damage: 11, stun: 40, push: 5 * px, level: low, knockDown: true},
	JumpKick: {Startup: 5, Active: 12, Recovery: 6, reach: box(0, 10, 85, 70), damage: 12, stun: 20, push: 6 * px, level: overhead},
	Cast:     {Startup: 13, Active: 1, Recovery: 22, damage: 10, stun: 18, push: 7 * px}, // its Shot does the hitting
}

// Move returns the action's frame data, or false if it is not an attack.
func (a Action) Move() (Move, bool) {
	if a < Punch || a > Cast {
		return Move{}, false
	}
	return moves[a], true
}

// Box is a hit box or a hurt box. The zero one overlaps no other, as none reaches below the floor.
type Box = fixedpoint.Box

func box(left, bottom, right, top int) Box {
	at := func(x, y int) Vec { return Vec{X: fixedpoint.FromInt(x), Y: fixedpoint.FromInt(y)} }
	return Box{Min: at(left, bottom), Max: at(right, top)}
}

func place(b Box, pos Vec, facing int8) Box {
	if facing < 0 {
		b = b.FlipX()
	}
	return b.Move(pos)
}

// HitBox returns where the fighter's attack hits in this frame.
func (f *Fighter) HitBox() Box {
	move, _ := f.Action.Move()
	if f.Landed || f.Age < move.Startup || f.Age >= move.Startup+move.Active {
		return Box{}
	}
	return place(move.reach, f.Pos, f.Facing)
}

// HurtBox returns where the fighter can be hit.
func (f *Fighter) HurtBox() Box {
	switch {
	case f.Action == Down:
		return Box{}
	case f.airborne():
		return place(box(-30, 30, 30, 150), f.Pos, f.Facing)
	case f.Low:
		return place(box(-34, 0, 34, 108), f.Pos, f.Facing)
	}
	return place(box(-30, 0, 30, 170), f.Pos, f.Facing)
}

// HitBox returns where the shot hits.
func (s *Shot) HitBox() Box {
	if s.Heading == 0 {
		return Box{}
	}
	return place(box(-18, -16, 18, 16), s.Pos, s.Heading)
}
