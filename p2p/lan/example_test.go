package lan_test

import (
	"context"
	"fmt"
	"log"

	"github.com/framelock-go/framelock/p2p"
	"github.com/framelock-go/framelock/p2p/lan"
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func ExampleHost() {
	ctx := context.Background()
	room, err := lan.Host(ctx, p2p.Config{Size: 2, Public: p2p.Listing{Game: "duel/1", Name: "Ann's game"}})
	check(err)
	defer room.Close()
	check(room.Wait(ctx)) // then play, with room as the Transport
}

func ExampleList() {
	ctx := context.Background()
	nearby, err := lan.List(ctx, "duel/1")
	check(err)
	if len(nearby) == 0 {
		fmt.Println("nobody is hosting")
		return
	}
	room, err := p2p.Join(ctx, nearby[0].Config())
	check(err)
	defer room.Close()
}
