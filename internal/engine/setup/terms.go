// Package setup checks a match's set-up: this peer's own Config, and its terms against another's.
package setup

import (
	"fmt"
	"slices"
	"strings"

	"github.com/framelock-go/framelock/internal/network/wire"
	"github.com/framelock-go/framelock/internal/state/codec"
	"github.com/framelock-go/framelock/internal/state/digest"
	"github.com/framelock-go/framelock/match"
)

// Game is what must be equal about the game at every peer. The types are given by their layouts.
type Game struct {
	Name, Mode   string
	State, Input string
	Commands     []string
	Floats       string // how this process computes with them, if the state may hold any
}

const floatsTerm = "the fingerprint of floats"

// termNames are what must be equal at every peer, in the order of the message.
var termNames = [wire.TermCount]string{
	"Game.Name", "the mode", "the state's layout", "the input's layout", "the layout of Game.Commands",
	"Config.TickRate", "Config.Seed", "Config.Settings", "Config.Authority", "Config.HashEvery",
	"Config.Repair", "Config.HoldSeats", floatsTerm,
}

// originTerms are those that a save takes the place of.
var originTerms = []string{"Config.TickRate", "Config.Seed", "Config.Settings"}

// Terms returns what this peer says of its set-up.
func (c *Config) Terms(game Game) wire.Terms {
	authority, repair, start := "none", fmt.Sprintf("%d times", c.Repair.Times()), "none"
	if peer, ok := c.Authority.Peer(); ok {
		authority = fmt.Sprintf("peer %d", peer)
	}
	if len(c.Successors) > 0 {
		authority += fmt.Sprintf(", with the Successors %v", c.Successors)
	}
	if trusted, named := c.Repair.Trusted(); named {
		repair += fmt.Sprintf(" from peer %d", trusted)
	}
	if c.StartState != nil {
		start = ShortHash(c.StartState)
	}
	values := [wire.TermCount]string{
		game.Name, game.Mode, game.State, game.Input, strings.Join(game.Commands, ", "),
		fmt.Sprint(c.TickRate), fmt.Sprint(c.Seed), c.Settings, authority, fmt.Sprint(c.HashEvery),
		repair, c.HoldSeats.String(), game.Floats,
	}
	for i, value := range values {
		if len(value) > wire.MaxTerm {
			values[i] = value[:48] + "..." + ShortHash([]byte(value))
		}
	}
	return wire.Terms{
		Watcher: c.Watcher, Return: c.Return, StrandedAt: c.StrandedAt,
		Values: values, StartState: start, Save: c.SaveName, Players: c.Players, Claim: c.Claim,
	}
}

// ShortHash returns a name for some bytes.
func ShortHash(data []byte) string {
	hash := digest.Sum(data)
	return fmt.Sprintf("#%x", hash[:12])
}

// Mismatch returns the first term on which a peer differs from this one, or "". Those who found a
// match together must also have the same seating; a peer that comes later cannot know it. It leaves out
// what OriginMismatch compares.
func (c *Config) Mismatch(ours, theirs *wire.Terms, peer match.Peer, founder bool) string {
	differs := func(name string, here, there any) string { return c.differs(name, here, there, peer) }
	for i, name := range termNames {
		if ours.Values[i] != theirs.Values[i] && !slices.Contains(originTerms, name) {
			return differs(name, ours.Values[i], theirs.Values[i]) + advice(name, ours.Values[i], theirs.Values[i])
		}
	}
	switch {
	case len(ours.Players) != len(theirs.Players):
		return differs("the length of Config.Players", len(ours.Players), len(theirs.Players))
	case !founder:
	case !slices.Equal(ours.Players, theirs.Players):
		return differs("Config.Players", ours.Players, theirs.Players)
	case !slices.Equal(theirs.Claim.Seats, c.SeatsAt(peer)):
		return fmt.Sprintf("peer %d claims other players than Config.Players gives it", peer)
	}
	return ""
}

// advice explains a term whose values do not speak for themselves.
func advice(name, here, there string) string {
	if name != floatsTerm {
		return ""
	}
	return ": " + codec.ExplainFloats(here, there)
}

// OriginMismatch is Mismatch for the terms that count only in a match that does not start from a save.
func (c *Config) OriginMismatch(ours, theirs *wire.Terms, peer match.Peer, founder bool) string {
	for i, name := range termNames {
		if ours.Values[i] != theirs.Values[i] && slices.Contains(originTerms, name) {
			return c.differs(name, ours.Values[i], theirs.Values[i], peer)
		}
	}
	if founder && c.Mesh() && ours.StartState != theirs.StartState {
		return c.differs("Config.StartState", ours.StartState, theirs.StartState, peer)
	}
	return ""
}

func (c *Config) differs(name string, here, there any, peer match.Peer) string {
	return fmt.Sprintf("%s is %q at peer %d and %q at peer %d", name, fmt.Sprint(here), c.Self, fmt.Sprint(there), peer)
}

// SeatsAt returns the players that play at a peer.
func (c *Config) SeatsAt(peer match.Peer) (seats []int) {
	for player, at := range c.Players {
		if at == peer {
			seats = append(seats, player)
		}
	}
	return seats
}
