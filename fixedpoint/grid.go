package fixedpoint

import (
	"iter"
	"math/bits"
)

// Grid finds the points near a place without looking at all of them. Clear and fill it in each
// step. It answers in a fixed order: by rows of cells, from the least Y and X, and within a cell in
// the order of insertion.
//
// It is a plain value, but one that each step fills anew need not be stored and hashed: tag its
// field `snapshot:"-"` and make it in Init. The zero Grid has a single cell.
type Grid[K any] struct {
	origin       Vec2
	shift        uint8 // a cell's side is 2^shift units
	lastX, lastY int32
	cells        []gridCell
	points       []gridPoint[K]
}

// Links count from 1, and 0 is none.
type gridCell struct{ first, last int32 }

type gridPoint[K any] struct {
	at   Vec2
	key  K
	next int32
}

// NewGrid returns an empty grid over an area. Points outside it are found too, more slowly. A good
// cell size is the radius of the usual query. It is rounded up to a power of two, and further if
// there would be more than 2^20 cells.
func NewGrid[K any](area Box, cellSize Fixed) Grid[K] {
	area = BoxBetween(area.Min, area.Max)
	width, height := uint64(area.Size().X), uint64(area.Size().Y)
	shift := bits.Len64(uint64(max(cellSize, 1) - 1))
	const maxCells = 1 << 20
	for max(width, height)>>shift >= maxCells || (width>>shift+1)*(height>>shift+1) > maxCells {
		shift++
	}
	return Grid[K]{origin: area.Min, shift: uint8(shift), lastX: int32(width >> shift), lastY: int32(height >> shift)}
}

// Len returns the number of points.
func (g *Grid[K]) Len() int { return len(g.points) }

// Clear removes every point, and keeps the memory.
func (g *Grid[K]) Clear() {
	clear(g.cells)
	g.points = g.points[:0]
}

// Insert adds a point, under a key such as an id or an index. It must not be called during a query.
func (g *Grid[K]) Insert(key K, at Vec2) {
	if len(g.cells) == 0 {
		g.cells = make([]gridCell, (g.lastX+1)*(g.lastY+1))
	}
	g.points = append(g.points, gridPoint[K]{at: at, key: key})
	link := int32(len(g.points))
	x, y := g.cellOf(at)
	cell := &g.cells[y*(g.lastX+1)+x]
	if cell.first == 0 {
		cell.first = link
	} else {
		g.points[cell.last-1].next = link
	}
	cell.last = link
}

func (g *Grid[K]) cellOf(p Vec2) (x, y int32) {
	return int32(min(uint64(max(p.X, g.origin.X)-g.origin.X)>>g.shift, uint64(g.lastX))),
		int32(min(uint64(max(p.Y, g.origin.Y)-g.origin.Y)>>g.shift, uint64(g.lastY)))
}

// Near yields the key and place of every point that is no farther from center than radius.
func (g *Grid[K]) Near(center Vec2, radius Fixed) iter.Seq2[K, Vec2] {
	return func(yield func(K, Vec2) bool) { g.visit(reachOf(center, radius), center, radius, yield) }
}

// InBox yields the key and place of every point that the box contains.
func (g *Grid[K]) InBox(box Box) iter.Seq2[K, Vec2] {
	return func(yield func(K, Vec2) bool) { g.visit(box, Vec2{}, -1, yield) }
}

// reachOf is Circle.Bounds for any radius: Max must mean everywhere, and not wrap.
func reachOf(center Vec2, radius Fixed) Box {
	if radius < 0 {
		return Box{Min: Vec2{1, 1}}
	}
	return Box{
		Vec2{max(center.X, Min+radius) - radius, max(center.Y, Min+radius) - radius},
		Vec2{min(center.X, Max-radius) + radius, min(center.Y, Max-radius) + radius},
	}
}

// visit yields the points in box that are, unless radius is negative, within it of center.
func (g *Grid[K]) visit(box Box, center Vec2, radius Fixed, yield func(K, Vec2) bool) {
	if len(g.points) == 0 || box.Min.X > box.Max.X {
		return
	}
	fromX, fromY := g.cellOf(box.Min)
	toX, toY := g.cellOf(box.Max)
	limit := square(uint64(radius))
	for y := fromY; y <= toY; y++ {
		for _, cell := range g.cells[y*(g.lastX+1):][fromX : toX+1] {
			// Links only rise, so even a state that a peer made up cannot send this round in circles.
			for before, link := int32(0), cell.first; link > before; {
				p := &g.points[link-1]
				before, link = link, p.next
				if radius < 0 {
					if !box.Contains(p.at) {
						continue
					}
				} else if limit.below(square(gap(p.at.X, center.X)).add(square(gap(p.at.Y, center.Y)))) {
					continue
				}
				if !yield(p.key, p.at) {
					return
				}
			}
		}
	}
}
