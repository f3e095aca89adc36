//go:build !js

package p2p_test

import (
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/p2p"
	"github.com/framelock-go/framelock/p2p/internal/nettest"
	"github.com/framelock-go/framelock/p2p/internal/protocol"
	"github.com/framelock-go/framelock/p2p/signaling"
)

func TestAMatchOutlivesItsServerAndItsRoomIsBuiltAgain(t *testing.T) {
	nettest.Each(t, func(t *testing.T, b nettest.Backend) {
		service := b.Serve(t, signaling.Config{})
		config := p2p.Config{URL: service.URL, Room: "orphan", Size: 2}
		rooms := nettest.Fill(t, config)
		ready(t, rooms...)
		match := play(t, rooms...)
		match.advance(5)

		service.Stop()
		require.NoError(t, rooms[0].Share(p2p.Profile{Name: "said meanwhile"}))
		match.advance(20)
		service.Start()
		watch(t, rooms[1], "the profile arrives", func() bool { return member(rooms[1], 0).Profile.Name == "said meanwhile" })
		require.ErrorIs(t, nettest.Refused(t, config), p2p.ErrFull)
		watcher := nettest.Enter(t, as(config, p2p.Watcher))
		nettest.Wait(t, watcher)
		assert.True(t, watcher.Late())
		match.finishAfter(0)
		assert.Len(t, ready(t, rooms...).Players, 2)
	})
}

func TestThoseWhoWaitKeepWaitingThroughARestart(t *testing.T) {
	nettest.Each(t, func(t *testing.T, b nettest.Backend) {
		service := b.Serve(t, signaling.Config{})
		named, quick := p2p.Config{URL: service.URL, Room: "patient", Size: 2}, p2p.Config{URL: service.URL, Quick: "any", Size: 2}
		byName, byKey, byCode := nettest.Enter(t, named), nettest.Enter(t, quick), nettest.Enter(t, p2p.Config{URL: service.URL, NewCode: true, Size: 2})
		code := byCode.Code()
		service.Stop()
		service.Start()
		nettest.Until(t, "all three are back", func() bool { return service.Stats().Entries >= 3 && service.Stats().Connections == 3 })
		nettest.Wait(t, nettest.Enter(t, named), byName, nettest.Enter(t, quick), byKey, nettest.Enter(t, p2p.Config{URL: service.URL, Code: code}), byCode)
	})
}

func TestAWaitEndsWhenTheServerStaysAway(t *testing.T) {
	t.Parallel()
	service := nettest.Serve(t, signaling.Config{})
	room := nettest.Enter(t, p2p.Config{URL: service.URL, Room: "abandoned", Size: 2, ConnectTimeout: 2 * time.Second})
	service.Stop()
	err := room.Wait(nettest.Context(t))
	require.ErrorIs(t, err, p2p.ErrNoServer)
	assert.ErrorContains(t, err, "lost the signaling server while waiting (1 of 2 peers have arrived)")
}

func TestAWaitEndsWhenAPeerNeverAnswers(t *testing.T) {
	t.Parallel()
	url := nettest.Serve(t, signaling.Config{}).URL
	mute, err := nettest.Dial(nettest.Context(t), url, protocol.Hello{Room: "mute", Size: 2, Traits: protocol.Traits{Local: true}}, nil)
	require.NoError(t, err)
	defer mute.Close(websocket.StatusNormalClosure, "")
	_, err = p2p.Join(nettest.Context(t), p2p.Config{URL: url, Room: "mute", Size: 2, ConnectTimeout: 2 * time.Second})
	require.ErrorIs(t, err, p2p.ErrNoPath)
	assert.ErrorContains(t, err, "peer 0 has arrived, but it does not answer")
}

func TestRoomsSurviveARestartOfRedis(t *testing.T) {
	t.Parallel()
	service := nettest.Backend{Redis: true, Instances: 2}.Serve(t, signaling.Config{})
	config := p2p.Config{URL: service.URL, Room: "kept", Size: 2}
	rooms := nettest.Fill(t, config)
	ready(t, rooms...)
	service.Redis.Kill()
	nettest.Until(t, "the loss is noticed", func() bool { return service.Stats().Connections == 0 })
	assert.False(t, service.Stats().Healthy)
	err := nettest.Refused(t, config)
	require.ErrorIs(t, err, p2p.ErrNoServer)
	require.ErrorContains(t, err, "try again")
	nettest.Deliver(t, rooms[0], rooms[1], "no server is needed for this")
	service.Redis.Start()
	assert.Len(t, ready(t, rooms...).Players, 2)
	require.ErrorIs(t, nettest.Refused(t, config), p2p.ErrFull)
}
