// Package battle is the rules of the skirmish, and its bots. It knows nothing of networks or screens.
//
// Two to eight armies fight for the hill in the middle of the field. Whoever has the most units on it
// scores, and the fallen are replaced at their base. A unit is 1 wide, and times are in frames.
//
// Players have no per-frame input: all that they do is a command of a few bytes. The selection is
// part of the state, so an order to ten thousand units is as small as an order to one.
package battle

import (
	"fmt"

	"github.com/framelock-go/framelock/fixedpoint"
	"github.com/framelock-go/framelock/match"
)

type (
	fixed = fixedpoint.Fixed

	// Vec is a place on the field, with Y down.
	Vec = fixedpoint.Vec2

	// Input is empty: see the commands.
	Input = struct{}
)

const one = fixedpoint.One

// The limits of a battle.
const (
	TickRate   = 20
	MinPlayers = 2
	MaxPlayers = 8
	MaxUnits   = 100_000
	WinScore   = 60 * TickRate // frames of holding the hill
)

// Game is the skirmish.
var Game = match.Game[World, Input]{
	Name:     "skirmish/2",
	Init:     (*World).init,
	Step:     (*World).step,
	Commands: []any{Select{}, Move{}, Attack{}, Pause{}, Chat{}, Resign{}},
}

const settingsFormat = "units=%d frames=%d"

// Settings returns the Config.Settings for a battle of so many units in all. It lasts exactly so
// many frames, or for 0 until someone wins.
func Settings(units int, frames int64) string { return fmt.Sprintf(settingsFormat, units, frames) }

const partyFormat = "%d armies, %d units"

// PartySettings returns the Config.Settings for a battle among people who come and go. An absent
// player's army stays, with its orders. Step itself leads the armies beyond the players, so that
// those bots depend on no peer.
func PartySettings(armies, units int) string { return fmt.Sprintf(partyFormat, armies, units) }

// ParseSettings is the reverse of [Settings].
func ParseSettings(settings string) (units int, frames int64) {
	if _, err := fmt.Sscanf(settings, settingsFormat, &units, &frames); err != nil {
		return 120, 0
	}
	return min(units, MaxUnits), frames
}

func parseParty(settings string) (armies, units int, ok bool) {
	_, err := fmt.Sscanf(settings, partyFormat, &armies, &units)
	return min(max(armies, MinPlayers), MaxPlayers), min(units, MaxUnits), err == nil
}
