//go:build js

// Web is the Go half of the duel's page: "duel -web" builds and serves it. The page's scripts read
// the controls and paint; everything about the match and the network is here.
package main

import (
	"github.com/framelock-go/framelock/examples/duel/fight"
	"github.com/framelock-go/framelock/examples/internal/bridge"
	"github.com/framelock-go/framelock/examples/internal/online"
)

func main() {
	var (
		l lab
		t theatre
	)
	l.room = online.Room[fight.World, fight.Pad]{MaxPlayers: 2, Match: &l.bout.Match, Begin: l.meet}
	l.room.Offer(l.leave)
	bridge.Act("configure", l.configure)
	bridge.Act("local", l.playLocally)
	bridge.Act("train", l.train)
	bridge.Act("drill", l.drill)
	bridge.Act("restart", l.restart)
	bridge.Act("sabotage", l.sabotage)
	bridge.Func("update", l.update)
	bridge.Bytes("recording", func() []byte { return l.bout.recording.Bytes() })
	bridge.Func("openReplay", t.open)
	bridge.Func("seek", t.seek)
	bridge.Serve()
}
