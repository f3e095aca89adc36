// Command golden prints one hash of a long run through the whole number kit, a duel and a skirmish.
// It must be the one in hash.txt on every processor. It is a program, and not a test, because it
// then needs far less compiling for each target.
package main

import (
	"fmt"
	"io"
	"log"

	"lukechampine.com/blake3"

	"github.com/framelock-go/framelock/examples/duel/fight"
	"github.com/framelock-go/framelock/examples/skirmish/battle"
	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/snapshot"
)

func main() { fmt.Println(hash()) }

func hash() string {
	h := blake3.New(32, nil)
	kit(h)
	record(h, fight.Play(3000, fight.Bots(1)))
	record(h, skirmish())
	return fmt.Sprintf("%x", h.Sum(nil))
}

// record adds a value's hash as a session would work it out, so the codec is held to account too.
func record[S any](w io.Writer, value *S) {
	codec, err := snapshot.NewCodec[S]()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Fprintln(w, codec.Hash(value))
}

func skirmish() *battle.World {
	const players, seed = 3, 1
	var w battle.World
	battle.Game.Init(&w, match.Setup{Players: players, Seed: seed, Settings: battle.Settings(150, 0)})
	for frame := range int64(400) {
		tick := match.Tick[battle.Input]{Frame: frame, Inputs: make([]battle.Input, players)}
		for player := range players {
			for _, order := range battle.BotOrders(&w, seed, player, frame) {
				tick.Commands = append(tick.Commands, match.Command{Player: player, Value: order})
			}
		}
		battle.Game.Step(&w, &tick)
	}
	return &w
}
