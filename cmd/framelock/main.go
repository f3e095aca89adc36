// Command framelock is the tool that goes with the library: it runs the server where peers meet,
// reads replays, saves and desync reports, and checks a game for what would break determinism.
package main

import (
	"fmt"
	"os"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/alecthomas/kong"
)

type commands struct {
	Version kong.VersionFlag `help:"Print the version."`
	Vet     vetCommand       `cmd:"" help:"Check a game for what would break determinism."`
	Replay  replayCommand    `cmd:"" help:"Read the replays, saves and desync reports of any game."`
	Serve   serveCommand     `cmd:"" help:"Run the server where peers meet, with STUN and TURN."`
}

const description = `The tool of the framelock library for peer-to-peer games.

Each command has its own -h, with examples. A flag takes one dash or two.`

func main() {
	serveGoVet(os.Args[1:])
	parser := newParser(&commands{})
	ctx, err := parser.Parse(spell(parser.Model.Node, os.Args[1:]))
	if err != nil {
		parser.FatalIfErrorf(fmt.Errorf("%w; see framelock -h", err))
	}
	ctx.FatalIfErrorf(ctx.Run())
}

func newParser(into *commands) *kong.Kong {
	return kong.Must(into, kong.Name("framelock"), kong.Description(description), kong.Vars{"version": "framelock " + version()})
}

// spell turns the forms that Go's own tools take into kong's: -listen, and the commands help and version.
func spell(root *kong.Node, args []string) []string {
	args = slices.Clone(args)
	switch {
	case len(args) == 0 || args[0] == "help":
		args = append(args[min(1, len(args)):], "--help")
	case args[0] == "version":
		args[0] = "--version"
	}
	long := map[string]bool{}
	_ = kong.Visit(root, func(node kong.Visitable, next kong.Next) error { // this visitor never fails
		if flag, ok := node.(*kong.Flag); ok {
			long["-"+flag.Name], long["-no-"+flag.Name] = true, true
		}
		return next(nil)
	})
	for i, arg := range args {
		if arg == "--" {
			break
		}
		if name, _, _ := strings.Cut(arg, "="); long[name] {
			args[i] = "-" + arg
		}
	}
	return args
}

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
