// Crates is a game for two in an Ebitengine window, on box2d. README.md describes it.
package main

import (
	"context"
	"flag"
	"io"

	"github.com/hajimehoshi/ebiten/v2"

	"github.com/framelock-go/framelock/examples/crates/online"
	"github.com/framelock-go/framelock/examples/internal/play"
)

const about = `Crates is a game for two: get the falling crates into your own barge. With no -server,
both play in this window.`

func main() { play.Main("crates", run) }

func run(ctx context.Context, args []string, stdout, stderr io.Writer) error {
	var o online.Options
	flags := flag.NewFlagSet("crates", flag.ContinueOnError)
	o.Declare(flags)
	if err := play.Parse(flags, args, about, stderr); err != nil {
		return err
	}
	if err := o.Check(); err != nil {
		return err
	}
	ebiten.SetWindowTitle("Crates")
	ebiten.SetWindowSize(screenWidth, screenHeight)
	ebiten.SetWindowResizingMode(ebiten.WindowResizingModeEnabled)

	a := newApp(ctx, o, stdout)
	defer a.close()
	if err := ebiten.RunGame(a); err != nil {
		return err
	}
	return a.failure
}
