// Host plays a coin race between bots over real WebRTC, under a headless host that decides the
// inputs of every frame. One bot cheats, and the game's CheckInput refuses it. With -server each
// player is a process, one of them hosts, and the match goes on when that one is killed.
//
//	go run ./examples/host -players 16 -frames 300
//	go run ./examples/host -thin
//	go run ./examples/host -server ws://localhost:7350 -players 3 -host
package main

import (
	"context"
	"fmt"
	"io"

	"github.com/framelock-go/framelock/examples/internal/loopback"
	"github.com/framelock-go/framelock/examples/internal/play"
	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/p2p"
)

func main() { play.Main("host", run) }

func run(ctx context.Context, args []string, stdout, stderr io.Writer) error {
	o, err := parseOptions(args, stderr)
	if err != nil {
		return err
	}
	if o.server != "" {
		return runOnline(ctx, o, stdout, stderr)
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
		hub, _ := room.Hub()
		config := match.Config{Players: room.Peers(), Authority: match.AuthorityAt(hub)}
		if sides[i], err = takeSide(o, room, config); err != nil {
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
func takeSide(o *options, room *p2p.Room, config match.Config) (side play.Side[arena, stick], err error) {
	config.TickRate, config.Seed = o.rate, o.seed
	if config.Transport, err = o.link.Over(room, o.seed); err != nil {
		return side, err
	}
	session, err := play.New(o.mode, newGame(o.frames), config)
	read := func(player int, frame int64) stick { return bot(session.State(), player, frame) }
	return play.Side[arena, stick]{Name: fmt.Sprintf("player %d", room.Self()), Session: session, Read: read}, err
}
