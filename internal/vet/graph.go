package vet

import (
	"cmp"
	"go/token"
	"slices"
	"strings"
)

// graph is the fact of a package: its own summary and those of all that it imports, however
// indirectly, since go vet hands on only the facts of direct imports.
type graph struct{ Packages []*summary }

func (*graph) AFact() {}

func (g *graph) find(path string) (i int, found bool) {
	return slices.BinarySearchFunc(g.Packages, path, func(s *summary, path string) int { return cmp.Compare(s.Path, path) })
}

func (g *graph) merge(other *graph) {
	for _, s := range other.Packages {
		if i, found := g.find(s.Path); !found {
			g.Packages = slices.Insert(g.Packages, i, s)
		}
	}
}

// summary is what one package adds to the graph. It may add edges to another package's node, as when
// it stores a function in that package's variable.
type summary struct {
	Path, Module string
	Nodes        []*node // by key; a map would not encode the same way twice
	Methods      []method
}

// node is a function, or a place that may hold functions: a variable, a field, a result.
type node struct {
	Key     string
	Name    string // for the path in a finding; only functions have one
	Hazards []hazard
	Edges   []string
	Calls   []dispatch
	Setup   []string // the initialisers of the package variables that it reads

	// Of a parameter. Its edges lead to the arguments of every call, so they are not followed if a
	// game calls Owner itself: the arguments of that call have been met already.
	Owner  string
	Writes []token.Position // where Owner writes to what the parameter refers to

	Operators []token.Token // of a type parameter: the arithmetic that is done on it
}

type hazard struct {
	At     token.Position
	Kind   kind
	Detail string
	Unless string // harmless if this function is reached: the variable written is then the step's own
}

// method is one of a concrete type, and dispatch a call through an interface.
type (
	method struct {
		Key, Name, Signature string
		Siblings             []string
	}
	dispatch struct {
		Name, Signature string
		Siblings        []string
		Module          string // if set, only this module's types are candidates
	}
)

func (m method) answers(d dispatch) bool {
	return m.Name == d.Name && (m.Signature == d.Signature || m.Signature == "" || d.Signature == "") &&
		!slices.ContainsFunc(d.Siblings, func(name string) bool { return !slices.Contains(m.Siblings, name) })
}

// lookup returns all that the packages say of one node.
func (g *graph) lookup(key string) (whole node) {
	for _, s := range g.Packages {
		i, found := slices.BinarySearchFunc(s.Nodes, key, func(n *node, key string) int { return cmp.Compare(n.Key, key) })
		if !found {
			continue
		}
		n := s.Nodes[i]
		whole = node{
			Key: key, Name: cmp.Or(whole.Name, n.Name), Owner: cmp.Or(whole.Owner, n.Owner),
			Hazards: append(whole.Hazards, n.Hazards...), Edges: append(whole.Edges, n.Edges...),
			Calls: append(whole.Calls, n.Calls...), Setup: append(whole.Setup, n.Setup...),
			Writes: append(whole.Writes, n.Writes...), Operators: append(whole.Operators, n.Operators...),
		}
	}
	return whole
}

func (g *graph) targets(d dispatch) (keys []string) {
	for _, s := range g.Packages {
		for _, m := range s.Methods {
			if (d.Module == "" || d.Module == s.Module) && m.answers(d) {
				keys = append(keys, m.Key)
			}
		}
	}
	return keys
}

// roots are the keys of the fields of match.Game that every peer must run alike. The checks of an
// authority are not among them, as it alone runs those.
var roots = []string{"Game.Step", "Game.Init", "Game.Predict", "Game.Restored"}

// visit is a node that the search has come to, and the way there.
type visit struct {
	node
	path []string
}

// search is a walk of the graph, breadth first so that each path is a shortest one.
type search struct {
	*graph
	seen           map[string]bool
	queue, waiting []visit
}

func (s *search) push(path []string, keys ...string) {
	for _, key := range keys {
		if s.seen[key] {
			continue
		}
		s.seen[key] = true
		v := visit{s.lookup(key), path}
		if v.Name != "" {
			v.path = append(slices.Clip(path), v.Name)
		}
		if v.Owner != "" {
			s.waiting = append(s.waiting, v)
		} else {
			s.queue = append(s.queue, v)
		}
	}
}

// drain visits all that can be reached from what was pushed. Parameters come last, when it is known
// whether their functions were reached.
func (s *search) drain() (visited []visit) {
	for len(s.queue)+len(s.waiting) > 0 {
		var v visit
		if len(s.queue) > 0 {
			v, s.queue = s.queue[0], s.queue[1:]
		} else if v, s.waiting = s.waiting[0], s.waiting[1:]; s.seen[v.Owner] {
			continue
		}
		visited = append(visited, v)
		s.push(v.path, v.Edges...)
		for _, d := range v.Calls {
			s.push(v.path, s.targets(d)...)
		}
	}
	return visited
}

func (g *graph) findings() (found []Finding) {
	s := search{graph: g, seen: map[string]bool{}}
	for _, root := range roots {
		s.push([]string{root}, root)
	}
	// The first round is the games' own code. Later ones are what computed the variables it reads.
	for setup := false; len(s.queue) > 0; setup = true {
		visited := s.drain()
		for _, v := range visited {
			for _, h := range v.Hazards {
				if !s.seen[h.Unless] && (!setup || h.Kind.mattersInSetup()) {
					found = append(found, Finding{h.At, h.Kind.problem(h.Detail), "reached by " + strings.Join(v.path, " > ")})
				}
			}
			s.push(v.path, v.Setup...)
		}
	}
	slices.SortStableFunc(found, inSourceOrder)
	return slices.CompactFunc(found, func(a, b Finding) bool { return a.place() == b.place() })
}

func inSourceOrder(a, b Finding) int {
	return cmp.Or(cmp.Compare(a.At.Filename, b.At.Filename), cmp.Compare(a.At.Line, b.At.Line),
		cmp.Compare(a.At.Column, b.At.Column), cmp.Compare(a.Problem, b.Problem))
}
