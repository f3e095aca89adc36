//go:build js

package main

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/framelock-go/framelock/examples/internal/bridge"
	"github.com/framelock-go/framelock/examples/skirmish/battle"
	"github.com/framelock-go/framelock/examples/skirmish/view"
	"github.com/framelock-go/framelock/lockstep"
	"github.com/framelock-go/framelock/match"
)

// seat is this page's side of one battle. The zero value is empty.
type seat struct {
	session match.Session[battle.World, battle.Input]
	players []match.Peer
	player  int // Nobody while bots play behind the menu
	read    func(player int, frame int64) battle.Input

	quiet        map[match.Peer]time.Duration // how much longer each is waited for
	ending       *status
	wrongAt      int64 // the frame of a planted desync, or 0
	desyncReport []byte
	drawn        []byte
}

// take begins a battle. Each peer in people leads an army, and bots at the first one lead the rest.
func (s *seat) take(transport match.Transport, people []match.Peer, w wishes, human bool) error {
	s.end("failed", "Another battle began.")
	var self match.Peer
	if transport != nil {
		self = transport.Self()
	}
	config := match.Config{
		Transport: transport, Players: slices.Clone(people), TickRate: battle.TickRate,
		Settings: battle.Settings(w.Units, 0), Choices: map[int]string{},
	}
	for n := len(people); n < min(max(w.Armies, battle.MinPlayers), battle.MaxPlayers); n++ {
		if config.Players = append(config.Players, people[0]); self == people[0] {
			config.Choices[n] = fmt.Sprint("Bot ", n+1)
		}
	}
	player := battle.Nobody
	if human {
		player = slices.Index(people, self)
		config.Choices[player] = w.Name
	} else {
		config.Choices[0] = "Bot 1"
	}
	game := battle.Game
	game.Step = s.step
	session, err := lockstep.New(game, config, lockstep.DelayLimit(battle.TickRate/2)) // a slower battle is better than later orders
	if err != nil {
		return err
	}
	*s = seat{
		session: session, players: config.Players, player: player,
		read: battle.Bots(session, rand.Uint64(), player), quiet: map[match.Peer]time.Duration{},
	}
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

func (s *seat) sabotage(bridge.None) (bridge.None, error) {
	if s.playing() {
		s.wrongAt = s.session.Frame() + 1
	}
	return bridge.None{}, nil
}

func (s *seat) started() bool { return s.session != nil && s.session.Frame() >= 0 }

func (s *seat) playing() bool { return s.started() && s.ending == nil }

func (s *seat) update(bridge.None) (report, error) {
	var falls []battle.Fall
	if s.session != nil && s.ending == nil {
		events, err := s.session.Update(time.Now(), s.read)
		for _, event := range events {
			switch e := event.(type) {
			case match.Effect:
				falls = append(falls, e.Value.(battle.Fall))
			case match.Quiet:
				s.quiet[e.Peer] = e.Remaining
			case match.Back:
				delete(s.quiet, e.Peer)
			case match.Left:
				delete(s.quiet, s.players[e.Player])
			case match.Desync:
				s.desyncReport = slices.Clone(e.Report)
				s.end("desync", e.String())
			case match.Finished:
				s.end("finished", fmt.Sprintf("agreed: frame %d hash %s", e.Frame, e.Hash))
			}
		}
		if err != nil {
			s.end("failed", err.Error())
		}
	}
	r := report{Status: s.status(), Player: s.player}
	if s.started() {
		r.Scene = sceneOf(s.session, falls)
	}
	return r, nil
}

func (s *seat) status() status {
	switch {
	case s.ending != nil:
		return *s.ending
	case !s.started():
		return status{Kind: "starting"}
	case len(s.quiet) == 0:
		return status{Kind: "playing"}
	}
	var lines []string
	for _, peer := range slices.Sorted(maps.Keys(s.quiet)) {
		name := s.session.State().Armies[slices.Index(s.players, peer)].Name
		lines = append(lines, fmt.Sprintf("Waiting %.0f s more for %s.", s.quiet[peer].Seconds(), name))
	}
	return status{"quiet", strings.Join(lines, " ")}
}

// end keeps the first reason that it is given.
func (s *seat) end(kind, detail string) {
	if s.session != nil && s.ending == nil {
		s.ending = &status{kind, detail}
		_ = s.session.Close() // it can only fail to write a recording, and there is none
	}
}

func (s *seat) sprites() []byte {
	if !s.started() {
		return nil
	}
	before, fraction := s.session.Previous()
	s.drawn = view.Sprites(s.drawn[:0], before, s.session.State(), fraction, s.player)
	return s.drawn
}
