package fight

import "github.com/framelock-go/framelock/fixedpoint"

const (
	walkSpeed = 4 * px
	jumpSpeed = 17 * px
	gravity   = px * 85 / 100
	friction  = px * 85 / 100

	deadZone = 24 // a worn stick never rests at 0
	tilt     = 56 // a stick pushed this far up jumps, and down crouches

	// A press counts for this long, so that one made just before the fighter is free is not lost.
	queueFrames = 6
)

func (f *Fighter) airborne() bool { return f.Pos.Y > 0 || f.Vel.Y > 0 }

func (f *Fighter) free() bool { return f.Action <= Guard }

func (f *Fighter) begin(action Action) { f.Action, f.Age, f.Landed = action, 0, false }

func (f *Fighter) keep(action Action) {
	if f.Action != action {
		f.begin(action)
	}
}

// listen notes new presses. It runs during a hit's freeze too, which is when players press.
func (f *Fighter) listen(pad Pad) {
	if pressed := pad.Buttons &^ f.Held &^ ButtonGuard; pressed != 0 {
		f.Queued, f.QueuedFor = pressed, queueFrames
	}
	f.Held = pad.Buttons
}

// age ends an action that has run its course.
func (f *Fighter) age() {
	f.Age++
	if f.QueuedFor = max(f.QueuedFor-1, 0); f.QueuedFor == 0 {
		f.Queued = 0
	}
	move, attacking := f.Action.Move()
	switch {
	case attacking && f.Age < move.Startup+move.Active+move.Recovery:
	case attacking && f.airborne():
		f.begin(Jump)
	case attacking, f.Action >= Parry && f.Action <= Down && f.Age >= f.Stun && f.Health > 0 && !f.airborne():
		f.begin(Stand)
	}
}

// obey starts what the pad asks of a free fighter, and returns the cue for it, if any.
func (f *Fighter) obey(pad Pad, canCast bool) CueKind {
	if !f.airborne() {
		f.Low, f.Vel.X = pad.StickY <= -tilt, 0
	}
	if attack, ok := f.attack(canCast); ok {
		f.begin(attack)
		f.Queued, f.Low = 0, attack == Sweep
		return Swung
	}
	switch {
	case f.airborne():
	case f.Queued&ButtonJump != 0 || pad.StickY >= tilt:
		f.begin(Jump)
		f.Queued, f.Low, f.Vel = 0, false, Vec{X: pace(pad) + pace(pad)/4, Y: jumpSpeed}
		return Jumped
	case pad.Buttons&ButtonGuard != 0:
		f.keep(Guard)
	case !f.Low && pace(pad) != 0:
		f.keep(Walk)
		f.Vel.X = pace(pad)
	default:
		f.keep(Stand)
	}
	return ""
}

func (f *Fighter) attack(canCast bool) (Action, bool) {
	strike := f.Queued&(ButtonPunch|ButtonKick) != 0
	switch {
	case f.airborne():
		return JumpKick, strike
	case strike && f.Low:
		return Sweep, true
	case f.Queued&ButtonPunch != 0:
		return Punch, true
	case strike:
		return Kick, true
	}
	return Cast, canCast && f.Queued&ButtonCast != 0
}

func pace(pad Pad) fixedpoint.Fixed {
	if -deadZone < pad.StickX && pad.StickX < deadZone {
		return 0
	}
	return walkSpeed * fixedpoint.Fixed(min(max(pad.StickX, -MaxStick), MaxStick)) / MaxStick
}

func (f *Fighter) travel() {
	f.Pos.X += f.Vel.X
	if !f.airborne() {
		f.Vel.X = f.Vel.X.Mul(friction)
		return
	}
	f.Pos.Y += f.Vel.Y
	f.Vel.Y -= gravity
	if f.Pos.Y <= 0 {
		f.Pos.Y, f.Vel.Y = 0, 0
		if f.Action == Jump || f.Action == JumpKick {
			f.begin(Stand)
		}
	}
}

// suffer takes an attack that pushes in a direction, and returns the cue for it.
func (f *Fighter) suffer(move Move, direction int8) CueKind {
	f.Vel.X = move.push * fixedpoint.Fixed(direction)
	wrongGuard := move.level == low && !f.Low || move.level == overhead && f.Low
	if (f.Action == Guard || f.Action == Parry) && !wrongGuard {
		f.begin(Parry)
		f.Stun = min(move.stun, 20) - 4
		return Blocked
	}
	f.Health = max(f.Health-move.damage, 0)
	f.begin(Hurt)
	f.Stun = move.stun
	if move.knockDown || f.airborne() || f.Health == 0 {
		f.Action, f.Low, f.Stun = Down, false, moves[Sweep].stun
		f.Vel = Vec{X: 4 * px * fixedpoint.Fixed(direction), Y: 7 * px}
	}
	if move.damage >= 10 {
		return HardHit
	}
	return Hit
}
