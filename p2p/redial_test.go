//go:build !js

package p2p

import (
	"context"
	"net"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestALinkThatNeedsTheServerLearnsOfItsReturn(t *testing.T) {
	t.Parallel()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer listener.Close()

	var running sync.WaitGroup
	defer running.Wait()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	c := &client{running: &running, missed: make(chan struct{})}
	c.probe.calibrate(ctx, Config{}, &socket{remote: "127.0.0.1:0"}) // nothing can listen there
	running.Go(func() { c.knock(ctx, cancel) })
	c.missed <- struct{}{}
	c.missed <- struct{}{}
	require.NoError(t, ctx.Err(), "nothing has answered yet")

	c.probe.calibrate(ctx, Config{}, &socket{remote: listener.Addr().String()})
	for ctx.Err() == nil {
		select {
		case c.missed <- struct{}{}:
		case <-ctx.Done():
		}
	}
	require.ErrorIs(t, ctx.Err(), context.Canceled)
}
