//go:build !js

package p2p_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/p2p"
	"github.com/framelock-go/framelock/p2p/internal/nettest"
	"github.com/framelock-go/framelock/p2p/signaling"
)

// star returns the rooms of a full star, whose hub is peer 0 and has the token "host".
func star(t *testing.T, config p2p.Config) []*p2p.Room {
	rooms := []*p2p.Room{nettest.Enter(t, holding(as(config, p2p.Hub), "host"))}
	for range config.Size - 1 {
		rooms = append(rooms, nettest.Enter(t, config))
	}
	nettest.Wait(t, rooms...)
	return rooms
}

// linkedTo returns once a room has links to just these peers.
func linkedTo(t *testing.T, room *p2p.Room, want ...match.Peer) {
	t.Helper()
	watch(t, room, "it has its links", func() bool {
		var got []match.Peer
		for _, m := range room.Members() {
			if m.Connected {
				got = append(got, m.Peer)
			}
		}
		return slices.Equal(got, want)
	})
}

func TestEveryPlayerKeepsLinksToTheNextSuccessors(t *testing.T) {
	t.Parallel()
	rooms := star(t, p2p.Config{URL: nettest.Serve(t, signaling.Config{}).URL, Room: "line", Size: 6, Standby: true})
	lineup := ready(t, rooms...)
	assert.Equal(t, match.AuthorityAt(0), lineup.Authority)
	assert.Equal(t, []match.Peer{1, 2, 3, 4, 5}, lineup.Successors)
	linkedTo(t, rooms[5], 0, 1, 2)
	require.NoError(t, rooms[0].Close())
	linkedTo(t, rooms[5], 1, 2, 3)
	require.NoError(t, rooms[2].Close())
	linkedTo(t, rooms[5], 1, 3, 4)
}

func TestOnlyTheHubCanAskForStandbyLinks(t *testing.T) {
	t.Parallel()
	config := p2p.Config{URL: nettest.Serve(t, signaling.Config{}).URL, Room: "private", Size: 2}
	hub := nettest.Enter(t, as(config, p2p.HeadlessHub))
	rooms := append(nettest.Fill(t, with(config, func(c *p2p.Config) { c.Standby = true })), hub)
	play(t, rooms...).finishAfter(10)
	assert.False(t, member(rooms[0], 1).Connected)
}

func TestThoseWhoComeAfterTheHubHasGoneGetTheFoundersLineupAndReachEverySuccessor(t *testing.T) {
	t.Parallel()
	config := p2p.Config{URL: nettest.Serve(t, signaling.Config{}).URL, Room: "late", Size: 5, Capacity: 6, Standby: true}
	rooms := star(t, config)
	lineup := ready(t, rooms...)
	require.NoError(t, rooms[0].Close())
	for _, config := range []p2p.Config{config, as(config, p2p.Watcher), holding(as(config, p2p.Hub), "host"), holding(config, "host")} {
		room := nettest.Enter(t, config)
		nettest.Wait(t, room)
		told, _ := room.Lineup()
		assert.Equal(t, lineup, told)
		assert.True(t, room.Late())
		for _, successor := range rooms[1:] {
			nettest.Deliver(t, room, successor, "are you the authority?")
		}
	}
}

func TestAStarPlaysOnWithoutItsHubAndTakesANewOne(t *testing.T) {
	nettest.Each(t, func(t *testing.T, b nettest.Backend) {
		config := p2p.Config{URL: b.Serve(t, signaling.Config{}).URL, Room: "orphans", Size: 3}
		rooms := star(t, config)
		require.NoError(t, rooms[0].Close())
		rooms = rooms[1:]
		lineup := ready(t, rooms...)
		assert.Equal(t, []match.Peer{1, 2}, lineup.Players)
		assert.Equal(t, match.AuthorityAt(1), lineup.Authority)
		assert.Equal(t, []match.Peer{2}, lineup.Successors)
		play(t, rooms...).finishAfter(10)

		hub := nettest.Enter(t, as(config, p2p.Hub))
		require.ErrorIs(t, nettest.Refused(t, as(config, p2p.HeadlessHub)), p2p.ErrFull)
		require.ErrorIs(t, nettest.Refused(t, holding(as(config, p2p.Hub), "host")), p2p.ErrMismatch)
		rooms = append([]*p2p.Room{nettest.Enter(t, holding(config, "host")), hub}, rooms...)
		lineup = ready(t, rooms...)
		assert.Equal(t, []match.Peer{0, 1, 2, 3}, lineup.Players)
		assert.Equal(t, match.AuthorityAt(3), lineup.Authority)
		play(t, rooms...).finishAfter(10)
	})
}
