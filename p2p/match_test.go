//go:build !js

package p2p_test

import (
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/internal/testkit/rig"
	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/p2p"
	"github.com/framelock-go/framelock/p2p/internal/nettest"
	"github.com/framelock-go/framelock/p2p/internal/trial"
	"github.com/framelock-go/framelock/p2p/signaling"
)

// contest is a running match of the rig's game, with each side on a goroutine.
type contest struct {
	t     *testing.T
	frame atomic.Int64 // the newest that any side has confirmed
	over  atomic.Bool
	ends  []chan ending
}

type ending struct {
	match.Finished
	err error
}

// play starts a match among rooms, the first of which has player 0.
func play(t *testing.T, rooms ...*p2p.Room) *contest {
	c := &contest{t: t}
	for _, room := range rooms {
		c.add(room)
	}
	return c
}

func (c *contest) add(room *p2p.Room) {
	ctx, end, stopped := nettest.Context(c.t), make(chan ending, 1), len(c.ends) > 0
	c.ends = append(c.ends, end)
	player := trial.Player{Room: room, Config: match.Config{Timeout: nettest.Patience}, After: func(session trial.Session, events []match.Event) {
		for _, event := range events {
			_, left := event.(match.Left)
			assert.False(c.t, left, "%v", event)
		}
		if frame, _ := session.Confirmed(); frame > c.frame.Load() {
			c.frame.Store(frame)
		}
		if c.over.Load() && !stopped {
			stopped = session.Send(0, rig.Stop{}) == nil
		}
	}}
	go func() {
		finished, err := player.Play(ctx)
		end <- ending{finished, err}
	}()
}

func (c *contest) advance(frames int64) {
	c.t.Helper()
	goal := c.frame.Load() + frames
	nettest.Until(c.t, "the match goes on", func() bool { return c.frame.Load() >= goal })
}

// finishAfter ends the match after so many frames more, on one hash at every side.
func (c *contest) finishAfter(frames int64) {
	c.t.Helper()
	c.advance(frames)
	c.over.Store(true)
	first := <-c.ends[0]
	require.NoError(c.t, first.err)
	for _, end := range c.ends[1:] {
		require.Equal(c.t, first, <-end)
	}
}

func TestOneRoomCarriesAMatchAndARematch(t *testing.T) {
	t.Parallel()
	rooms := nettest.Fill(t, p2p.Config{URL: nettest.Serve(t, signaling.Config{}).URL, Room: "twice", Size: 3})
	for range 2 {
		ready(t, rooms...)
		play(t, rooms...).finishAfter(10)
	}
}

func TestAStarCarriesAMatchUnderItsHub(t *testing.T) {
	t.Parallel()
	config := p2p.Config{URL: nettest.Serve(t, signaling.Config{}).URL, Room: "star", Size: 3}
	hub := nettest.Enter(t, as(config, p2p.HeadlessHub))
	rooms := append(nettest.Fill(t, config), hub)
	nettest.Wait(t, hub)
	play(t, rooms...).finishAfter(10)
}
