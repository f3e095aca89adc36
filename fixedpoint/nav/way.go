package nav

// The costs of steps. Their ratio is so near √2 that it orders paths of up to 100,000 steps rightly.
const (
	straightCost int64 = 1 << 32
	diagonalCost int64 = 6074001000
)

// way is one of the eight steps. They go round from +X towards +Y, so the odd ones are diagonal.
type way uint8

const (
	east way = 2 * iota
	south
	west
	north
	anyWay // at the start of a search
)

var steps = [anyWay]Cell{{1, 0}, {1, 1}, {0, 1}, {-1, 1}, {-1, 0}, {-1, -1}, {0, -1}, {1, -1}}

func (w way) diagonal() bool { return w%2 == 1 }

// turn returns the way that is so many eighths of a turn on.
func (w way) turn(eighths int) way { return way(int(w)+eighths) % 8 }

// distance returns the cost of the shortest path between two cells where nothing is blocked.
func distance(a, b Cell) int64 {
	x, y := int64(abs(a.X-b.X)), int64(abs(a.Y-b.Y))
	return min(x, y)*diagonalCost + (max(x, y)-min(x, y))*straightCost
}

func abs(n int) int { return max(n, -n) }
