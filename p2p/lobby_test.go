//go:build !js

package p2p_test

import (
	"context"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/p2p"
	"github.com/framelock-go/framelock/p2p/internal/nettest"
	"github.com/framelock-go/framelock/p2p/signaling"
)

func TestTheLobbyShowsWhoHasArrivedAndWhatTheyShare(t *testing.T) {
	nettest.Each(t, func(t *testing.T, b nettest.Backend) {
		config := p2p.Config{URL: b.Serve(t, signaling.Config{}).URL, Room: "lobby", Size: 3}
		ada := nettest.Enter(t, with(config, func(c *p2p.Config) { c.Profile.Name = "Ada" }))
		bo := nettest.Enter(t, config)
		assert.Equal(t, "Ada", member(bo, 0).Profile.Name)
		watch(t, ada, "the round trip is measured", func() bool { return member(ada, 1).RoundTrip > 0 })
		assert.False(t, member(ada, 1).Relayed)

		// A game may share on every frame; only the newest has to arrive.
		for i := range 5000 {
			require.NoError(t, bo.Share(p2p.Profile{Name: "Bö", Data: strconv.Itoa(i)}))
		}
		require.ErrorContains(t, bo.Share(p2p.Profile{Data: "\xff"}), "not UTF-8")
		watch(t, ada, "the newest profile arrives", func() bool { return member(ada, 1).Profile == p2p.Profile{Name: "Bö", Data: "4999"} })
	})
}

func TestReadyGivesEveryoneOneLineupForEachMatch(t *testing.T) {
	nettest.Each(t, func(t *testing.T, b nettest.Backend) {
		config := p2p.Config{URL: b.Serve(t, signaling.Config{}).URL, Room: "couch", Size: 2}
		watcher, rooms := nettest.Enter(t, as(config, p2p.Watcher)), nettest.Fill(t, config)
		require.NoError(t, rooms[1].Share(p2p.Profile{Seats: 2, Settings: "forest"}))
		lineup := ready(t, rooms[0], rooms[1], watcher)
		assert.Equal(t, []match.Peer{0, 1, 1}, lineup.Players)
		assert.Equal(t, "forest", lineup.Settings)
		assert.Equal(t, []match.Peer{watcher.Self()}, lineup.Watchers)
		assert.Zero(t, lineup.Authority)

		require.NoError(t, rooms[0].Share(p2p.Profile{Settings: "desert"}))
		lineup = ready(t, rooms...)
		assert.Equal(t, "desert", lineup.Settings)
		told, _ := nettest.Enter(t, as(config, p2p.Watcher)).Lineup()
		assert.Equal(t, lineup, told)

		require.NoError(t, rooms[0].Close())
		assert.Equal(t, []match.Peer{1, 1}, ready(t, rooms[1]).Players, "nobody waits for one who has left")
	})
}

func TestTheHubsSettingsWin(t *testing.T) {
	t.Parallel()
	config := p2p.Config{URL: nettest.Serve(t, signaling.Config{}).URL, Room: "star", Size: 2, Star: true, Profile: p2p.Profile{Settings: "forest"}}
	player := nettest.Enter(t, config)
	hub := nettest.Enter(t, with(config, func(c *p2p.Config) { c.Role, c.Profile.Settings = p2p.Hub, "desert" }))
	lineup := ready(t, player, hub)
	assert.Equal(t, "desert", lineup.Settings)
	assert.Equal(t, []match.Peer{0, 1}, lineup.Players)
	assert.Equal(t, match.AuthorityAt(1), lineup.Authority)
}

func TestCancellingReadyTakesTheMarkBack(t *testing.T) {
	nettest.Each(t, func(t *testing.T, b nettest.Backend) {
		rooms := nettest.Fill(t, p2p.Config{URL: b.Serve(t, signaling.Config{}).URL, Room: "unsure", Size: 2})
		ctx, cancel := context.WithCancel(t.Context())
		failed := make(chan error)
		go func() {
			_, err := rooms[0].Ready(ctx)
			failed <- err
		}()
		watch(t, rooms[1], "the mark shows", func() bool { return member(rooms[1], 0).Ready })
		cancel()
		require.ErrorContains(t, <-failed, "not every player is ready")
		watch(t, rooms[1], "the mark is gone", func() bool { return !member(rooms[1], 0).Ready })
	})
}
