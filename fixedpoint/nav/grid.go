// Package nav finds ways over a grid of open and blocked cells: a shortest path for one unit, and a
// flow [Field] for a crowd. A unit steps to any of its eight neighbours. A diagonal step costs √2, and
// needs both cells beside it open.
//
// A [Grid] and a Field belong in the game's state. Each answer follows from that state alone, in
// integers, so a peer that rolled back or joined late gets the same one.
package nav

import (
	"fmt"

	"github.com/framelock-go/framelock/fixedpoint"
)

// Cell is a square of a grid, counted from 0.
type Cell struct{ X, Y int }

// CellAt returns the cell that holds a point, if cells have the given side and start at (0, 0).
func CellAt(p fixedpoint.Vec2, side fixedpoint.Fixed) Cell {
	return Cell{floorDivide(p.X, side), floorDivide(p.Y, side)}
}

func floorDivide(a, side fixedpoint.Fixed) int {
	n := int64(a) / int64(side)
	if a%side < 0 {
		n--
	}
	return int(min(max(n, -farthest), farthest))
}

// Center returns the middle of c, if cells have the given side and start at (0, 0).
func (c Cell) Center(side fixedpoint.Fixed) fixedpoint.Vec2 {
	return fixedpoint.Vec2{X: side*fixedpoint.Fixed(c.X) + side/2, Y: side*fixedpoint.Fixed(c.Y) + side/2}
}

func (c Cell) add(d Cell) Cell { return Cell{c.X + d.X, c.Y + d.Y} }

func (c Cell) sub(d Cell) Cell { return Cell{c.X - d.X, c.Y - d.Y} }

const (
	maxSide  = 1 << 15
	maxCells = 1 << 24
	farthest = 1 << 29 // beyond any grid, and safe to square where an int has 32 bits
)

// Grid says which cells are blocked, in one bit each. A cell outside it is blocked.
//
// It is a plain value, which a state may hold by itself or through a pointer. It also keeps tables
// that are no part of the state. Each query first brings those up to date with the cells, so even
// queries must not run in two goroutines at once.
type Grid struct {
	width, height int32
	wider         int32  // by how many cells the unit is wider than one
	blocked       []byte // by rows, the lowest bit first

	cache *cache `snapshot:"-"`
}

// NewGrid returns a grid whose cells are all open. It panics if a side is negative or above 32,768,
// or if there would be more than 2^24 cells.
func NewGrid(width, height int) *Grid {
	if err := checkSize(width, height); err != nil {
		panic(err)
	}
	return &Grid{width: int32(width), height: int32(height), blocked: make([]byte, (width*height+7)/8)}
}

func checkSize(width, height int) error {
	if min(width, height) < 0 || max(width, height) > maxSide || width*height > maxCells {
		return fmt.Errorf("nav: a grid of %d by %d; each side must be from 0 to %d, and the cells at most %d", width, height, maxSide, maxCells)
	}
	return nil
}

// Size returns how many cells the grid is wide and high.
func (g *Grid) Size() (width, height int) { return int(g.width), int(g.height) }

func (g *Grid) contains(c Cell) bool { return uint(c.X) < uint(g.width) && uint(c.Y) < uint(g.height) }

// SetBlocked blocks or opens a cell, at any time. A cell outside the grid stays blocked.
func (g *Grid) SetBlocked(cell Cell, blocked bool) {
	if !g.contains(cell) {
		return
	}
	bit := cell.Y*int(g.width) + cell.X
	if blocked {
		g.blocked[bit/8] |= 1 << (bit % 8)
	} else {
		g.blocked[bit/8] &^= 1 << (bit % 8)
	}
}

// Blocked reports whether a unit cannot stand at a cell.
func (g *Grid) Blocked(cell Cell) bool {
	first := cell.sub(g.reachBack())
	last := first.add(Cell{int(g.wider), int(g.wider)})
	if !g.contains(cell) || !g.contains(first) || !g.contains(last) {
		return true
	}
	for y := first.Y; y <= last.Y; y++ {
		for bit := y*int(g.width) + first.X; bit <= y*int(g.width)+last.X; bit++ {
			if g.blocked[bit/8]>>(bit%8)&1 == 1 {
				return true
			}
		}
	}
	return false
}

// reachBack returns how far the unit reaches from its cell towards -X and -Y.
func (g *Grid) reachBack() Cell { return Cell{int(g.wider / 2), int(g.wider / 2)} }

// Wide returns the same grid as a unit sees it that is so many cells wide and high: a cell is
// blocked unless the whole unit fits there. The unit's cell is its middle one, or for an even
// width the one before the middle, on both axes. A width below 1 counts as 1.
//
// It costs nothing. Call it for each query, as in grid.Wide(3).Path(…), and keep only g in the state.
func (g *Grid) Wide(cells int) *Grid {
	if g.cache == nil {
		g.cache = new(cache)
	}
	wide := *g
	wide.wider = int32(min(max(cells, 1), maxSide+1) - 1)
	return &wide
}
