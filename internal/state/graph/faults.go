package graph

import (
	"errors"
	"fmt"
	"strings"

	"github.com/framelock-go/framelock/internal/state/shape"
)

// mostFaults bounds the list in an error. A type may have more paths than there is memory.
const mostFaults = 1000

// place is a type where a walk over types meets it.
type place struct {
	*node
	path     string
	unhashed bool
	moving   bool // it lies in a slice's element or a map's entry
}

// eachPlace visits the parts of a type, and once the parts of each type that it refers to. It goes on
// into a place for which visit returns true.
func eachPlace(first place, visit func(place) bool) {
	queue, seen := []place{first}, map[place]bool{{node: first.node, unhashed: first.unhashed}: true}
	follow := func(p place) {
		key := place{node: p.node, unhashed: p.unhashed, moving: p.moving && p.kept}
		// Each field of a leaf's type is worth naming, and only a struct, an array or a named type can recur.
		if !seen[key] || p.Kind < shape.Unhashed && !p.Defined {
			seen[key] = true
			queue = append(queue, p)
		}
	}
	var enter func(p place)
	enter = func(p place) {
		if !visit(p) {
			return
		}
		switch p.Kind {
		case shape.Struct:
			for i, f := range p.fields {
				enter(place{f.node, p.path + "." + p.Fields[i].Name, p.unhashed, p.moving})
			}
		case shape.Array:
			enter(place{p.elem, p.path + "[]", p.unhashed, p.moving})
		case shape.Unhashed:
			enter(place{p.elem, p.path, true, p.moving})
		case shape.Pointer:
			follow(place{p.elem, p.path, p.unhashed, false})
		case shape.Slice:
			follow(place{p.elem, p.path + "[]", p.unhashed, true})
		case shape.Map:
			for i, f := range p.elem.fields {
				step := map[string]string{"Key": ".(key)", "Value": "[]"}[p.elem.Fields[i].Name]
				follow(place{f.node, p.path + step, p.unhashed, true})
			}
		}
	}
	for i := 0; i < len(queue); i++ {
		enter(queue[i])
	}
}

// faults lists each field of a type that keeps it from being state, with the remedy.
func (c *compiler) faults(root *node, path string, unhashed bool) []string {
	var found []string
	eachPlace(place{node: root, path: path, unhashed: unhashed}, func(p place) bool {
		for _, f := range p.mistags {
			found = append(found, fmt.Sprintf(`%s.%s is tagged snapshot:%q; the tags are snapshot:"-" and snapshot:"was=OldName"`,
				p.path, f.Name, f.Tag.Get("snapshot")))
		}
		for i := 0; p.moving && i < len(p.leftOut); i++ {
			found = append(found, fmt.Sprintf(`%s.%s is tagged snapshot:"-" inside a slice's element or a map's, where a restore `+
				`could not keep it; give what it points at a snapshot.Asset rule, or use an array`, p.path, p.leftOut[i].Name))
		}
		switch {
		case p.refusal != "":
			found = append(found, p.path+" is "+p.refusal)
		case p.Kind == shape.Address && !p.unhashed:
			found = append(found, p.path+" is a uintptr, which differs between peers; give its owner a snapshot.Unhashed or a snapshot.Custom rule")
		}
		return p.refusal == "" && len(found) < mostFaults
	})
	return found
}

// obstacles lists each field of a type that keeps all its values from being sent.
func obstacles(root *node, path string) []string {
	var found []string
	eachPlace(place{node: root, path: path}, func(p place) bool {
		switch {
		case p.Kind == shape.Address:
			found = append(found, p.path+whyAddress)
		case p.Kind == shape.Asset && (p.asset.name == nil || p.asset.find == nil):
			found = append(found, p.path+whyUnnamed(p.node))
		}
		return len(found) < mostFaults
	})
	return found
}

const whyAddress = " is a uintptr, which means nothing in another process; give its owner a snapshot.Custom rule"

func whyUnnamed(n *node) string {
	return fmt.Sprintf(" is an asset without a name; give snapshot.Asset[%v] both its functions", n.goType.Elem())
}

// ErrUnsendable marks an error which says that a state cannot be rebuilt from its bytes.
var ErrUnsendable = errors.New("the state cannot be sent to another process")

// inTheWay makes one error of a list of faults, or nil of none.
func inTheWay(faults []string) error {
	if len(faults) == 0 {
		return nil
	}
	return errors.New("snapshot: " + joined(faults))
}

// unsendable is inTheWay for obstacles.
func unsendable(obstacles []string) error {
	if len(obstacles) == 0 {
		return nil
	}
	return fmt.Errorf("snapshot: %w: %s", ErrUnsendable, joined(obstacles))
}

func joined(items []string) string {
	if len(items) == 1 {
		return items[0]
	}
	return fmt.Sprintf("%d fields are in the way:\n\t%s", len(items), strings.Join(items, "\n\t"))
}

// mostProblems bounds the places that one error of a load names.
const mostProblems = 32

// problems is places that could not be loaded, one for each field of a type.
type problems struct {
	places []shape.Value
	whats  []string
	seen   map[problemKey]bool
}

type problemKey struct {
	of *shape.Type
	at int
}

func (l *loader) note(list *problems, v shape.Value, what func() string) {
	of := l.doc.Object(v.Object).Type
	key := problemKey{of, v.At % max(1, of.Head)}
	if list.seen[key] || len(list.places) == mostFaults {
		return
	}
	if list.seen == nil {
		list.seen = map[problemKey]bool{}
	}
	list.seen[key] = true
	list.places, list.whats = append(list.places, v), append(list.whats, what())
}

func (l *loader) obstruct(v shape.Value, format string, args ...any) {
	l.note(&l.obstacles, v, func() string { return fmt.Sprintf(format, args...) })
}

func (l *loader) misfit(v shape.Value, format string, args ...any) {
	l.note(&l.misfits, v, func() string { return fmt.Sprintf(format, args...) })
}

func (p *problems) texts() (texts []string) {
	for i, place := range p.places[:min(len(p.places), mostProblems)] {
		texts = append(texts, place.Path()+p.whats[i])
	}
	return texts
}
