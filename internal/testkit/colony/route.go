package colony

// searchLimit is the most tiles that one search expands.
const searchLimit = 600

// router finds paths with A*, in tables that last from one search to the next.
type router struct {
	search uint32              // counts the searches
	seenBy [side * side]uint32 // the last search that reached each tile
	from   [side * side]uint32
	cost   [side * side]uint16
	open   []uint64 // a heap of estimates, each with its tile in the low half
}

// route gives a unit the path to a tile, or to the nearest that the search has reached.
func (r *router) route(tiles []tile, u *unit, toX, toY int) {
	distance := func(x, y int) int { return max(x-toX, toX-x) + max(y-toY, toY-y) }
	fromX, fromY := tileAt(u.Pos)
	start := uint32(fromY*side + fromX)
	r.search++
	r.seenBy[start], r.cost[start] = r.search, 0
	r.open = append(r.open[:0], uint64(start))
	nearest, left := start, 2*side
	for expanded := 0; len(r.open) > 0 && expanded < searchLimit && left > 0; expanded++ {
		at := r.pop()
		atX, atY := int(at%side), int(at/side)
		if d := distance(atX, atY); d < left {
			nearest, left = at, d
		}
		for _, move := range [4][2]int{{1, 0}, {-1, 0}, {0, 1}, {0, -1}} {
			x, y := inside(atX+move[0]), inside(atY+move[1])
			if to := uint32(y*side + x); r.seenBy[to] != r.search && tiles[to].Kind != rock {
				r.seenBy[to], r.from[to], r.cost[to] = r.search, at, r.cost[at]+1
				r.push(uint64(int(r.cost[to])+distance(x, y))<<32 | uint64(to))
			}
		}
	}
	u.Path = u.Path[:0]
	for at := nearest; at != start; at = r.from[at] {
		u.Path = append(u.Path, at)
	}
}

func (r *router) push(entry uint64) {
	r.open = append(r.open, entry)
	h := r.open
	for i := len(h) - 1; i > 0 && h[(i-1)/2] > h[i]; i = (i - 1) / 2 {
		h[i], h[(i-1)/2] = h[(i-1)/2], h[i]
	}
}

func (r *router) pop() (tile uint32) {
	last := len(r.open) - 1
	tile = uint32(r.open[0])
	r.open[0] = r.open[last]
	r.open = r.open[:last]
	for h, i := r.open, 0; ; {
		child := 2*i + 1
		if child+1 < len(h) && h[child+1] < h[child] {
			child++
		}
		if child >= len(h) || h[i] <= h[child] {
			return tile
		}
		h[i], h[child] = h[child], h[i]
		i = child
	}
}
