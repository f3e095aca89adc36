// Package nettest starts the servers that the tests of p2p and its server share, all on loopback.
package nettest

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/p2p"
)

// Patience only bounds a test that has already failed.
const Patience = 90 * time.Second

// Context ends with the test, or after [Patience].
func Context(t testing.TB) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), Patience)
	t.Cleanup(cancel)
	return ctx
}

// Until returns once a condition holds.
func Until(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(Patience); !holds(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			require.FailNow(t, "it never happened that "+what)
		}
	}
}

// Enter is [p2p.Enter] for a room that closes with the test.
func Enter(t testing.TB, config p2p.Config) *p2p.Room {
	t.Helper()
	if config.ConnectTimeout == 0 {
		config.ConnectTimeout = Patience
	}
	room, err := p2p.Enter(Context(t), config)
	require.NoError(t, err)
	t.Cleanup(func() { _ = room.Close() })
	return room
}

// Refused returns why [p2p.Enter] failed, and fails the test if it did not.
func Refused(t testing.TB, config p2p.Config) error {
	t.Helper()
	room, err := p2p.Enter(Context(t), config)
	if err == nil {
		_ = room.Close()
		require.FailNow(t, "it was let in", "%+v", config)
	}
	return err
}

// Wait returns once every room has its links.
func Wait(t testing.TB, rooms ...*p2p.Room) {
	t.Helper()
	for _, room := range rooms {
		require.NoError(t, room.Wait(Context(t)))
	}
}

// Fill returns config.Size connected rooms, in order of number.
func Fill(t testing.TB, config p2p.Config) (rooms []*p2p.Room) {
	t.Helper()
	for range config.Size {
		rooms = append(rooms, Enter(t, config))
	}
	Wait(t, rooms...)
	return rooms
}

// Deliver repeats a packet until it arrives, as a session would.
func Deliver(t testing.TB, from, to *p2p.Room, text string) {
	t.Helper()
	ctx, buf := Context(t), make([]byte, match.MaxPacket)
	for {
		require.NoError(t, from.Send(to.Self(), []byte(text)))
		select {
		case <-to.Readable():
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
