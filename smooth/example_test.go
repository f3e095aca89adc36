package smooth_test

import (
	"fmt"
	"log"
	"time"

	"github.com/framelock-go/framelock/fixedpoint"
	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/rollback"
	"github.com/framelock-go/framelock/smooth"
)

type world struct{ X fixedpoint.Fixed }

// A game at 20 frames a second, drawn at 80.
func Example() {
	game := match.Game[world, struct{}]{Name: "walk/1", Step: func(w *world, _ *match.Tick[struct{}]) { w.X += fixedpoint.One }}
	session, err := rollback.New(game, match.Config{Players: []match.Peer{0}, TickRate: 20})
	if err != nil {
		log.Fatal(err)
	}
	defer session.Close()

	var walker smooth.Follower[float64] // one for each thing drawn
	for now := time.Unix(0, 0); session.Frame() < 12; now = now.Add(time.Second / 80) {
		if _, err := session.Update(now, func(int, int64) struct{} { return struct{}{} }); err != nil {
			log.Fatal(err)
		}
		x := walker.Draw(now, smooth.Read(session, func(w *world) float64 { return w.X.Float64() }))
		if session.Frame() == 11 {
			fmt.Printf("simulated %v, drawn %.2f\n", session.State().X, x)
		}
	}
	// Output:
	// simulated 11, drawn 10.00
	// simulated 11, drawn 10.25
	// simulated 11, drawn 10.50
	// simulated 11, drawn 10.75
}

// A rollback moves a standing fighter by 40 pixels. The screen gets there in 200 ms.
func ExampleFollower() {
	var fighter smooth.Follower[float64]
	now := time.Unix(0, 0)
	fighter.Draw(now, smooth.Sample[float64]{Fraction: 1})
	for frame := int64(1); frame <= 5; frame++ {
		now = now.Add(50 * time.Millisecond)
		sample := smooth.Sample[float64]{Frame: frame, Previous: 40, Current: 40, Fraction: 1, Corrected: frame == 1}
		fmt.Printf("%.0f ", fighter.Draw(now, sample))
	}
	// Output: 0 10 20 30 40
}

// One goroutine steps, and another draws at its own rate however long a Step takes.
func ExampleHandoff() {
	game := match.Game[world, struct{}]{Name: "walk/1", Step: func(w *world, t *match.Tick[struct{}]) {
		w.X += fixedpoint.One
		if t.Frame == 4 {
			t.Finish()
		}
	}}
	session, err := rollback.New(game, match.Config{Players: []match.Peer{0}, TickRate: 20, MaxSteps: 1})
	if err != nil {
		log.Fatal(err)
	}

	type picture struct{ X float64 } // all that drawing needs of a state
	handoff := smooth.NewHandoff(func(p *picture, w *world) { p.X = w.X.Float64() })
	events := make(chan match.Event, 256)
	go func() { // from here on, only this goroutine uses the session
		defer close(events)
		defer session.Close()
		for range time.Tick(2 * time.Millisecond) {
			news, err := session.Update(time.Now(), nil)
			if err != nil {
				log.Fatal(err)
			}
			handoff.Put(time.Now(), session)
			for _, event := range news {
				events <- event
				if _, over := event.(match.Finished); over {
					return
				}
			}
		}
	}()

	var walker smooth.Follower[float64]
	draw := func(now time.Time) (x float64) { // for each refresh of the screen
		return walker.Draw(now, smooth.Read(handoff.Take(now), func(p *picture) float64 { return p.X }))
	}

	refresh := time.Tick(time.Second / 144)
	for playing := true; playing; {
		select {
		case <-refresh:
			draw(time.Now())
		case _, playing = <-events:
		}
	}
	fmt.Println("drawn at last:", draw(time.Now().Add(time.Hour)))
	// Output: drawn at last: 5
}
