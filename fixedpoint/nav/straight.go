package nav

// InSight reports whether a unit can go in a straight line, at any angle, from the middle of one cell
// to the middle of another. The unit is a square that fills its cell, and no part of it may pass
// over a blocked cell.
func (g *Grid) InSight(from, to Cell) bool { return g.index().clear(from, to) }

// Straighten drops the cells of a path that a unit at from need not turn at, and returns those that
// are left, in path's own memory. Each is [Grid.InSight] of the last, and the whole is no longer
// than it was. The path must be one that [Grid.Path] gave for the cells as they are now.
func (g *Grid) Straighten(from Cell, path []Cell) []Cell {
	x := g.index()
	kept := path[:0]
	for at, rest := from, path; len(rest) > 0; {
		next := x.farthestClear(at, rest)
		at, rest = rest[next], rest[next+1:]
		// The turn before may have been needed only to see this far.
		for len(kept) > 0 && x.clear(lastButOne(from, kept), at) {
			kept = kept[:len(kept)-1]
		}
		kept = append(kept, at)
	}
	return kept
}

func lastButOne(from Cell, path []Cell) Cell {
	if len(path) < 2 {
		return from
	}
	return path[len(path)-2]
}

// farthestClear returns the index of a cell that there is a clear line to, while there is none to the
// next. It doubles and then halves its step, so a long path takes few lines.
func (x *index) farthestClear(from Cell, path []Cell) (found int) {
	if x.clear(from, path[len(path)-1]) {
		return len(path) - 1
	}
	step := 1
	for found+step < len(path) && x.clear(from, path[found+step]) {
		found += step
		step *= 2
	}
	for step /= 2; step > 0; step /= 2 {
		if found+step < len(path) && x.clear(from, path[found+step]) {
			found += step
		}
	}
	return found
}

// clear goes by rows. The unit covers a part of row y while its middle is between y-1 and y+1.
func (x *index) clear(a, b Cell) bool {
	if !x.seen.contains(a) || !x.seen.contains(b) {
		return false
	}
	if a.X > b.X {
		a, b = b, a
	}
	across, rows, down := b.X-a.X, abs(b.Y-a.Y), 1
	if b.Y < a.Y {
		down = -1
	}
	for row := 0; row <= rows; row++ {
		first, last := 0, across
		if rows > 0 {
			first = across * max(row-1, 0) / rows
			last = (across*min(row+1, rows) + rows - 1) / rows
		}
		if x.lanes[east/2].nextBlocked(a.Y+row*down, a.X+first) <= a.X+last {
			return false
		}
	}
	return true
}
