package pool_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/fixedpoint/pool"
	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/p2p/simnet"
	"github.com/framelock-go/framelock/rollback"
)

// Player 1 spawns a frame before player 0, whose peer hears of it too late, and so first gives its
// own spawn the id that belongs to the other.
func TestIDsFollowTheFinalOrderAfterAMispredictedSpawn(t *testing.T) {
	type (
		input struct{ Spawn bool }
		world struct {
			Owners pool.Pool[int]
			IDs    [2]pool.ID // by player
		}
	)
	game := match.Game[world, input]{Name: "spawns", Step: func(w *world, tick *match.Tick[input]) {
		for player, in := range tick.Inputs {
			if in.Spawn {
				w.IDs[player] = w.Owners.Add(player)
			}
		}
		if tick.Frame == 60 {
			tick.Finish()
		}
	}}
	read := func(player int, frame int64) input { return input{Spawn: frame == int64(31-player)} }
	var plain pool.Pool[int]
	first, second := plain.Add(1), plain.Add(0)

	network, err := simnet.New(1, simnet.Faults{Delay: 80 * time.Millisecond})
	require.NoError(t, err)
	var sessions [2]*rollback.Session[world, input]
	for peer := range sessions {
		sessions[peer], err = rollback.New(game, match.Config{
			Transport: network.Transport(match.Peer(peer)), Players: []match.Peer{0, 1}, InputDelay: match.FixedDelay(0),
		})
		require.NoError(t, err)
	}
	mispredicted := false
	for range 300 {
		network.Advance(time.Second / 60)
		for _, session := range sessions {
			_, err := session.Update(network.Now(), read)
			require.NoError(t, err)
		}
		mispredicted = mispredicted || sessions[0].State().IDs[0] == first
	}

	assert.True(t, mispredicted)
	for _, session := range sessions {
		frame, w := session.Confirmed()
		require.EqualValues(t, 61, frame)
		require.Equal(t, [2]pool.ID{second, first}, w.IDs)
		assert.Equal(t, 1, *w.Owners.Get(first))
		assert.Equal(t, 2, w.Owners.Len(), "nothing is left of the prediction")
	}
}
