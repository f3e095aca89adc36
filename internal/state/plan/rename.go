package plan

import (
	"fmt"
	"strings"
)

// naming is what a struct's Go code says and its layout does not.
type naming struct {
	goName string
	was    map[string][]string // the earlier names of the fields that have some
}

// noteRename takes a field's tag, and reports whether it gives earlier names.
func (n *naming) noteRename(field, tag string) bool {
	names, found := EarlierNames(tag)
	if !found {
		return false
	}
	if n.was == nil {
		n.was = map[string][]string{}
	}
	n.was[field] = names
	return true
}

// EarlierNames reads a tag of the form "was=HP" or "was=HP,Hits", and reports whether it is one.
func EarlierNames(tag string) ([]string, bool) {
	list, found := strings.CutPrefix(tag, "was=")
	if !found {
		return nil, false
	}
	names := strings.Split(list, ",")
	for _, name := range names {
		p := parser{rest: name}
		if name == "" || p.word() != name {
			return nil, false
		}
	}
	return names, true
}

// Sources returns, for each new field, the index of the old field that it takes, or -1.
//
// A field takes the one of its own name, or else the first of its earlier names that is there. An old
// field that is taken under an earlier name is lost to a new field that reuses the name, which then
// looks among its own earlier names.
func Sources(old, fields []Field) []int {
	byName := map[string]int{}
	for i, name := range uniqueNames(old) {
		byName[name] = i
	}
	found := make([]int, len(fields))
	namesake := map[int]int{} // from an old field to the new one that has it by its own name
	var seeking []int
	for i, name := range uniqueNames(fields) {
		source, there := byName[name]
		if there {
			found[i], namesake[source] = source, i
		} else {
			seeking = append(seeking, i)
		}
	}
	for ; len(seeking) > 0; seeking = seeking[1:] {
		i := seeking[0]
		found[i] = firstOf(fields[i].Was, byName)
		if loser, taken := namesake[found[i]]; taken {
			delete(namesake, found[i])
			seeking = append(seeking, loser)
		}
	}
	return found
}

func firstOf(names []string, byName map[string]int) int {
	for _, name := range names {
		if i, there := byName[name]; there {
			return i
		}
	}
	return -1
}

// uniqueNames numbers a name that repeats, as _ may.
func uniqueNames(fields []Field) []string {
	names := make([]string, len(fields))
	seen := map[string]int{}
	for i, field := range fields {
		names[i] = field.Name
		if earlier := seen[field.Name]; earlier > 0 {
			names[i] = fmt.Sprint(field.Name, " ", earlier)
		}
		seen[field.Name]++
	}
	return names
}
