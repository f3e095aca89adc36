package battle

import (
	"github.com/framelock-go/framelock/fixedpoint"
	"github.com/framelock-go/framelock/fixedpoint/nav"
)

// The field has this many tiles at any size: they grow with the number of units, which keeps the
// crowd as dense and a route as cheap.
const columns, rows = 64, 40

// layout is the walls, in tiles. Two are pockets that trap whoever walks straight at the hill.
var layout = [...][4]int{
	{16, 12, 24, 14}, {22, 13, 24, 27}, {16, 26, 24, 28},
	{40, 12, 48, 14}, {40, 13, 42, 27}, {40, 26, 48, 28},
	{30, 10, 34, 12}, {30, 28, 34, 30},
}

// Field is the ground. It follows from the settings alone, and never changes.
type Field struct {
	Bounds fixedpoint.Box
	Walls  []fixedpoint.Box
	Hill   fixedpoint.Circle

	tile   fixed
	inside fixedpoint.Box   // where a unit's middle may be
	solids []fixedpoint.Box // where it may not: the walls, grown by Radius
	tiles  *nav.Grid
	routes [columns * rows]*nav.Field // by goal, made when first needed
}

func newField(units int) *Field {
	f := &Field{tile: max(fixedpoint.Sqrt(fixedpoint.Ratio(units, 1500))*3, one*5/4)}
	f.tiles = nav.NewGrid(columns, rows)
	f.Bounds.Max = f.corner(columns, rows)
	f.inside = f.Bounds.Grow(-Radius)
	f.Hill = fixedpoint.Circle{Center: f.Bounds.Center(), Radius: 5 * f.tile}
	for _, l := range layout {
		wall := fixedpoint.Box{Min: f.corner(l[0], l[1]), Max: f.corner(l[2], l[3])}
		f.Walls, f.solids = append(f.Walls, wall), append(f.solids, wall.Grow(Radius))
		for y := l[1]; y < l[3]; y++ {
			for x := l[0]; x < l[2]; x++ {
				f.tiles.SetBlocked(nav.Cell{X: x, Y: y}, true)
			}
		}
	}
	return f
}

func (f *Field) corner(x, y int) Vec { return Vec{X: f.tile * fixed(x), Y: f.tile * fixed(y)} }

func (f *Field) tileAt(p Vec) uint16 {
	cell := nav.CellAt(p, f.tile)
	return uint16(cell.Y*columns + cell.X)
}

// base puts the players on an ellipse round the hill, the first on the left.
func (f *Field) base(player, players int) Vec {
	way, reach := fixedpoint.FromAngle(fixedpoint.TwoPi*fixed(player)/fixed(players)), f.corner(26, 16)
	return f.nearestOpen(f.Hill.Center.Sub(Vec{X: way.X.Mul(reach.X), Y: way.Y.Mul(reach.Y)}))
}

// open reports whether a unit can stand at p.
func (f *Field) open(p Vec) bool {
	for _, solid := range f.solids {
		if solid.Overlaps(fixedpoint.Box{Min: p, Max: p}) {
			return false
		}
	}
	return f.inside.Contains(p)
}

// nearestOpen turns any point at all into one where a unit can stand.
func (f *Field) nearestOpen(p Vec) Vec {
	p = f.inside.Closest(p)
	for distance := fixed(0); ; distance += Radius {
		for _, by := range [...]Vec{{X: -distance}, {X: distance}, {Y: -distance}, {Y: distance}} {
			if f.open(p.Add(by)) {
				return p.Add(by)
			}
		}
	}
}

// clearPart returns how much of a motion a unit can make before it meets a wall.
func (f *Field) clearPart(from, motion Vec) fixed {
	part, path := one, fixedpoint.BoxBetween(from, from.Add(motion))
	for _, solid := range f.solids {
		if solid.Overlaps(path) {
			if hit, ok := (fixedpoint.Box{Min: from, Max: from}).Sweep(motion, solid); ok {
				part = min(part, hit.Time)
			}
		}
	}
	return part
}

func (f *Field) inSight(from, to Vec) bool { return f.clearPart(from, to.Sub(from)) == one }

func (f *Field) stopAtWalls(from, motion Vec) Vec {
	motion = f.inside.Closest(from.Add(motion)).Sub(from)
	return from.Add(motion.Scale(f.clearPart(from, motion)))
}

// slide moves a unit by less than a wall is thick. If a wall is in the way, it goes along it.
func (f *Field) slide(from, by Vec) Vec {
	for _, to := range [...]Vec{from.Add(by), from.Add(Vec{X: by.X}), from.Add(Vec{Y: by.Y})} {
		if to != from && f.open(to) {
			return to
		}
	}
	return from
}
