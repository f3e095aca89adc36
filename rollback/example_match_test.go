package rollback_test

import (
	"fmt"
	"log"
	"time"

	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/p2p/simnet"
	"github.com/framelock-go/framelock/rollback"
)

type Race struct{ Metres [2]int }

var race = match.Game[Race, uint8]{
	Name: "race/1",
	Step: func(r *Race, t *match.Tick[uint8]) {
		for player, speed := range t.Inputs {
			r.Metres[player] += int(speed)
		}
		if t.Frame+1 == 600 {
			t.Finish()
		}
	},
}

func throttle(player int, frame int64) uint8 { return uint8(frame/10%3) + uint8(player) }

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

// run updates the sessions for some seconds of virtual time, and shows the first one's events.
func run(network *simnet.Network, seconds int, show func(match.Event), sessions ...match.Session[Race, uint8]) {
	for range seconds * 60 {
		network.Advance(time.Second / 60)
		for i, session := range sessions {
			for _, event := range must(session.Update(network.Now(), throttle)) {
				if i == 0 && show != nil {
					show(event)
				}
			}
		}
	}
}

// A match over a bad link, in virtual time.
func Example() {
	network := must(simnet.New(1, simnet.Faults{Delay: 75 * time.Millisecond, Loss: 0.1}))
	a := must(rollback.New(race, match.Config{Transport: network.Transport(0), Players: []match.Peer{0, 1}}))
	b := must(rollback.New(race, match.Config{Transport: network.Transport(1), Players: []match.Peer{0, 1}}))
	for range 12 * 60 {
		network.Advance(time.Second / 60)
		must(a.Update(network.Now(), throttle))
		must(b.Update(network.Now(), throttle))
	}
	fmt.Println(*a.State(), *b.State(), a.Stats().Rollbacks > 0)
	// Output: {[600 1200]} {[600 1200]} true
}

// Under an authority, a headless host holds every player to a speed limit.
func Example_authority() {
	game := race
	game.CheckInput = func(_ *Race, _ int, speed *uint8) match.Verdict {
		if *speed > 2 {
			*speed = 2
			return match.Amend("over the speed limit")
		}
		return match.Verdict{}
	}
	network := must(simnet.New(1, simnet.Faults{Delay: 30 * time.Millisecond}))
	at := func(peer match.Peer) match.Session[Race, uint8] {
		config := match.Config{Transport: network.Transport(peer), Players: []match.Peer{0, 1}, Authority: match.AuthorityAt(9)}
		return must(rollback.New(game, config))
	}
	speeder := at(1)
	run(network, 12, func(event match.Event) {
		if e, ok := event.(match.Overruled); ok && e.Frame == 20 {
			fmt.Println(e)
		}
	}, speeder, at(0), at(9))
	fmt.Println(*speeder.State())
	// Output:
	// frame 20: player 1's input was amended: over the speed limit
	// {[600 1000]}
}

// A player whose process has died takes its seat back with the same token.
func Example_rejoin() {
	network := must(simnet.New(1, simnet.Faults{Delay: 30 * time.Millisecond}))
	start := func(peer match.Peer, token string, again bool) match.Session[Race, uint8] {
		return must(rollback.New(race, match.Config{
			Transport: network.Transport(peer),
			Players:   []match.Peer{0, 1},
			HoldSeats: 5 * time.Minute, // equal at every peer
			Token:     token,           // this peer's secret, kept where it survives a crash
			Join:      again,
		}))
	}
	stays := start(0, "first secret", false)
	run(network, 3, nil, stays, start(1, "second secret", false))
	run(network, 10, func(event match.Event) {
		switch e := event.(type) {
		case match.Left:
			fmt.Println("player", e.Player, "left")
		case match.Joined:
			fmt.Println("player", e.Player, "is back")
		}
	}, stays, start(1, "second secret", true))
	// Output:
	// player 1 left
	// player 1 is back
}

// A player whose network is away for longer than the timeout is back in the same session.
func Example_reconnect() {
	network := must(simnet.New(1, simnet.Faults{Delay: 30 * time.Millisecond}))
	start := func(peer match.Peer) match.Session[Race, uint8] {
		return must(rollback.New(race, match.Config{
			Transport: network.Transport(peer),
			Players:   []match.Peer{0, 1},
			Timeout:   2 * time.Second, // then the others play on without it
			HoldSeats: 5 * time.Minute,
			Reconnect: 5 * time.Minute,
		}))
	}
	session, other := start(1), start(0)
	show := func(event match.Event) {
		switch e := event.(type) {
		case match.Reconnecting:
			fmt.Println("reconnecting:", e.Remaining.Round(time.Second), "left")
		case match.Reconnected:
			fmt.Println("reconnected")
		case match.Left:
			fmt.Println("player", e.Player, session.WhyLeft(e.Player).Reason)
		case match.Joined:
			fmt.Println("player", e.Player, "is back")
		}
	}
	run(network, 1, show, session, other)
	network.Partition(1)
	run(network, 3, show, session, other)
	network.Heal()
	run(network, 2, show, session, other)
	// Output:
	// reconnecting: 5m0s left
	// reconnecting: 4m59s left
	// reconnected
	// player 1 timed out
	// player 1 is back
}
