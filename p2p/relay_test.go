//go:build !js

package p2p_test

import (
	"testing"

	"github.com/coder/websocket"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/p2p"
	"github.com/framelock-go/framelock/p2p/internal/nettest"
	"github.com/framelock-go/framelock/p2p/internal/protocol"
	"github.com/framelock-go/framelock/p2p/signaling"
	"github.com/framelock-go/framelock/p2p/signaling/relay"
)

func TestRelayOnlyGoesThroughTheRelayAndShowsNoOtherAddress(t *testing.T) {
	t.Parallel()
	turn, err := relay.Listen("127.0.0.1:0", relay.Config{})
	require.NoError(t, err)
	t.Cleanup(func() { turn.Close() })
	config := p2p.Config{URL: nettest.Serve(t, signaling.Config{ICEServers: turn.ICEServers}).URL, Room: "shy", Size: 2, RelayOnly: true}
	rooms := nettest.Fill(t, config)
	nettest.Deliver(t, rooms[0], rooms[1], "through the relay")
	watch(t, rooms[0], "the lobby says so", func() bool { return member(rooms[0], 1).Relayed })
	assert.Positive(t, turn.Stats().Bytes)

	config.Room = "observed"
	ctx := nettest.Context(t)
	observer, err := nettest.Dial(ctx, config.URL, protocol.Hello{Room: config.Room, Size: 2, Traits: protocol.Traits{Local: true}}, nil)
	require.NoError(t, err)
	defer observer.Close(websocket.StatusNormalClosure, "")
	nettest.Enter(t, config)
	for signal := new(protocol.Signal); len(signal.Candidates) == 0; {
		signal, err = observer.NextSignal(ctx)
		require.NoError(t, err)
		assert.NotContains(t, signal.SDP, "candidate")
		for _, candidate := range signal.Candidates {
			assert.Contains(t, candidate, "typ relay raddr 0.0.0.0")
		}
	}
}
