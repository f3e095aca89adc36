// Package trial plays the rig's game over a real room in real time. It is the one player of p2p's
// tests, in their own process, in others and in a browser.
package trial

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/framelock-go/framelock/internal/testkit/rig"
	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/p2p"
	"github.com/framelock-go/framelock/rollback"
)

// Session is a match of the rig's game.
type Session = match.Session[rig.World, rig.Pad]

// Player is one side of a match.
type Player struct {
	Room   *p2p.Room
	Rules  rig.Rules
	Config match.Config // Transport, Join and the lineup come from the room

	// Wake paces the loop; nil means a ticker at 60 Hz. The loop also wakes for each packet.
	Wake <-chan time.Time

	After func(Session, []match.Event) // optional; runs after each Update
}

// Play returns when the match has finished or failed.
func (p Player) Play(ctx context.Context) (match.Finished, error) {
	p.Config.Transport, p.Config.Players, p.Config.Join = p.Room, p.Room.Peers(), p.Room.Late()
	p.Config.Admit = func(match.Peer, bool) bool { return true }
	if slices.Contains(p.Room.Watchers(), p.Room.Self()) {
		p.Config.Watchers = []match.Peer{p.Room.Self()}
	}
	if hub, ok := p.Room.Hub(); ok {
		p.Config.Authority = match.AuthorityAt(hub)
	}
	if lineup, ok := p.Room.Lineup(); ok {
		p.Config.Players, p.Config.Authority, p.Config.Successors = lineup.Players, lineup.Authority, lineup.Successors
	}
	session, err := rollback.New(p.Rules.Game(), p.Config)
	if err != nil {
		return match.Finished{}, err
	}
	defer session.Close()
	if p.Wake == nil {
		p.Wake = time.Tick(time.Second / 60)
	}
	for {
		events, err := session.Update(time.Now(), func(player int, frame int64) rig.Pad { return rig.PadAt(1, player, frame) })
		if p.After != nil {
			p.After(session, events)
		}
		if err != nil {
			return match.Finished{}, err
		}
		for _, event := range events {
			if finished, ok := event.(match.Finished); ok {
				return finished, nil
			}
		}
		select {
		case <-p.Wake:
		case <-p.Room.Readable():
		case <-ctx.Done():
			return match.Finished{}, fmt.Errorf("at frame %d: %w", session.Frame(), ctx.Err())
		}
	}
}
