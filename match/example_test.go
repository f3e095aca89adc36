package match_test

import (
	"fmt"

	"github.com/framelock-go/framelock/match"
)

type Heal struct{ Points int }

var game = match.Game[[2]int, bool]{
	Commands: []any{Heal{}},
	Init:     func(health *[2]int, _ match.Setup) { *health = [2]int{100, 100} },
	Step: func(health *[2]int, t *match.Tick[bool]) {
		for player, punches := range t.Inputs {
			if punches {
				health[1-player] -= 10
			}
			if !t.Present(player) {
				t.Finish()
			}
		}
		for _, command := range t.Commands {
			health[command.Player] += command.Value.(Heal).Points
		}
	},
}

// A test of the rules needs no session: it builds a Tick by hand.
func Example() {
	health := [2]int{100, 100}
	tick := match.Tick[bool]{Inputs: []bool{true, false}, Commands: []match.Command{{Player: 0, Value: Heal{5}}}}
	tick.SetAbsent(1)
	game.Step(&health, &tick)
	fmt.Println(health, tick.Finished())
	// Output: [105 90] true
}
