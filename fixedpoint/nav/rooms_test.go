//go:build slow

package nav

import (
	"fmt"
	"math"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/fixedpoint"
	"github.com/framelock-go/framelock/internal/testkit/need"
)

type query struct {
	from, to Cell
	length   float64
}

func linesOf(t testing.TB, name string) []string {
	content, err := os.ReadFile(need.Data(t, name))
	require.NoError(t, err)
	return strings.Split(strings.TrimSpace(string(content)), "\n")
}

// rooms reads a map of Moving AI's grid benchmarks, and its queries.
func rooms(t testing.TB) (g *Grid, queries []query) {
	g = NewGrid(512, 512)
	for y, row := range linesOf(t, "32room_000.map")[4:] {
		for x, letter := range row {
			g.SetBlocked(Cell{x, y}, letter != '.')
		}
	}
	for _, line := range linesOf(t, "32room_000.map.scen")[1:] {
		var q query
		_, err := fmt.Sscan(strings.Join(strings.Fields(line)[4:], " "), &q.from.X, &q.from.Y, &q.to.X, &q.to.Y, &q.length)
		require.NoError(t, err)
		queries = append(queries, q)
	}
	require.Len(t, queries, 1900)
	return g, queries
}

func TestEveryQueryOfTheRoomsHasThePublishedLength(t *testing.T) {
	g, queries := rooms(t)
	p := newPlain(g)
	for _, q := range queries {
		path, found := g.Path(nil, q.from, q.to)
		require.True(t, found && path[len(path)-1] == q.to, "%v", q)
		p.walk(t, q.from, path)
		assert.InEpsilon(t, q.length, length(q.from, path), 5e-6, "%v", q) // the file has six digits
	}
}

// BenchmarkRooms gives each query to both methods in turn, so that a busy machine treats them alike.
func BenchmarkRooms(b *testing.B) {
	g, queries := rooms(b)
	p := newPlain(g)
	var path []Cell
	allocations := testing.AllocsPerRun(1, func() {
		for _, q := range queries {
			path, _ = g.Path(path[:0], q.from, q.to)
		}
	})
	var jumping, straightening, plain time.Duration
	for b.Loop() {
		for _, q := range queries {
			jumping += timed(func() { path, _ = g.Path(path[:0], q.from, q.to) })
			straightening += timed(func() { g.Straighten(q.from, path) })
			plain += timed(func() { p.cost(q.from, q.to) })
		}
	}
	each := 1e6 / float64(b.N*len(queries))
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(jumping.Seconds()*each, "µs/path")
	b.ReportMetric(straightening.Seconds()*each, "µs/straighten")
	b.ReportMetric(plain.Seconds()*each, "µs/plain-A*")
	b.ReportMetric(float64(plain)/float64(jumping), "times-as-fast")
	b.ReportMetric(allocations, "allocs/all-paths")
}

func timed(f func()) time.Duration {
	start := time.Now()
	f()
	return time.Since(start)
}

func BenchmarkReachable(b *testing.B) {
	g, queries := rooms(b)
	for name, change := range map[string]bool{"unchanged": false, "changed": true} {
		b.Run(name, func(b *testing.B) {
			for i := 0; b.Loop(); i++ {
				g.SetBlocked(Cell{5, 5}, change && i%2 == 0)
				g.Reachable(queries[0].from, queries[1899].to)
			}
		})
	}
}

func BenchmarkField(b *testing.B) {
	g, queries := rooms(b)
	var field Field
	b.Run("start", func(b *testing.B) {
		for b.Loop() {
			field.Start(g, queries[0].to)
		}
	})
	b.Run("start and build", func(b *testing.B) {
		for b.Loop() {
			field.Start(g, queries[0].to)
			field.Build(math.MaxInt)
		}
	})
}

// BenchmarkCrowd is one frame of 10,000 units that start all over the map. One that arrives starts again.
func BenchmarkCrowd(b *testing.B) {
	const side, speed = fixedpoint.One * 3, fixedpoint.One
	g, queries := rooms(b)
	var field Field
	field.Start(g, queries[0].to)
	field.Build(math.MaxInt)
	r := fixedpoint.NewRand(1)
	starts := make([]fixedpoint.Vec2, 10_000)
	for i := range starts {
		cell, _ := g.Nearest(queries[0].to, Cell{r.IntN(512), r.IntN(512)})
		starts[i] = cell.Center(side)
	}
	units := make([]fixedpoint.Vec2, len(starts))
	for b.Loop() {
		for i, at := range units {
			direction := field.Direction(CellAt(at, side))
			if direction == (fixedpoint.Vec2{}) {
				at = starts[i]
			}
			units[i] = at.Add(direction.Scale(speed))
		}
	}
}
