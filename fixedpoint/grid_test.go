package fixedpoint

import (
	"iter"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func keys(query iter.Seq2[int, Vec2]) (found []int) {
	for key := range query {
		found = append(found, key)
	}
	return found
}

func TestGridFindsWhatAFullSearchFinds(t *testing.T) {
	r := seeded()
	for _, grid := range []Grid[int]{{}, NewGrid[int](Box{at(-20, -10), at(20, 10)}, 3*One),
		NewGrid[int](Box{Vec2{Min, Min}, Vec2{Max, Max}}, One<<26), NewGrid[int](Box{at(9, 0), at(0, 0)}, -1)} {
		require.Empty(t, keys(grid.Near(Vec2{}, Max)))
		for range 5 {
			grid.Clear()
			points := []Vec2{{Min, Max}, {Max, 0}}
			for range 200 {
				points = append(points, somewhere(r, 30*One))
			}
			for i, p := range points {
				grid.Insert(i, p)
			}
			for _, radius := range []Fixed{-1, 0, One, 7 * One, 30 * One, Max} {
				center := somewhere(r, 30*One)
				box := BoxBetween(center, somewhere(r, 30*One))
				var near, inside []int
				for i, p := range points {
					if center.Within(p, radius) {
						near = append(near, i)
					}
					if box.Contains(p) {
						inside = append(inside, i)
					}
				}
				require.Equal(t, near, slices.Sorted(slices.Values(keys(grid.Near(center, radius)))))
				require.Equal(t, inside, slices.Sorted(slices.Values(keys(grid.InBox(box)))))
			}
		}
	}
}

func TestGridAnswersByRowThenCellThenInsertion(t *testing.T) {
	grid := NewGrid[int](Box{Max: at(8, 8)}, 2*One)
	for i, p := range []Vec2{at(0, 5), at(5, 1), at(4, 0), at(1, 1), at(5, 1)} {
		grid.Insert(i, p)
	}
	assert.Equal(t, []int{3, 1, 2, 4, 0}, keys(grid.Near(at(3, 3), 9*One)))
	for key := range grid.InBox(Box{Max: at(8, 8)}) {
		assert.Equal(t, 3, key)
		break
	}
}
