package nav_test

import (
	"fmt"

	"github.com/framelock-go/framelock/fixedpoint"
	"github.com/framelock-go/framelock/fixedpoint/nav"
)

func Example() {
	grid := nav.NewGrid(20, 10)
	for y := range 7 {
		grid.SetBlocked(nav.Cell{X: 10, Y: y}, y != 3) // a wall, with a door one cell wide
	}
	from, click := nav.Cell{X: 2, Y: 1}, nav.Cell{X: 25, Y: 1}

	for _, width := range []int{1, 3} {
		ground := grid.Wide(width)
		to, _ := ground.Nearest(from, click)
		path, _ := ground.Path(nil, from, to)
		fmt.Println(len(path), "steps, by", ground.Straighten(from, path))
	}
	// Output:
	// 17 steps, by [{9 3} {11 3} {19 1}]
	// 18 steps, by [{8 8} {12 8} {18 1}]
}

func ExampleField() {
	const side, speed = 16 * fixedpoint.One, 2 * fixedpoint.One
	var w struct {
		Map   nav.Grid
		Rally nav.Field
		Units []fixedpoint.Vec2
	}
	w.Map = *nav.NewGrid(128, 128)
	w.Units = append(w.Units, nav.Cell{X: 3, Y: 90}.Center(side), nav.Cell{X: 127, Y: 0}.Center(side))

	// When the order is given, and when a building goes up:
	w.Rally.Start(&w.Map, nav.Cell{X: 40, Y: 40})

	for range 1000 {
		// In each frame:
		w.Rally.Build(5000)
		for i, at := range w.Units {
			w.Units[i] = at.Add(w.Rally.Direction(nav.CellAt(at, side)).Scale(speed))
		}
	}
	fmt.Println(nav.CellAt(w.Units[0], side), nav.CellAt(w.Units[1], side))
	// Output: {40 40} {40 40}
}
