// Package yard is the rules of crates: two dockers push and haul falling crates off a pier, each into
// their own barge. It is an ordinary Go game on box2d, with floats, pointers, a map and interfaces.
// game.go has all that it needs to play online.
package yard

import (
	"math/rand/v2"
	"slices"

	"github.com/ByteArena/box2d"
)

// Lengths are in metres, with y upwards and the origin in the middle of the pier's top.
const (
	PierHalfWidth = 9.0
	PierDepth     = 4.0
	BargeLevel    = -2.5 // what falls below this has landed in a barge

	// TickRate is the number of steps in a second.
	TickRate = 60

	dropHeight = 14.0
	dropEvery  = 75 // frames
	maxCrates  = 12
)

// World is the whole state of a match.
type World struct {
	Dockers    []*Docker
	Crates     []*Crate
	FramesLeft int

	physics *box2d.B2World
	dice    *rand.Rand
}

// Splash is a crate that has landed in a player's barge.
type Splash struct{ Player, Points int }

func (w *World) start(seed uint64, frames int) {
	w.FramesLeft = frames
	w.dice = rand.New(rand.NewPCG(seed, 0))
	w.physics = new(box2d.MakeB2World(box2d.MakeB2Vec2(0, -20)))
	w.physics.SetContactListener(footing{})

	pier := box2d.MakeB2BodyDef()
	pier.Position.Set(0, -PierDepth/2)
	w.addBody(&pier, box(PierHalfWidth, PierDepth/2), 0, 0.6)
	for _, side := range []float64{-1, 1} {
		w.addDocker(side)
	}
	for i := range 3 {
		w.addCrate(Kinds[i], float64(2*i-2), 1)
	}

	// box2d fills a package-level table when it makes its first contact, and panics if it ends a contact
	// before that. A process that rejoins is sent contacts that it never made, so make some here.
	w.stepPhysics()
}

// update plays one frame.
func (w *World) update(pads []Pad) (splashes []Splash) {
	if w.FramesLeft%dropEvery == 0 && len(w.Crates) < maxCrates {
		w.addCrate(Kinds[w.dice.IntN(len(Kinds))], (w.dice.Float64()-0.5)*PierHalfWidth, dropHeight)
	}
	for player, d := range w.Dockers {
		d.control(w, pads[player])
	}
	w.stepPhysics()
	w.FramesLeft--

	for _, d := range w.Dockers {
		if d.Body.GetPosition().Y < BargeLevel {
			d.climbBack(w)
		}
	}
	for _, c := range slices.Clone(w.Crates) {
		if c.Body.GetPosition().Y < BargeLevel {
			splashes = append(splashes, w.load(c))
		}
	}
	return splashes
}

func (w *World) stepPhysics() {
	w.physics.Step(1.0/TickRate, 8, 3) //framelock:ignore box2d counts and times its own work, and fills the table that start tells of
}

// load scores a crate for the player on whose side it fell, and takes it out of the world.
func (w *World) load(c *Crate) Splash {
	splash := Splash{Points: c.Kind.Points}
	if c.Body.GetPosition().X > 0 {
		splash.Player = 1
	}
	w.Dockers[splash.Player].Score += splash.Points

	for _, d := range w.Dockers {
		if d.Hooked == c {
			d.release(w)
		}
	}
	w.physics.DestroyBody(c.Body)
	w.Crates = slices.DeleteFunc(w.Crates, func(other *Crate) bool { return other == c })
	return splash
}

func (w *World) addBody(def *box2d.B2BodyDef, shape box2d.B2ShapeInterface, density, friction float64) *box2d.B2Body {
	body := w.physics.CreateBody(def)
	fixture := box2d.MakeB2FixtureDef()
	fixture.Shape, fixture.Density, fixture.Friction = shape, density, friction
	body.CreateFixtureFromDef(&fixture)
	return body
}

func box(halfWidth, halfHeight float64) *box2d.B2PolygonShape {
	shape := box2d.NewB2PolygonShape()
	shape.SetAsBox(halfWidth, halfHeight)
	return shape
}
