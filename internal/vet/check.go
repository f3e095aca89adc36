package vet

import (
	"errors"
	"fmt"
	"strings"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/checker"
	"golang.org/x/tools/go/packages"
)

// Check returns the findings of every game in the packages that the patterns name, or that those
// import, in the order of the source. dir is where the go command runs; tags are build tags.
func Check(dir, tags string, patterns ...string) ([]Finding, error) {
	config := packages.Config{Mode: packages.LoadAllSyntax | packages.NeedModule, Dir: dir}
	if tags != "" {
		config.BuildFlags = []string{"-tags=" + tags}
	}
	loaded, err := packages.Load(&config, patterns...)
	if err != nil {
		return nil, fmt.Errorf("loading the packages: %w", err)
	}
	if len(loaded) == 0 {
		return nil, fmt.Errorf("no Go package matches %s; run this inside the game's module", strings.Join(patterns, " "))
	}
	if err := buildErrors(loaded); err != nil {
		return nil, fmt.Errorf("the packages must build before they can be checked:\n%w", err)
	}
	checked, err := checker.Analyze([]*analysis.Analyzer{Analyzer}, loaded, nil)
	if err != nil {
		return nil, err
	}
	// A package that imports a game has its findings too, and knows more: it may add a rule.
	imported := map[*packages.Package]bool{}
	for pkg := range packages.Postorder(loaded) {
		for _, other := range pkg.Imports {
			imported[other] = true
		}
	}
	var findings []Finding
	for _, root := range checked.Roots {
		if root.Err != nil {
			return nil, root.Err
		}
		if !imported[root.Package] {
			findings = append(findings, root.Result.([]Finding)...)
		}
	}
	return distinct(findings), nil
}

func buildErrors(loaded []*packages.Package) error {
	var all []error
	for pkg := range packages.Postorder(loaded) {
		for _, err := range pkg.Errors {
			all = append(all, errors.New(strings.TrimPrefix(err.Error(), "-: ")))
		}
	}
	return errors.Join(all[:min(len(all), 10)]...)
}
