// Host plays a coin race between bots over real WebRTC, under a headless host that decides the
// inputs of every frame. One bot cheats, and the game's CheckInput refuses it.
//
//	go run ./examples/host -players 16 -frames 300
//	go run ./examples/host -thin
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"math"

	"github.com/framelock-go/framelock/examples/internal/loopback"
	"github.com/framelock-go/framelock/examples/internal/play"
	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/p2p"
)

const about = `Host plays a coin race between bots under a headless host, over real WebRTC data channels, and
prints the hash that all agree on. Player 0 cheats, and the host refuses those inputs. With -thin the
bots are thin clients under fog of war, and it prints what each saw and cost.`

type options struct {
	mode          play.Mode
	link          play.Link
	players, rate int
	frames        int64
	seed          uint64
	thin          bool
}

func main() { play.Main("host", run) }

func run(ctx context.Context, args []string, stdout, stderr io.Writer) error {
	o, err := parseOptions(args, stderr)
	if err != nil {
		return err
	}
	rooms, leave, err := loopback.Star(ctx, o.players)
	if err != nil {
		return err
	}
	defer leave()
	fmt.Fprintf(stdout, "%d players are connected to the host\n", o.players)
	if o.thin {
		return runThin(ctx, o, rooms, stdout)
	}

	sides := make([]play.Side[arena, stick], len(rooms))
	for i, room := range rooms {
		if sides[i], err = takeSide(o, room); err != nil {
			return err
		}
	}
	host, told := &sides[o.players], make([]refusals, o.players)
	host.Name, host.After = "the host", progress(host.Session, o.frames, stdout)
	for player := range told {
		sides[player].After = told[player].hear
	}
	end, err := play.Together(ctx, sides...)
	fmt.Fprintf(stderr, "%s\n%s\n", host.Summary(), sides[o.players-1].Summary())
	if err != nil {
		return err
	}
	printResult(stdout, host.Session.State(), told)
	return play.Agreed(stdout, end)
}

// takeSide is the same for the host and for a client: only Authority sets a star apart from a mesh.
func takeSide(o *options, room *p2p.Room) (side play.Side[arena, stick], err error) {
	hub, _ := room.Hub()
	config := match.Config{Players: room.Peers(), Authority: match.AuthorityAt(hub), TickRate: o.rate, Seed: o.seed}
	if config.Transport, err = o.link.Over(room, o.seed); err != nil {
		return side, err
	}
	session, err := play.New(o.mode, newGame(o.frames), config)
	read := func(player int, frame int64) stick { return bot(session.State(), player, frame) }
	return play.Side[arena, stick]{Name: fmt.Sprintf("player %d", room.Self()), Session: session, Read: read}, err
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
	if err := play.Parse(flags, args, about, stderr); err != nil {
		return nil, err
	}
	return o, errors.Join(
		play.Within("players", o.players, 1, 128),
		play.Within("frames", o.frames, 1, math.MaxInt32),
		play.Within("rate", o.rate, 1, match.MaxTickRate),
		o.link.Check(),
	)
}
