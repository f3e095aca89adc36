package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/framelock-go/framelock/examples/internal/play"
	"github.com/framelock-go/framelock/examples/internal/site"
	"github.com/framelock-go/framelock/examples/skirmish/battle"
	"github.com/framelock-go/framelock/match"
)

const about = `Skirmish plays a strategy game between bots, each at a peer of its own, over real WebRTC data
channels, and prints the hash that all peers agree on. With -web, you play it in a browser.`

type options struct {
	players, units, rate int
	frames               int64
	seed                 uint64
	link                 play.Link
	save, resume         string

	web    bool
	listen string
}

func parseOptions(args []string, stderr io.Writer) (*options, error) {
	o := new(options)
	flags := flag.NewFlagSet("skirmish", flag.ContinueOnError)
	flags.IntVar(&o.players, "players", 4, fmt.Sprintf("play `N` armies, %d to %d", battle.MinPlayers, battle.MaxPlayers))
	flags.IntVar(&o.units, "units", 400, "share `N` units among the armies")
	flags.Int64Var(&o.frames, "frames", 200, "play exactly `N` frames")
	flags.IntVar(&o.rate, "rate", battle.TickRate, "play `N` frames a second")
	flags.Uint64Var(&o.seed, "seed", 1, "the seed of the battle and its bots; 0 draws a new battle")
	flags.StringVar(&o.save, "save", "", "save the battle in this `file` once half of its frames are played")
	flags.StringVar(&o.resume, "resume", "", "play on from the save in this `file`, which only the first peer is given")
	o.link.Declare(flags)
	flags.BoolVar(&o.web, "web", false, "serve the game to browsers")
	flags.StringVar(&o.listen, "listen", site.DefaultListen, "with -web: the `address` to serve on")
	err := play.Parse(flags, args, about, stderr)
	if err != nil {
		return nil, err
	}
	flags.Visit(func(f *flag.Flag) { // a flag that would be ignored is refused
		if f.Name == "listen" && !o.web {
			err = play.Usage("-listen needs -web")
		} else if o.web && f.Name != "web" && f.Name != "listen" {
			err = play.Usage(fmt.Sprintf("-%s does not go with -web, whose page has its own controls", f.Name))
		} else if o.resume != "" && slices.Contains([]string{"players", "units", "frames", "rate", "seed"}, f.Name) {
			err = play.Usage(fmt.Sprintf("-%s does not go with -resume: the save has its own", f.Name))
		}
	})
	return o, errors.Join(err, o.link.Check(),
		play.Within("players", o.players, battle.MinPlayers, battle.MaxPlayers),
		play.Within("units", o.units, min(max(o.players, battle.MinPlayers), battle.MaxPlayers), battle.MaxUnits),
		play.Within("frames", o.frames, 1, math.MaxInt32),
		play.Within("rate", o.rate, 1, match.MaxTickRate),
	)
}
