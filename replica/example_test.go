package replica_test

import (
	"fmt"
	"log"
	"time"

	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/p2p/simnet"
	"github.com/framelock-go/framelock/replica"
)

type (
	Corridor struct{ At [2]int32 } // the state: where each player is
	Walk     struct{ By int8 }     // the input
	Seen     struct{ At int32 }    // what a client knows of one player
)

var game = replica.Game[Corridor, Walk, Seen]{
	Game: match.Game[Corridor, Walk]{
		Name: "corridor/1",
		Init: func(c *Corridor, _ match.Setup) { c.At[1] = 150 },
		Step: func(c *Corridor, tick *match.Tick[Walk]) {
			for player, walk := range tick.Inputs {
				c.At[player] += int32(walk.By)
			}
		},
	},
	View: func(c *Corridor, viewer replica.Viewer, view *replica.View[Seen]) {
		for player, at := range c.At {
			if player == viewer.Player {
				view.Own(replica.ID(player), Seen{at})
			} else if gap := at - c.At[viewer.Player]; -50 < gap && gap < 50 {
				view.Add(replica.ID(player), Seen{at}, 1)
			}
		}
	},
	Move: func(own *Seen, walk Walk) { own.At += int32(walk.By) },
}

// A thin client walks past the host's own player, and knows of it only while it is near.
func Example() {
	network, err := simnet.New(1, simnet.Faults{Delay: 40 * time.Millisecond})
	if err != nil {
		log.Fatal(err)
	}
	const server, phone match.Peer = 0, 1
	host, err := replica.NewHost(game,
		match.Config{Players: []match.Peer{server, server}, Authority: match.AuthorityAt(server), Transport: network.Transport(server)},
		replica.HostConfig{Players: map[int]match.Peer{0: phone}})
	if err != nil {
		log.Fatal(err)
	}
	defer host.Close()
	client, err := replica.NewClient(game, replica.ClientConfig{Transport: network.Transport(phone), Host: server})
	if err != nil {
		log.Fatal(err)
	}
	defer client.Close()

	for range 300 {
		network.Advance(time.Second / 60)
		if _, err := host.Update(network.Now(), func(int, int64) Walk { return Walk{} }); err != nil {
			log.Fatal(err)
		}
		events, err := client.Update(network.Now(), func() Walk { return Walk{By: 1} })
		if err != nil {
			log.Fatal(err)
		}
		for _, event := range events {
			fmt.Println(event)
		}
	}
	fmt.Println("corrections:", client.Stats().Rollbacks)
	// Output:
	// started
	// thing 0 appeared
	// thing 1 appeared
	// thing 1 vanished
	// corrections: 0
}
