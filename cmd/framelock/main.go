// Command framelock is the tool that goes with the library: it runs the server where peers meet,
// reads replays and desync reports, and checks a game for what would break determinism.
package main

import (
	"os"
	"runtime/debug"

	"github.com/alecthomas/kong"
)

type commands struct {
	Version kong.VersionFlag `help:"Print the version."`
	Vet     vetCommand       `cmd:"" help:"Check a game for what would break determinism."`
	Serve   serveCommand     `cmd:"" help:"Run the server where peers meet, with STUN and TURN."`
}

func main() {
	serveGoVet(os.Args[1:])
	ctx := kong.Parse(&commands{},
		kong.Name("framelock"),
		kong.Description("The tool of the framelock library for peer-to-peer games."),
		kong.Vars{"version": "framelock " + version()},
	)
	ctx.FatalIfErrorf(ctx.Run())
}

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
