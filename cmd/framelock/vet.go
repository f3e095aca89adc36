package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/tools/go/analysis/unitchecker"

	"github.com/framelock-go/framelock/internal/vet"
)

type vetCommand struct {
	Packages []string `arg:"" optional:"" default:"./..." help:"Packages, as for go build (default: ./...)."`
	Tags     string   `placeholder:"LIST" help:"Build tags, separated by commas."`
	Verbose  bool     `short:"v" help:"Under each line that leads into a dependency, list what was found there."`
}

func (vetCommand) Help() string {
	return `It reports the fields of each match.Game's state that a session would refuse. It follows the calls from Init, ` +
		`Step, Predict and Restored, across packages, and reports float arithmetic, map order, clocks, global randomness, ` +
		`input devices, goroutines, writes outside the state, and * or / between two Fixed values, also in the code that ` +
		`fills a table they read. It prints nothing if all is well.

The comment "//framelock:ignore REASON" silences one line.

Examples:

  framelock vet ./...
  go vet -vettool=$(which framelock) ./...`
}

func (c vetCommand) Run() error {
	findings, err := vet.Check("", c.Tags, c.Packages...)
	if err != nil {
		return err
	}
	here, _ := os.Getwd() // without it the paths stay absolute
	for _, f := range findings {
		if short, err := filepath.Rel(here, f.At.Filename); err == nil && filepath.IsLocal(short) {
			f.At.Filename = short
		}
		fmt.Println(f)
		for i := 0; i < len(f.Inside) && c.Verbose; i++ {
			fmt.Printf("\t%v\n", f.Inside[i])
		}
	}
	switch len(findings) {
	case 0:
		return nil
	case 1:
		return fmt.Errorf("1 finding; %s", silencing)
	}
	return fmt.Errorf("%d findings; %s", len(findings), silencing)
}

const silencing = `end a harmless line with "//framelock:ignore REASON"`

// serveGoVet takes over, and exits, if the arguments are those that go vet gives its -vettool.
func serveGoVet(args []string) {
	if len(args) == 0 {
		return
	}
	unit := strings.HasSuffix(args[len(args)-1], ".cfg") && (len(args) == 1 || strings.HasPrefix(args[0], "-"))
	if unit || args[0] == "-V=full" || args[0] == "-flags" {
		unitchecker.Main(vet.Analyzer)
	}
}
