package vet

import (
	"cmp"
	"go/token"
	"slices"
)

// Finding is one hazard that a game can reach, or one field of its state that a session would refuse.
type Finding struct {
	At      token.Position
	Problem string // what is wrong, and the remedy
	Path    string // the calls that lead there, if any

	// Inside has the hazards themselves, if At is a line that leads to them in a dependency.
	Inside []Finding

	id string // tells findings at one position apart, where their wording may vary with the way there
}

func (f Finding) message() string {
	if f.Path == "" {
		return f.Problem
	}
	return f.Problem + " (" + f.Path + ")"
}

func (f Finding) String() string { return f.At.String() + ": " + f.message() }

func (f Finding) place() string { return f.At.String() + cmp.Or(f.id, f.Problem) }

// distinct sorts findings in the order of the source, and keeps the first of those that are alike.
func distinct(findings []Finding) []Finding {
	slices.SortStableFunc(findings, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(a.At.Filename, b.At.Filename), cmp.Compare(a.At.Line, b.At.Line),
			cmp.Compare(a.At.Column, b.At.Column), cmp.Compare(a.place(), b.place()))
	})
	return slices.CompactFunc(findings, func(a, b Finding) bool { return a.place() == b.place() })
}

func (g *graph) findings() (found []Finding) {
	games := g.games()
	for _, each := range games {
		rules := g.rules(each, games)
		state := g.checkState(each, rules)
		found = append(found, state.refused...)

		s := search{graph: g, visits: map[string]*visit{}, kept: state.kept(), floats: hasRule(rules, "Floats", "")}
		s.run(each)
		found = append(found, s.ownFindings()...)
		found = append(found, s.dependencyFindings()...)
	}
	return distinct(found)
}
