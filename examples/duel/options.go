package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"math"
	"os"
	"slices"

	"github.com/framelock-go/framelock/examples/duel/fight"
	"github.com/framelock-go/framelock/examples/duel/padfile"
	"github.com/framelock-go/framelock/examples/internal/play"
	"github.com/framelock-go/framelock/examples/internal/site"
	"github.com/framelock-go/framelock/match"
)

const about = `Duel plays a fighting game between two bots, over real WebRTC data channels, and prints the
hash that both peers agree on. With -web, you play it in a browser.`

// terms are the flags that must be equal at both sides.
type terms struct {
	mode   play.Mode
	frames int64
	rate   int
	seed   uint64
}

const termsFormat = "-mode %s -frames %d -rate %d -seed %d"

func (t *terms) flags() string { return fmt.Sprintf(termsFormat, t.mode, t.frames, t.rate, t.seed) }

func (t *terms) parse(text string) error {
	_, err := fmt.Sscanf(text, termsFormat, &t.mode, &t.frames, &t.rate, &t.seed)
	if err != nil || t.frames < 1 {
		return fmt.Errorf("the players in this room are not two duel commands: their settings are %q", text)
	}
	return nil
}

type options struct {
	terms
	link           play.Link
	desync         int64
	delay          int
	inputs         string
	record, replay string

	server, room, seat string
	lan, watch         bool

	web    bool
	listen string

	read func(player int, frame int64) fight.Pad // from -inputs or -seed
}

func parseOptions(args []string, stderr io.Writer) (*options, error) {
	o := &options{terms: terms{mode: play.Rollback}}
	flags := flag.NewFlagSet("duel", flag.ContinueOnError)
	flags.Var(&o.mode, "mode", "the `mode`: rollback or lockstep")
	flags.Int64Var(&o.frames, "frames", 600, "play exactly `N` frames, round after round; with -inputs, the whole file unless given")
	flags.IntVar(&o.rate, "rate", 60, "frames a second")
	flags.IntVar(&o.delay, "delay", 0, "`frames` of input delay (default: follow the network)")
	flags.Uint64Var(&o.seed, "seed", 1, "the bots' seed")
	o.link.Declare(flags)
	flags.StringVar(&o.inputs, "inputs", "", "play the pads in this CSV `file`: frame,player,buttons,stick_x,stick_y")
	flags.Int64Var(&o.desync, "desync", 0, "make one peer go wrong at frame `N`")
	flags.StringVar(&o.record, "record", "", "write a replay to this `file`")
	flags.StringVar(&o.replay, "replay", "", "verify the replay in this `file`, and play nothing")
	flags.StringVar(&o.server, "server", "", "be one side only, and meet the other on the signaling server at this `URL`")
	flags.BoolVar(&o.lan, "lan", false, "be one side only, and meet the other on the local network, with no server")
	flags.StringVar(&o.room, "room", "duel", "with -server or -lan: the room's `name`")
	flags.BoolVar(&o.watch, "watch", false, "with -server or -lan: watch the match from any moment, at the players' -mode, -frames, -rate and -seed")
	flags.StringVar(&o.seat, "seat", "", "with -server: keep this side's token in a `file`, so that the same command takes the seat back")
	flags.BoolVar(&o.web, "web", false, "serve the game to browsers")
	flags.StringVar(&o.listen, "listen", site.DefaultListen, "with -web: the `address` to serve on")
	if err := play.Parse(flags, args, about, stderr); err != nil {
		return nil, err
	}
	var given []string
	flags.Visit(func(f *flag.Flag) { given = append(given, f.Name) })
	if err := errors.Join(o.checkCompany(given), o.checkRanges()); err != nil {
		return nil, err
	}
	if !slices.Contains(given, "delay") {
		o.delay = -1
	}
	if err := o.loadPads(slices.Contains(given, "frames")); err != nil {
		return nil, err
	}
	if slices.Contains(given, "desync") {
		return o, play.Within("desync", o.desync, 1, o.frames)
	}
	return o, nil
}

func (o *options) checkRanges() error {
	return errors.Join(
		play.Within("frames", o.frames, 1, math.MaxInt32),
		play.Within("rate", o.rate, 1, match.MaxTickRate),
		play.Within("delay", o.delay, 0, match.MaxDelay),
		o.link.Check(),
	)
}

// checkCompany refuses a flag that would otherwise be ignored.
func (o *options) checkCompany(given []string) error {
	for _, name := range given {
		switch {
		case o.web && name != "web" && name != "listen":
			return play.Usage(fmt.Sprintf("-%s does not go with -web, whose page has its own controls", name))
		case o.replay != "" && name != "replay":
			return play.Usage(fmt.Sprintf("-%s does not go with -replay, whose file holds the whole match", name))
		case name == "listen" && !o.web:
			return play.Usage("-listen needs -web")
		case o.lan && name == "server":
			return play.Usage("-server does not go with -lan, which needs none")
		case o.lan && name == "seat":
			return play.Usage("-seat does not go with -lan, whose room ends with its host's process")
		case (name == "room" || name == "watch" || name == "seat") && o.server == "" && !o.lan:
			return play.Usage(fmt.Sprintf(`-%s needs -server URL; "framelock serve" runs one`, name))
		case name == "seat" && o.watch:
			return play.Usage("-seat does not go with -watch: a watcher has no seat")
		}
	}
	return nil
}

func (o *options) loadPads(framesGiven bool) error {
	if o.inputs == "" {
		return nil
	}
	file, err := os.Open(o.inputs)
	if err != nil {
		return err
	}
	defer file.Close()
	pads, err := padfile.Read(file)
	if err != nil {
		return fmt.Errorf("%s: %w", o.inputs, err)
	}
	if !framesGiven || o.frames > int64(len(pads)) {
		o.frames = int64(len(pads))
	}
	o.read = pads.At
	return nil
}

// pads returns the inputs for one side. Bots keep state, so each side has its own.
func (o *options) pads() func(player int, frame int64) fight.Pad {
	if o.read != nil {
		return o.read
	}
	return fight.Bots(o.seed)
}
