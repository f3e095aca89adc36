package yard

import (
	"testing"
	"time"

	"github.com/ByteArena/box2d"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/p2p/simnet"
	"github.com/framelock-go/framelock/rollback"
)

func TestSync(t *testing.T) {
	trial := rollback.SyncTrial[World, Pad]{Game: Game, Frames: 600, Sendable: true}
	if err := trial.RunInProcesses(t, 3); err != nil {
		t.Fatal(err)
	}
}

func started() *World {
	w := new(World)
	w.start(1, 60*TickRate)
	return w
}

func TestACrateScoresForTheSideThatItFallsOn(t *testing.T) {
	w := started()
	w.addCrate(kindNamed("gold"), PierHalfWidth+2, 0)
	var splashes []Splash
	for range TickRate {
		splashes = append(splashes, w.update(make([]Pad, 2))...)
	}
	assert.Equal(t, []Splash{{Player: 1, Points: 3}}, splashes)
	assert.Equal(t, []int{0, 3}, []int{w.Dockers[0].Score, w.Dockers[1].Score})
}

func TestADockerWhoFallsInLetsGoAndClimbsBack(t *testing.T) {
	w := started()
	red := w.Dockers[0]
	w.addCrate(kindNamed("steel"), -5, 1)
	w.update([]Pad{{Hook: true}, {}})
	require.NotNil(t, red.Hooked)

	red.Body.SetTransform(box2d.MakeB2Vec2(-PierHalfWidth-2, BargeLevel-3), 0)
	w.update([]Pad{{Hook: true}, {}})
	assert.Nil(t, red.Hooked)
	assert.Positive(t, red.Body.GetPosition().Y)
}

func TestADockerJumpsOnlyFromSomethingThatItTouches(t *testing.T) {
	w, highest := started(), 0.0
	for range 3 * TickRate {
		w.update([]Pad{{Jump: true}, {}})
		highest = max(highest, w.Dockers[0].Body.GetPosition().Y)
	}
	assert.InDelta(t, DockerRadius+jumpSpeed*jumpSpeed/40, highest, 0.2)
}

func TestBotsScoreAndAgreeOverABadLink(t *testing.T) {
	network, err := simnet.New(1, simnet.Faults{Delay: 50 * time.Millisecond, Loss: 0.1})
	require.NoError(t, err)
	peers := []match.Peer{0, 1}
	var sessions []match.Session[World, Pad]
	for _, peer := range peers {
		session, err := rollback.New(Game, match.Config{Players: peers, Seed: 1, Transport: network.Transport(peer)})
		require.NoError(t, err)
		defer session.Close()
		sessions = append(sessions, session)
	}
	ends := map[int]match.Finished{}
	for tick := 0; len(ends) < 2; tick++ {
		require.Less(t, tick, 120*TickRate, "the match is stuck")
		network.Advance(time.Second / TickRate)
		for i, session := range sessions {
			events, err := session.Update(network.Now(), func(player int, _ int64) Pad { return Bot(session.State(), player) })
			require.NoError(t, err)
			for _, event := range events {
				if end, ok := event.(match.Finished); ok {
					ends[i] = end
				}
			}
		}
	}
	assert.Equal(t, ends[0], ends[1])
	for i, session := range sessions {
		assert.Greater(t, session.Stats().Rollbacks, int64(20))
		assert.Greater(t, session.State().Dockers[i].Score, 5)
	}
}
