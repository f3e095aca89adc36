//go:build !js

package p2p

import (
	"testing"
	"time"

	"github.com/pion/webrtc/v4"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// When a peer hangs up, the channel for pings may be the first to learn it. A link that then gave
// the connection up would lose the packets that are still unread, such as a goodbye.
func TestAConnectionIsOpenUntilItsLastPacketIsRead(t *testing.T) {
	t.Parallel()
	var ends [2]*connection
	candidates, packets := [2]chan string{make(chan string, 8), make(chan string, 8)}, make(chan []byte, 1)
	for i := range ends {
		var err error
		ends[i], err = newConnection(connectionConfig{
			interfaces: loopbackOnly, offers: i == 0, onChange: func() {},
			onPacket:    func(packet []byte) { packets <- packet },
			onCandidate: func(_ *connection, text string) { candidates[i] <- text },
		})
		require.NoError(t, err)
		defer ends[i].close()
	}
	offer, err := ends[0].offer(false)
	require.NoError(t, err)
	answer, err := ends[1].answer(offer)
	require.NoError(t, err)
	require.NoError(t, ends[0].accept(answer))
	for i, end := range ends {
		require.NoError(t, end.addCandidate(<-candidates[1-i]))
	}
	require.Eventually(t, func() bool { return ends[0].open() && ends[1].open() }, time.Minute, time.Millisecond)

	require.NoError(t, ends[0].pings.Close())
	require.Eventually(t, func() bool { return ends[1].pings.ReadyState() == webrtc.DataChannelStateClosed }, time.Minute, time.Millisecond)
	require.NoError(t, ends[0].packets.Send([]byte("goodbye")))
	assert.Equal(t, "goodbye", string(<-packets))
	assert.True(t, ends[1].open())

	ends[0].close()
	require.Eventually(t, ends[1].closed.Load, time.Minute, time.Millisecond)
}
