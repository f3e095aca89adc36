package main

import (
	"math/rand"

	_ "game/bad"
	"game/rules"
)

func main() {
	rules.NewGame(func(n *int) { *n = rand.Int() }) // want global randomness
}
