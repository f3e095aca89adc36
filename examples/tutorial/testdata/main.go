package main

import (
	"log"

	"github.com/framelock-go/framelock/match"
)

func main() {
	// Both players are at peer 0, this machine.
	if err := play(match.Config{Players: []match.Peer{0, 0}}, 0); err != nil {
		log.Fatal(err)
	}
}
