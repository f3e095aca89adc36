// Package vet finds what would break a game's determinism, before the game runs.
//
// Each package is scanned into a graph of its functions and variables, with the hazards that each
// holds. The graphs travel to importers as facts. A hazard is a finding only if it can be reached
// from a function stored in a match.Game, so drawing code is free to do as it likes.
//
// The standard library and framelock are not searched: known.go lists what in them is a hazard. Other
// modules are, but what is found there is reported at the line of the game's own module that leads to it.
package vet

import (
	"go/token"
	"reflect"

	"golang.org/x/tools/go/analysis"
)

// Analyzer reports, for one package, the findings that its imports did not have by themselves. Its
// result is a []Finding with theirs too.
var Analyzer = &analysis.Analyzer{
	Name: "framelock",
	Doc: `find what would break a game's determinism

It checks the state of each match.Game, and follows the calls from its Init, Step, Predict and Restored.
The comment "//framelock:ignore REASON" silences its line, or the next if it stands alone.`,
	Run:        run,
	FactTypes:  []analysis.Fact{new(graph)},
	ResultType: reflect.TypeFor[[]Finding](),
}

func run(pass *analysis.Pass) (any, error) {
	if isStandard(pass) {
		return []Finding(nil), nil
	}
	all := new(graph)
	for _, imported := range pass.Pkg.Imports() {
		if g := new(graph); pass.ImportPackageFact(imported, g) {
			all.merge(g)
		}
	}
	inherited := map[string]bool{}
	for _, f := range all.findings() {
		inherited[f.place()] = true
	}
	all.merge(&graph{Packages: []*summary{scan(pass, all)}})
	pass.ExportPackageFact(all)

	findings := all.findings()
	for _, f := range findings {
		if !inherited[f.place()] {
			pass.Report(analysis.Diagnostic{Pos: posOf(pass.Fset, f.At), Message: f.message()})
		}
	}
	return findings, nil
}

// posOf makes a token.Pos for a place that may be in a file that this pass never saw.
func posOf(fset *token.FileSet, at token.Position) token.Pos {
	file := fset.AddFile(at.Filename, -1, 1)
	file.AddLineColumnInfo(0, at.Filename, at.Line, at.Column)
	return file.Pos(0)
}
