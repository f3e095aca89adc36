package main

import (
	"context"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/framelock-go/framelock/examples/internal/play"
	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/p2p"
)

// runOnline is one player of a race that outlives its host.
func runOnline(ctx context.Context, o *options, stdout, stderr io.Writer) error {
	token, err := play.KeepToken("host", o.seat)
	if err != nil {
		return err
	}
	config := p2p.Config{URL: o.server, Room: o.room, Size: o.players, Star: true, Token: token}
	if o.host {
		config.Role = p2p.Hub
		config.Standby = true
	}
	room, err := p2p.Enter(ctx, config)
	if err != nil {
		return err
	}
	defer room.Close()
	fmt.Fprintf(stdout, "in room %q, which needs %d players, one of them with -host\n", o.room, o.players)
	if err := room.Wait(ctx); err != nil {
		return err
	}

	lineup, running := runningMatch(room)
	for ; ; running = false {
		if !running {
			if lineup, err = room.Ready(ctx); err != nil {
				return err
			}
		}
		err = race(ctx, o, room, match.Config{
			Players:    lineup.Players,
			Authority:  lineup.Authority,
			Successors: lineup.Successors,
			HoldSeats:  time.Hour,
			Reconnect:  time.Minute, // for a host that was replaced while it was cut off
			Token:      token,       // for one that is started again
			Join:       running,
		}, stdout, stderr)
		if err != nil || !o.rematch {
			return err
		}
		fmt.Fprintln(stdout, "waiting until all are ready for a rematch")
	}
}

// runningMatch returns the lineup of a match that began before this process, unless its players
// are already waiting for the next.
func runningMatch(room *p2p.Room) (p2p.Lineup, bool) {
	lineup, began := room.Lineup()
	over := slices.ContainsFunc(room.Members(), func(m p2p.Member) bool { return m.Ready })
	return lineup, began && !over
}

// race plays one match to its end.
func race(ctx context.Context, o *options, room *p2p.Room, config match.Config, stdout, stderr io.Writer) error {
	side, err := takeSide(o, room, config)
	if err != nil {
		return err
	}
	var pause pause
	show := progress(side.Session, o.frames, stdout)
	side.After = func(events []match.Event) {
		frame, _ := side.Session.Confirmed()
		pause.note(frame, time.Now())
		show(events)
	}
	end, err := side.Run(ctx)
	fmt.Fprintln(stderr, side.Summary())
	if err != nil {
		return err
	}
	fmt.Fprintf(stdout, "the longest pause was %v\n", pause.longest.Round(time.Millisecond))
	printResult(stdout, side.Session.State(), nil)
	return play.Agreed(stdout, end)
}
