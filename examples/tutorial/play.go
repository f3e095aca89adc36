package main

import (
	"bufio"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"sync/atomic"
	"time"

	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/rollback"
)

// play runs one match, with the keyboard as player me.
func play(config match.Config, me int) error {
	session, err := rollback.New(game, config)
	if err != nil {
		return err
	}
	defer session.Close()

	var pressed atomic.Bool
	go func() {
		for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
			pressed.Store(true)
		}
	}()
	readPad := func(player int, _ int64) Pad {
		if player == me {
			return Pad{Pull: pressed.Swap(false)}
		}
		return Pad{Pull: rand.N(30) == 0} // any other player at this machine is a bot
	}

	for now := range time.Tick(time.Second / 60) {
		events, err := session.Update(now, readPad)
		draw(session.State(), me)
		for _, event := range events {
			switch event := event.(type) {
			case match.Finished:
				fmt.Printf("%s\n%v\n", result(session.State(), me), event)
				return nil
			case match.Left:
				fmt.Println("The other player has left.")
				return nil
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// draw shows the rope with this player's end on the left.
func draw(w *World, me int) {
	knot := max(-20, min(w.Knot.Round().Int(), 20))
	if me == 1 {
		knot = -knot
	}
	const clearScreen = "\x1b[H\x1b[J"
	fmt.Printf("%sPress Enter to pull!\nyou |%sO%s| them\n", clearScreen, strings.Repeat("-", 20+knot), strings.Repeat("-", 20-knot))
}

func result(w *World, me int) string {
	if (w.Knot < 0) == (me == 0) {
		return "You win."
	}
	return "You lose."
}
