// Package good is ordinary game code, with nothing to report.
package good

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"sort"
	"strings"
	"time"

	"game/rules"

	fp "github.com/framelock-go/framelock/fixedpoint"
	"github.com/framelock-go/framelock/fixedpoint/pool"
	"github.com/framelock-go/framelock/match"
)

type World struct {
	X     fp.Fixed
	Rand  fp.Rand
	List  []int
	Units pool.Pool[fp.Vec2]
	Grid  fp.Grid[pool.ID]
	Count rules.Counter
	Text  string
}

const (
	speed = fp.One * 3 / 10
	scale = 4
)

var (
	costs   = map[string]int{"a": 1}
	byCost  = invert(costs)
	moves   = []struct{ Damage int }{{1}}
	limit   rules.Counter
	gravity = fp.FromFloat64(9.81 / 60)
	zoom    = math.Sqrt(2)
	look    = struct {
		Size int
		Draw func() float64
	}{1, func() float64 { return zoom * 2 }}
)

func invert(m map[string]int) map[int]string {
	out := map[int]string{}
	for k, v := range m {
		out[v] = k
	}
	return out
}

var Game = match.Game[World, bool]{Step: (*World).step}

func (w *World) step(t *match.Tick[bool]) {
	w.X = w.X*2 + scale*w.X/3 + w.X*(scale+1) - speed*fp.Fixed(len(w.List)) + fp.Sin(w.X).Mul(gravity)
	w.X *= -2
	w.X = rules.Double(w.X) + fp.Fixed(rules.Square(t.Frame)) + fp.Sqrt(w.X) + fp.FromFloat64(0.5*3)
	w.List = append(w.List, w.Rand.IntN(6), limit.Get(), look.Size, math.MaxInt32, int(time.Second/time.Millisecond))
	w.Count.Bump()

	total := 0
	rules.Each(3, func(i int) { total += i })
	_ = rules.Filter(func(i int) bool { return i > total })(1)
	sort.Slice(w.List, func(i, j int) bool { return w.List[i] < w.List[j] })
	slices.SortFunc(w.List, cmp.Compare)
	for _, name := range slices.Sorted(maps.Keys(costs)) {
		total += costs[name] + len(byCost[1])
	}
	move, copied := &moves[0], moves[0]
	copied.Damage += move.Damage + rand.New(rand.NewPCG(1, 2)).IntN(6)

	var text strings.Builder
	fmt.Fprintf(&text, "%v %d", w.X, total)
	w.Text = text.String()

	for id, at := range w.Units.All() {
		*at = at.Normalize()
		w.Grid.Insert(id, *at)
	}
	if t.Present(0) && !t.Finished() {
		t.Emit(w.X)
		t.EmitConfirmed(total)
		t.Finish()
	}
}

var frames int

func Draw(w *World) {
	frames++
	rules.Each(3, func(i int) { zoom *= w.X.Float64() * rand.Float64() })
	_ = rules.Filter(func(int) bool { return time.Now().IsZero() })
}

// camera has a Move, but is no rules.Mover.
type camera struct{ x float64 }

func (c *camera) Move(by float64) { c.x += by }
