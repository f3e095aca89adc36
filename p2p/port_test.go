//go:build !js

package p2p_test

import (
	"net"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/p2p"
	"github.com/framelock-go/framelock/p2p/internal/nettest"
	"github.com/framelock-go/framelock/p2p/internal/protocol"
	"github.com/framelock-go/framelock/p2p/signaling"
)

func TestAHubsLinksShareOnePortUntilItCloses(t *testing.T) {
	t.Parallel()
	config := p2p.Config{URL: nettest.Serve(t, signaling.Config{}).URL, Room: "narrow", Size: 4, Star: true}
	ctx := nettest.Context(t)
	var observers []*nettest.Client // two players by hand, to see what the hub offers each
	for range 2 {
		observer, err := nettest.Dial(ctx, config.URL, protocol.Hello{Room: config.Room, Size: 4, Star: true, Traits: protocol.Traits{Local: true}}, nil)
		require.NoError(t, err)
		defer observer.CloseNow() //nolint:errcheck // the test is over by then
		observers = append(observers, observer)
	}
	players := []*p2p.Room{nettest.Enter(t, config), nettest.Enter(t, config)}
	hub := nettest.Enter(t, with(as(config, p2p.HeadlessHub), func(c *p2p.Config) { c.ListenUDP = "127.0.0.1:0" }))
	for _, player := range players {
		nettest.Deliver(t, player, hub, "up")
		nettest.Deliver(t, hub, player, "down")
	}
	var ports []string
	for _, observer := range observers {
		message, err := observer.Await(ctx, func(m protocol.Message) bool { return m.Signal != nil && m.Signal.Candidates != nil })
		require.NoError(t, err)
		const portField = 5
		ports = append(ports, strings.Fields(message.Signal.Candidates[0])[portField])
	}
	assert.Equal(t, ports[0], ports[1])

	config.ListenUDP = "127.0.0.1:" + ports[0]
	require.ErrorContains(t, nettest.Refused(t, config), "each room needs a port of its own")
	require.NoError(t, hub.Close())
	free, err := net.ListenPacket("udp", config.ListenUDP)
	require.NoError(t, err)
	assert.NoError(t, free.Close())
}
