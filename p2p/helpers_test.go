//go:build !js

package p2p_test

import (
	"context"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/p2p"
	"github.com/framelock-go/framelock/p2p/signaling"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// patience only bounds a test that has already failed.
const patience = 60 * time.Second

func deadline(t testing.TB) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	t.Cleanup(cancel)
	return ctx
}

func serve(t testing.TB, config signaling.Config) (url string) {
	server, err := signaling.NewServer(config)
	require.NoError(t, err)
	web := httptest.NewServer(server)
	t.Cleanup(func() {
		server.Close()
		web.Close()
	})
	return web.URL
}

func enter(t testing.TB, config p2p.Config) *p2p.Room {
	t.Helper()
	room, err := p2p.Enter(deadline(t), config)
	require.NoError(t, err)
	t.Cleanup(func() { room.Close() })
	return room
}

func wait(t testing.TB, rooms ...*p2p.Room) {
	t.Helper()
	for _, room := range rooms {
		require.NoError(t, room.Wait(deadline(t)))
	}
}

// fill returns config.Size connected rooms, in order of number.
func fill(t testing.TB, config p2p.Config) (rooms []*p2p.Room) {
	t.Helper()
	for range config.Size {
		rooms = append(rooms, enter(t, config))
	}
	wait(t, rooms...)
	return rooms
}

// deliver repeats a packet until it arrives, as a session would.
func deliver(t testing.TB, from, to *p2p.Room, text string) {
	t.Helper()
	ctx, buf := deadline(t), make([]byte, match.MaxPacket)
	for {
		require.NoError(t, from.Send(to.Self(), []byte(text)))
		select {
		case <-to.Arrived():
		case <-time.After(20 * time.Millisecond):
		case <-ctx.Done():
			require.FailNow(t, "a packet never arrived", "%q from %d to %d", text, from.Self(), to.Self())
		}
		for {
			n, sender, err := to.Receive(buf)
			require.NoError(t, err)
			if n == 0 {
				break
			}
			if string(buf[:n]) == text && sender == from.Self() {
				return
			}
		}
	}
}
