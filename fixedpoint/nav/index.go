package nav

import (
	"bytes"
	"math/bits"
)

// cache is all that a grid keeps outside the state.
type cache struct {
	indexes []*index // one for each width of unit that was asked for
	search  search
}

// index is a grid in the forms that queries need.
//
// A rollback rewrites the grid's cells without a call of SetBlocked, and a count of changes could
// come round to the same number with other cells. So the index keeps a copy of the cells, and compares.
type index struct {
	seen    Grid
	lanes   [4]lanes // as seen when going east, south, west and north
	regions regions
}

// index returns the index of g's cells as they are now.
func (g *Grid) index() *index {
	if g.cache == nil {
		g.cache = new(cache)
	}
	var x *index
	for _, known := range g.cache.indexes {
		if known.seen.wider == g.wider {
			x = known
		}
	}
	if x == nil {
		x = new(index)
		g.cache.indexes = append(g.cache.indexes, x)
	}
	if x.lanes[0].words == nil || x.seen.width != g.width || x.seen.height != g.height {
		x.reset(g)
	}
	if !bytes.Equal(x.seen.blocked, g.blocked) {
		x.update(g.blocked)
	}
	return x
}

// reset makes x the index of an open grid of g's size.
func (x *index) reset(g *Grid) {
	width, height := g.Size()
	*x = index{seen: *NewGrid(width, height)}
	x.seen.wider = g.wider
	back := g.reachBack().X
	ahead := int(g.wider) - back
	x.lanes[east/2] = newLanes(height, width, back, ahead, back, ahead)
	x.lanes[south/2] = newLanes(width, height, back, ahead, back, ahead)
	x.lanes[west/2] = newLanes(height, width, back, ahead, ahead, back)
	x.lanes[north/2] = newLanes(width, height, back, ahead, ahead, back)
}

// update takes in the cells that differ from those seen.
func (x *index) update(blocked []byte) {
	width := int(x.seen.width)
	for i, now := range blocked {
		changed := now ^ x.seen.blocked[i]
		x.seen.blocked[i] = now
		for ; changed != 0; changed &= changed - 1 {
			bit := bits.TrailingZeros8(changed)
			x.updateAround(Cell{(8*i + bit) % width, (8*i + bit) / width}, now>>bit&1 == 1)
		}
	}
	x.regions.current = false
}

// updateAround looks again at each place where a unit would cover a cell that has changed.
func (x *index) updateAround(changed Cell, blocked bool) {
	width, height := x.seen.Size()
	last := changed.add(x.seen.reachBack())
	first := last.sub(Cell{int(x.seen.wider), int(x.seen.wider)})
	for row := max(first.Y, 0); row <= min(last.Y, height-1); row++ {
		for column := max(first.X, 0); column <= min(last.X, width-1); column++ {
			cell := Cell{column, row}
			closed := blocked || x.seen.Blocked(cell)
			for w := east; w < anyWay; w += 2 {
				lane, place := x.locate(cell, w)
				x.lanes[w/2].set(lane, place, closed)
			}
		}
	}
}

// locate returns a cell's lane, and its place along that lane, for a straight way.
func (x *index) locate(c Cell, w way) (lane, place int) {
	switch w {
	case east:
		return c.Y, c.X
	case south:
		return c.X, c.Y
	case west:
		return c.Y, int(x.seen.width) - 1 - c.X
	}
	return c.X, int(x.seen.height) - 1 - c.Y
}

// open takes a cell of the grid, or one next to it.
func (x *index) open(c Cell) bool { return !x.lanes[east/2].blocked(c.Y, c.X) }
