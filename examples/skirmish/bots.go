package main

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/framelock-go/framelock/examples/internal/loopback"
	"github.com/framelock-go/framelock/examples/internal/play"
	"github.com/framelock-go/framelock/examples/skirmish/battle"
	"github.com/framelock-go/framelock/lockstep"
	"github.com/framelock-go/framelock/match"
)

// playBots plays every side of a match in this process, and reports it as the first side sees it.
func playBots(ctx context.Context, o *options, stdout, stderr io.Writer) error {
	resume, err := loadSave(o)
	if err != nil {
		return err
	}
	rooms, leave, err := loopback.Mesh(ctx, o.players)
	if err != nil {
		return err
	}
	defer leave()

	sides := make([]play.Side[battle.World, battle.Input], len(rooms))
	for i, room := range rooms {
		config := match.Config{Players: room.Peers(), TickRate: o.rate, Seed: o.seed, Settings: battle.Settings(o.units, o.frames)}
		if i == 0 {
			config.Resume = resume // the others are sent it
		}
		if config.Transport, err = o.link.Over(room, o.seed); err != nil {
			return err
		}
		session, err := lockstep.New(battle.Game, config)
		if err != nil {
			return err
		}
		sides[i].Name, sides[i].Session = fmt.Sprint("peer ", room.Self()), session
		sides[i].Read = battle.Bots(session, o.seed, battle.Nobody)
	}
	fmt.Fprintf(stdout, "%d peers, %d units, %d frames at %d a second\n", o.players, o.units, o.frames, o.rate)
	news := bulletin{out: stdout, frames: o.frames}
	half := halftime{out: stdout, path: o.save, at: o.frames / 2}
	sides[0].After = func(events []match.Event) {
		news.report(sides[0].Session, events)
		half.check(sides[0].Session)
	}

	end, err := play.Together(ctx, sides...)
	for _, side := range sides {
		fmt.Fprintln(stderr, side.Summary())
	}
	if err := errors.Join(err, half.err); err != nil {
		return err
	}
	return play.Agreed(stdout, end)
}

// bulletin prints a line for each tenth of a match, and for anything that befalls a peer.
type bulletin struct {
	out           io.Writer
	frames, tenth int64
}

func (b *bulletin) report(session match.Session[battle.World, battle.Input], events []match.Event) {
	for _, event := range events {
		switch event.(type) {
		case match.Quiet, match.Back, match.Left, match.Desync:
			fmt.Fprintln(b.out, event)
		}
	}
	frame, world := session.Confirmed()
	if frame*10/b.frames <= b.tenth {
		return
	}
	b.tenth = frame * 10 / b.frames
	fallen, holder := 0, "nobody"
	for _, army := range world.Armies {
		fallen += army.Kills
	}
	if world.Holder != battle.Nobody {
		holder = world.Armies[world.Holder].Name
	}
	fmt.Fprintf(b.out, "frame %d of %d: %d units stand, %d have fallen, %s holds the hill\n", frame, b.frames, world.Units.Len(), fallen, holder)
}
