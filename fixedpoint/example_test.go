package fixedpoint_test

import (
	"encoding/json"
	"fmt"

	"github.com/framelock-go/framelock/fixedpoint"
)

func Example() {
	const gravity = -fixedpoint.One * 3 / 100 // a plain constant scales with * and /
	speed := fixedpoint.MustParse("1.5")

	velocity := fixedpoint.FromAngle(fixedpoint.Pi / 6).Scale(speed)
	peak := velocity.Y.Mul(velocity.Y).Div(-2 * gravity) // two Fixed values need Mul and Div
	fmt.Printf("%.3f\n", peak)
	// Output: 9.375
}

func ExampleFixed_UnmarshalJSON() {
	var tuning struct{ Speed, Friction fixedpoint.Fixed }
	err := json.Unmarshal([]byte(`{"Speed": 4.2, "Friction": 0.85}`), &tuning)
	fmt.Printf("%+v %v\n", tuning, err)
	// Output: {Speed:4.2 Friction:0.85} <nil>
}

func ExampleQuantizer() {
	aim := fixedpoint.Quantizer{Low: -4096 * fixedpoint.One, High: 4096 * fixedpoint.One, Bits: 16}

	code := uint16(aim.Encode(fixedpoint.FromFloat64(-100.3))) // when reading the mouse
	fmt.Printf("%.3f\n", aim.Decode(uint32(code)))             // in Step
	// Output: -100.253
}

func ExampleCircle_SweepSegment() {
	const one = fixedpoint.One
	shot := fixedpoint.Circle{Radius: one}
	wall := fixedpoint.Segment{A: fixedpoint.Vec2{X: 26 * one, Y: -one}, B: fixedpoint.Vec2{X: 26 * one, Y: one}}

	if hit, ok := shot.SweepSegment(fixedpoint.Vec2{X: 100 * one}, wall); ok {
		fmt.Println(hit.Time, hit.Normal)
	}
	// Output: 0.25 {-1 0}
}

func ExampleGrid() {
	const one = fixedpoint.One
	grid := fixedpoint.NewGrid[string](fixedpoint.Box{Max: fixedpoint.Vec2{X: 100 * one, Y: 100 * one}}, 8*one)
	grid.Insert("archer", fixedpoint.Vec2{X: 3 * one, Y: 4 * one})
	grid.Insert("knight", fixedpoint.Vec2{X: 60 * one})

	for name, at := range grid.Near(fixedpoint.Vec2{}, 5*one) {
		fmt.Println(name, at)
	}
	// Output: archer {3 4}
}

func ExampleShape() {
	const one = fixedpoint.One
	body := fixedpoint.Capsule(fixedpoint.Vec2{Y: one}, fixedpoint.Vec2{Y: 3 * one}, one)
	blade := fixedpoint.RotatedBox(fixedpoint.Vec2{X: 2 * one, Y: 2 * one}, fixedpoint.Vec2{X: one, Y: one}, fixedpoint.Pi/4)

	if depth, direction, ok := body.Penetration(blade); ok {
		body = body.Move(direction.Scale(depth))
		fmt.Printf("%.3f %.3f %v\n", depth, direction, body.Overlaps(blade))
	}
	// Output: 0.414 {-1.000 0.000} false
}
