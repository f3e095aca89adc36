package vet

import (
	"cmp"
	"fmt"
	"go/token"
	"slices"
)

// stateCheck walks the shapes of one game's state under its rules, breadth first so that each path is
// a shortest one.
type stateCheck struct {
	*graph
	rules []rule
	seen  map[spot]bool
	queue []stop

	refused       []Finding
	holders       []string // the state's fields that hold functions
	hasInterfaces bool
}

// spot is all that decides what becomes of a shape.
type spot struct {
	shape     string
	at        token.Position // the last field of the game's own module on the way
	unhashed  bool
	inElement bool // directly in a slice or a map
}

type stop struct {
	spot
	path string
}

func (g *graph) checkState(of game, rules []rule) *stateCheck {
	c := &stateCheck{graph: g, rules: rules, seen: map[spot]bool{}}
	if of.State == generic {
		c.hasInterfaces = true // for all that is known
		return c
	}
	c.queue = append(c.queue, stop{spot{shape: of.State, at: of.At}, of.Name})
	for _, r := range rules {
		if r.Maker == "Types" {
			c.queue = append(c.queue, stop{spot{shape: r.Type, at: r.At}, "(" + r.Name + ")"})
		}
	}
	for ; len(c.queue) > 0; c.queue = c.queue[1:] {
		c.visit(c.queue[0])
	}
	return c
}

func (c *stateCheck) visit(here stop) {
	if hasRule(c.rules, "Custom", here.shape) {
		return
	}
	here.unhashed = here.unhashed || hasRule(c.rules, "Unhashed", here.shape)
	found := c.shape(here.shape)
	switch found.Class {
	case floatClass:
		if !hasRule(c.rules, "Floats", "") {
			c.refuse(here, found.Class, found.Refusal)
		}
	case addressClass:
		if !here.unhashed {
			c.refuse(here, found.Class, found.Refusal)
		}
	case opaqueClass:
		c.refuse(here, found.Class, found.Refusal)
	case interfaceClass:
		c.hasInterfaces = true
	case pointerClass:
		here.inElement = false
		if hasRule(c.rules, "Asset", found.Parts[0].Shape) {
			return
		}
	case containerClass:
		here.inElement = true
	}
	if len(found.Parts) > 0 && !c.seen[here.spot] {
		c.seen[here.spot] = true
		for _, p := range found.Parts {
			c.enter(here, p)
		}
	}
}

func (c *stateCheck) enter(from stop, p part) {
	from.shape, from.path, from.at = p.Shape, from.path+p.Step, cmp.Or(p.At, from.at)
	if p.Skipped {
		if from.inElement {
			c.refuse(from, containerClass, `tagged snapshot:"-" inside a slice or a map, where a restore could not keep it; `+
				"move it out, or use the rule snapshot.Asset")
		}
		return
	}
	if p.Holder != "" {
		c.holders = append(c.holders, p.Holder)
	}
	c.queue = append(c.queue, from)
}

// refuse reports a field. Those behind one field of the game's own, for one reason, count as one.
func (c *stateCheck) refuse(here stop, why class, text string) {
	c.refused = append(c.refused, Finding{At: here.at, Problem: here.path + " is " + text, id: fmt.Sprint("state ", why)})
}

// kept returns the functions that the state may hold from one step to the next. If it has interfaces,
// any struct of the game's own may be in it.
func (c *stateCheck) kept() map[string]node {
	places := c.holders
	for _, s := range c.Packages {
		for _, n := range s.Nodes {
			if c.hasInterfaces && n.Field && n.Own {
				places = append(places, n.Key)
			}
		}
	}
	return c.stored(places...)
}

func (g *graph) shape(key string) shape {
	for _, s := range g.Packages {
		i, found := slices.BinarySearchFunc(s.Shapes, key, func(other shape, key string) int { return cmp.Compare(other.Key, key) })
		if found {
			return s.Shapes[i]
		}
	}
	return shape{}
}
