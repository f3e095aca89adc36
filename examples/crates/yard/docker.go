package yard

import "github.com/ByteArena/box2d"

// DockerRadius is the size of a player's ball of a body.
const DockerRadius = 0.65

const (
	runSpeed  = 7.0
	runForce  = 90.0
	jumpSpeed = 11.0
	ropeReach = 3.0
)

// Pad is what one player does in one frame.
type Pad struct{ Left, Right, Jump, Hook bool }

// Docker is a player.
type Docker struct {
	Body   *box2d.B2Body
	Side   float64 // where their barge is: -1 for the left, 1 for the right
	Score  int
	Hooked *Crate // at the end of their rope, or nil

	rope     box2d.B2JointInterface
	touching map[*box2d.B2Body]bool
}

func (w *World) addDocker(side float64) {
	d := &Docker{Side: side, touching: map[*box2d.B2Body]bool{}}
	def := box2d.MakeB2BodyDef()
	def.Type, def.FixedRotation, def.UserData = box2d.B2BodyType.B2_dynamicBody, true, d
	def.Position.Set(side*(PierHalfWidth-2), DockerRadius)
	ball := box2d.NewB2CircleShape()
	ball.M_radius = DockerRadius
	d.Body = w.addBody(&def, ball, 1.5, 0.1)
	w.Dockers = append(w.Dockers, d)
}

func (d *Docker) control(w *World, pad Pad) {
	velocity, wanted := d.Body.GetLinearVelocity(), 0.0
	if pad.Left {
		wanted -= runSpeed
	}
	if pad.Right {
		wanted += runSpeed
	}
	push := max(-1, min((wanted-velocity.X)/2, 1))
	d.Body.ApplyForceToCenter(box2d.MakeB2Vec2(push*runForce, 0), true)

	if pad.Jump && len(d.touching) > 0 && velocity.Y < 1 {
		d.Body.SetLinearVelocity(box2d.MakeB2Vec2(velocity.X, jumpSpeed))
	}
	if !pad.Hook {
		d.release(w)
	} else if d.Hooked == nil {
		d.hook(w)
	}
}

// hook ties a rope to the nearest crate, if it is in reach.
func (d *Docker) hook(w *World) {
	crate, distance := d.nearest(w.Crates)
	if crate == nil || distance > ropeReach {
		return
	}
	def := box2d.MakeB2RopeJointDef()
	def.BodyA, def.BodyB, def.CollideConnected = d.Body, crate.Body, true
	def.LocalAnchorA, def.LocalAnchorB, def.MaxLength = box2d.B2Vec2{}, box2d.B2Vec2{}, ropeReach
	d.Hooked, d.rope = crate, w.physics.CreateJoint(&def)
}

func (d *Docker) nearest(crates []*Crate) (nearest *Crate, distance float64) {
	for _, c := range crates {
		away := box2d.B2Vec2Distance(c.Body.GetPosition(), d.Body.GetPosition())
		if nearest == nil || away < distance {
			nearest, distance = c, away
		}
	}
	return nearest, distance
}

func (d *Docker) release(w *World) {
	if d.Hooked != nil {
		w.physics.DestroyJoint(d.rope)
		d.Hooked, d.rope = nil, nil
	}
}

// climbBack puts a docker who fell off back on their end of the pier.
func (d *Docker) climbBack(w *World) {
	d.release(w)
	d.Body.SetTransform(box2d.MakeB2Vec2(d.Side*(PierHalfWidth-2), 6), 0)
	d.Body.SetLinearVelocity(box2d.B2Vec2{})
}

// footing is box2d's contact listener. It keeps track of what each docker can jump from.
type footing struct{}

func (footing) BeginContact(contact box2d.B2ContactInterface) {
	forDockers(contact, func(d *Docker, other *box2d.B2Body) { d.touching[other] = true })
}

func (footing) EndContact(contact box2d.B2ContactInterface) {
	forDockers(contact, func(d *Docker, other *box2d.B2Body) { delete(d.touching, other) })
}

func (footing) PreSolve(box2d.B2ContactInterface, box2d.B2Manifold)         {}
func (footing) PostSolve(box2d.B2ContactInterface, *box2d.B2ContactImpulse) {}

func forDockers(contact box2d.B2ContactInterface, do func(d *Docker, other *box2d.B2Body)) {
	a, b := contact.GetFixtureA().GetBody(), contact.GetFixtureB().GetBody()
	if d, ok := a.GetUserData().(*Docker); ok {
		do(d, b)
	}
	if d, ok := b.GetUserData().(*Docker); ok {
		do(d, a)
	}
}
