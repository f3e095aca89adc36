package nav

import (
	"slices"

	"github.com/framelock-go/framelock/fixedpoint"
)

// Field tells every cell its next step on a shortest way to a goal, so any number of units can share
// one search. The zero Field leads nowhere.
//
// It is a plain value of one byte a cell, with nothing kept outside it. So its building can be spread
// over frames, and a rollback or a late joiner finds it just as far along as everyone else.
type Field struct {
	width, height int32
	marks         []mark // by rows, with a border of walls

	// The edge of the search. Costs only rise and there are two kinds of step, so a queue for each
	// kind stays sorted by itself.
	straight, diagonal frontier
}

// mark is the way by which the search came to a cell from the goal, or one of these.
type mark = way

const (
	atGoal    = anyWay
	unreached = anyWay + 1
	wall      = anyWay + 2
)

type frontier struct {
	arrivals []arrival
	taken    int32 // how many of them are dealt with
}

type arrival struct {
	cost int64
	cell int32 // an index of marks
	came int32 // a way; this wide, the struct has no padding and is stored as fast as it is copied
}

// Start begins the field anew, towards the nearest of the goals, and takes a copy of which cells are
// blocked. Start again when those change. A goal that is blocked is passed over: see [Grid.Nearest].
// No cell has a way until [Field.Build] has come to it.
func (f *Field) Start(g *Grid, goals ...Cell) {
	x := g.index()
	width, height := g.Size()
	f.width, f.height = g.width, g.height
	f.marks = slices.Grow(f.marks[:0], (width+2)*(height+2))[:(width+2)*(height+2)]
	fill(f.marks, wall)
	for y := range height {
		start, end := x.lanes[east/2].nextRun(y, 0, width)
		for start < width {
			fill(f.marks[f.indexOf(Cell{start, y}):][:end-start], unreached)
			start, end = x.lanes[east/2].nextRun(y, end, width)
		}
	}
	f.straight, f.diagonal = frontier{arrivals: f.straight.arrivals[:0]}, frontier{arrivals: f.diagonal.arrivals[:0]}
	for _, goal := range goals {
		if !g.Blocked(goal) {
			f.straight.add(0, f.indexOf(goal), atGoal)
		}
	}
}

func fill(marks []mark, with mark) {
	marks[0] = with
	for done := 1; done < len(marks); done *= 2 {
		copy(marks[done:], marks[:done])
	}
}

func (f *Field) indexOf(c Cell) int { return (c.Y+1)*int(f.width+2) + c.X + 1 }

// Build finds the way for up to so many more cells, those nearest to a goal first, and reports whether
// the field is complete. A way that it has found never changes, so units may follow it at once.
// For the whole field in one call, pass math.MaxInt.
func (f *Field) Build(cells int) (done bool) {
	var offsets [anyWay]int
	for w, step := range steps {
		offsets[w] = step.Y*int(f.width+2) + step.X
	}
	for {
		queue := f.cheaper()
		if queue == nil {
			return true
		}
		next := queue.arrivals[queue.taken]
		if f.marks[next.cell] == unreached {
			if cells <= 0 {
				return false
			}
			cells--
			f.marks[next.cell] = mark(next.came)
			f.spread(next, &offsets)
		}
		queue.drop()
	}
}

// cheaper returns the queue that holds the next arrival, or nil if both are empty.
func (f *Field) cheaper() *frontier {
	s, d := &f.straight, &f.diagonal
	switch {
	case len(s.arrivals) == 0 && len(d.arrivals) == 0:
		return nil
	case len(d.arrivals) == 0:
		return s
	case len(s.arrivals) == 0 || d.arrivals[d.taken].cost < s.arrivals[s.taken].cost:
		return d
	}
	return s
}

// spread goes on from a cell by the steps that a search for a path would take, which spares it most of the eight.
func (f *Field) spread(from arrival, offsets *[anyWay]int) {
	cell, came := int(from.cell), way(from.came)
	open := func(w way) bool { return f.marks[cell+offsets[w]] != wall }
	try := func(w way) {
		to := cell + offsets[w]
		switch {
		case f.marks[to] != unreached:
		case !w.diagonal():
			f.straight.add(from.cost+straightCost, to, w)
		case open(w.turn(-1)) && open(w.turn(1)):
			f.diagonal.add(from.cost+diagonalCost, to, w)
		}
	}
	if came == atGoal {
		for w := range anyWay {
			try(w)
		}
		return
	}
	try(came)
	for _, side := range [...]int{-1, 1} {
		if came.diagonal() {
			try(came.turn(side))
		} else if !open(came.turn(3*side)) && open(came.turn(2*side)) {
			try(came.turn(2 * side))
			try(came.turn(side))
		}
	}
}

func (q *frontier) add(cost int64, cell int, came way) {
	q.arrivals = append(q.arrivals, arrival{cost, int32(cell), int32(came)})
}

// drop removes the first arrival. It closes the gap once that is half of the slice, so an empty queue has length 0.
func (q *frontier) drop() {
	q.taken++
	if 2*int(q.taken) >= len(q.arrivals) {
		q.arrivals = q.arrivals[:copy(q.arrivals, q.arrivals[q.taken:])]
		q.taken = 0
	}
}

func (f *Field) markAt(c Cell) mark {
	if uint(c.X) >= uint(f.width) || uint(c.Y) >= uint(f.height) {
		return wall
	}
	return f.marks[f.indexOf(c)]
}

// Next returns the cell to step to, which at a goal is that cell itself. It fails for a cell that is
// blocked, that has no way to a goal, or that Build has not come to yet.
func (f *Field) Next(cell Cell) (next Cell, found bool) {
	came := f.markAt(cell)
	if came >= atGoal {
		return cell, came == atGoal
	}
	return cell.sub(steps[came]), true
}

// Direction returns the step to [Field.Next] as a vector of length 1, or zero if there is none. A point
// that follows it, by less than a cell at a time, never enters a blocked cell.
func (f *Field) Direction(cell Cell) fixedpoint.Vec2 {
	const diagonal fixedpoint.Fixed = 3037000500 // 1/√2
	came := f.markAt(cell)
	if came >= atGoal {
		return fixedpoint.Vec2{}
	}
	length := fixedpoint.One
	if came.diagonal() {
		length = diagonal
	}
	return fixedpoint.Vec2{X: length * fixedpoint.Fixed(-steps[came].X), Y: length * fixedpoint.Fixed(-steps[came].Y)}
}
