// Tutorial is the tug of war that docs/tutorial.md builds.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"slices"

	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/p2p"
)

func main() {
	server := flag.String("server", "ws://localhost:7350", "where the players meet")
	code := flag.String("code", "", "your friend's room; without it, make a new one")
	flag.Parse()
	if err := playOnline(context.Background(), *server, *code); err != nil {
		log.Fatal(err)
	}
}

func playOnline(ctx context.Context, server, code string) error {
	room, err := p2p.Enter(ctx, p2p.Config{URL: server, Size: 2, Code: code, NewCode: code == ""})
	if err != nil {
		return err
	}
	defer room.Close()

	fmt.Println("Waiting in room", room.Code())
	if err := room.Wait(ctx); err != nil {
		return err
	}
	players := room.Peers()
	return play(match.Config{Transport: room, Players: players}, slices.Index(players, room.Self()))
}
