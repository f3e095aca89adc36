// Duel is a small fighting game, played over real WebRTC: by two bots in a terminal, or by people
// in a browser. ../README.md describes it, and -h lists its flags.
package main

import (
	"context"
	"embed"
	"io"

	"github.com/framelock-go/framelock/examples/internal/play"
	"github.com/framelock-go/framelock/examples/internal/site"
)

//go:embed static
var static embed.FS

var page = site.Page{Files: static, Main: "examples/duel/web"}

func main() { play.Main("duel", run) }

func run(ctx context.Context, args []string, stdout, stderr io.Writer) error {
	o, err := parseOptions(args, stderr)
	switch {
	case err != nil:
		return err
	case o.web:
		return page.Serve(ctx, o.listen, stdout, stderr)
	case o.replay != "":
		return verify(o.replay, stdout)
	}
	return playMatch(ctx, o, stdout, stderr)
}
