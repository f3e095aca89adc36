package lockstep_test

import (
	"fmt"
	"log"
	"time"

	"github.com/framelock-go/framelock/lockstep"
	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/p2p/simnet"
)

type World struct {
	Paused bool
	Clock  int
}

type Pause struct{ On bool }
type Chat struct{ Text string }

var game = match.Game[World, struct{}]{
	Commands: []any{Pause{}, Chat{}},
	Step: func(w *World, t *match.Tick[struct{}]) {
		for _, command := range t.Commands {
			switch c := command.Value.(type) {
			case Pause:
				w.Paused = c.On
			case Chat:
				t.EmitConfirmed(fmt.Sprintf("player %d: %s", command.Player, c.Text))
			}
		}
		if !w.Paused {
			w.Clock++
		}
	},
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

// Pause and chat are commands. Frames go on during a pause, so chat and the unpause still arrive.
func Example() {
	network := must(simnet.New(1, simnet.Faults{Delay: 40 * time.Millisecond, Loss: 0.1}))
	players := []match.Peer{0, 1}
	ours := must(lockstep.New(game, match.Config{Transport: network.Transport(0), Players: players}))
	theirs := must(lockstep.New(game, match.Config{Transport: network.Transport(1), Players: players}))

	for _, command := range []any{Pause{On: true}, Chat{"back in a minute"}} {
		if err := theirs.Send(1, command); err != nil {
			log.Fatal(err)
		}
	}
	for range 120 {
		network.Advance(time.Second / 60)
		must(theirs.Update(network.Now(), nil))
		for _, event := range must(ours.Update(network.Now(), nil)) {
			if effect, ok := event.(match.Effect); ok {
				fmt.Println(effect.Value)
			}
		}
	}
	fmt.Printf("%+v\n", *ours.State())
	// Output:
	// player 1: back in a minute
	// {Paused:true Clock:0}
}
