//go:build js

package main

import (
	"errors"
	"math/rand/v2"
	"time"

	"github.com/framelock-go/framelock/examples/duel/fight"
	"github.com/framelock-go/framelock/examples/internal/play"
	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/p2p/simnet"
)

// sparring is a bot at a second peer in this page, across a simulated network. So the lab's faults
// cause real rollbacks with nobody else there.
type sparring struct {
	settings settings
	network  *simnet.Network
	session  session
	bot      *fight.Bot
	updated  time.Time
}

func (s *sparring) prepare(set settings) (err error) {
	*s = sparring{settings: set, bot: fight.NewBot(rand.Uint64(), 1)}
	s.network, err = simnet.New(rand.Uint64(), set.faults())
	return err
}

func (s *sparring) configure(set settings) error {
	if s.session != nil && set.Delay != s.settings.Delay {
		_ = s.session.SetDelay(play.Delay(set.Delay)) // the page's own side reports a bad value, and a match that is over
	}
	s.settings = set
	return s.network.SetFaults(set.faults())
}

func (s *sparring) update(now time.Time, begin func(play.Mode, match.Config) error) error {
	if s.updated.IsZero() {
		s.updated = now
		players := []match.Peer{0, 1}
		var err error
		s.session, err = play.New(s.settings.Mode, fight.Game, match.Config{Transport: s.network.Transport(1), Players: players, InputDelay: play.Delay(s.settings.Delay)})
		return errors.Join(err, begin(s.settings.Mode, match.Config{Transport: s.network.Transport(0), Players: players}))
	}
	s.network.Advance(now.Sub(s.updated))
	s.updated = now
	if s.session != nil {
		// Whatever ends the bot's match reaches the page's own side over the network.
		_, _ = s.session.Update(now, func(int, int64) fight.Pad { return s.bot.Pad(s.session.State()) })
	}
	return nil
}

func (s *sparring) flush() {}
