// Package tables fills what its step reads, in every way.
package tables

import (
	"log"
	"maps"
	"math"
	"slices"
	"sort"
	"time"

	"github.com/framelock-go/framelock/match"
)

type World struct{ N int }

var (
	costs    = map[string]int{"a": 1, "b": 2}
	listed   = list(costs)
	keys     = slices.Collect(maps.Keys(costs)) // want maps.Keys
	numbered = map[string]int{}
	sorted   []string
	byCost   = map[int]string{}
	waves    [8]int
	shades   [8]int
	filled   []int
	added    []string
	given    []string
	Exported [1]int
	Unread   int
	config   struct{ Speed, Luck, Zoom int }
)

func list(m map[string]int) (values []int) {
	for _, v := range m { // want ranging over a map
		values = append(values, v)
	}
	return values
}

func init() {
	for name := range costs { // want ranging over a map
		numbered[name] = len(numbered)
	}
	for name := range costs {
		sorted = append(sorted, name)
	}
	sort.Strings(sorted)
	for name, cost := range costs {
		byCost[cost] = name
	}
}

func Load() {
	began := time.Now()
	for i := range waves {
		height := math.Sin(float64(i)) // want math.Sin
		height *= 100                  // want float arithmetic
		waves[i] = round(height)
		shades[i] = int(math.Cos(float64(i)))
	}
	config.Speed, config.Zoom = 3, began.Second()
	if time.Now().Month() == time.December { // want clock
		config.Luck++
	}
	fill(&filled)
	for name := range costs { // want ranging over a map
		add(name)
	}
	for range began.Second() {
		Give(nil)
	}
	log.Print(time.Since(began))
}

func round(x float64) int { return int(x) } // want converting a float

func fill(table *[]int) { *table = []int{time.Now().Second()} } // want clock

func add(name string) { added = append(added, name) }

func Give(list []string) { given = list }

func step(w *World, _ *match.Tick[bool]) {
	w.N = listed[0] + len(keys[0]) + numbered["a"] + len(sorted[0]+byCost[1]+added[0]+given[0])
	w.N += waves[0] + filled[0] + Exported[0] + config.Speed + config.Luck
}

var Game = match.Game[World, bool]{Step: step}

type Captured struct{ N int }

func New() match.Game[Captured, bool] {
	seed, unused := time.Now().Second(), 0 // want clock
	unused = time.Now().Second()
	log.Print(unused)
	return match.Game[Captured, bool]{Step: func(c *Captured, _ *match.Tick[bool]) { c.N = seed }}
}

type level struct {
	order           []string
	bonus, loadedAt int
}

func (l *level) step(n *int, _ *match.Tick[bool]) { *n = len(l.order[0]) + l.bonus }

func Bound() match.Game[int, bool] {
	l := &level{
		bonus:    time.Now().Second(), // want clock
		loadedAt: time.Now().Second(),
	}
	for name := range costs { // want ranging over a map
		l.order = append(l.order, name)
	}
	return match.Game[int, bool]{Step: l.step}
}
