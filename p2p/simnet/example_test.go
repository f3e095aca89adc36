package simnet_test

import (
	"fmt"
	"log"
	"time"

	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/p2p/simnet"
	"github.com/framelock-go/framelock/rollback"
)

type score struct{ Points [2]int64 }

var game = match.Game[score, uint8]{
	Name: "count/1",
	Step: func(s *score, t *match.Tick[uint8]) {
		for player, input := range t.Inputs {
			s.Points[player] += int64(input)
		}
		if t.Frame+1 == 3600 {
			t.Finish()
		}
	},
}

func readPad(player int, frame int64) uint8 { return uint8(frame%2) * uint8(player+1) }

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// A minute's match over a bad link takes a few milliseconds. A desync would be an error from Update.
func Example() {
	network, err := simnet.New(1, simnet.Faults{Delay: 80 * time.Millisecond, Jitter: 20 * time.Millisecond, Loss: 0.1})
	check(err)
	a, err := rollback.New(game, match.Config{Transport: network.Transport(0), Players: []match.Peer{0, 1}})
	check(err)
	b, err := rollback.New(game, match.Config{Transport: network.Transport(1), Players: []match.Peer{0, 1}})
	check(err)
	for ; a.Stats().Agreed < 3600 || b.Stats().Agreed < 3600; network.Advance(time.Second / 60) {
		_, err = a.Update(network.Now(), readPad)
		check(err)
		_, err = b.Update(network.Now(), readPad)
		check(err)
	}
	fmt.Println(a.State().Points, b.State().Points)
	// Output: [1800 3600] [1800 3600]
}
