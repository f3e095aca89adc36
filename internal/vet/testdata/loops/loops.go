// Package loops ranges over maps, in ways that show their order and in ways that do not.
package loops

import (
	"maps"
	"slices"
	"sort"

	"github.com/framelock-go/framelock/match"
)

type Point struct{ X, Y int }

type Unit struct {
	At, Speed Point
	Health    int
	Leader    *Unit
}

type World struct {
	Units  map[int]*Unit
	Timers map[int]int
	Names  map[int]string
	Total  int
	Text   string
	Found  bool
}

var Game = match.Game[World, bool]{Step: func(w *World, _ *match.Tick[bool]) {
	hidden(w)
	shown(w)
}}

func hidden(w *World) {
	var ids []int
	for id := range w.Units {
		ids = append(ids, id)
	}
	sort.Ints(ids)
	keys := slices.Collect(maps.Keys(w.Units))
	slices.Sort(keys)
	for id, u := range w.Units {
		u.At.X += u.Speed.X
		if u.Health <= 0 {
			delete(w.Units, id)
			w.Found = true
			continue
		}
		w.Total += max(u.Health, 1)
	}
	for id, left := range w.Timers {
		next := left - 1
		w.Timers[id] = min(next, w.Timers[id])
	}
}

func shown(w *World) {
	var ids []int
	for id := range w.Units { // want another order
		ids = append(ids, id)
	}
	w.Total = ids[0]
	sort.Ints(ids)
	for id := range w.Units { // want another order
		ids = append(ids, id)
	}
	sort.Slice(ids, func(a, b int) bool { return w.Timers[ids[a]] < w.Timers[ids[b]] })
	for _, u := range w.Units { // want another order
		u.At.X = u.Leader.At.X
	}
	for _, u := range w.Units { // want another order
		u.Leader.Health = u.At.X
	}
	for id := range w.Units { // want another order
		w.Total++
		w.Timers[id] = w.Total
	}
	for id := range w.Units { // want another order
		w.Total += id
		w.Total ^= id
	}
	for id, name := range w.Names { // want two entries
		w.Timers[len(name)] = id
	}
	for _, name := range w.Names { // want another order
		w.Text += name
	}
	for id := range w.Units { // want another order
		w.Timers[id] = w.next()
	}
	for id := range w.Units { // want another order
		if _, ok := w.Units[id+1]; ok {
			delete(w.Units, id)
		}
	}
	for id := range w.Units { // want another order
		w.Total += id
		break
	}
}

func (w *World) next() int {
	w.Total++
	return w.Total
}
