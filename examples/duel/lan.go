package main

import (
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/framelock-go/framelock/p2p"
	"github.com/framelock-go/framelock/p2p/lan"
)

const lanGame = "framelock-duel/1"

// meetOnLAN joins the room of that name on the local network, or else hosts it.
func meetOnLAN(ctx context.Context, name string, config p2p.Config, stderr io.Writer) (room *p2p.Room, leave func(), err error) {
	fmt.Fprintf(stderr, "looking for room %q on the local network\n", name)
	watching := config.Role == p2p.Watcher
	var found *p2p.PublicRoom
	for found == nil {
		found, err = findRoom(ctx, name, func(r p2p.PublicRoom) bool { return watching || !r.Full })
		if err != nil {
			return nil, nil, err
		}
		if found != nil || watching {
			continue
		}
		fmt.Fprintln(stderr, "hosting it; run the same command on another machine")
		var hosted *lan.Room
		hosted, found, err = host(ctx, name, config)
		if err != nil {
			return nil, nil, err
		}
		if hosted != nil {
			return hosted.Room, func() { _ = hosted.Close() }, nil
		}
	}
	fmt.Fprintf(stderr, "joining it at %s\n", found.URL)
	config.URL, config.Code = found.URL, found.Code
	if room, err = p2p.Join(ctx, config); err != nil {
		return nil, nil, err
	}
	return room, func() { _ = room.Close() }, nil
}

// host returns its room once a guest is connected. Two sides that start together both host, so it
// goes on looking, and returns the other's room instead if that has the lower code.
func host(ctx context.Context, name string, config p2p.Config) (hosted *lan.Room, other *p2p.PublicRoom, err error) {
	config.Public = p2p.Listing{Game: lanGame, Name: name}
	room, err := lan.Host(ctx, config)
	if err != nil {
		return nil, nil, err
	}
	hasGuest := func() bool {
		return slices.ContainsFunc(room.Members(), func(m p2p.Member) bool { return m.Role == p2p.Player && m.Peer != room.Self() })
	}
	for err == nil && other == nil && !hasGuest() {
		other, err = findRoom(ctx, name, func(r p2p.PublicRoom) bool { return !r.Full && r.Code < room.Code() })
	}
	if err == nil && hasGuest() {
		if err = room.Wait(ctx); err == nil {
			return room, nil, nil
		}
	}
	_ = room.Close()
	return nil, other, err
}

// findRoom returns nil if no room of that name suits.
func findRoom(ctx context.Context, name string, suits func(p2p.PublicRoom) bool) (*p2p.PublicRoom, error) {
	rooms, err := lan.List(ctx, lanGame)
	for _, room := range rooms {
		if room.Name == name && suits(room) {
			return &room, nil
		}
	}
	return nil, err
}
