package simulator

import (
	"errors"
	"slices"

	"github.com/framelock-go/framelock/internal/testkit/rig"
	"github.com/framelock-go/framelock/match"
)

// nameSuccessors draws some of the peers that play, in any order. The authority may be among them.
func (s *scenario) nameSuccessors(peers int) {
	for _, peer := range s.Rand.Perm(peers)[:pick(s, peers, peers, 1+s.Rand.IntN(peers))] {
		s.Config.Successors = append(s.Config.Successors, match.Peer(peer))
	}
}

// heirs returns the successors that could take over, besides the authority, in their order.
func (s *scenario) heirs() []*rig.Peer {
	heirs := s.alive(func(p *rig.Peer) bool {
		return p != s.authority && s.plays(p) && p.Finished == nil && slices.Contains(s.Config.Successors, p.ID)
	})
	slices.SortFunc(heirs, func(a, b *rig.Peer) int {
		return slices.Index(s.Config.Successors, a.ID) - slices.Index(s.Config.Successors, b.ID)
	})
	return heirs
}

func decides(p *rig.Peer) bool { return p.Session.Stats().Authority == match.AuthorityAt(p.ID) }

// changeAuthority takes the authority away, adds trouble while the others replace it, and waits until they have.
func (s *scenario) changeAuthority(p *rig.Peer) string {
	old := s.authority
	if len(s.heirs()) == 0 || s.plant != nil || !old.Running() {
		return ""
	}
	s.troubleATakeover(p)
	if s.chance(0.5) { // so that the others hold different amounts of the log
		s.Net.Cut(old.ID, pick(s, s.Peers...).ID)
		s.Run(s.upTo(300 * ms))
	}
	if len(s.heirs()) == 0 || !old.Running() {
		s.Net.Heal()
		return ""
	}
	s.deposed = true
	elects := s.wouldElect()
	how := pick(s, s.crash, s.crash, s.quit, s.cutOff, s.freeze, s.handOver)(old)
	if how == "" {
		return ""
	}
	s.note("peer %d is to be replaced: %s", old.ID, how)
	for s.chance(0.5) {
		s.Run(pick(s, 0, timeout/2) + s.upTo(pick(s, 100*ms, 500*ms)))
		if heirs := s.heirs(); s.chance(0.4) && len(heirs) > 1 {
			s.note("successor %d goes too: %s", heirs[0].ID, pick(s, s.crash, s.quit)(heirs[0]))
			s.done, elects = append(s.done, "a successor lost during a takeover"), false
		} else {
			s.troubleATakeover(pick(s, s.Peers...))
		}
	}
	s.awaitAuthority()
	s.Net.Heal()
	if s.machines[old].doomed && old.Running() {
		s.awaitDeposed(old, elects)
	}
	return "new authority: " + how
}

// troubleATakeover has a peer send commands or the finish, or a new one come.
func (s *scenario) troubleATakeover(p *rig.Peer) {
	if !p.Running() || s.machines[p].doomed {
		return
	}
	comeBack := s.comeBack
	if len(s.heirs()) < 2 || p == s.heirs()[0] {
		comeBack = s.order // the last successor must stay
	}
	if what := pick(s, s.order, s.order, s.order, s.comeLate, comeBack, s.watchLate, s.stopEarly)(p); what != "" {
		s.note("%s (peer %d)", what, p.ID)
		s.done = append(s.done, what+" around a takeover")
	}
}

// wouldElect reports whether the clients are sure to be a majority.
func (s *scenario) wouldElect() bool {
	clients := s.alive(func(p *rig.Peer) bool { return p != s.authority && s.plays(p) })
	others := slices.DeleteFunc(slices.Clone(s.Peers), func(p *rig.Peer) bool { return s.machines[p].watcher || slices.Contains(clients, p) })
	return len(clients) > len(others) && !s.stopped
}

func (s *scenario) crash(p *rig.Peer) string {
	s.machines[p].doomed = true
	p.Crash()
	return "crash"
}

func (s *scenario) quit(p *rig.Peer) string {
	s.machines[p].doomed = true
	p.Close()
	return "goodbye"
}

func (s *scenario) cutOff(p *rig.Peer) string {
	s.machines[p].doomed = true
	s.Net.Heal()
	s.Net.Partition(p.ID)
	return "cut off"
}

func (s *scenario) freeze(p *rig.Peer) string {
	s.machines[p].doomed = true
	p.Sleep(2*timeout + s.upTo(timeout))
	return "frozen"
}

func (s *scenario) handOver(p *rig.Peer) string {
	if s.Net.Heal(); p.Session.HandOver() != nil {
		return ""
	}
	return "handover"
}

// awaitAuthority waits until every player that is left has confirmed a row of one living authority.
func (s *scenario) awaitAuthority() {
	polls, changes := 0, func(p *rig.Peer) []match.AuthorityChanged { return rig.EventsOf[match.AuthorityChanged](p) }
	s.Await(s.patience(), "a new authority", func() bool {
		if polls++; polls%16 != 0 && !s.stopped {
			return false
		}
		players := s.alive(func(p *rig.Peer) bool { return s.plays(p) && p.Finished == nil })
		i := slices.IndexFunc(players, func(p *rig.Peer) bool {
			return decides(p) && slices.ContainsFunc(changes(p), func(c match.AuthorityChanged) bool { return c.Peer == p.ID && c.Frame > s.changedAt })
		})
		if i < 0 {
			return len(players) == 0
		}
		s.authority = players[i]
		change := changes(s.authority)[len(changes(s.authority))-1]
		if slices.ContainsFunc(players, func(p *rig.Peer) bool { return p.First <= change.Frame && !slices.Contains(changes(p), change) }) {
			return false
		}
		s.changedAt = change.Frame
		return true
	})
}

// awaitDeposed demands that an authority which was replaced by a majority learns so once it is heard again.
func (s *scenario) awaitDeposed(old *rig.Peer, elected bool) {
	if elected && !s.stopped {
		s.Await(10*timeout, "the old authority to learn of the new", func() bool { return !old.Running() || old.Away || !decides(old) })
		s.Must(errors.Is(old.Err, match.ErrDropped) || old.Config.Reconnect > 0, "the old authority got %v", old.Err)
		s.done = append(s.done, "deposed")
	}
	if old.Running() {
		old.Crash()
	}
}
