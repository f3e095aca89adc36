package nav

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/fixedpoint"
)

func TestAFieldLeadsByAShortestWayToTheNearestGoal(t *testing.T) {
	var field Field // used again and again, at other sizes
	for seed := range *grids {
		whole, r := anyGrid(seed)
		g := whole.Wide(1 + r.IntN(2)*r.IntN(3))
		p, goals := newPlain(g), []Cell{anyCell(g, r), anyCell(g, r), anyCell(g, r)}[:1+r.IntN(3)]
		field.Start(g, goals...)
		require.True(t, field.Build(math.MaxInt))
		for range 20 {
			from, want := anyCell(g, r), int64(noWay)
			for _, goal := range goals {
				if cost := p.cost(from, goal); cost != noWay && (want == noWay || cost < want) {
					want = cost
				}
			}
			next, found := field.Next(from)
			require.Equal(t, want != noWay, found, "seed %d", seed)
			var path []Cell
			for at := from; next != at; next, _ = field.Next(at) {
				path, at = append(path, next), next
			}
			require.Equal(t, max(want, 0), p.walk(t, from, path), "seed %d", seed)
		}
	}
}

func TestAFieldIsTheSameHoweverItsBuildingIsSpread(t *testing.T) {
	for seed := range *grids / 4 {
		g, r := anyGrid(seed)
		var whole, spread Field
		goal := anyCell(g, r)
		whole.Start(g, goal)
		spread.Start(g, goal)
		whole.Build(math.MaxInt)
		for allowed, done := 0, false; !done; {
			g.SetBlocked(anyCell(g, r), true) // which the field must not see
			cells := r.IntN(60)
			done = spread.Build(cells)
			allowed += cells
			known := 0
			for i, m := range spread.marks {
				if m <= atGoal {
					known++
				}
				if m <= atGoal && m != whole.marks[i] {
					require.Fail(t, "a way that will change", "seed %d", seed)
				}
			}
			require.True(t, known == allowed || done && known < allowed, "seed %d", seed)
		}
		require.Equal(t, whole.marks, spread.marks, "seed %d", seed)
	}
}

func TestAPointThatFollowsAFieldArrivesAndEntersNoWall(t *testing.T) {
	const side = fixedpoint.One
	for seed := range *grids {
		g, r := anyGrid(seed)
		from, goal := anyCell(g, r), anyCell(g, r)
		var field Field
		field.Start(g, goal)
		field.Build(math.MaxInt)
		if !g.Reachable(from, goal) {
			assert.Zero(t, field.Direction(from))
			continue
		}
		at := from.Center(side).Add(fixedpoint.Vec2{X: fixedpoint.Fixed(r.Int32()), Y: -fixedpoint.Fixed(r.Int32())})
		speed := side * fixedpoint.Fixed(1+r.IntN(9)) / 10
		for n := 0; CellAt(at, side) != goal; n++ {
			at = at.Add(field.Direction(CellAt(at, side)).Scale(speed))
			require.True(t, n < 9999 && !g.Blocked(CellAt(at, side)), "seed %d", seed)
		}
	}
}
