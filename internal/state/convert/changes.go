package convert

import (
	"fmt"
	"slices"
	"strings"

	"github.com/framelock-go/framelock/internal/state/plan"
)

// Changes says how the new layout differs from the old, as in "Unit.Shield was added". There are none
// only if the two are the same. root names the whole value, where its type has no name.
func (m *Mapping) Changes(root string) []string {
	var changes []string
	m.root.walk(root, map[*pair]bool{}, func(p *pair, place string) {
		changes = append(changes, p.changes(place)...)
	})
	if len(changes) == 0 && !m.Same() {
		return []string{root + " refers to itself in another way"}
	}
	return changes
}

func (p *pair) changes(place string) []string {
	if p.retyped() {
		return []string{fmt.Sprintf("%s was %v and is now %v", place, p.from, p.to)}
	}
	var changes []string
	for _, field := range p.added {
		changes = append(changes, p.placeOf(field, place)+" was added")
	}
	for _, field := range p.removed {
		changes = append(changes, p.placeOf(field, place)+" was removed")
	}
	for _, field := range p.fields {
		if field.from.Name != field.to.Name {
			changes = append(changes, fmt.Sprintf("%s was renamed to %.80s", p.placeOf(field.from, place), field.to.Name))
		}
	}
	if i := p.firstMoved(); i >= 0 {
		changes = append(changes, p.placeOf(p.fields[i].to, place)+" was moved")
	}
	return changes
}

// retyped reports whether the two types differ in more than their parts.
func (p *pair) retyped() bool {
	if p.elem != nil {
		return p.from.Class() != p.to.Class() || p.from.Len() != p.to.Len()
	}
	return p.from.String() != p.to.String()
}

// firstMoved returns the first field that now stands before one that it used to follow, or -1.
func (p *pair) firstMoved() int {
	if len(p.fields) < 2 {
		return -1
	}
	order := map[plan.Type]int{}
	for i, field := range slices.Backward(p.from.Fields()) {
		order[field.Type] = i
	}
	for i, field := range p.fields[1:] {
		if order[field.from.Type] < order[p.fields[i].from.Type] {
			return i
		}
	}
	return -1
}

// placeOf names a field by its struct's type, or by the way to that struct if the type has no name.
func (p *pair) placeOf(field plan.Field, place string) string {
	if name, _, _ := strings.Cut(p.to.Name(), "["); name != "" {
		place = name
	}
	return fmt.Sprintf("%.200s.%.80s", place, field.Name)
}
