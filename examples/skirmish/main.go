// Skirmish is a small real-time strategy game in lockstep, played over real WebRTC: by bots in a
// terminal, or by people in a browser. README.md describes it, and -h lists its flags.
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

var page = site.Page{Files: static, Main: "examples/skirmish/web"}

func main() { play.Main("skirmish", run) }

func run(ctx context.Context, args []string, stdout, stderr io.Writer) error {
	o, err := parseOptions(args, stderr)
	if err != nil {
		return err
	}
	if o.web {
		return page.Serve(ctx, o.listen, stdout, stderr)
	}
	return playBots(ctx, o, stdout, stderr)
}
