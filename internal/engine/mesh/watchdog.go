package mesh

import (
	"fmt"
	"slices"
	"time"

	"github.com/framelock-go/framelock/internal/ledger"
	"github.com/framelock-go/framelock/internal/network/wire"
	"github.com/framelock-go/framelock/match"
)

// watchdog gives up the members that have been silent, or have held up the match, for too long.
type watchdog struct {
	group         *group
	told, current []int // this peer's suspects: the quiet members
}

// holdsUp reports whether the match is waiting for a member's input, check or word on a leaver.
func (w *watchdog) holdsUp(m *member) bool {
	l, stalled := w.group.Ledger, w.group.Pace.Stalled
	switch {
	case m.gone():
		return stalled && m.Lacks(l.Final())
	case l.Finished():
		return m.matched() < l.Confirmed()
	case w.group.undecided():
		return w.group.owesLeavers(m)
	}
	owesInput := m.Lacks(l.Final()) && l.Own.Lane.Rows.End() > l.Final()
	return stalled && (owesInput || w.owesCheck(m))
}

// owesCheck reports whether nothing more may be confirmed until a member's checks catch up.
func (w *watchdog) owesCheck(m *member) bool {
	return m.matched()+ledger.MaxUnagreed <= w.group.Ledger.Confirmed()
}

func (w *watchdog) update() {
	g, now := w.group, w.group.Pace.Now
	w.current = w.current[:0]
	for _, m := range g.members {
		if m.gone() {
			continue
		}
		w.trackDebt(m)
		timeout := w.timeout(m)
		deadline := m.countdown.Update(g.Parts, m.Peer, m.remote, timeout)
		if now >= deadline && now >= deadline+w.tieBreak(m) {
			m.unheard = m.state == playing
			g.giveUp(m, match.ReasonTimeout, fmt.Sprintf("peer %d waited %v for it", g.Config.Self, timeout))
		} else if m.countdown.Quiet() {
			w.current = append(w.current, m.ID)
		}
	}
	if !slices.Equal(w.current, w.told) {
		w.told = slices.Clone(w.current)
		g.members.tell(&wire.Suspects{Members: w.told})
	}
}

func (w *watchdog) timeout(m *member) time.Duration {
	switch config := w.group.Config; {
	case m.Begun():
		return config.Timeout
	case m.Late():
		return w.group.entryTimeout()
	default:
		return config.StartTimeout
	}
}

// trackDebt times how long a member has held up the match. One that is itself waiting for a third
// withholds nothing, but that excuse does not last for ever.
func (w *watchdog) trackDebt(m *member) {
	g, now := w.group, w.group.Pace.Now
	progress := m.Rows.End()
	if g.Ledger.Finished() || w.owesCheck(m) {
		progress = m.matched()
	}
	progress += int64(g.givenUp)
	unaware := m.state == admitted && g.Ledger.Agreed() <= m.Admitted // a guest gets agreed rows only
	switch {
	case progress != m.progress || unaware || g.Diagnoses.Involves(m.remote) || m.remote != nil && !w.holdsUp(m):
		m.progress = progress
		m.clearDebt(now)
	case len(m.suspects) > 0:
		if g.members.any(func(third *member) bool {
			return third != m && !third.gone() && g.Peers.ExtendedUntil(third.Peer) > now
		}) {
			m.stuckSince = now
		}
		m.countdown.OwedSince(min(now, m.stuckSince+g.Config.Timeout+w.grace()))
	}
}

func (w *watchdog) grace() time.Duration { return min(w.group.Config.Timeout/2, 3*time.Second) }

// tieBreak returns how much longer to wait before giving up a member that others still hear. When
// only the link between two has failed, each would give up the other, and both be lost. So the one
// with the higher ID waits, and by then the rest have settled on losing it.
func (w *watchdog) tieBreak(m *member) time.Duration {
	stillHeard := w.group.members.any(func(third *member) bool {
		return third != m && !third.gone() && !third.countdown.Quiet() && !slices.Contains(third.suspects, m.ID)
	})
	if stillHeard && m.ID < w.group.Ledger.Own.Lane.ID {
		return w.grace()
	}
	return 0
}

// dropped returns an error if someone has gone on without this session, and nobody with it.
func (w *watchdog) dropped() (cause error) {
	for _, m := range w.group.members {
		if m.droppedUs == nil && m.state == playing && !m.countdown.Quiet() {
			return nil
		}
		if m.droppedUs != nil && (cause == nil || m.remote.Goodbye.Text != secondHand) {
			cause = m.droppedUs
		}
	}
	return cause
}
