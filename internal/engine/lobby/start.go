package lobby

import (
	"slices"
	"time"

	"github.com/framelock-go/framelock/internal/engine/peers"
	"github.com/framelock-go/framelock/internal/engine/role"
	"github.com/framelock-go/framelock/internal/ledger"
	"github.com/framelock-go/framelock/internal/ledger/field"
	"github.com/framelock-go/framelock/internal/network/wire"
	"github.com/framelock-go/framelock/match"
)

// maxPromises is how many of its earlier lineups a lobby remembers.
const maxPromises = 8

// sessions has the session of each founder, in their order, and nil for one that is dropped.
type sessions []*peers.Remote

// present returns the founders' sessions, once none is absent.
func (l *Lobby) present() (all sessions) {
	for _, f := range l.founders {
		all = append(all, f.remote)
	}
	return all
}

// members returns the founders in the order of their first players. One that is dropped is a member
// too, so that its players leave as any others do. It has no nonce, no token and no choices.
func (l *Lobby) members(all sessions) (members []*ledger.Member) {
	for _, peer := range l.Config.Players {
		if peer == match.OpenSeat || slices.ContainsFunc(members, func(m *ledger.Member) bool { return m.Peer == peer }) {
			continue
		}
		seats := l.Config.SeatsAt(peer)
		m := &ledger.Member{Identity: ledger.Identity{Peer: peer}, Claim: ledger.Claim{Seats: seats, Choices: make([]string, len(seats))}}
		if peer == l.Config.Self {
			m.Identity, m.Claim = l.Peers.Self(), l.Config.Claim
		} else if r := all[slices.Index(l.founders, l.founderAt(peer))]; r != nil {
			m.Identity = r.Identity
			if r.Terms != nil {
				m.Claim = r.Terms.Claim
			}
		}
		members = append(members, m)
	}
	return members
}

func (l *Lobby) lineupWith(all sessions) uint64 {
	return withSave(lineupOf(l.members(all)), l.Saves.Name())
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
func (l *Lobby) agreeOnStart() (founders sessions, now bool) {
	// Another may have started on an earlier Ready, before this peer dropped or replaced someone.
	for _, f := range l.founders {
		for _, promised := range l.promised {
			if f.state == playing && f.lineup == l.lineupWith(promised) {
				return promised, true
			}
		}
	}
	// With more than one other, Ready promises that this peer could start whatever happens to the
	// rest, so it must know their terms. With one there is no rest, and half a round trip is saved.
	needed := known
	if len(l.founders) == 1 {
		needed = linked
	}
	if slices.ContainsFunc(l.founders, func(f *founder) bool { return f.state < needed }) {
		return nil, false
	}
	founders = l.present()
	if lineup := l.lineupWith(founders); lineup != l.lineup {
		l.promised = append(l.promised[max(0, len(l.promised)-maxPromises+1):], founders)
		l.sendReady(lineup)
	}
	startAt, all := l.startAt, true
	for _, f := range l.founders {
		if f.state != dropped {
			startAt, all = max(startAt, f.startAt), all && f.lineup == l.lineup
		}
	}
	halfLoop := min(l.Pace.Gap, l.Pace.Clock.LoopTime()) / 2 // the Update that is nearest to the time starts
	return founders, all && l.Pace.Now+halfLoop >= startAt
}

func (l *Lobby) sendReady(lineup uint64) {
	others := slices.DeleteFunc(l.present(), func(r *peers.Remote) bool { return r == nil })
	var wait time.Duration
	for _, r := range others {
		wait = min(max(wait, r.RoundTrip/2), wire.MaxStartIn)
	}
	l.lineup, l.startAt = lineup, l.Pace.Now+wait
	for _, r := range others {
		r.Send(&wire.Ready{Lineup: lineup, StartIn: wait})
	}
}

// start starts the match with these founders, and returns next unless the game failed.
func (l *Lobby) start(founders sessions, next role.Successor) role.Successor {
	for _, r := range l.present() {
		if r != nil && !slices.Contains(founders, r) {
			r.Release()
		}
	}
	members := l.members(founders)
	if save := l.Saves.Point(); save != nil {
		l.Config.TickRate = save.TickRate
		roster := ledger.NewRoster(save.Setup.Players, save.TickRate, members)
		roster.ResumeAt(save.Frame, save.Vacant)
		l.Runner.Resume(save.Setup, roster, save.Frame, save.State)
	} else {
		l.found(members)
	}
	if !l.Ledger.Started() {
		return nil
	}
	return next
}

func (l *Lobby) found(members []*ledger.Member) {
	config := l.Config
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
