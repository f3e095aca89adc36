package battle

import (
	"math"

	"github.com/framelock-go/framelock/fixedpoint/nav"
)

// route returns the flow field towards a tile, which a whole army shares. The walls never change and
// the field is built in one go, so no snapshot needs it: a peer that lacks one works out the same.
func (f *Field) route(tile uint16) *nav.Field {
	if f.routes[tile] == nil {
		f.routes[tile] = new(nav.Field)
		f.routes[tile].Start(f.tiles, nav.Cell{X: int(tile % columns), Y: int(tile / columns)})
		f.routes[tile].Build(math.MaxInt)
	}
	return f.routes[tile]
}

// stride returns one frame's walk towards goal: straight if it is in sight, else by the route to a tile.
func (f *Field) stride(from, goal Vec, tile uint16, speed fixed) Vec {
	if !f.inSight(from, goal) {
		here := nav.CellAt(from, f.tile)
		next, _ := f.route(tile).Next(here)
		if next != here {
			// It keeps its place within the tile, so that an army does not fall into single file, but
			// draws in from the edges, which may be a wall's.
			half := f.tile / 2
			lane := from.Sub(here.Center(f.tile)).Scale((half - Radius*9/8).Div(half))
			goal = next.Center(f.tile).Add(lane)
		}
	}
	return from.MoveToward(goal, speed).Sub(from)
}
