//go:build js

// Web is the Go half of the duel's page: "duel -web" builds and serves it. The page's scripts read
// the controls and paint; everything about the match and the network is here.
package main

import (
	"github.com/framelock-go/framelock/examples/internal/bridge"
)

func main() {
	var (
		l lab
		t theatre
	)
	bridge.Func("configure", act(l.configure))
	bridge.Func("local", act(l.playLocally))
	bridge.Func("train", act(l.train))
	bridge.Func("drill", act(l.drill))
	bridge.Async("join", act(l.join))
	bridge.Func("restart", act(l.restart))
	bridge.Func("leave", act(func(bridge.None) error { l.leave(); return nil }))
	bridge.Func("sabotage", act(l.sabotage))
	bridge.Func("update", l.update)
	bridge.Bytes("recording", func() []byte { return l.bout.recording.Bytes() })
	bridge.Bytes("desyncReport", func() []byte { return l.bout.desyncReport })
	bridge.Func("openReplay", t.open)
	bridge.Func("seek", t.seek)
	bridge.Serve()
}

// act adapts a function that has no result.
func act[In any](f func(In) error) func(In) (bridge.None, error) {
	return func(in In) (bridge.None, error) { return bridge.None{}, f(in) }
}
