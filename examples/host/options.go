package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/framelock-go/framelock/examples/internal/play"
	"github.com/framelock-go/framelock/match"
)

const about = `Host plays a coin race between bots under a headless host, over real WebRTC data channels, and
prints the hash that all agree on. Player 0 cheats, and the host refuses those inputs. With -thin the
bots are thin clients under fog of war, and it prints what each saw and cost. With -server it is one
player, so start one for each, and one of them with -host. Kill that one, and another takes over.`

type options struct {
	mode          play.Mode
	link          play.Link
	players, rate int
	frames        int64
	seed          uint64
	thin          bool

	server, room, seat string
	host, rematch      bool
}

func parseOptions(args []string, stderr io.Writer) (*options, error) {
	o := &options{mode: play.Rollback}
	flags := flag.NewFlagSet("host", flag.ContinueOnError)
	flags.IntVar(&o.players, "players", 16, "the `number` of bots")
	flags.Int64Var(&o.frames, "frames", 300, "play exactly `N` frames")
	flags.IntVar(&o.rate, "rate", 60, "frames a second")
	flags.Var(&o.mode, "mode", "the `mode`: rollback or lockstep")
	flags.Uint64Var(&o.seed, "seed", 1, "places the runners and the coins")
	flags.BoolVar(&o.thin, "thin", false, "make the bots thin clients, which are sent only what is near them")
	o.link.Declare(flags)
	flags.StringVar(&o.server, "server", "", "be one player only, and meet the others on the signaling server at this `URL`")
	flags.StringVar(&o.room, "room", "race", "with -server: the room's `name`")
	flags.BoolVar(&o.host, "host", false, "with -server: be the player who hosts")
	flags.StringVar(&o.seat, "seat", "", "with -server: keep this player's token in a `file`, so that the same command takes the seat back")
	flags.BoolVar(&o.rematch, "rematch", false, "with -server: play one match after another, until Ctrl-C")
	if err := play.Parse(flags, args, about, stderr); err != nil {
		return nil, err
	}
	return o, errors.Join(
		o.checkCompany(flags),
		play.Within("players", o.players, 1, 128),
		play.Within("frames", o.frames, 1, math.MaxInt32),
		play.Within("rate", o.rate, 1, match.MaxTickRate),
		o.link.Check(),
	)
}

// checkCompany refuses a flag that would otherwise be ignored.
func (o *options) checkCompany(flags *flag.FlagSet) (err error) {
	if o.server != "" && o.thin {
		return play.Usage("-thin does not go with -server, since thin clients leave with their host")
	}
	flags.Visit(func(f *flag.Flag) {
		if o.server == "" && slices.Contains([]string{"room", "host", "seat", "rematch"}, f.Name) {
			err = play.Usage(fmt.Sprintf(`-%s needs -server URL; "framelock serve" runs one`, f.Name))
		}
	})
	return err
}
