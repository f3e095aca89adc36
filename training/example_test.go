package training_test

import (
	"fmt"
	"time"

	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/replay"
	"github.com/framelock-go/framelock/rollback"
	"github.com/framelock-go/framelock/training"
)

type World struct{ X int }

var walk = match.Game[World, struct{}]{Step: func(w *World, _ *match.Tick[struct{}]) { w.X++ }}

func practise(session match.Session[World, struct{}], play func(updates int)) error {
	controls, err := training.Of(session)
	if err != nil {
		return err
	}
	mark, err := controls.Mark()
	if err != nil {
		return err
	}
	play(100) // the game's own loop, which calls Update
	if err := controls.GoTo(mark); err != nil {
		return err
	}
	controls.Step() // pauses, and lets one frame through
	play(100)
	return nil
}

func showAgain(session match.Session[World, struct{}], draw func(*World)) error {
	again, err := replay.Recent(walk, session, 50*time.Millisecond)
	if err != nil {
		return err
	}
	for again.Frame() < again.Info().Last { // in a game, one turn for each picture
		if _, err := again.Step(); err != nil {
			return err
		}
		draw(again.State())
	}
	return nil
}

func Example() {
	session, err := rollback.New(walk, match.Config{Players: []match.Peer{0}, KeepLast: 5 * time.Second})
	if err != nil {
		fmt.Println(err)
		return
	}
	defer session.Close()
	now := time.Now()
	play := func(updates int) {
		for range updates {
			now = now.Add(time.Second / 60)
			_, _ = session.Update(now, nil) // an error would come again from the controls
		}
		fmt.Println("at", session.State().X)
	}
	play(21)
	if err := showAgain(session, func(w *World) { fmt.Println("again", w.X) }); err != nil {
		fmt.Println(err)
	}
	if err := practise(session, play); err != nil {
		fmt.Println(err)
	}
	// Output:
	// at 20
	// again 18
	// again 19
	// again 20
	// at 120
	// at 21
}
