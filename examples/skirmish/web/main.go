//go:build js

// Web is the Go half of the skirmish's page: "skirmish -web" builds and serves it. The page's
// scripts read the mouse and paint; everything about the match and the network is here.
package main

import (
	"github.com/framelock-go/framelock/examples/internal/bridge"
	"github.com/framelock-go/framelock/examples/internal/online"
	"github.com/framelock-go/framelock/examples/skirmish/battle"
)

func main() {
	var s seat
	room := online.Room[battle.World, battle.Input]{MaxPlayers: battle.MaxPlayers, Match: &s.Match, Begin: s.meet}
	room.Offer(func() {
		s.Close()
		room.Leave()
	})
	bridge.Act("local", s.playLocally)
	bridge.Func("update", func(bridge.None) (report, error) { return s.update(room.Update()), nil })
	bridge.Bytes("sprites", s.sprites)
	bridge.Func("point", s.point)
	bridge.Act("select", func(c battle.Select) error { return s.send(c) })
	bridge.Act("pause", func(c battle.Pause) error { return s.send(c) })
	bridge.Act("chat", func(c battle.Chat) error { return s.send(c) })
	bridge.Act("resign", func(c battle.Resign) error { return s.send(c) })
	bridge.Act("sabotage", s.sabotage)
	bridge.Serve()
}
