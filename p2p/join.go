package p2p

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/framelock-go/framelock/p2p/internal/protocol"
)

// Join enters a room and returns once Size peers are connected: it is [Enter] and [Room.Wait].
// The context bounds the call, and not the room's life.
func Join(ctx context.Context, config Config) (*Room, error) {
	if config.NewCode && config.Size > 1 {
		return nil, errors.New("p2p: nobody could learn a NewCode while Join waits; call Enter, show Room.Code, then call Room.Wait")
	}
	room, err := Enter(ctx, config)
	if err != nil {
		return nil, err
	}
	if err := room.Wait(ctx); err != nil {
		_ = room.Close()
		return nil, err
	}
	return room, nil
}

// Enter returns as soon as the server has admitted this peer, so that a game can show the room's
// code and who has arrived. Call [Room.Wait] or [Room.Ready] before starting a match.
func Enter(ctx context.Context, config Config) (*Room, error) {
	hello, err := config.prepare()
	if err != nil {
		return nil, fmt.Errorf("p2p: %w", err)
	}
	port, err := openPort(config)
	if err != nil {
		return nil, fmt.Errorf("p2p: %w", err)
	}
	r := newRoom(config, hello, port)
	if err := r.client.connect(ctx); err != nil {
		_ = r.Close()
		return nil, fmt.Errorf("p2p: %w", err)
	}
	config.Logger.Debug("p2p: entered", "self", r.Self())
	r.running.Go(r.reviewRegularly)
	if config.RelayOnly && !hasRelay(r.client.iceServers()) {
		_ = r.Close()
		return nil, fmt.Errorf("p2p: %w: RelayOnly is set, and no relay is configured", ErrNoPath)
	}
	return r, nil
}

// Wait returns once the first Size peers have arrived and this peer has its links: to all of them
// in a mesh, to the hub in a star, and to one source for a watcher. A peer that comes after the
// start waits only for those who are still there. An error says how far it got.
func (r *Room) Wait(ctx context.Context) error {
	return r.await(ctx, func() (bool, error) {
		if r.arrival.joined {
			return true, nil
		}
		return false, r.waitError(time.Now())
	})
}

// await returns when done, which is called under the lock after each change, says so.
func (r *Room) await(ctx context.Context, done func() (bool, error)) error {
	for {
		r.mu.Lock()
		finished, err := done()
		if r.err != nil {
			finished, err = false, r.err
		} else if !finished && err == nil && ctx.Err() != nil {
			err = fmt.Errorf("%w: %s", ctx.Err(), r.progress())
		}
		next := r.nextReview
		r.mu.Unlock()
		if err != nil {
			return fmt.Errorf("p2p: %w", err)
		}
		if finished {
			return nil
		}
		select {
		case <-next:
		case <-ctx.Done():
		}
	}
}

// waitError returns why Wait should give up, or nil.
func (r *Room) waitError(now time.Time) error {
	if err := r.client.outage(now, r.config.ConnectTimeout); err != nil {
		return fmt.Errorf("lost the signaling server while waiting (%s): %w", r.progress(), err)
	}
	if r.arrival.completed.IsZero() {
		return nil
	}
	for _, peer := range r.arrival.missing(r.topology()) {
		if r.view.Member(peer).Presence == protocol.Left {
			return fmt.Errorf("%w to peer %d: it left before a link was made", ErrNoPath, peer)
		}
	}
	if now.Sub(r.arrival.completed) > r.config.ConnectTimeout {
		return fmt.Errorf("%w after %v: %s", ErrNoPath, r.config.ConnectTimeout, r.progress())
	}
	return nil
}

// progress says how far this peer has got, for an error.
func (r *Room) progress() string {
	arrived, missing := r.view.Count(r.view.First), r.arrival.missing(r.topology())
	switch {
	case r.arrival.joined:
		return "not every player is ready"
	case !r.view.Started && arrived < r.view.Size:
		return fmt.Sprintf("%d of %d peers have arrived", arrived, r.view.Size)
	case !r.view.Complete():
		return "the players have arrived, and the hub has not"
	case len(missing) > 0 && r.links.get(missing[0]) != nil:
		return fmt.Sprintf("peer %d has arrived, but %s", missing[0], r.links.get(missing[0]).obstacle())
	case !r.view.Started:
		return "the players have arrived, and are not yet connected to each other"
	}
	return "the peers that this one must connect to have left"
}
