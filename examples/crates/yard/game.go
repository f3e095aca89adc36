package yard

import (
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/ByteArena/box2d"

	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/snapshot"
)

// Game is the match of two players. Its Settings are the length in frames, a minute by default.
var Game = match.Game[World, Pad]{
	Name: "crates/1",
	Init: func(w *World, setup match.Setup) { w.start(setup.Seed, length(setup.Settings)) },
	Step: func(w *World, t *match.Tick[Pad]) {
		for _, splash := range w.update(t.Inputs) {
			t.Emit(splash)
		}
		if w.FramesLeft <= 0 {
			t.Finish()
		}
	},
	Snapshot: []snapshot.Rule{
		snapshot.Floats(),
		snapshot.Unhashed[box2d.B2Profile](), // how long a step took, which differs between peers
		snapshot.Asset(func(k *Kind) string { return k.Name }, kindNamed),
		snapshot.Types( // what the interfaces hold, for a player who rejoins
			&Docker{}, footing{}, &rand.PCG{},
			&box2d.B2PolygonShape{}, &box2d.B2CircleShape{}, &box2d.B2FixtureProxy{}, &box2d.B2RopeJoint{},
			&box2d.B2PolygonContact{}, &box2d.B2CircleContact{}, &box2d.B2PolygonAndCircleContact{},
		),
	},
}

func length(settings string) int {
	frames, err := strconv.Atoi(settings)
	if err != nil {
		return 60 * TickRate
	}
	return frames
}

func kindNamed(name string) *Kind {
	if i := slices.IndexFunc(Kinds, func(k *Kind) bool { return k.Name == name }); i >= 0 {
		return Kinds[i]
	}
	return nil
}
