//go:build js

package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/framelock-go/framelock/examples/internal/bridge"
	"github.com/framelock-go/framelock/examples/skirmish/battle"
	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/p2p"
)

// wishes are the page's controls for the next battle.
type wishes struct {
	Name          string
	Armies, Units int
}

const wishesFormat = "%d armies, %d units"

// lobby is a room in which people gather between battles. The zero value is in none.
type lobby struct {
	room   *p2p.Room
	ctx    context.Context // ends when this player leaves
	cancel context.CancelFunc
}

func (l *lobby) enter(name string) (bridge.None, error) {
	l.leave()
	ctx, cancel := context.WithCancel(context.Background())
	l.ctx, l.cancel = ctx, cancel
	room, err := p2p.Enter(ctx, p2p.Config{
		URL: bridge.SignalingURL(), Room: name, Size: battle.MinPlayers, Capacity: battle.MaxPlayers, ConnectTimeout: bridge.ConnectTimeout,
	})
	if err != nil {
		return bridge.None{}, err
	}
	if ctx.Err() != nil {
		return bridge.None{}, errors.Join(ctx.Err(), room.Close())
	}
	l.room = room
	return bridge.None{}, nil
}

func (l *lobby) share(w wishes) (bridge.None, error) {
	if l.room == nil {
		return bridge.None{}, nil
	}
	return bridge.None{}, l.room.Share(p2p.Profile{Name: w.Name, Settings: fmt.Sprintf(wishesFormat, w.Armies, w.Units)})
}

type member struct {
	Name, Settings string
	Ready, Self    bool
}

func (l *lobby) members(bridge.None) ([]member, error) {
	all := []member{}
	if l.room != nil {
		for _, m := range l.room.Members() {
			all = append(all, member{m.Profile.Name, m.Profile.Settings, m.Ready, m.Peer == l.room.Self()})
		}
	}
	return all, nil
}

// ready waits until everyone in the room is. It returns who plays, and the first one's wishes under
// this player's name.
func (l *lobby) ready(own wishes) (people []match.Peer, agreed wishes, err error) {
	ctx, room := l.ctx, l.room
	if room == nil {
		return nil, own, p2p.ErrClosed
	}
	lineup, err := room.Ready(ctx)
	if err := errors.Join(err, ctx.Err()); err != nil {
		return nil, own, err
	}
	if len(lineup.Players) > battle.MaxPlayers {
		return nil, own, fmt.Errorf("the room has %d players, and the field holds %d", len(lineup.Players), battle.MaxPlayers)
	}
	if _, err := fmt.Sscanf(lineup.Settings, wishesFormat, &own.Armies, &own.Units); err != nil {
		return nil, own, fmt.Errorf("the first player asks for %q, which is no skirmish", lineup.Settings)
	}
	return lineup.Players, own, nil
}

func (l *lobby) leave() {
	if l.cancel != nil {
		l.cancel()
	}
	if l.room != nil {
		go l.room.Close() // it waits for the browser, which waits for this call to return
	}
	*l = lobby{}
}
