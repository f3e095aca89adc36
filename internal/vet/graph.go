package vet

import (
	"cmp"
	"go/token"
	"slices"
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
	Own          bool    // it is of the module being checked, and no dependency
	Depth        int     // how many packages it imports, however indirectly
	Nodes        []*node // by key; a map would not encode the same way twice
	Methods      []method
	Games        []game
	Shapes       []shape  // by key: the types that its games' states hold
	Silenced     []string // its lines that a comment silences, for an importer's state that holds its types
}

// node is a function; a place that may hold functions or rules, such as a variable, a field or a
// result; or the code that gives a variable its value.
type node struct {
	Key     string
	Name    string // for the path in a finding; only code has one
	Own     bool   // it is code of the module being checked, or a field of one of its structs
	Field   bool
	Hazards []hazard
	Edges   []string
	Calls   []dispatch
	Setup   []string // the values of the variables that it reads
	Sites   []site   // in own code, where those edges start

	// Of a parameter, or the value of a local variable. Its edges lead to the arguments of every call,
	// so they are not followed if a game calls Owner itself: those of that call have been met already.
	Owner  string
	Writes []token.Position // where Owner writes to what the parameter refers to

	Reads     []string      // of a method: the fields of its receiver, with "" for the whole
	Returns   string        // of a function: the variable of its package that its result refers to
	Operators []token.Token // of a type parameter: the arithmetic that is done on it
	Rules     []rule        // of a call that makes a snapshot.Rule
}

func (n *node) isEmpty() bool {
	return n.Owner == "" && n.Returns == "" &&
		len(n.Hazards)+len(n.Edges)+len(n.Calls)+len(n.Setup)+len(n.Writes)+len(n.Operators)+len(n.Rules)+len(n.Reads) == 0
}

// add takes in what another package says of the same node.
func (n *node) add(other *node) {
	n.Name, n.Owner = cmp.Or(n.Name, other.Name), cmp.Or(n.Owner, other.Owner)
	n.Returns = cmp.Or(n.Returns, other.Returns)
	n.Own, n.Field = n.Own || other.Own, n.Field || other.Field
	n.Hazards = append(n.Hazards, other.Hazards...)
	n.Edges = append(n.Edges, other.Edges...)
	n.Calls = append(n.Calls, other.Calls...)
	n.Setup = append(n.Setup, other.Setup...)
	n.Sites = append(n.Sites, other.Sites...)
	n.Writes = append(n.Writes, other.Writes...)
	n.Operators = append(n.Operators, other.Operators...)
	n.Reads = append(n.Reads, other.Reads...)
	n.Rules = append(n.Rules, other.Rules...)
}

type site struct {
	At token.Position
	To string
}

type hazard struct {
	At      token.Position
	Kind    kind
	Detail  string
	Foreign bool // it lies in a dependency

	// Of a write to a local variable from a closure. If a game runs Declarer, the variable is the step's
	// own, unless the state keeps one of the Closures around the write.
	Declarer string
	Closures []string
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
func (g *graph) lookup(key string) node {
	whole := node{Key: key}
	for _, s := range g.Packages {
		i, found := slices.BinarySearchFunc(s.Nodes, key, func(n *node, key string) int { return cmp.Compare(n.Key, key) })
		if found {
			whole.add(s.Nodes[i])
		}
	}
	return whole
}

// stored returns all that may be stored in these places, by key, without entering any function.
func (g *graph) stored(places ...string) map[string]node {
	found := map[string]node{}
	for queue := slices.Clone(places); len(queue) > 0; queue = queue[1:] {
		if _, seen := found[queue[0]]; seen {
			continue
		}
		n := g.lookup(queue[0])
		found[n.Key] = n
		if n.Name == "" {
			queue = append(queue, n.Edges...)
		}
	}
	return found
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
