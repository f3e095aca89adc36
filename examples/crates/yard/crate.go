package yard

import "github.com/ByteArena/box2d"

// Kind is what crates of one sort share. It never changes, and the window keeps a sprite for each.
type Kind struct {
	Name    string
	Size    float64
	Density float64
	Points  int
}

// Kinds has every sort of crate.
var Kinds = []*Kind{
	{Name: "wood", Size: 1.2, Density: 0.5, Points: 1},
	{Name: "gold", Size: 0.9, Density: 2.2, Points: 3},
	{Name: "steel", Size: 1.6, Density: 0.7, Points: 2},
}

// Crate is a box on the pier, or on its way there.
type Crate struct {
	Kind *Kind
	Body *box2d.B2Body
}

func (w *World) addCrate(kind *Kind, x, y float64) {
	def := box2d.MakeB2BodyDef()
	def.Type = box2d.B2BodyType.B2_dynamicBody
	def.Position.Set(x, y)
	def.AngularVelocity = w.dice.NormFloat64()
	w.Crates = append(w.Crates, &Crate{Kind: kind, Body: w.addBody(&def, box(kind.Size/2, kind.Size/2), kind.Density, 0.4)})
}
