package nav

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

// plain is the textbook's A*, over a bool for each cell. It is what results and speeds are held against.
// It has the package's heap and keeps its memory, so that a benchmark compares only the methods.
type plain struct {
	width, height int
	blocked       []bool
	costs         []int64
	rounds        []uint32
	round         uint32
	queue         queue
}

func newPlain(g *Grid) *plain {
	width, height := g.Size()
	p := &plain{width: width, height: height, costs: make([]int64, width*height), rounds: make([]uint32, width*height)}
	for i := range width * height {
		p.blocked = append(p.blocked, g.Blocked(Cell{i % width, i / width}))
	}
	return p
}

func (p *plain) open(c Cell) bool {
	return uint(c.X) < uint(p.width) && uint(c.Y) < uint(p.height) && !p.blocked[c.Y*p.width+c.X]
}

func (p *plain) canStep(from, to Cell) bool {
	return p.open(to) && p.open(Cell{from.X, to.Y}) && p.open(Cell{to.X, from.Y})
}

const noWay = -1

func (p *plain) cost(from, to Cell) int64 {
	if !p.open(from) {
		return noWay
	}
	p.round++
	p.queue = p.queue[:0]
	p.reach(from, to, 0)
	for len(p.queue) > 0 {
		next := p.queue.pop()
		cell := next.at.cell()
		if cell == to {
			return next.cost
		}
		if next.cost > p.costs[cell.Y*p.width+cell.X] {
			continue
		}
		for _, step := range steps {
			if p.canStep(cell, cell.add(step)) {
				p.reach(cell.add(step), to, next.cost+distance(Cell{}, step))
			}
		}
	}
	return noWay
}

func (p *plain) reach(c, goal Cell, cost int64) {
	if i := c.Y*p.width + c.X; p.rounds[i] != p.round || cost < p.costs[i] {
		p.rounds[i], p.costs[i] = p.round, cost
		p.queue.push(entry{estimate: cost + distance(c, goal), cost: cost, at: pointOf(c)})
	}
}

// walk checks each step of a path, and returns its cost.
func (p *plain) walk(t testing.TB, from Cell, path []Cell) (cost int64) {
	for _, to := range path {
		if max(abs(to.X-from.X), abs(to.Y-from.Y)) != 1 || !p.canStep(from, to) {
			require.Fail(t, "no step", "from %v to %v", from, to)
		}
		cost += distance(from, to)
		from = to
	}
	return cost
}

func length(from Cell, path []Cell) (sum float64) {
	for _, to := range path {
		sum += math.Hypot(float64(to.X-from.X), float64(to.Y-from.Y))
		from = to
	}
	return sum
}

// anyGrid has specks, walls or both. Some grids are more than two words wide or high.
func anyGrid(seed int) (*Grid, *rand.Rand) {
	r := rand.New(rand.NewPCG(uint64(seed), 1))
	width, height := 1+r.IntN(20), 1+r.IntN(20)
	switch r.IntN(6) {
	case 0:
		width = 62 + r.IntN(70)
	case 1:
		height = 62 + r.IntN(70)
	}
	g := NewGrid(width, height)
	for range r.IntN(2) * r.IntN(width*height/3+1) {
		g.SetBlocked(anyCell(g, r), true)
	}
	for range r.IntN(8) {
		c, step := anyCell(g, r), steps[r.IntN(8)]
		for range r.IntN(20) {
			g.SetBlocked(c, true)
			c = c.add(step)
		}
	}
	return g, r
}

// anyCell is now and then just outside.
func anyCell(g *Grid, r *rand.Rand) Cell {
	width, height := g.Size()
	if r.IntN(20) == 0 {
		return Cell{r.IntN(width+4) - 2, r.IntN(height+4) - 2}
	}
	return Cell{r.IntN(width), r.IntN(height)}
}
