// Package closures keeps functions in its state.
package closures

import (
	"math/rand/v2"

	"github.com/framelock-go/framelock/match"
)

type Enemy struct {
	Health int
	OnHit  func()
}

type World struct {
	Enemies []*Enemy
	Timers  []func()
	Score   *int
}

type visitor struct{ visit func(*Enemy) }

func (w *World) after(f func()) { w.Timers = append(w.Timers, f) }

func (w *World) spawn() *Enemy {
	w.Enemies = append(w.Enemies, &Enemy{})
	return w.Enemies[len(w.Enemies)-1]
}

func counter() func() {
	n := 0
	return func() { n++ } // want write to n, a variable that a closure in the state captured
}

func start(w *World, setup match.Setup) {
	hits, score := 0, 0
	seen := map[int]bool{}
	dice := rand.New(rand.NewPCG(setup.Seed, 0))
	first, second := &Enemy{}, w.spawn()
	w.Enemies, w.Score = append(w.Enemies, first), &score
	first.OnHit = func() {
		hits++                      // want write to hits
		seen[hits] = true           // want write to seen
		first.Health = dice.IntN(6) // want write to dice
		second.Health--
		score++
		w.Enemies = nil
		total := 0
		func() { total++ }()
	}
	w.after(counter())
}

var Game = match.Game[World, bool]{Init: start, Step: func(w *World, _ *match.Tick[bool]) {
	alive, done := 0, false
	v := visitor{visit: func(*Enemy) { alive++ }}
	v.visit(nil)
	w.after(func() { done = !done }) // want write to done
}}
