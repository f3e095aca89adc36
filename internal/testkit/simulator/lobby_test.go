package simulator

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/framelock-go/framelock/internal/testkit/rig"
	"github.com/framelock-go/framelock/match"
)

// troubleTheLobby now and then makes something happen before the start, and reports whether that
// rightly ended the match.
func (s *scenario) troubleTheLobby() (ended bool) {
	if s.Net.Elapsed() > 0 || !s.chance(0.06) {
		return false
	}
	founders := s.alive(func(p *rig.Peer) bool { return len(seatsOf(p)) > 0 && p != s.authority })
	stuck := pick(s, founders...)
	caller := s.authority
	if others := slices.DeleteFunc(founders, func(p *rig.Peer) bool { return p == stuck }); !s.star {
		caller = pick(s, others...)
		if len(others) >= 2 && s.chance(0.3) {
			s.breakPair(stuck, caller)
			return true
		}
	}
	if s.chance(0.3) {
		s.note("peer %d extends the wait for peer %d", caller.ID, stuck.ID)
		s.Must(caller.Session.Extend(stuck.ID, 2*s.Config.StartTimeout+timeout) == nil, "Extend was refused before the start")
		for _, watcher := range s.alive(func(p *rig.Peer) bool { return s.machines[p].watcher }) {
			_ = watcher.Session.Extend(stuck.ID, 2*s.Config.StartTimeout+timeout) // its source may be the stuck one, which tells it nothing
		}
		stuck.Sleep(2 * s.Config.StartTimeout)
		s.Run(2*s.Config.StartTimeout + 4*timeout) // until the wait is over at every peer
		s.done = append(s.done, "extended start")
		return false
	}
	s.Run(s.upTo(pick(s, 1, time.Second)))
	if s.chance(0.7) {
		stuck.Sleep(3 * timeout)
	}
	s.Run(s.upTo(time.Second))
	s.note("peer %d drops peer %d", caller.ID, stuck.ID)
	if len(founders) < 2 && len(seatsOf(caller)) == 0 {
		return false // nobody would be left to finish the match
	}
	err := caller.Session.Drop(stuck.ID)
	s.Must(err == nil, "Drop at the start: %v", err)
	s.machines[stuck].doomed, s.machines[stuck].replaced = true, true
	s.done = append(s.done, "drop at the start")
	return false
}

// breakPair keeps two founders of a mesh apart. Every founder that has come must name them.
func (s *scenario) breakPair(a, b *rig.Peer) {
	s.note("peers %d and %d cannot reach each other", a.ID, b.ID)
	s.Net.Cut(a.ID, b.ID)
	s.Net.Cut(b.ID, a.ID)
	founders := s.alive(func(p *rig.Peer) bool { return len(seatsOf(p)) > 0 })
	s.Await(2*s.Config.StartTimeout, "the lobby to time out", func() bool { return !slices.ContainsFunc(founders, (*rig.Peer).Running) })
	pair := fmt.Sprintf("peers %d and %d", min(a.ID, b.ID), max(a.ID, b.ID))
	for _, p := range founders {
		s.Must(errors.Is(p.Err, match.ErrTimeout) && strings.Contains(p.Err.Error(), pair), "peer %d says: %v", p.ID, p.Err)
	}
}
