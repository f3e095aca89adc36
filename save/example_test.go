package save_test

import (
	"fmt"
	"log"
	"os"
	"path/filepath"
	"time"

	"github.com/framelock-go/framelock/lockstep"
	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/save"
)

// The game as it was shipped.
type (
	OldWorld struct{ Units []OldUnit }
	OldUnit  struct {
		HP   int16
		Rank string
	}
	None = struct{}
)

var shipped = match.Game[OldWorld, None]{
	Name: "siege/1",
	Init: func(w *OldWorld, _ match.Setup) { w.Units = []OldUnit{{100, "knight"}, {100, "serf"}} },
	Step: func(w *OldWorld, _ *match.Tick[None]) { w.Units[0].HP-- },
}

// The game after a patch.
type (
	World struct{ Units []Unit }
	Unit  struct {
		Health int32 `snapshot:"was=HP"` // renamed and widened
		Shield int32 // new, so zero
		Rank   uint8 // was a string, which no name can settle
	}
)

func migrate(w *World, old match.Old) error {
	if old.Game() != "siege/1" {
		return nil
	}
	var units []struct{ Rank string }
	if err := old.Read("Units", &units); err != nil {
		return err
	}
	for i, unit := range units {
		w.Units[i].Rank = map[string]uint8{"serf": 1, "knight": 2}[unit.Rank]
	}
	return nil
}

var patched = match.Game[World, None]{Name: "siege/2", Step: func(*World, *match.Tick[None]) {}, Migrate: migrate}

func playAndSave(path string) error {
	session, err := lockstep.New(shipped, match.Config{Players: []match.Peer{0}, Settings: "the old keep"})
	if err != nil {
		return err
	}
	defer session.Close()
	for now := time.Now(); session.Frame() < 30 && err == nil; now = now.Add(time.Second / 60) {
		_, err = session.Update(now, nil)
	}
	if err != nil {
		return err
	}
	return save.WriteFile(path, session)
}

func resume(path string, config match.Config) (err error) {
	config.Resume, err = os.ReadFile(path)
	if err != nil {
		return err
	}
	session, err := lockstep.New(patched, config)
	if err != nil {
		return err // it says what is wrong with the file
	}
	defer session.Close()

	_, err = session.Update(time.Now(), nil)
	fmt.Printf("frame %d in %s: %+v\n", session.Frame(), session.Setup().Settings, session.State().Units)
	return err
}

func Example() {
	folder, err := os.MkdirTemp("", "saves")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(folder)
	path := filepath.Join(folder, "slot1.save")
	if err := playAndSave(path); err != nil {
		fmt.Println(err)
	}
	if err := resume(path, match.Config{Players: []match.Peer{0}}); err != nil {
		fmt.Println(err)
	}
	// Output: frame 30 in the old keep: [{Health:70 Shield:0 Rank:2} {Health:100 Shield:0 Rank:1}]
}
