package loopback_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/framelock-go/framelock/examples/internal/loopback"
	"github.com/framelock-go/framelock/match"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func TestAStarsRoomsComeInOrderWithTheHubLast(t *testing.T) {
	rooms, leave, err := loopback.Star(t.Context(), 3)
	require.NoError(t, err)
	defer leave()
	for i, room := range rooms[:3] {
		hub, _ := room.Hub()
		assert.Equal(t, match.Peer(i), room.Self())
		assert.Equal(t, rooms[3].Self(), hub)
	}
}

func TestACancelledJoinLeavesNothingBehind(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, _, err := loopback.Mesh(ctx, 2)
	assert.ErrorIs(t, err, context.Canceled)
}
