// Bot plays one side of crates with no window, against a person or another bot.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"

	"github.com/framelock-go/framelock/examples/crates/online"
	"github.com/framelock-go/framelock/examples/crates/yard"
	"github.com/framelock-go/framelock/examples/internal/play"
	"github.com/framelock-go/framelock/match"
)

func main() { play.Main("bot", run) }

func run(ctx context.Context, args []string, stdout, stderr io.Writer) error {
	var o online.Options
	flags := flag.NewFlagSet("bot", flag.ContinueOnError)
	o.Declare(flags)
	if err := play.Parse(flags, args, "Bot plays one side of crates with no window.", stderr); err != nil {
		return err
	}
	if o.Server == "" {
		return play.Usage(`it needs -server URL; "framelock serve" runs one`)
	}
	if err := o.Check(); err != nil {
		return err
	}
	fmt.Fprintf(stderr, "joining room %q; it needs two players\n", o.Room)
	seat, err := online.Join(ctx, o)
	if err != nil {
		return err
	}
	defer seat.Leave()

	absent := map[int]bool{}
	side := play.Side[yard.World, yard.Pad]{Name: "this side", Session: seat}
	side.Read = func(player int, _ int64) yard.Pad { return yard.Bot(seat.State(), player) }
	side.After = func(events []match.Event) {
		for _, event := range events {
			fmt.Fprintln(stdout, event)
			switch event := event.(type) {
			case match.Left:
				absent[event.Player] = true
			case match.Joined:
				delete(absent, event.Player)
			}
		}
	}
	end, err := side.Run(ctx)
	if err != nil {
		return err
	}
	fmt.Fprintln(stderr, side.Summary())
	if len(absent) > 0 {
		return errors.New("the other player left and did not come back, so there is nobody to agree with")
	}
	return play.Agreed(stdout, end)
}
