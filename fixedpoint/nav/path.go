package nav

import (
	"cmp"
	"slices"
)

// Path appends each cell after from, up to and including to, of a shortest way. A diagonal step
// costs √2 and needs both cells beside it open.
//
// If there is no way, or either cell is blocked, it says so at once and returns dst as it was.
// It allocates only for dst, and for tables that it keeps for the next call.
func (g *Grid) Path(dst []Cell, from, to Cell) (path []Cell, found bool) {
	x := g.index()
	if !x.connected(from, to) {
		return dst, false
	}
	s := &g.cache.search
	s.run(x, from, to)
	return s.appendPath(dst, from), true
}

// search is jump point search (Harabor and Grastien, 2011 and 2014). Of all the shortest paths it
// follows only those that take their diagonal steps first. Such a path turns otherwise only where a
// wall beside it has just ended, so only those cells, the jump points, go through A*'s queue.
type search struct {
	*index
	goal  Cell
	nodes []node // by cell
	round uint32 // a node of another round has not been reached
	queue queue
}

type node struct {
	cost   int64
	parent point
	round  uint32
}

// point is a Cell of a grid, made small.
type point struct{ x, y uint16 }

func (p point) cell() Cell { return Cell{int(p.x), int(p.y)} }

func pointOf(c Cell) point { return point{uint16(c.X), uint16(c.Y)} }

func (s *search) node(c Cell) *node { return &s.nodes[c.Y*int(s.seen.width)+c.X] }

// run needs there to be a way.
func (s *search) run(x *index, from, to Cell) {
	s.index, s.goal, s.queue = x, to, s.queue[:0]
	s.round++
	if cells := int(x.seen.width * x.seen.height); len(s.nodes) != cells || s.round == 0 {
		s.nodes, s.round = make([]node, cells), 1
	}
	s.reach(from, from, 0, anyWay)
	for {
		next := s.queue.pop()
		cell := next.at.cell()
		if cell == to {
			return
		}
		if next.cost == s.node(cell).cost {
			s.expand(cell, next.came)
		}
	}
}

func (s *search) expand(c Cell, came way) {
	if came == anyWay {
		for w := east; w < anyWay; w += 2 {
			s.jump(c, c, w)
			s.jumpDiagonally(c, w+1)
		}
		return
	}
	s.jump(c, c, came)
	for _, side := range [...]int{-1, 1} {
		if s.open(c.add(steps[came.turn(2*side)])) && !s.open(c.add(steps[came.turn(3*side)])) {
			s.jump(c, c, came.turn(2*side))
			s.jumpDiagonally(c, came.turn(side))
		}
	}
}

// jumpDiagonally goes as far as it can, and from each cell jumps both straight ways onward.
func (s *search) jumpDiagonally(parent Cell, w way) {
	left, right := w.turn(-1), w.turn(1)
	for c := parent; s.open(c.add(steps[left])) && s.open(c.add(steps[right])) && s.open(c.add(steps[w])); {
		c = c.add(steps[w])
		if c == s.goal {
			s.reach(parent, c, s.node(parent).cost+distance(parent, c), w)
			return
		}
		s.jump(parent, c, left)
		s.jump(parent, c, right)
	}
}

// jump goes straight on from a cell that is parent or on a diagonal of it, to the goal or a jump point.
func (s *search) jump(parent, from Cell, w way) {
	lane, place := s.locate(from, w)
	stop, blocked := s.lanes[w/2].nextStop(lane, place)
	goalLane, goalPlace := s.locate(s.goal, w)
	if goalLane == lane && place < goalPlace && goalPlace <= stop {
		stop, blocked = goalPlace, false
	}
	if !blocked {
		to := Cell{from.X + steps[w].X*(stop-place), from.Y + steps[w].Y*(stop-place)}
		s.reach(parent, to, s.node(parent).cost+distance(parent, to), w)
	}
}

func (s *search) reach(parent, c Cell, cost int64, came way) {
	n := s.node(c)
	if n.round != s.round || cost < n.cost {
		*n = node{cost, pointOf(parent), s.round}
		s.queue.push(entry{cost + distance(c, s.goal), cost, pointOf(c), came})
	}
}

// appendPath goes back from the goal, and so takes each leg's straight steps before its diagonal ones.
func (s *search) appendPath(dst []Cell, from Cell) []Cell {
	before := len(dst)
	for c := s.goal; c != from; {
		parent := s.node(c).parent.cell()
		for c != parent {
			dst = append(dst, c)
			across, down := abs(parent.X-c.X), abs(parent.Y-c.Y)
			if across >= down {
				c.X += cmp.Compare(parent.X, c.X)
			}
			if down >= across {
				c.Y += cmp.Compare(parent.Y, c.Y)
			}
		}
	}
	slices.Reverse(dst[before:])
	return dst
}
