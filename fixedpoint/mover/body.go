// Package mover moves a character through a level: it slides along walls, walks up and down slopes,
// steps up ledges, rides moving platforms and jumps through one-way ones.
//
// A [Body] is a plain value for the game's state. In each frame the game sets its Velocity, gravity
// included, and calls [Body.Move]. Nothing else is remembered between frames, so a game may also set
// Position, or change the list of solids, whenever it likes.
//
// A body never enters a solid and never passes through one, at any speed. A mirrored scene gives the
// mirrored result, bit for bit. Moving does not allocate.
package mover

import "github.com/framelock-go/framelock/fixedpoint"

type (
	fixed = fixedpoint.Fixed
	vec   = fixedpoint.Vec2
)

const one = fixedpoint.One

// Body is a character. Only its Shape must be set.
type Body struct {
	// Shape lies around Position, and must have a width and a height. A box or a capsule is usual.
	Shape    fixedpoint.Shape
	Position fixedpoint.Vec2

	// Velocity is the distance in one frame. Move takes out the part that runs into a solid. On the
	// ground X is kept whatever the slope, and a Y that points up is a jump.
	Velocity fixedpoint.Vec2

	// MaxSlope is the angle of the steepest ground, in radians, up to 85°. Anything steeper is a
	// wall. Zero means 45°.
	MaxSlope fixedpoint.Fixed

	// StepHeight is the highest ledge that the body walks up, or down without falling.
	StepHeight fixedpoint.Fixed

	View View

	// DropThrough makes the body fall through one-way solids. One frame of it is enough.
	DropThrough bool

	// What the body touches after Move. A wall is on the left if its Normal.X is positive.
	Ground, Wall, Ceiling Contact

	// Crushed is set by a Move that found no room for the body, as between a lift and a ceiling.
	// Only then does it overlap a solid. It stands still until there is a way out.
	Crushed bool
}

// View says which way is up.
type View uint8

// The views.
const (
	YUp     View = iota // from the side, with gravity towards -Y
	YDown               // from the side, with gravity towards +Y, as on a screen
	TopDown             // from above: every solid is a wall, and one-way solids are passed over
)

// Solid is a piece of the level.
type Solid struct {
	// Shape is where the solid is now.
	Shape fixedpoint.Shape

	// Motion is how far it moved in this frame to get there. It carries and pushes bodies by that.
	Motion fixedpoint.Vec2

	// OneWay makes it stop only a body that lands on it.
	OneWay bool
}

// Contact is a solid that a body touches.
type Contact struct {
	Touching bool
	Solid    int             // its index in the list that Move was given
	Normal   fixedpoint.Vec2 // of length 1, out of the solid
}

// Move plays one frame, after the game has moved its solids. They carry and push the body, it leaves
// any that it overlaps, and then it goes by its Velocity. It panics if the body's Shape has no area.
func (b *Body) Move(solids []Solid) {
	m := newMove(b, solids)
	b.Ground, b.Wall, b.Ceiling = Contact{}, Contact{}, Contact{}
	b.Crushed = !m.followSolids() || !m.pushOut()
	if b.Crushed {
		b.Velocity = vec{}
		return
	}
	if b.View == TopDown {
		m.glide()
	} else {
		m.walkOrFly()
	}
	m.feelAround()
}

// move is one call of Move.
type move struct{ surroundings }

// upright tells the ground from walls and ceilings.
type upright struct {
	up          fixed // the factor, 1 or -1, between a Y and a height; 0 from above
	leastGround fixed // the least height of a normal of the ground
	steepest    fixed // the ground's greatest rise for a run of 1
}

func newMove(b *Body, solids []Solid) move {
	const (
		steepestSlope = fixedpoint.Pi * 85 / 180
		rounding      = one >> 20 // so that a slope of just MaxSlope is ground
	)
	size := b.Shape.Bounds().Size()
	if size.X == 0 || size.Y == 0 {
		panic("mover: Body.Shape has no area; set it to a box, a capsule or a polygon")
	}
	slope := min(b.MaxSlope.Abs(), steepestSlope)
	if slope == 0 {
		slope = fixedpoint.Pi / 4
	}
	way := fixedpoint.FromAngle(slope)
	m := move{surroundings{Body: b, solids: solids, upright: upright{leastGround: way.X - rounding, steepest: way.Y.Div(way.X)}}}
	switch b.View {
	case YUp:
		m.up = one
	case YDown:
		m.up = -one
	}
	return m
}

func (u *upright) height(v vec) fixed { return v.Y.Mul(u.up) }

func (u *upright) upward(height fixed) vec { return vec{Y: height.Mul(u.up)} }

func (u *upright) isGround(normal vec) bool { return u.height(normal) >= u.leastGround }

func (u *upright) isCeiling(normal vec) bool { return -u.height(normal) >= u.leastGround }

// note records a wall or a ceiling. The ground is what the body stands on at the end.
func (m *move) note(c Contact) {
	switch {
	case m.isCeiling(c.Normal):
		m.Ceiling = c
	case !m.isGround(c.Normal):
		m.Wall = c
	}
}

// feelAround finds a wall and a ceiling that the body rests against without having run into them.
func (m *move) feelAround() {
	const reach = 4 * skin
	wall, ceiling := m.Wall.Touching, m.Ceiling.Touching
	for _, probe := range [...]vec{{X: -reach}, {X: reach}, {Y: -reach}, {Y: reach}} {
		if m.height(probe) < 0 {
			continue
		}
		found := m.cast(probe).Contact
		switch {
		case !found.Touching || m.isGround(found.Normal):
		case m.isCeiling(found.Normal):
			if !ceiling && found.before(m.Ceiling) {
				m.Ceiling = found
			}
		case !wall && found.before(m.Wall):
			m.Wall = found
		}
	}
}

// before chooses by the order of the solids, which a mirror keeps, and not by left and right.
func (c Contact) before(other Contact) bool { return !other.Touching || c.Solid < other.Solid }
