package lobby

import (
	"slices"
	"time"

	"github.com/framelock-go/framelock/internal/engine/role"
	"github.com/framelock-go/framelock/internal/ledger"
	"github.com/framelock-go/framelock/internal/ledger/field"
	"github.com/framelock-go/framelock/internal/network/wire"
	"github.com/framelock-go/framelock/match"
)

// members returns the founders in the order of their first players, once none is absent.
func (l *Lobby) members() (members []*ledger.Member) {
	for _, peer := range l.Config.Players {
		if peer == match.OpenSeat || slices.ContainsFunc(members, func(m *ledger.Member) bool { return m.Peer == peer }) {
			continue
		}
		m := &ledger.Member{Identity: l.Peers.Self(), Claim: l.Config.Claim}
		if f := l.founderAt(peer); f != nil {
			m.Identity = f.remote.Identity
			if f.state >= known {
				m.Claim = f.remote.Terms.Claim
			}
		}
		members = append(members, m)
	}
	return members
}

// lineupOf sums up which sessions are about to play. It is never 0.
func lineupOf(members []*ledger.Member) (lineup uint64) {
	for _, m := range members {
		lineup = field.Mix(lineup, m.Nonce)
	}
	return lineup | 1
}

// withSave makes a lineup depend on the save that it starts from, so that nobody starts before all hold it.
func withSave(lineup uint64, name string) uint64 {
	for _, c := range []byte(name) {
		lineup = field.Mix(lineup, uint64(c)) | 1
	}
	return lineup
}

// agreeOnStart tells the others once this peer could start a mesh, and reports whether it is time.
// Each says when the last of the others will have heard it, and all start at the latest of those times.
func (l *Lobby) agreeOnStart() bool {
	// With more than one other, Ready promises that this peer could start whatever happens to the
	// rest, so it must know their terms. With one there is no rest, and half a round trip is saved.
	needed := known
	if len(l.founders) == 1 {
		needed = linked
	}
	if slices.ContainsFunc(l.founders, func(f *founder) bool { return f.state < needed }) {
		return false
	}
	if lineup := withSave(lineupOf(l.members()), l.Saves.Name()); lineup != l.lineup {
		l.sendReady(lineup)
	}
	startAt, all := l.startAt, true
	for _, f := range l.founders {
		if f.lineup == l.lineup && f.state == playing {
			return true
		}
		startAt, all = max(startAt, f.startAt), all && f.lineup == l.lineup
	}
	halfLoop := min(l.Pace.Gap, l.Pace.Clock.LoopTime()) / 2 // the Update that is nearest to the time starts
	return all && l.Pace.Now+halfLoop >= startAt
}

func (l *Lobby) sendReady(lineup uint64) {
	var wait time.Duration
	for _, f := range l.founders {
		wait = min(max(wait, f.remote.RoundTrip/2), wire.MaxStartIn)
	}
	l.lineup, l.startAt = lineup, l.Pace.Now+wait
	for _, f := range l.founders {
		f.remote.Send(&wire.Ready{Lineup: lineup, StartIn: wait})
	}
}

// start starts the match with those who are here, and returns next unless the game failed.
func (l *Lobby) start(next role.Successor) role.Successor {
	if save := l.Saves.Point(); save != nil {
		l.Config.TickRate = save.TickRate
		roster := ledger.NewRoster(save.Setup.Players, save.TickRate, l.members())
		roster.ResumeAt(save.Frame, save.Vacant)
		l.Runner.Resume(save.Setup, roster, save.Frame, save.State)
	} else {
		l.found()
	}
	if !l.Ledger.Started() {
		return nil
	}
	return next
}

func (l *Lobby) found() {
	config, members := l.Config, l.members()
	players := len(config.Players)
	start := match.Setup{Players: players, Seed: config.Seed, Settings: config.Settings, Choices: make([]string, players)}
	for _, m := range members {
		for i, seat := range m.Seats {
			start.Choices[seat] = m.Choices[i]
		}
	}
	if start.Seed == 0 {
		start.Seed = field.Mix(lineupOf(members), 0)
	}
	l.Runner.Found(start, ledger.NewRoster(players, config.TickRate, members))
}
