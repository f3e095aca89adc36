package lockstep_test

import (
	"fmt"
	"log"
	"time"

	"github.com/framelock-go/framelock/lockstep"
	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/p2p/simnet"
)

// Peer 1 lacks the map. It asks peer 0 for it, and the match starts once it is there.
func Example_messages() {
	const wantChannel, mapChannel = 0, 1
	network, _ := simnet.New(1, simnet.Faults{Delay: 30 * time.Millisecond})
	maps := [][]byte{make([]byte, 100_000), nil}
	var sessions []match.Session[int32, struct{}]
	for self := range match.Peer(2) {
		game := match.Game[int32, struct{}]{
			Init: func(*int32, match.Setup) { fmt.Println("loading a map of", len(maps[self]), "bytes") },
			Step: func(*int32, *match.Tick[struct{}]) {},
		}
		session, err := lockstep.New(game, match.Config{
			Transport: network.Transport(self),
			Players:   []match.Peer{0, 1},
			Messages:  true,
			Ready:     func() bool { return maps[self] != nil },
		})
		if err == nil && maps[self] == nil {
			err = session.SendMessage([]match.Peer{0}, wantChannel, nil)
		}
		if err != nil {
			log.Fatal(err)
		}
		sessions = append(sessions, session)
	}
	for range 200 {
		network.Advance(time.Second / 60)
		for self, session := range sessions {
			events, err := session.Update(network.Now(), nil)
			for _, event := range events {
				switch message, ok := event.(match.Message); {
				case ok && message.Channel == wantChannel:
					err = session.SendMessage([]match.Peer{message.From}, mapChannel, maps[self])
				case ok && message.Channel == mapChannel:
					maps[self] = message.Data
				}
			}
			if err != nil {
				log.Fatal(err)
			}
		}
	}
	// Output:
	// loading a map of 100000 bytes
	// loading a map of 100000 bytes
}
