package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/framelock-go/framelock/examples/duel/fight"
	"github.com/framelock-go/framelock/examples/internal/loopback"
	"github.com/framelock-go/framelock/examples/internal/play"
	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/p2p"
	"github.com/framelock-go/framelock/replay"
)

type side = play.Side[fight.World, fight.Pad]

// playMatch plays both sides, or with -server or -lan one.
func playMatch(ctx context.Context, o *options, stdout, stderr io.Writer) (err error) {
	token, err := play.KeepToken("duel", o.seat)
	if err != nil {
		return err
	}
	rooms, leave, err := connect(ctx, o, token, stderr)
	if err != nil {
		return err
	}
	defer leave()
	if o.watch {
		if err := o.parse(playersTerms(rooms[0])); err != nil {
			return err
		}
	}

	config := match.Config{
		TickRate: o.rate, Seed: o.seed, Settings: fight.Settings(o.frames), InputDelay: play.Delay(o.delay),
		Token: token, HoldSeats: time.Hour,
		Admit: func(match.Peer, bool) bool { return true }, // whoever knows the room may watch
	}
	var recording *replay.Writer
	if o.record != "" {
		if recording, err = record(o.record, rooms[0].Late() && !o.watch, stderr); err != nil {
			return err
		}
		config.Record = recording
	}
	var end match.Finished
	sides, err := takeSides(o, config, rooms)
	if err == nil {
		end, err = runSides(ctx, sides, o.frames, stdout, stderr)
	}
	if recording != nil {
		err = errors.Join(err, recording.Close())
	}
	if err != nil {
		return err
	}
	return play.Agreed(stdout, end)
}

func connect(ctx context.Context, o *options, token string, stderr io.Writer) (rooms []*p2p.Room, leave func(), err error) {
	if o.server == "" && !o.lan {
		return loopback.Mesh(ctx, 2)
	}
	config := p2p.Config{Size: 2, Token: token, Profile: p2p.Profile{Settings: o.flags()}}
	if o.watch {
		config.Role = p2p.Watcher
	}
	if o.lan {
		room, leave, err := meetOnLAN(ctx, o.room, config, stderr)
		return []*p2p.Room{room}, leave, err
	}
	fmt.Fprintf(stderr, "joining room %q; it needs two players\n", o.room)
	config.URL, config.Room = o.server, o.room
	room, err := p2p.Join(ctx, config)
	if err != nil {
		return nil, nil, err
	}
	return []*p2p.Room{room}, func() { _ = room.Close() }, nil
}

// playersTerms returns what the players told the room, so that a watcher need not know their flags.
func playersTerms(room *p2p.Room) string {
	for _, member := range room.Members() {
		if member.Role == p2p.Player {
			return member.Profile.Settings
		}
	}
	return ""
}

// takeSides makes a session in each room. The first one records, and the last one has the bug.
func takeSides(o *options, config match.Config, rooms []*p2p.Room) (sides []side, err error) {
	for i, room := range rooms {
		game := fight.Game
		if o.desync > 0 && i == len(rooms)-1 {
			victim := int(room.Self()+1) % 2 // so that two processes with the same flags differ too
			game = fight.Sabotaged(victim, func(frame int64) bool { return frame == o.desync })
		}
		config.Players, config.Join = room.Peers(), room.Late()
		if o.watch {
			config.Watchers = []match.Peer{room.Self()}
		}
		if config.Transport, err = o.link.Over(room, o.seed); err != nil {
			return nil, err
		}
		session, err := play.New(o.mode, game, config)
		if err != nil {
			return nil, err
		}
		sides = append(sides, side{Name: fmt.Sprintf("peer %d", room.Self()), Session: session, Read: o.pads()})
		config.Record = nil
	}
	return sides, nil
}

// runSides plays the match, showing the first side's view of it, and then says how it went.
func runSides(ctx context.Context, sides []side, frames int64, stdout, stderr io.Writer) (match.Finished, error) {
	screen := newTerminal(stdout, frames)
	notes := make([]minutes, len(sides))
	for i := range sides {
		sides[i].After = func(events []match.Event) {
			notes[i].take(events)
			if i == 0 {
				screen.show(sides[0].Session, events)
			}
		}
	}
	end, err := play.Together(ctx, sides...)
	for i, side := range sides {
		if side.Session.Frame() >= 0 {
			fmt.Fprintln(stderr, side.Summary())
		}
		if desync := notes[i].desync; desync != nil {
			err = errors.Join(err, saveReport(side.Name, desync, stderr))
		}
	}
	if err != nil {
		return end, err
	}
	for _, left := range notes[0].absent {
		if left != nil {
			return end, fmt.Errorf("player %d left at frame %d and did not come back, so there is nobody to agree with", left.Player, left.Frame)
		}
	}
	return end, nil
}

// minutes are the events that matter once the match is over.
type minutes struct {
	desync *match.Desync
	absent [2]*match.Left
}

func (m *minutes) take(events []match.Event) {
	for _, event := range events {
		switch e := event.(type) {
		case match.Desync:
			m.desync = &e
		case match.Left:
			m.absent[e.Player] = &e
		case match.Joined:
			m.absent[e.Player] = nil
		}
	}
}
