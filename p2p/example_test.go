//go:build !js

package p2p_test

import (
	"context"
	"fmt"
	"log"
	"net/http/httptest"
	"sync"
	"time"

	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/p2p"
	"github.com/framelock-go/framelock/p2p/signaling"
	"github.com/framelock-go/framelock/rollback"
)

type World struct{ Steps int }

type Pad struct{ Forward bool }

var race = match.Game[World, Pad]{
	Name: "race/1",
	Step: func(w *World, t *match.Tick[Pad]) {
		for _, pad := range t.Inputs {
			if pad.Forward {
				w.Steps++
			}
		}
		if w.Steps >= 20 {
			t.Finish()
		}
	},
}

func readPad(int, int64) Pad { return Pad{Forward: true} }

// run plays one side to the end.
func run(room *p2p.Room, config match.Config) (match.Finished, error) {
	session, err := rollback.New(race, config)
	if err != nil {
		return match.Finished{}, err
	}
	defer session.Close()
	ticker := time.NewTicker(time.Second / 60)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
		case <-room.Readable(): // a hidden tab gets packets on time, and timers once a second
		}
		events, err := session.Update(time.Now(), readPad)
		if err != nil {
			return match.Finished{}, err
		}
		for _, event := range events {
			if finished, ok := event.(match.Finished); ok {
				return finished, nil
			}
		}
	}
}

// localServer stands in for `framelock serve`.
func localServer() (url string, stop func()) {
	server, err := signaling.NewServer(signaling.Config{})
	check(err)
	web := httptest.NewServer(server)
	return web.URL, func() {
		server.Close()
		web.Close()
	}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// Two peers meet in a room by its name, and play a match.
func Example() {
	url, stop := localServer()
	defer stop()
	ctx := context.Background()

	var peers sync.WaitGroup
	for range 2 {
		peers.Go(func() {
			room, err := p2p.Join(ctx, p2p.Config{URL: url, Room: "lobby", Size: 2})
			check(err)
			defer room.Close()
			finished, err := run(room, match.Config{Transport: room, Players: room.Peers()})
			check(err)
			fmt.Println("finished at frame", finished.Frame)
		})
	}
	peers.Wait()
	// Output:
	// finished at frame 10
	// finished at frame 10
}

// One peer makes a room and passes its code to a friend, who has two players on the couch. The
// lobby gives both the same Players and Settings.
func ExampleEnter() {
	url, stop := localServer()
	defer stop()
	ctx := context.Background()

	room, err := p2p.Enter(ctx, p2p.Config{URL: url, NewCode: true, Size: 2, Profile: p2p.Profile{Name: "host", Settings: "forest"}})
	check(err)
	defer room.Close()
	code := room.Code() // show it, to pass to a friend

	var friend sync.WaitGroup
	defer friend.Wait()
	friend.Go(func() {
		room, err := p2p.Enter(ctx, p2p.Config{URL: url, Code: code, Profile: p2p.Profile{Name: "friend", Seats: 2}})
		check(err)
		defer room.Close()
		lineup, err := room.Ready(ctx)
		check(err)
		_, err = run(room, match.Config{Transport: room, Players: lineup.Players, Settings: lineup.Settings})
		check(err)
	})

	lineup, err := room.Ready(ctx) // returns when every player has called it
	check(err)
	config := match.Config{
		Transport: room,
		Players:   lineup.Players,
		Settings:  lineup.Settings,
		Watchers:  lineup.Watchers,
		Authority: lineup.Authority,
	}
	finished, err := run(room, config)
	check(err)
	fmt.Println(lineup.Players, lineup.Settings, lineup.Profiles[1].Name, finished.Frame)
	// Output: [0 1 1] forest friend 7
}

// A player makes a public room, and another picks it from the list.
func ExampleList() {
	url, stop := localServer()
	defer stop()
	ctx := context.Background()

	host, err := p2p.Enter(ctx, p2p.Config{URL: url, NewCode: true, Size: 2, Public: p2p.Listing{Game: "race/1", Name: "Ann's race", Text: "forest"}})
	check(err)
	defer host.Close()

	page, err := p2p.List(ctx, p2p.Query{URL: url, Game: "race/1"})
	check(err)
	for _, room := range page.Rooms {
		fmt.Printf("%s (%s): %d of %d\n", room.Name, room.Text, room.Players, room.Capacity)
	}
	guest, err := p2p.Join(ctx, page.Rooms[0].Config())
	check(err)
	defer guest.Close()
	// Output: Ann's race (forest): 1 of 2
}
