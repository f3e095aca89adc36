package main

import (
	"math/rand"
	"time"

	_ "game/bad"
	"game/rules"
	"game/tables"
)

func main() {
	tables.Give(inMapOrder())
	tables.Exported[0] = rand.Int() // want global randomness
	tables.Unread = time.Now().Second()
	rules.NewGame(func(n *int) { *n = rand.Int() }) // want global randomness
}

func inMapOrder() (names []string) {
	for name := range map[string]int{} { // want ranging over a map
		names = append(names, name)
	}
	return names
}
