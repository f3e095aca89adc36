package p2p

import (
	"context"
	"math/rand/v2"
	"sync/atomic"
	"time"

	"github.com/framelock-go/framelock/p2p/internal/wait"
)

const (
	firstRetry = 100 * time.Millisecond
	lastRetry  = 3 * time.Second

	// The first try at reconnecting is short, since a SYN from an old address is never answered.
	// Later ones are longer, since Chromium holds a WebSocket back for up to 5 s after failures.
	firstRedial = 3 * time.Second
	lastRedial  = 20 * time.Second

	knockEvery = pingEvery / 2 // at most, however many links there are
	knockWait  = 2 * time.Second
)

// stayConnected serves one connection after another, until the room is over.
func (c *client) stayConnected(conn *serverConn) {
	for pause := firstRetry; ; pause = min(2*pause, lastRetry) {
		since := time.Now()
		err := c.serve(conn)
		if time.Since(since) > lastRetry {
			pause = firstRetry
		}
		if conn = c.reconnect(err, pause); conn == nil {
			return
		}
		c.config.Logger.Info("p2p: reconnected to the signaling server")
	}
}

// reconnect returns a new connection, or nil once the room is over.
func (c *client) reconnect(err error, pause time.Duration) (conn *serverConn) {
	for again := c.disconnected(err); again && c.ctx.Err() == nil; pause = firstRetry {
		ctx, interrupt := context.WithCancel(c.ctx)
		c.running.Go(func() { c.knock(ctx, interrupt) })
		conn, again = c.redial(ctx, pause)
		interrupt()
	}
	return conn
}

// redial tries ever more slowly, so that a server that has failed is not overrun. If ctx ends
// first, it returns no connection, and says to begin again.
func (c *client) redial(ctx context.Context, pause time.Duration) (_ *serverConn, again bool) {
	timeout := firstRedial
	for failedBefore := false; wait.Sleep(ctx, pause/2+rand.N(pause/2)); failedBefore = true {
		try, cancel := context.WithTimeout(ctx, timeout)
		conn, err := c.tryAgain(try, failedBefore)
		if try.Err() != nil {
			timeout = min(2*timeout, lastRedial)
		}
		cancel()
		if err == nil || (ctx.Err() == nil && !c.disconnected(err)) {
			return conn, false
		}
		pause = min(2*pause, lastRetry)
	}
	return nil, true
}

func (c *client) tryAgain(ctx context.Context, failedBefore bool) (*serverConn, error) {
	if failedBefore {
		if err := c.probe.check(ctx, c.config.URL); err != nil {
			return nil, err
		}
	}
	return c.dial(ctx)
}

// knock asks whether the server is there while a link needs it, and calls onReturn when it answers
// after it has failed to. By then redial may be seconds from its next try, and TCP from its next SYN.
// The knocks overlap, since one that was sent during an outage is never answered.
func (c *client) knock(ctx context.Context, onReturn func()) {
	var unanswered atomic.Bool
	for wait.Sleep(ctx, knockEvery) {
		select {
		case <-c.missed:
		case <-ctx.Done():
			return
		}
		c.running.Go(func() {
			ctx, cancel := context.WithTimeout(ctx, knockWait)
			defer cancel()
			if !c.probe.answers(ctx, c.config.URL) {
				unanswered.Store(true)
			} else if unanswered.Load() {
				onReturn()
			}
		})
	}
}
