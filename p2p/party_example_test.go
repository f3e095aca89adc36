//go:build !js

package p2p_test

import (
	"fmt"
	"sync"
	"time"

	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/p2p"
	"github.com/framelock-go/framelock/rollback"
)

// playTwice is a game's loop, which plays a match and a rematch.
func playTwice(url, token string) {
	party := p2p.NewParty(p2p.Config{URL: url, Room: "evening", Size: 2, Capacity: 16, Token: token}, 2)
	defer party.Close()
	party.SetReady(true)

	var session match.Session[World, Pad]
	played := 0
	for now := range time.Tick(time.Second / 60) {
		status, err := party.Update()
		check(err)
		if status.Start != nil {
			if session != nil {
				check(session.Close()) // a watcher may still be in the last match
			}
			session, err = rollback.New(race, *status.Start)
			check(err)
		}
		if session == nil || !finishes(session, now) {
			continue
		}
		check(session.Close())
		session = nil
		party.Done()
		party.SetReady(true) // for a rematch

		played++
		if played == 2 {
			fmt.Println("played twice")
			return
		}
	}
}

// finishes updates a session, and reports whether its match is over.
func finishes(session match.Session[World, Pad], now time.Time) bool {
	events, err := session.Update(now, readPad)
	check(err)
	for _, event := range events {
		if _, ok := event.(match.Finished); ok {
			return true
		}
	}
	return false
}

// Two peers play a match and a rematch, from loops that never wait.
func ExampleParty() {
	url, stop := localServer()
	defer stop()

	var peers sync.WaitGroup
	for _, token := range []string{"ann's secret", "bo's secret"} {
		peers.Go(func() { playTwice(url, token) })
	}
	peers.Wait()
	// Output:
	// played twice
	// played twice
}
