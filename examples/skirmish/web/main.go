//go:build js

// Web is the Go half of the skirmish's page: "skirmish -web" builds and serves it. The page's
// scripts read the mouse and paint; everything about the match and the network is here.
package main

import (
	"github.com/framelock-go/framelock/examples/internal/bridge"
	"github.com/framelock-go/framelock/examples/skirmish/battle"
	"github.com/framelock-go/framelock/match"
)

func main() {
	var (
		l lobby
		s seat
	)
	bridge.Func("local", func(in struct {
		Wishes wishes
		Human  bool
	}) (bridge.None, error) {
		return bridge.None{}, s.take(nil, []match.Peer{0}, in.Wishes, in.Human)
	})
	bridge.Async("enter", l.enter)
	bridge.Func("share", l.share)
	bridge.Func("members", l.members)
	bridge.Async("ready", func(own wishes) (bridge.None, error) {
		people, agreed, err := l.ready(own)
		if err != nil {
			return bridge.None{}, err
		}
		return bridge.None{}, s.take(l.room, people, agreed, true)
	})
	bridge.Func("leave", func(bridge.None) (bridge.None, error) {
		s.end("failed", "You left.") // first, so that the goodbye still has a room to go through
		l.leave()
		return bridge.None{}, nil
	})

	bridge.Func("update", s.update)
	bridge.Bytes("sprites", s.sprites)
	bridge.Func("point", s.point)
	bridge.Func("select", func(c battle.Select) (bridge.None, error) { return s.send(c) })
	bridge.Func("pause", func(c battle.Pause) (bridge.None, error) { return s.send(c) })
	bridge.Func("chat", func(c battle.Chat) (bridge.None, error) { return s.send(c) })
	bridge.Func("sabotage", s.sabotage)
	bridge.Bytes("desyncReport", func() []byte { return s.desyncReport })
	bridge.Serve()
}
