package vet

import (
	"slices"
	"strings"
)

// search is a walk of the graph from one game, breadth first so that each path is a shortest one.
type search struct {
	*graph
	floats bool            // the game accepts them
	kept   map[string]node // the functions that its state may hold

	inSetup        bool
	visits         map[string]*visit
	queue, waiting []*visit
	reached        []*visit
}

// visit is a node that the search has come to, and the way there.
type visit struct {
	node
	path []string
	next []string // where the search went on to
	live []hazard // those of the node that are a danger to this game

	// enclosed is set where a dependency computes its own variables. The search does not come back from
	// there: an engine's variables depend on its main loop, and so on all of the game's code.
	enclosed bool
}

func (v *visit) finding(h hazard) Finding {
	return Finding{At: h.At, Problem: h.Kind.problem(h.Detail), Path: "reached by " + strings.Join(v.path, " > ")}
}

// run has rounds. The first is the game's own code, and later ones are what computed the variables it reads.
func (s *search) run(from game) {
	for _, root := range roots {
		s.push(&visit{path: []string{"Game." + root}}, rootKey(from.State, root))
	}
	for ; len(s.queue)+len(s.waiting) > 0; s.inSetup = true {
		round := s.drain()
		for _, v := range round {
			for _, h := range v.Hazards {
				if s.matters(h) && (!s.inSetup || h.Kind.mattersInSetup()) {
					v.live = append(v.live, h)
				}
			}
		}
		for _, v := range round {
			v.next = append(v.next, v.Setup...)
			s.push(v, v.Setup...)
		}
		s.reached = append(s.reached, round...)
	}
}

func (s *search) matters(h hazard) bool {
	if len(h.Closures) > 0 {
		return s.visits[h.Declarer] != nil && slices.ContainsFunc(h.Closures, func(key string) bool { return s.kept[key].Key != "" })
	}
	return s.visits[h.Declarer] == nil && (h.Kind != floats || !s.floats)
}

func (s *search) push(from *visit, keys ...string) {
	enclosed := from.enclosed || s.inSetup && from.Name != "" && !from.Own
	for _, key := range keys {
		if s.visits[key] != nil {
			continue
		}
		v := &visit{node: s.lookup(key), path: from.path, enclosed: enclosed}
		if enclosed && v.Own && v.Name != "" {
			continue
		}
		s.visits[key] = v
		if v.Name != "" {
			v.path = append(slices.Clip(from.path), v.Name)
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
func (s *search) drain() (visited []*visit) {
	for len(s.queue)+len(s.waiting) > 0 {
		var v *visit
		if len(s.queue) > 0 {
			v, s.queue = s.queue[0], s.queue[1:]
		} else {
			v, s.waiting = s.waiting[0], s.waiting[1:]
		}
		if s.visits[v.Owner] != nil {
			continue
		}
		visited = append(visited, v)
		v.next = slices.Clone(v.Edges)
		for _, d := range v.Calls {
			v.next = append(v.next, s.targets(d)...)
		}
		s.push(v, v.next...)
	}
	return visited
}

func (s *search) ownFindings() (found []Finding) {
	for _, v := range s.reached {
		for _, h := range v.live {
			if !h.Foreign {
				found = append(found, v.finding(h))
			}
		}
	}
	return found
}
