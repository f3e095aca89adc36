//go:build js

package main

import (
	"context"
	"errors"
	"math/rand/v2"
	"time"

	"github.com/framelock-go/framelock/examples/internal/play"
	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/p2p"
	"github.com/framelock-go/framelock/p2p/simnet"
)

// friend is another browser, over WebRTC. All matches with it share one connection.
type friend struct {
	room    *p2p.Room
	wrapped *simnet.Wrapper
	mode    play.Mode // of the last match
	ready   chan readiness
}

type readiness struct {
	lineup p2p.Lineup
	err    error
}

func newFriend(room *p2p.Room, mode play.Mode, inviting bool) *friend {
	f := &friend{room: room, wrapped: simnet.Wrap(room, rand.Uint64())}
	if !inviting {
		f.mode = mode
	}
	return f
}

// prepare proposes a mode only if this player has changed it, so that a change by either one counts.
func (f *friend) prepare(s settings) error {
	var profile p2p.Profile
	if s.Mode != f.mode {
		profile.Settings = string(s.Mode)
	}
	f.ready = make(chan readiness, 1)
	go func(ready chan<- readiness) {
		r := readiness{err: f.room.Share(profile)}
		if r.err == nil {
			r.lineup, r.err = f.room.Ready(context.Background()) // closing the room ends it
		}
		ready <- r
	}(f.ready)
	return f.configure(s)
}

// configure spoils both ways, so that one player's sliders are enough. The friend's add to them.
func (f *friend) configure(s settings) error { return f.wrapped.SetFaults(s.faults(), s.faults()) }

func (f *friend) update(_ time.Time, begin func(play.Mode, match.Config) error) error {
	select {
	case r := <-f.ready:
		if r.err != nil {
			return r.err
		}
		if len(r.lineup.Players) != 2 {
			return errors.New("your opponent has left the room")
		}
		if r.lineup.Settings != "" {
			if err := f.mode.Set(r.lineup.Settings); err != nil {
				return err
			}
		}
		return begin(f.mode, match.Config{Transport: f.wrapped, Players: r.lineup.Players})
	default:
		return nil
	}
}

func (f *friend) close() {
	_ = f.wrapped.Flush() // the goodbye; it fails only if the room has ended already
	go f.room.Close()     // it waits for the browser, which waits for this call to return
}
