package plan

import "strings"

// naming is what a struct's Go code says and its layout does not.
type naming struct {
	goName string
	was    map[string][]string // the earlier names of the fields that have some
}

// noteRename takes a field's tag of the form "was=HP" or "was=HP,Hits", and reports whether it is one.
func (n *naming) noteRename(field, tag string) bool {
	list, found := strings.CutPrefix(tag, "was=")
	if !found {
		return false
	}
	names := strings.Split(list, ",")
	for _, name := range names {
		p := parser{rest: name}
		if name == "" || p.word() != name {
			return false
		}
	}
	if n.was == nil {
		n.was = map[string][]string{}
	}
	n.was[field] = names
	return true
}
