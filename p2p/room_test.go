//go:build !js

package p2p_test

import (
	"context"
	"errors"
	"io"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/p2p"
	"github.com/framelock-go/framelock/p2p/internal/nettest"
	"github.com/framelock-go/framelock/p2p/signaling"
)

func TestEveryPeerOfAMeshReachesEveryOther(t *testing.T) {
	nettest.Each(t, func(t *testing.T, b nettest.Backend) {
		rooms := nettest.Fill(t, p2p.Config{URL: b.Serve(t, signaling.Config{}).URL, Room: "mesh", Size: 8})
		for i, from := range rooms {
			assert.Equal(t, match.Peer(i), from.Self())
			assert.Equal(t, []match.Peer{0, 1, 2, 3, 4, 5, 6, 7}, from.Peers())
			assert.False(t, from.Late())
			for _, to := range rooms {
				if to != from {
					nettest.Deliver(t, from, to, "hello")
				}
			}
		}
	})
}

func TestAStarLinksItsPlayersToTheHubAlone(t *testing.T) {
	nettest.Each(t, func(t *testing.T, b nettest.Backend) {
		config := p2p.Config{URL: b.Serve(t, signaling.Config{}).URL, Room: "star", Size: 3, Star: true}
		players := []*p2p.Room{nettest.Enter(t, config), nettest.Enter(t, config), nettest.Enter(t, config)}
		ended, cancel := context.WithCancel(t.Context())
		cancel()
		require.ErrorContains(t, players[2].Wait(ended), "the players have arrived, and the hub has not")

		hub := nettest.Enter(t, as(config, p2p.HeadlessHub))
		nettest.Wait(t, append(players, hub)...)
		assert.Equal(t, []match.Peer{0, 1, 2}, hub.Peers())
		for i, player := range players {
			other := players[(i+1)%3].Self()
			require.NoError(t, player.Send(other, []byte("behind the hub's back")))
			nettest.Deliver(t, player, hub, "up")
			nettest.Deliver(t, hub, player, "down")
			centre, _ := player.Hub()
			assert.Equal(t, hub.Self(), centre)
			assert.False(t, member(player, other).Connected)
		}
		assert.ErrorIs(t, nettest.Refused(t, as(config, p2p.HeadlessHub)), p2p.ErrFull)
	})
}

func TestAHubIsRefusedByAMeshThatIsComplete(t *testing.T) {
	nettest.Each(t, func(t *testing.T, b nettest.Backend) {
		config := p2p.Config{URL: b.Serve(t, signaling.Config{}).URL, Room: "mesh", Size: 1}
		nettest.Fill(t, config)
		assert.ErrorIs(t, nettest.Refused(t, as(config, p2p.HeadlessHub)), p2p.ErrMismatch)
	})
}

func TestAWatcherTakesNoSeatWhetherEarlyOrLate(t *testing.T) {
	nettest.Each(t, func(t *testing.T, b nettest.Backend) {
		config := p2p.Config{URL: b.Serve(t, signaling.Config{}).URL, Room: "watched", Size: 2}
		sizeless := p2p.Config{URL: config.URL, Room: config.Room, Role: p2p.Watcher}
		require.ErrorIs(t, nettest.Refused(t, sizeless), p2p.ErrNoRoom)

		early := nettest.Enter(t, as(config, p2p.Watcher))
		players := nettest.Fill(t, config)
		nettest.Wait(t, early)
		late := nettest.Enter(t, sizeless)
		nettest.Wait(t, late)
		assert.False(t, early.Late())
		assert.True(t, late.Late())
		assert.Equal(t, []match.Peer{0, 1}, late.Peers())
		assert.Equal(t, []match.Peer{early.Self(), late.Self()}, late.Watchers())
		nettest.Deliver(t, late, players[1], "a link is made on demand")
		nettest.Deliver(t, early, late, "between watchers too")
	})
}

func TestATokenGetsItsOldNumberInAFullRoom(t *testing.T) {
	nettest.Each(t, func(t *testing.T, b nettest.Backend) {
		config := p2p.Config{URL: b.Serve(t, signaling.Config{}).URL, Room: "full", Size: 2}
		first, second := nettest.Enter(t, holding(config, "mine")), nettest.Enter(t, config)
		ready(t, first, second)
		require.NoError(t, first.Close())

		require.ErrorIs(t, nettest.Refused(t, config), p2p.ErrFull)
		require.ErrorContains(t, nettest.Refused(t, holding(config, "wrong")), "this Token holds none")
		require.ErrorIs(t, nettest.Refused(t, as(holding(config, "mine"), p2p.Watcher)), p2p.ErrMismatch)

		back := nettest.Enter(t, holding(config, "mine"))
		nettest.Wait(t, back)
		assert.Equal(t, match.Peer(0), back.Self())
		assert.True(t, back.Late())
		nettest.Deliver(t, second, back, "welcome back")
	})
}

func TestATokenReplacesAProcessThatStillSeemsAlive(t *testing.T) {
	nettest.Each(t, func(t *testing.T, b nettest.Backend) {
		config := p2p.Config{URL: b.Serve(t, signaling.Config{}).URL, Room: "full", Size: 2}
		other, old := nettest.Enter(t, config), nettest.Enter(t, holding(config, "mine"))
		ready(t, other, old)
		fresh := nettest.Enter(t, holding(config, "mine"))
		nettest.Wait(t, fresh)
		assert.Equal(t, old.Self(), fresh.Self())
		nettest.Deliver(t, other, fresh, "to the new one")
		watch(t, old, "the old process is told", func() bool { return errors.Is(old.Send(0, nil), p2p.ErrReplaced) })
	})
}

func TestLatePlayersComeUpToTheCapacity(t *testing.T) {
	nettest.Each(t, func(t *testing.T, b nettest.Backend) {
		config := p2p.Config{URL: b.Serve(t, signaling.Config{}).URL, Room: "open", Size: 2, Capacity: 3}
		first := nettest.Fill(t, config)
		late := nettest.Enter(t, config)
		nettest.Wait(t, late)
		assert.True(t, late.Late())
		assert.Equal(t, match.Peer(2), late.Self())
		assert.Equal(t, []match.Peer{0, 1}, late.Peers())
		nettest.Deliver(t, late, first[0], "hello")
		nettest.Deliver(t, first[1], late, "hello")
		assert.ErrorIs(t, nettest.Refused(t, config), p2p.ErrFull)
	})
}

func TestAPeerThatLeavesBeforeTheStartFreesItsNumber(t *testing.T) {
	nettest.Each(t, func(t *testing.T, b nettest.Backend) {
		config := p2p.Config{URL: b.Serve(t, signaling.Config{}).URL, Room: "fickle", Size: 3}
		leaver, stayer := nettest.Enter(t, config), nettest.Enter(t, config)
		nettest.Deliver(t, leaver, stayer, "links are made while waiting")
		require.NoError(t, leaver.Close())
		watch(t, stayer, "the leaver is gone", func() bool { return len(stayer.Members()) == 1 })
		heir := nettest.Enter(t, config)
		nettest.Wait(t, nettest.Enter(t, config), heir, stayer)
		assert.Equal(t, match.Peer(0), heir.Self())
		nettest.Deliver(t, stayer, heir, "hello")
	})
}

func TestARoomsNameIsFreeOnceAllHaveLeft(t *testing.T) {
	nettest.Each(t, func(t *testing.T, b nettest.Backend) {
		service := b.Serve(t, signaling.Config{})
		for size := 2; size > 0; size-- {
			for _, room := range nettest.Fill(t, p2p.Config{URL: service.URL, Room: "again", Size: size}) {
				assert.False(t, room.Late())
				require.NoError(t, room.Close())
			}
			nettest.Until(t, "the server holds nothing", func() bool { return service.Stats().Rooms+service.Stats().Connections == 0 })
		}
	})
}

func TestAFriendEntersWithTheCodeAsTyped(t *testing.T) {
	nettest.Each(t, func(t *testing.T, b nettest.Backend) {
		url := b.Serve(t, signaling.Config{}).URL
		require.ErrorIs(t, nettest.Refused(t, p2p.Config{URL: url, Code: "ABCDEF"}), p2p.ErrNoRoom)
		host := nettest.Enter(t, p2p.Config{URL: url, NewCode: true, Size: 2})
		code := host.Code()
		require.Regexp(t, "^[2-9A-Z]{6}$", code)
		friend := nettest.Enter(t, p2p.Config{URL: url, Code: " " + strings.ToLower(code[:3]) + "-" + code[3:] + "\r\n"})
		nettest.Wait(t, host, friend)
		nettest.Deliver(t, friend, host, "hello")
	})
}

func TestQuickMatchPairsThoseWithTheSameKey(t *testing.T) {
	nettest.Each(t, func(t *testing.T, b nettest.Backend) {
		url, ctx := b.Serve(t, signaling.Config{}).URL, nettest.Context(t)
		keys := slices.Repeat([]string{"ranked", "casual"}, 4)
		rooms, errs := make([]*p2p.Room, len(keys)), make([]error, len(keys))
		var joining sync.WaitGroup
		for i, key := range keys {
			joining.Go(func() {
				rooms[i], errs[i] = p2p.Join(ctx, p2p.Config{URL: url, Quick: key, Size: 2, ConnectTimeout: nettest.Patience})
			})
		}
		joining.Wait()
		require.NoError(t, errors.Join(errs...))
		byCode := map[string][]string{}
		for i, room := range rooms {
			defer room.Close()
			byCode[room.Code()] = append(byCode[room.Code()], keys[i])
		}
		assert.ElementsMatch(t, slices.Repeat([][]string{{"ranked", "ranked"}, {"casual", "casual"}}, 2), slices.Collect(maps.Values(byCode)))
	})
}

func TestNoLargeMessageIsEverSent(t *testing.T) {
	t.Parallel()
	rooms := nettest.Fill(t, p2p.Config{URL: nettest.Serve(t, signaling.Config{}).URL, Room: "large", Size: 2})
	for _, size := range []int{match.MaxPacket + 1, 1201, 65536, 2 << 20} {
		require.ErrorContains(t, rooms[0].Send(1, make([]byte, size)), "over the limit of 1100")
	}
	nettest.Deliver(t, rooms[0], rooms[1], strings.Repeat("x", match.MaxPacket))
}

func TestAPacketWaitsForABufferThatHoldsItAndIsNotBorrowed(t *testing.T) {
	t.Parallel()
	rooms := nettest.Fill(t, p2p.Config{URL: nettest.Serve(t, signaling.Config{}).URL, Room: "short", Size: 2})
	buf := make([]byte, 5)
	nettest.Until(t, "a packet is too long for the buffer", func() bool {
		copy(buf, "hello")
		require.NoError(t, rooms[0].Send(1, buf))
		clear(buf)
		_, _, err := rooms[1].Receive(buf[:4])
		return errors.Is(err, io.ErrShortBuffer)
	})
	n, _, err := rooms[1].Receive(buf)
	require.NoError(t, err)
	assert.Equal(t, "hello", string(buf[:n]))
}

func TestCloseLetsTheLastPacketArriveAndEndsEveryCall(t *testing.T) {
	t.Parallel()
	rooms := nettest.Fill(t, p2p.Config{URL: nettest.Serve(t, signaling.Config{}).URL, Room: "bye", Size: 2})
	require.NoError(t, rooms[0].Send(1, []byte("goodbye")))
	require.NoError(t, rooms[0].Close())
	require.NoError(t, rooms[0].Close())
	buf := make([]byte, match.MaxPacket)
	nettest.Until(t, "the goodbye arrives", func() bool {
		n, _, _ := rooms[1].Receive(buf)
		return string(buf[:n]) == "goodbye"
	})

	_, _, receiveErr := rooms[0].Receive(buf)
	_, readyErr := rooms[0].Ready(t.Context())
	for _, err := range []error{receiveErr, readyErr, rooms[0].Send(1, buf), rooms[0].Wait(t.Context()), rooms[0].Share(p2p.Profile{})} {
		require.ErrorIs(t, err, p2p.ErrClosed)
	}
	assert.NoError(t, rooms[1].Send(0, buf), "a peer that has left is silence")
	assert.NoError(t, rooms[1].Send(99, buf), "and so is one that never was")
}
