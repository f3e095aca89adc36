package nav

import (
	"cmp"
	"math"
	"slices"
)

// Reachable reports, without a search, whether [Grid.Path] would find a way.
func (g *Grid) Reachable(from, to Cell) bool { return g.index().connected(from, to) }

// Nearest returns the cell nearest to to, as the crow flies, that a unit at from can reach: to itself
// if there is a way. If from is blocked, any open cell counts, so Nearest(c, c) frees a unit that was
// built over. Of equally near cells it takes the one nearest to from. It fails only if no cell is open.
func (g *Grid) Nearest(from, to Cell) (cell Cell, found bool) {
	x := g.index()
	region := x.regionOf(from)
	from, to = held(from), held(to)
	best, bestFrom := int64(math.MaxInt64), int64(0)
	for y := range int(g.height) {
		if squared(Cell{0, y - to.Y}) > best {
			continue
		}
		for _, r := range x.regions.row(y) {
			if region != noRegion && r.region != region {
				continue
			}
			c := Cell{min(max(to.X, int(r.start)), int(r.end)-1), y}
			far, farFrom := squared(c.sub(to)), squared(c.sub(from))
			if far < best || far == best && farFrom < bestFrom {
				cell, found, best, bestFrom = c, true, far, farFrom
			}
		}
	}
	return cell, found
}

func held(c Cell) Cell {
	return Cell{min(max(c.X, -farthest), farthest), min(max(c.Y, -farthest), farthest)}
}

func squared(c Cell) int64 { return int64(c.X)*int64(c.X) + int64(c.Y)*int64(c.Y) }

// regions names the parts of a grid between which there is no way. It works on runs of open cells
// in a row, which are far fewer than the cells. As no corner is cut, only runs that share a column join.
type regions struct {
	current bool
	runs    []run
	rows    []int32 // the index of each row's first run, and then the number of runs
}

type run struct {
	start, end int32
	region     int32 // the index of the region's first run; while they are being joined, of any earlier run
}

const noRegion = -1

func (r *regions) row(y int) []run { return r.runs[r.rows[y]:r.rows[y+1]] }

func (x *index) connected(a, b Cell) bool {
	region := x.regionOf(a)
	return region != noRegion && region == x.regionOf(b)
}

func (x *index) regionOf(c Cell) int32 {
	if !x.regions.current {
		x.findRegions()
	}
	if !x.seen.contains(c) || !x.open(c) {
		return noRegion
	}
	row := x.regions.row(c.Y)
	i, _ := slices.BinarySearchFunc(row, c.X, func(r run, column int) int { return cmp.Compare(int(r.end)-1, column) })
	return row[i].region
}

func (x *index) findRegions() {
	width, height := x.seen.Size()
	r := &x.regions
	r.runs, r.rows = r.runs[:0], append(r.rows[:0], 0)
	for y := range height {
		start, end := x.lanes[east/2].nextRun(y, 0, width)
		for start < width {
			r.runs = append(r.runs, run{int32(start), int32(end), int32(len(r.runs))})
			start, end = x.lanes[east/2].nextRun(y, end, width)
		}
		r.rows = append(r.rows, int32(len(r.runs)))
		if y > 0 {
			r.joinToRowBefore(y)
		}
	}
	for i := range r.runs {
		r.runs[i].region = r.runs[r.runs[i].region].region
	}
	r.current = true
}

func (r *regions) joinToRowBefore(y int) {
	above, below := r.rows[y-1], r.rows[y]
	for above < r.rows[y] && below < r.rows[y+1] {
		a, b := r.runs[above], r.runs[below]
		if a.start < b.end && b.start < a.end {
			first, second := r.root(above), r.root(below)
			r.runs[max(first, second)].region = min(first, second)
		}
		if a.end < b.end {
			above++
		} else {
			below++
		}
	}
}

func (r *regions) root(i int32) int32 {
	for r.runs[i].region != i {
		r.runs[i].region = r.runs[r.runs[i].region].region
		i = r.runs[i].region
	}
	return i
}
