// Command golden prints the hashes of long runs through each part of the kit, a duel and a skirmish.
// They must be those in hash.txt on every processor. It is a program, and not a test, because it
// then needs far less compiling for each target.
package main

import (
	"fmt"
	"log"
	"strings"

	"github.com/framelock-go/framelock/examples/duel/fight"
	"github.com/framelock-go/framelock/examples/skirmish/battle"
	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/snapshot"
)

func main() { fmt.Print(hashes()) }

func hashes() string {
	var lines strings.Builder
	fmt.Fprintln(&lines, "numbers", kit())
	fmt.Fprintln(&lines, "shapes", shapes())
	fmt.Fprintln(&lines, "mover", movers())
	fmt.Fprintln(&lines, "nav", ways())
	fmt.Fprintln(&lines, "duel", hashOf(fight.Play(3000, fight.Bots(1))))
	fmt.Fprintln(&lines, "skirmish", hashOf(skirmish()))
	return lines.String()
}

// hashOf returns a value's hash as a session would work it out, so the codec is held to account too.
func hashOf[S any](value *S) snapshot.Hash {
	codec, err := snapshot.NewCodec[S]()
	if err != nil {
		log.Fatal(err)
	}
	return codec.Hash(value)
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
