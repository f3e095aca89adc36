package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/framelock-go/framelock/examples/internal/play"
	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/p2p"
	"github.com/framelock-go/framelock/replica"
)

// runThin plays the race with each bot as a thin client. The last room is the host's.
func runThin(ctx context.Context, o *options, rooms []*p2p.Room, stdout io.Writer) error {
	hub := rooms[o.players]
	host, err := newThinHost(o, hub)
	if err != nil {
		return err
	}
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	bots := make([]thinBot, o.players)
	var running sync.WaitGroup
	for i, room := range rooms[:o.players] {
		running.Go(func() {
			if err := bots[i].run(ctx, o, room, hub.Self()); err != nil {
				fail(fmt.Errorf("player %d: %w", i, err))
			}
		})
	}
	side := play.Side[arena, stick]{Name: "the host", Session: host, After: progress(host, o.frames, stdout)}
	end, err := side.Run(ctx)
	if err != nil {
		fail(err)
	}
	tooLate := time.AfterFunc(2*time.Second+o.link.Lag, func() {
		fail(errors.New("the match was over before every client had come: a host does not wait for thin clients, so give it more -frames"))
	})
	defer tooLate.Stop()
	running.Wait()
	if err := context.Cause(ctx); err != nil {
		return err
	}

	state := host.State()
	fmt.Fprintf(stdout, "finished on frame %d\n", end.Frame)
	for player, b := range bots {
		if len(b.told) > 0 {
			fmt.Fprintln(stdout, b.told[0])
		}
		fmt.Fprintf(stdout, "player %d: %d coins, sees %d of %d things, corrected %d times, %.0f bytes a second\n",
			player, state.Runners[player].Score, b.inView, len(state.Runners)+len(state.Coins), b.stats.Rollbacks,
			float64(b.stats.BytesReceived)/b.played.Seconds())
	}
	return nil
}

func newThinHost(o *options, hub *p2p.Room) (*replica.Host[arena, stick, sighting], error) {
	transport, err := o.link.Over(hub, o.seed)
	if err != nil {
		return nil, err
	}
	self := hub.Self()
	config := match.Config{
		Players:   slices.Repeat([]match.Peer{self}, o.players),
		Authority: match.AuthorityAt(self), Transport: transport, TickRate: o.rate, Seed: o.seed,
	}
	thin := replica.HostConfig{Players: map[int]match.Peer{}}
	for player, peer := range hub.Peers() {
		thin.Players[player] = peer
	}
	return replica.NewHost(newThinGame(o.frames), config, thin)
}

// thinBot is how the match went for one client.
type thinBot struct {
	told   refusals
	inView int
	stats  match.Stats
	played time.Duration
}

func (b *thinBot) run(ctx context.Context, o *options, room *p2p.Room, host match.Peer) error {
	transport, err := o.link.Over(room, o.seed)
	if err != nil {
		return err
	}
	client, err := replica.NewClient(newThinGame(o.frames), replica.ClientConfig{Transport: transport, Host: host})
	if err != nil {
		return err
	}
	defer client.Close()
	read := func() stick { return foggedBot(client) }
	began, ticker := time.Now(), time.NewTicker(4*time.Millisecond)
	defer ticker.Stop()
	for ; ctx.Err() == nil; <-ticker.C {
		events, err := client.Update(time.Now(), read)
		if err != nil {
			return err
		}
		b.told.hear(events)
		if slices.ContainsFunc(events, isFinish) {
			b.stats, b.played = client.Stats(), time.Since(began)
			for range client.Things() {
				b.inView++
			}
			return nil
		}
	}
	return context.Cause(ctx)
}

func isFinish(event match.Event) bool {
	_, finished := event.(match.Finished)
	return finished
}
