//go:build js

package main

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/framelock-go/framelock/examples/internal/bridge"
	"github.com/framelock-go/framelock/examples/internal/online"
	"github.com/framelock-go/framelock/examples/skirmish/battle"
	"github.com/framelock-go/framelock/examples/skirmish/view"
	"github.com/framelock-go/framelock/lockstep"
	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/p2p"
)

// seat is this page's side of one battle. The zero value is empty.
type seat struct {
	online.Match[battle.World, battle.Input]
	player int // Nobody for a watcher, and while bots play behind the menu
	read   func(player int, frame int64) battle.Input

	wrongAt int64 // the frame of a planted desync, or 0
	drawn   []byte
}

// meet begins one of the room's battles.
func (s *seat) meet(lineup p2p.Lineup, config match.Config) error {
	self := config.Transport.Self()
	if player := slices.Index(config.Players, self); player >= 0 {
		config.Choices = map[int]string{player: cmp.Or(lineup.Profiles[self].Name, fmt.Sprint("Player ", self+1))}
	}
	return s.take(config)
}

// playLocally begins a battle against bots, or among them.
func (s *seat) playLocally(in struct {
	Name, Settings string
	Human          bool
}) error {
	s.Close()
	if !in.Human {
		in.Name = "Bot 1"
	}
	if err := s.take(match.Config{Players: []match.Peer{0}, Settings: in.Settings, Choices: map[int]string{0: in.Name}}); err != nil {
		return err
	}
	if !in.Human {
		s.player, s.read = battle.Nobody, battle.Bots(s.Session, rand.Uint64(), battle.Nobody)
	}
	return nil
}

func (s *seat) take(config match.Config) error {
	config.TickRate = battle.TickRate
	game := battle.Game
	game.Step = s.step
	session, err := lockstep.New(game, config, lockstep.DelayLimit(battle.TickRate/2)) // a slower battle is better than later orders
	if err != nil {
		return err
	}
	*s = seat{Match: online.NewMatch[battle.World, battle.Input](session, config)}
	s.player = s.Player()
	return nil
}

// step is the game's, with a bug on demand: at this peer alone, one unit is nudged.
func (s *seat) step(w *battle.World, t *match.Tick[battle.Input]) {
	battle.Game.Step(w, t)
	if t.Frame+1 == s.wrongAt { //framelock:ignore it differs between peers on purpose
		for _, u := range w.Units.All() {
			u.Pos.X++
			break
		}
	}
}

func (s *seat) sabotage(bridge.None) error {
	if s.playing() {
		s.wrongAt = s.Session.Frame() + 1
	}
	return nil
}

func (s *seat) playing() bool { return s.Started() && !s.Over() }

func (s *seat) update(room *online.Report) report {
	var falls []battle.Fall
	for _, event := range s.Update(time.Now(), s.read) {
		if effect, ok := event.(match.Effect); ok {
			falls = append(falls, effect.Value.(battle.Fall))
		}
	}
	r := report{Status: s.Status(), Room: room, Player: s.player}
	if s.Started() {
		r.Scene = sceneOf(s.Session, falls)
	}
	return r
}

func (s *seat) sprites() []byte {
	if !s.Started() {
		return nil
	}
	before, fraction := s.Session.Previous()
	s.drawn = view.Sprites(s.drawn[:0], before, s.Session.State(), fraction, s.player)
	return s.drawn
}
