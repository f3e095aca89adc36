package replay_test

import (
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"time"

	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/replay"
	"github.com/framelock-go/framelock/rollback"
)

type (
	World struct{ X int }
	Pad   struct{ Right bool }
)

var walk = match.Game[World, Pad]{
	Name: "walk/1",
	Step: func(w *World, t *match.Tick[Pad]) {
		if t.Inputs[0].Right {
			w.X++
		}
	},
}

func recordMatch(path string) (err error) {
	file, err := replay.Create(path)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }() // after the session, which writes the end

	session, err := rollback.New(walk, match.Config{Players: []match.Peer{0}, Record: file})
	if err != nil {
		return err
	}
	defer session.Close()

	for now := time.Now(); session.Frame() < 1000 && err == nil; now = now.Add(time.Second / 60) {
		_, err = session.Update(now, func(_ int, frame int64) Pad { return Pad{Right: frame >= 700} })
	}
	return err
}

func watch(path string) error {
	r, err := replay.Open(walk, path)
	if err != nil {
		return err
	}
	defer r.Close()

	if err := r.SeekTo(r.Info().Last - 2); err != nil {
		return err
	}
	for r.Frame() < r.Info().Last {
		tick, err := r.Step()
		if err != nil {
			return err
		}
		fmt.Printf("frame %d: %+v led to %+v\n", tick.Frame, tick.Inputs, *r.State())
	}
	return nil
}

func Example() {
	dir, err := os.MkdirTemp("", "replays")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "walk.replay")
	if err := errors.Join(recordMatch(path), watch(path)); err != nil {
		fmt.Println(err)
	}

	// Someone makes walking faster, and the old matches no longer play.
	faster := walk
	faster.Step = func(w *World, t *match.Tick[Pad]) { walk.Step(w, t); walk.Step(w, t) }
	r, err := replay.Open(faster, path)
	if err != nil {
		fmt.Println(err)
		return
	}
	defer r.Close()
	if diverged, ok := errors.AsType[*replay.DivergedError](r.Verify()); ok {
		fmt.Println(diverged)
	}
	// Output:
	// frame 998: [{Right:true}] led to {X:299}
	// frame 999: [{Right:true}] led to {X:300}
	// frame 701 differs from the recording: by frame 1000, X is 600 here and 300 in the file
}
