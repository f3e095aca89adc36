// Command picture draws the picture of docs/moving.md from real runs of the mover and of nav:
//
//	go run ./fixedpoint/internal/picture > docs/moving.svg
package main

import (
	"fmt"
	"math"

	fp "github.com/framelock-go/framelock/fixedpoint"
	"github.com/framelock-go/framelock/fixedpoint/mover"
	"github.com/framelock-go/framelock/fixedpoint/nav"
)

const grey, blue, orange, green = "#b8bec6", "#1f6fb5", "#d9731a", "#2a8a4a"

func main() {
	fmt.Println(`<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 760 530" width="760" height="530" font-family="sans-serif" font-size="13" fill="#333">`)
	fmt.Println(`<title>A body crosses a level, and units find their way over a grid</title><rect width="760" height="530" fill="#fff"/>`)
	level()
	paths()
	flow()
	fmt.Println(`</svg>`)
}

func at(x, y int) fp.Vec2 { return fp.Vec2{X: fp.FromInt(x), Y: fp.FromInt(y)} }

func box(x0, y0, x1, y1 int) fp.Shape { return fp.BoxBetween(at(x0, y0), at(x1, y1)).Shape() }

func label(x, y int, colour, text string) {
	fmt.Printf("<text x=\"%d\" y=\"%d\" fill=%q>%s</text>\n", x, y, colour, text)
}

func line(fill, stroke string, width float64, points ...fp.Vec2) {
	fmt.Printf(`<path fill=%q stroke=%q stroke-width="%g" stroke-linecap="round" stroke-linejoin="round" d="M`, fill, stroke, width)
	for _, p := range points {
		fmt.Printf("%.1f %.1f ", p.X, p.Y)
	}
	fmt.Println(`"/>`)
}

// draw shows the radius as the width of the line, and closes that line so that a lone corner has one.
func draw(s fp.Shape, colour string) {
	corners := s.Corners()
	line(colour, colour, 2*s.Radius().Float64(), append(corners, corners[0])...)
}

func level() {
	solids := []mover.Solid{
		{Shape: box(440, 182, 510, 190)},
		{Shape: box(530, 62, 620, 66), OneWay: true},
		{Shape: box(20, 210, 740, 222)},
		{Shape: fp.MustPolygon(at(60, 210), at(160, 150), at(200, 150), at(290, 210))},
		{Shape: box(330, 201, 440, 210)}, {Shape: box(365, 192, 440, 210)}, {Shape: box(400, 182, 440, 210)},
		{Shape: box(510, 120, 640, 210)},
		{Shape: fp.MustPolygon(at(690, 210), at(740, 90), at(740, 210))},
	}
	lift := &solids[0]
	draw(lift.Shape, "#f3d9c2")
	hero := mover.Body{Shape: fp.Capsule(at(0, -7), at(0, -19), 7*fp.One), Position: at(30, 210), StepHeight: 10 * fp.One, View: mover.YDown}
	for frame := range 350 {
		lift.Motion, hero.Velocity.X = fp.Vec2{}, 5*fp.One/2
		if hero.Position.X > 475*fp.One && lift.Shape.Bounds().Min.Y > 120*fp.One {
			lift.Motion, hero.Velocity.X = at(0, -2), 0
		}
		lift.Shape = lift.Shape.Move(lift.Motion)
		hero.Velocity.Y += fp.Half
		if hero.Ground.Solid == 7 && hero.Position.X > 525*fp.One {
			hero.Velocity.Y = -9 * fp.One
		}
		hero.Move(solids)
		if frame%7 == 0 && frame < 330 {
			draw(hero.Shape.Move(hero.Position), blue+"66")
		}
	}
	for i, s := range solids {
		draw(s.Shape, []string{orange, green, grey}[min(i, 2)])
	}
	label(20, 26, "#333", "A mover.Body that holds right, at every seventh frame")
	label(150, 242, "#333", "slopes")
	label(360, 242, "#333", "steps")
	label(462, 242, orange, "a lift")
	label(470, 68, green, "one-way")
	label(676, 242, "#333", "too steep")
}

const side = 14 * fp.One

// yard draws a grid, and returns it with the place of each cell's middle.
func yard(corner fp.Vec2) (*nav.Grid, func(nav.Cell) fp.Vec2) {
	grid := nav.NewGrid(25, 15)
	middle := func(c nav.Cell) fp.Vec2 { return corner.Add(c.Center(side)) }
	draw(box(0, 0, 25*14, 15*14).Move(corner), "#f4f5f7")
	for _, wall := range [][4]int{{8, 0, 9, 3}, {8, 4, 9, 11}, {15, 5, 17, 15}, {4, 10, 8, 11}} {
		for i := range (wall[2] - wall[0]) * (wall[3] - wall[1]) {
			grid.SetBlocked(nav.Cell{X: wall[0] + i%(wall[2]-wall[0]), Y: wall[1] + i/(wall[2]-wall[0])}, true)
		}
		draw(box(14*wall[0], 14*wall[1], 14*wall[2], 14*wall[3]).Move(corner), grey)
	}
	return grid, middle
}

var start, goal = nav.Cell{X: 1, Y: 6}, nav.Cell{X: 22, Y: 12}

func paths() {
	grid, middle := yard(at(20, 290))
	trace := func(colour string, width float64, cells []nav.Cell) {
		points := []fp.Vec2{middle(start)}
		for _, c := range cells {
			points = append(points, middle(c))
		}
		line("none", colour, width, points...)
	}
	wide, _ := grid.Wide(3).Path(nil, start, goal)
	trace(green, 2, grid.Wide(3).Straighten(start, wide))
	path, _ := grid.Path(nil, start, goal)
	trace(blue, 2, path)
	trace(orange, 2, grid.Straighten(start, path))
	draw(fp.Circle{Center: middle(goal), Radius: 5 * fp.One}.Shape(), "#333")
	label(20, 280, "#333", "Paths on a nav.Grid")
	label(20, 520, blue, "Path")
	label(70, 520, orange, "straightened")
	label(170, 520, green, "straightened, 3 cells wide")
}

func flow() {
	grid, middle := yard(at(390, 290))
	var field nav.Field
	field.Start(grid, goal)
	field.Build(math.MaxInt)
	for i := range 25 * 15 {
		cell := nav.Cell{X: i % 25, Y: i / 25}
		way := field.Direction(cell).Scale(4 * fp.One)
		if way != (fp.Vec2{}) {
			tip, barb := middle(cell).Add(way), way.Perp().Scale(fp.Half)
			line("none", blue, 1, middle(cell).Sub(way), tip, middle(cell).Add(barb), tip, middle(cell).Sub(barb))
		}
	}
	draw(fp.Circle{Center: middle(goal), Radius: 5 * fp.One}.Shape(), "#333")
	label(390, 280, "#333", "A nav.Field towards the same goal")
}
