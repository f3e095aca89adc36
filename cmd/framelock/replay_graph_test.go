package main

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/framelock-go/framelock/internal/testkit/rig"
	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/p2p/simnet"
)

func TestReplayStatePrintsAGraphWithEachObjectOnce(t *testing.T) {
	assert.JSONEq(t, `{
		"Watch": {"$ref": "Scouts[1].HP"},
		"Scouts": [
			{"Name": "ann", "HP": 0, "Speed": 1.5, "Buddy": {"$ref": "Scouts[1]"}},
			{"Name": "bo", "HP": 200, "Speed": 0, "Buddy": null}
		],
		"Stock": {"wood": 20},
		"Pet": {"$type": "replay_test.dog", "$value": {"Age": 3}}
	}`, replayOutput(t, 0, "state", "../../replay/testdata/format2-graph.replay"))
}

func TestReplayDiffNamesAFieldOfAGraphAndNothingUnhashed(t *testing.T) {
	m := rig.New(t, 1, rig.Rollback, 2, simnet.Faults{Delay: 30 * time.Millisecond})
	m.Graph = true
	m.AddAll()
	m.Peers[1].TamperGraph = func(g *rig.Graph) {
		if g.Frame == 1 {
			g.Actors[3].Bag["gold"]++
		}
	}
	m.End(time.Minute)
	report := saved(t, rig.EventsOf[match.Desync](m.Peers[0])[0].Report)
	output := replayOutput(t, 1, "diff", report)
	assert.Contains(t, output, `Actors[3].Bag["gold"] is 10 here and 11 at peer 1`)
	assert.NotContains(t, output, "Meter")
}
