// Minimal is the smallest whole game: two players walk along a line for five seconds.
//
//	go run ./cmd/framelock serve    # where the peers meet
//	go run ./examples/minimal       # twice, in two more terminals
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"math/rand/v2"
	"time"

	"github.com/framelock-go/framelock/fixedpoint"
	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/p2p"
	"github.com/framelock-go/framelock/rollback"
)

type World struct{ X [2]fixedpoint.Fixed }
type Pad struct{ Left, Right bool }

const speed = fixedpoint.One / 10

var game = match.Game[World, Pad]{
	Name: "walk/1",
	Step: func(w *World, t *match.Tick[Pad]) {
		for player, pad := range t.Inputs {
			if pad.Left {
				w.X[player] -= speed
			}
			if pad.Right {
				w.X[player] += speed
			}
		}
		if t.Frame+1 == 300 {
			t.Finish()
		}
	},
}

// readPad stands in for a keyboard. Inputs need not be deterministic: only Step must.
func readPad(_ int, _ int64) Pad { return Pad{Left: rand.N(2) == 0, Right: rand.N(2) == 0} }

func play(ctx context.Context, url string) error {
	fmt.Println("waiting for the other player")
	room, err := p2p.Join(ctx, p2p.Config{URL: url, Room: "lobby", Size: 2})
	if err != nil {
		return err
	}
	defer room.Close()

	// Write lockstep.New here, and nothing else changes.
	session, err := rollback.New(game, match.Config{Transport: room, Players: room.Peers()})
	if err != nil {
		return err
	}
	defer session.Close()

	for now := range time.Tick(time.Second / 60) {
		events, err := session.Update(now, readPad)
		fmt.Printf("\rframe %3d: the players are at %6.2f ", session.Frame(), session.State().X)
		for _, event := range events {
			fmt.Printf("\n%v\n", event)
			if _, finished := event.(match.Finished); finished {
				return nil
			}
		}
		if err != nil { // after the events, since a Desync comes with its error
			return err
		}
	}
	return nil
}

func main() {
	url := flag.String("server", "ws://localhost:7350", "the signaling server")
	flag.Parse()
	if err := play(context.Background(), *url); err != nil {
		log.Fatal(err)
	}
}
