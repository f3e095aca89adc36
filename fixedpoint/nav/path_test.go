package nav

import (
	"encoding/json"
	"flag"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/fixedpoint"
)

var grids = flag.Int("grids", 400, "how many random grids each property is tried on")

func drawn(t *testing.T, rows ...string) *Grid {
	text, err := json.Marshal(rows)
	require.NoError(t, err)
	g := new(Grid)
	require.NoError(t, json.Unmarshal(text, g))
	return g
}

func TestPathsAreShortestForUnitsOfAnyWidthAsCellsChange(t *testing.T) {
	for seed := range *grids {
		whole, r := anyGrid(seed)
		for range 6 {
			whole.SetBlocked(anyCell(whole, r), r.IntN(2) == 0)
			whole.SetBlocked(anyCell(whole, r), false)
			g := whole.Wide(1 + r.IntN(2)*r.IntN(4))
			p := newPlain(g)
			for range 10 {
				from, to := anyCell(g, r), anyCell(g, r)
				want := p.cost(from, to)
				path, found := g.Path([]Cell{from}, from, to)
				require.True(t, found == (want != noWay) && found == g.Reachable(from, to), "seed %d", seed)
				require.Equal(t, max(want, 0), p.walk(t, from, path[1:]), "seed %d", seed)
				require.True(t, path[0] == from && (!found || path[len(path)-1] == to), "seed %d", seed)
			}
		}
	}
}

func TestAWideUnitNeedsAWideGap(t *testing.T) {
	g := drawn(t,
		"....#....",
		".........",
		"....#....",
		".........",
		".........")
	for width, want := range map[int]int{0: 5, 1: 5, 2: 7, 3: 0, math.MaxInt: 0} {
		path, _ := g.Wide(width).Path(nil, Cell{1, 1}, Cell{6, 1})
		assert.Len(t, path, want, "width %d", width)
	}
	assert.Equal(t, []bool{false, true, true, false},
		[]bool{g.Wide(2).Blocked(Cell{0, 0}), g.Wide(2).Blocked(Cell{3, 1}), g.Wide(3).Blocked(Cell{0, 1}), g.Wide(3).Blocked(Cell{2, 1})})
}

func TestNearestIsTheNearestCellThatCanBeReached(t *testing.T) {
	for seed := range *grids {
		whole, r := anyGrid(seed)
		g := whole.Wide(1 + r.IntN(2))
		from, to := anyCell(g, r), anyCell(g, r)
		got, found := g.Nearest(from, to)
		var candidates []int64
		for i := range int(g.width * g.height) {
			c := Cell{i % int(g.width), i / int(g.width)}
			if g.Reachable(from, c) || g.Blocked(from) && !g.Blocked(c) {
				candidates = append(candidates, squared(c.sub(to)))
			}
		}
		require.Equal(t, len(candidates) > 0, found, "seed %d", seed)
		if found {
			require.Equal(t, slices.Min(candidates), squared(got.sub(to)), "seed %d", seed)
			require.True(t, g.Reachable(from, got) || g.Blocked(from) && !g.Blocked(got), "seed %d", seed)
		}
	}
	side, _ := drawn(t, "...", ".#.", "...").Nearest(Cell{2, 1}, Cell{1, 1})
	assert.Equal(t, Cell{2, 1}, side, "the unit's own side of a building")
}

// clearByBoxes sweeps the unit's square against each blocked cell.
func clearByBoxes(g *Grid, a, b Cell) bool {
	const one = fixedpoint.One
	square := func(c Cell) fixedpoint.Box {
		return fixedpoint.BoxAround(c.Center(one), fixedpoint.Vec2{X: one / 2, Y: one / 2})
	}
	for y := min(a.Y, b.Y); y <= max(a.Y, b.Y); y++ {
		for x := min(a.X, b.X); x <= max(a.X, b.X); x++ {
			hit, ok := square(a).Sweep(b.Center(one).Sub(a.Center(one)), square(Cell{x, y}))
			if g.Blocked(Cell{x, y}) && ok && hit.Time < one {
				return false
			}
		}
	}
	return true
}

func TestAStraightenedPathIsClearAndNoLonger(t *testing.T) {
	var before, after float64
	for seed := range *grids {
		whole, r := anyGrid(seed)
		g := whole.Wide(1 + r.IntN(2))
		for range 10 {
			from, to := anyCell(g, r), anyCell(g, r)
			require.Equal(t, clearByBoxes(g, from, to), g.InSight(from, to), "seed %d", seed)
			path, _ := g.Path(nil, from, to)
			if len(path) == 0 {
				continue
			}
			was := length(from, path)
			turns := slices.Insert(g.Straighten(from, path), 0, from)
			require.Equal(t, to, turns[len(turns)-1], "seed %d", seed)
			require.LessOrEqual(t, length(from, turns), was+1e-9, "seed %d", seed)
			require.Equal(t, g.InSight(from, to), len(turns) == 2, "seed %d", seed)
			for i := 1; i < len(turns); i++ {
				require.True(t, clearByBoxes(g, turns[i-1], turns[i]), "seed %d", seed)
				require.False(t, i > 1 && g.InSight(turns[i-2], turns[i]), "seed %d: a needless turn", seed)
			}
			before, after = before+was, after+length(from, turns)
		}
	}
	assert.Less(t, after, before*0.99)
}

func TestAnyCellIsHarmless(t *testing.T) {
	for _, g := range []*Grid{new(Grid), NewGrid(0, 5), NewGrid(3, 3), NewGrid(3, 3).Wide(2)} {
		for _, c := range []Cell{{-1, 0}, {0, 5}, {math.MaxInt, math.MinInt}, {math.MinInt, 1}} {
			g.SetBlocked(c, false)
			var field Field
			field.Start(g, c)
			_, found := g.Path(nil, Cell{}, c)
			_, leads := field.Next(c)
			nearest, anyOpen := g.Nearest(c, c)
			assert.True(t, g.Blocked(c) && field.Build(0) && anyOpen != g.Blocked(nearest))
			assert.False(t, found || leads || g.InSight(c, Cell{}))
		}
	}
	assert.PanicsWithError(t, "nav: a grid of -1 by 2; each side must be from 0 to 32768, and the cells at most 16777216",
		func() { NewGrid(-1, 2) })
}

func TestCellsAndPoints(t *testing.T) {
	const side = 16 * fixedpoint.One
	assert.Equal(t, Cell{-1, 1}, CellAt(fixedpoint.Vec2{X: -1, Y: side}, side))
	assert.Equal(t, Cell{-1, 0}, CellAt(fixedpoint.Vec2{X: -side, Y: side - 1}, side))
	assert.Equal(t, fixedpoint.Vec2{X: -side / 2, Y: side * 5 / 2}, Cell{-1, 2}.Center(side))
}

func TestAGridGoesToJSONAndBack(t *testing.T) {
	text, err := json.Marshal(struct{ Map Grid }{*drawn(t, "..#", "#..")})
	require.NoError(t, err)
	assert.JSONEq(t, `{"Map": ["..#", "#.."]}`, string(text))
	require.ErrorContains(t, json.Unmarshal([]byte(`["..", "."]`), new(Grid)), "row 1 has 1 cells")
	require.ErrorContains(t, json.Unmarshal([]byte(`["..", ".T"]`), new(Grid)), "the cell (1, 1) is 'T'")
}

func TestNothingIsAllocatedOnceWarm(t *testing.T) {
	g, field := NewGrid(40, 40), Field{}
	var path []Cell
	assert.Zero(t, testing.AllocsPerRun(4, func() {
		for _, blocked := range []bool{true, false} {
			g.SetBlocked(Cell{20, 20}, blocked)
			path, _ = g.Wide(3).Path(path[:0], Cell{1, 1}, Cell{38, 38})
			g.Straighten(Cell{1, 1}, path)
			g.Nearest(Cell{}, Cell{20, 20})
			field.Start(g, Cell{3, 3})
			field.Build(math.MaxInt)
		}
	}))
}
