//go:build js

package main

import (
	"cmp"
	"math/rand/v2"
	"time"

	"github.com/framelock-go/framelock/examples/duel/fight"
	"github.com/framelock-go/framelock/examples/internal/play"
	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/p2p"
	"github.com/framelock-go/framelock/p2p/simnet"
)

// friend is another browser, over WebRTC, for one match. The room begins that.
type friend struct{ link *simnet.Wrapper }

// meet begins one of the room's matches. A profile's Data is the mode that its page shows, and its
// Settings the same if the player has changed it, so that a change by either one counts.
func (l *lab) meet(lineup p2p.Lineup, config match.Config) error {
	f := friend{simnet.Wrap(config.Transport, rand.Uint64())}
	l.bout = bout{}
	l.face(f)
	var mode play.Mode
	if err := mode.Set(cmp.Or(lineup.Settings, lineup.Profiles[lineup.Players[0]].Data)); err != nil {
		return err
	}
	if err := f.configure(l.settings); err != nil {
		return err
	}
	config.Transport = f.link
	config.Settings = fight.WaitForLeavers
	return l.begin(mode, config)
}

func (friend) prepare(settings) error { return nil }

// configure spoils both ways, so that one player's sliders are enough. The friend's add to them.
func (f friend) configure(s settings) error { return f.link.SetFaults(s.faults(), s.faults()) }

func (friend) update(time.Time, func(play.Mode, match.Config) error) error { return nil }

// flush fails only if the room has ended already.
func (f friend) flush() { _ = f.link.Flush() }
