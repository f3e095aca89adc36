package shape

import (
	"cmp"
	"fmt"
)

// Changes says how a new layout differs from an old one, as in "Unit.Shield was added". There is always
// at least one. root names the whole value, where its type has no name.
func Changes(old, now Layout, root string) []string {
	type pair struct{ from, to *Type }
	var changes []string
	queue, places := []pair{{old.root, now.root}}, map[pair]string{{old.root, now.root}: root}
	follow := func(p pair, place string) {
		if _, seen := places[p]; !seen && len(queue) < maxParts {
			queue, places[p] = append(queue, p), place
		}
	}
	for i := 0; i < len(queue); i++ {
		from, to, place := queue[i].from, queue[i].to, places[queue[i]]
		switch {
		case from.Kind != to.Kind || from.Len != to.Len:
			changes = append(changes, fmt.Sprintf("%s was %s and is now %s", place, from.word(), to.word()))
		case to.Kind == Pointer || to.Kind == Unhashed:
			follow(pair{from.Elem, to.Elem}, place)
		case to.Elem != nil:
			follow(pair{from.Elem, to.Elem}, place+"[]")
		}
		if from.Kind != Struct || to.Kind != Struct {
			continue
		}
		place = cmp.Or(to.Name, place)
		name := func(f Field) string { return fmt.Sprintf("%.200s.%.80s", place, f.Name) }
		taken, last := make([]bool, len(to.Fields)), -1
		for j, partner := range MatchFields(from, to) {
			switch {
			case partner < 0:
				changes = append(changes, name(from.Fields[j])+" was removed")
				continue
			case from.Fields[j].Name != to.Fields[partner].Name:
				changes = append(changes, name(from.Fields[j])+" was renamed to "+to.Fields[partner].Name)
			case partner < last:
				changes = append(changes, name(to.Fields[partner])+" was moved")
			}
			taken[partner], last = true, partner
			follow(pair{from.Fields[j].Type, to.Fields[partner].Type}, name(to.Fields[partner]))
		}
		for j, f := range to.Fields {
			if !taken[j] {
				changes = append(changes, name(f)+" was added")
			}
		}
	}
	if changes == nil {
		return []string{root + " shares its types in another way"}
	}
	return changes
}

func (t *Type) word() string {
	if t.Kind == Array {
		return fmt.Sprintf("an array of %d", t.Len)
	}
	return t.Kind.String()
}
