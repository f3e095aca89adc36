package battle

import "math"

// route holds, for every tile, which of the ways leads soonest to one goal. A whole army shares it.
// It depends on the goal and the walls alone, so it is a cache that no snapshot needs: a peer that
// lacks one works out the same.
type route [columns * rows]uint8

// A diagonal is about 7/5 as long.
var ways = [...]struct{ x, y, cost int }{
	{0, 0, 0}, {1, 0, 5}, {-1, 0, 5}, {0, 1, 5}, {0, -1, 5}, {1, 1, 7}, {-1, 1, 7}, {1, -1, 7}, {-1, -1, 7},
}

// stride returns one frame's walk towards goal: straight if it is in sight, else by the route to a tile.
func (f *Field) stride(from, goal Vec, tile uint16, speed fixed) Vec {
	if !f.inSight(from, goal) {
		if f.routes[tile] == nil {
			f.routes[tile] = f.findRoute(int(tile))
		}
		here := int(f.tileAt(from))
		if way := ways[f.routes[tile][here]]; way.cost > 0 {
			// It keeps its place within the tile, so that an army does not fall into single file, but
			// draws in from the edges, which may be a wall's.
			half := Vec{X: f.tile / 2, Y: f.tile / 2}
			middle := f.corner(here%columns, here/columns).Add(half)
			lane := from.Sub(middle).Scale((half.X - Radius*9/8).Div(half.X))
			goal = middle.Add(f.corner(way.x, way.y)).Add(lane)
		}
	}
	return from.MoveToward(goal, speed).Sub(from)
}

// findRoute spreads out from the goal, and visits a tile again whenever it finds a shorter way to it.
func (f *Field) findRoute(goal int) *route {
	var r route
	var distance [columns * rows]int
	for i := range distance {
		distance[i] = math.MaxInt32
	}
	distance[goal] = 0
	free := func(x, y int) bool { return 0 <= x && x < columns && 0 <= y && y < rows && !f.walled[y*columns+x] }
	for queue := []int{goal}; len(queue) > 0; queue = queue[1:] {
		x, y := queue[0]%columns, queue[0]/columns
		for i, way := range ways {
			fromX, fromY := x-way.x, y-way.y
			if !free(fromX, fromY) || !free(fromX, y) || !free(x, fromY) { // no cutting of corners
				continue
			}
			if from, far := fromY*columns+fromX, distance[queue[0]]+way.cost; far < distance[from] {
				distance[from], r[from] = far, uint8(i)
				queue = append(queue, from)
			}
		}
	}
	return &r
}
