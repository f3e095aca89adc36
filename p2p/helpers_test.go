//go:build !js

package p2p_test

import (
	"flag"
	"log"
	"testing"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/p2p"
	"github.com/framelock-go/framelock/p2p/internal/nettest"
)

// These tests mostly wait for the network, so more run at once than there are cores, unless -parallel is given.
func TestMain(m *testing.M) {
	if err := flag.Set("test.parallel", "8"); err != nil {
		log.Fatal(err)
	}
	goleak.VerifyTestMain(m)
}

// with returns a changed copy of a config.
func with(config p2p.Config, change func(*p2p.Config)) p2p.Config {
	change(&config)
	return config
}

func as(config p2p.Config, role p2p.Role) p2p.Config {
	config.Role = role
	return config
}

func holding(config p2p.Config, token string) p2p.Config {
	config.Token = token
	return config
}

// member returns how a room sees a peer, or the zero Member.
func member(room *p2p.Room, peer match.Peer) p2p.Member {
	for _, m := range room.Members() {
		if m.Peer == peer {
			return m
		}
	}
	return p2p.Member{}
}

// watch returns once a condition holds, and looks only when the room says that it has changed.
func watch(t *testing.T, room *p2p.Room, what string, holds func() bool) {
	t.Helper()
	for ctx := nettest.Context(t); !holds(); {
		select {
		case <-room.Changed():
		case <-ctx.Done():
			require.FailNow(t, "it never happened that "+what, "%+v", room.Members())
		}
	}
}

// ready has the rooms call Ready together, and returns the lineup that all of them got.
func ready(t *testing.T, rooms ...*p2p.Room) p2p.Lineup {
	t.Helper()
	ctx, lineups, errs := nettest.Context(t), make([]p2p.Lineup, len(rooms)), make(chan error)
	for i, room := range rooms {
		go func() {
			var err error
			lineups[i], err = room.Ready(ctx)
			errs <- err
		}()
	}
	for range rooms {
		require.NoError(t, <-errs)
	}
	for _, lineup := range lineups {
		require.Equal(t, lineups[0], lineup)
	}
	return lineups[0]
}
