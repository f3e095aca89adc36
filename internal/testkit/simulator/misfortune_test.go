package simulator

import (
	"errors"
	"slices"
	"time"

	"github.com/framelock-go/framelock/internal/testkit/rig"
	"github.com/framelock-go/framelock/match"
)

// plant is a desync that one peer's Step makes.
type plant struct {
	peer  *rig.Peer
	frame int64 // the first state that differs
	path  string
}

// misfortune makes one thing happen.
func (s *scenario) misfortune() {
	peers := s.alive(anyone)
	if len(peers) == 0 {
		return
	}
	p := pick(s, peers...)
	act := pick(s,
		s.order, s.order, s.order, s.order, s.outage, s.hitch, s.retune, s.retune,
		s.leave, s.leave, s.comeBack, s.comeBack, s.comeLate, s.watchLate, s.watchLate,
		s.sever, s.partition, s.drop, s.desync, s.desync, s.stopEarly, s.meddle, s.meddle,
	)
	if len(s.Config.Successors) > 0 && s.chance(0.3) {
		act = s.changeAuthority
	}
	if what := act(p); what != "" {
		s.note("%s (peer %d)", what, p.ID)
		s.done = append(s.done, what)
	}
}

func (s *scenario) order(p *rig.Peer) string {
	if !s.plays(p) {
		return ""
	}
	sent := s.machines[p].orders
	count, sizes := 1+s.Rand.IntN(6), []int{8, 8, 8, 8, 300, 300, 3000, 3000, 40_000}
	if s.chance(0.02) {
		count, sizes = s.Rand.IntN(400), []int{8, 900}
	}
	for range count {
		player := pick(s, seatsOf(p)...)
		data := make([]byte, s.Rand.IntN(pick(s, sizes...)))
		for i := 0; i < len(data); i += 7 {
			data[i] = byte(s.Rand.Uint32())
		}
		if err := p.Session.Send(player, rig.Order{Serial: sent[player], Data: data}); err == nil {
			sent[player]++
		} else {
			s.Must(s.stopped || errors.Is(err, match.ErrQueueFull) || p.Away && errors.Is(err, match.ErrReconnecting), "Send: %v", err)
		}
	}
	return "orders"
}

// outage cuts links for much less than the timeout.
func (s *scenario) outage(p *rig.Peer) string {
	if s.split != nil || s.severed[0] != nil {
		return ""
	}
	if s.chance(0.5) {
		s.Net.Partition(p.ID)
	} else if other := pick(s, s.Peers...); other.ID != p.ID {
		s.Net.Cut(p.ID, other.ID)
	}
	s.note("an outage begins")
	s.Run(s.upTo(timeout / 4))
	s.Net.Heal()
	s.Run(timeout / 8)
	return "outage"
}

func (s *scenario) hitch(p *rig.Peer) string {
	d := s.upTo(timeout / 4)
	if waiter := pick(s, s.alive(anyone)...); s.chance(0.2) && s.settled() && s.plays(p) && len(s.Config.Watchers) == 0 && waiter.Session.Extend(p.ID, 3*timeout) == nil {
		s.Run(timeout / 3)
		p.Sleep(timeout + d)
		s.Run(2 * timeout)
		return "extended wait"
	}
	p.Sleep(d)
	s.Run(d + timeout/8)
	return "hitch"
}

func (s *scenario) retune(p *rig.Peer) string {
	switch s.Rand.IntN(3) {
	case 0:
		s.weather()
		return "weather"
	case 1:
		err := p.Session.SetDelay(pick(s, match.Delay{}, s.delay()))
		s.Must(err == nil || s.stopped || p.Away && errors.Is(err, match.ErrReconnecting), "SetDelay: %v", err)
		return "new delay"
	}
	if p.Session.SetTickRate(s.rate()) != nil {
		return ""
	}
	return "new rate"
}

// expendable reports whether the match has a future without the peer.
func (s *scenario) expendable(p *rig.Peer) bool {
	others := s.alive(func(other *rig.Peer) bool { return other != p && s.plays(other) && !s.machines[other].late })
	return len(others) > 0 && p != s.authority && s.split == nil && s.severed[0] == nil
}

// leave ends a peer, and often another while the rest are still agreeing on the first.
func (s *scenario) leave(p *rig.Peer) string {
	if !s.expendable(p) {
		return ""
	}
	if s.chance(0.5) {
		s.Net.Cut(p.ID, pick(s, s.Peers...).ID) // so that the others hold different amounts from it
		s.Run(s.upTo(300 * ms))
	}
	wait := s.upTo(200 * ms)
	if s.machines[p].doomed = true; s.chance(0.4) {
		p.Close()
	} else {
		p.Crash()
		wait += timeout - 100*ms
	}
	s.Net.Heal()
	if peers := s.alive(anyone); s.chance(0.4) && len(peers) > 0 {
		s.note("peer %d has left", p.ID)
		if s.Run(wait); s.leave(pick(s, peers...)) != "" {
			return "crash during a departure"
		}
	}
	return "departure"
}

// comeBack starts a player's process again, after it has left or in the moment of its crash.
func (s *scenario) comeBack(p *rig.Peer) string {
	gone := slices.DeleteFunc(slices.Clone(s.Peers), func(old *rig.Peer) bool {
		return old.Running() || !s.machines[old].doomed || s.machines[old].replaced || len(seatsOf(old)) == 0
	})
	if len(gone) > 0 {
		p = pick(s, gone...)
	}
	if len(seatsOf(p)) == 0 || !s.expendable(p) {
		return ""
	}
	p.Crash()
	s.machines[p].doomed, s.machines[p].replaced = true, true
	s.join(p.ID, p.Config.Players)
	s.note("peer %d comes back", p.ID)
	return "rejoin"
}

func (s *scenario) join(id match.Peer, players []match.Peer) *rig.Peer {
	p := s.Add(id, func(p *rig.Peer) { p.Config.Players, p.Config.Join = players, true }, s.equip)
	s.machines[p].late = true
	return p
}

// withOpenSeatTaken returns the seating with a new peer in an open seat, or nil if there is none.
func (s *scenario) withOpenSeatTaken() []match.Peer {
	for player, peer := range slices.Backward(s.Config.Players) {
		if peer == match.OpenSeat && !slices.ContainsFunc(s.Peers, func(p *rig.Peer) bool { return p.Config.Players[player] == p.ID }) {
			players := slices.Clone(s.Config.Players)
			players[player] = s.nextID
			s.nextID++
			return players
		}
	}
	return nil
}

func (s *scenario) comeLate(*rig.Peer) string {
	if s.split != nil || s.severed[0] != nil {
		return ""
	}
	players := s.withOpenSeatTaken()
	if players == nil {
		return ""
	}
	s.join(s.nextID-1, players)
	if s.chance(0.5) && s.comeLate(nil) != "" {
		return "two joiners at once"
	}
	return "late player"
}

func (s *scenario) watchLate(p *rig.Peer) string {
	if s.split != nil || s.severed[0] != nil {
		return ""
	}
	id := s.nextID
	s.nextID++
	m := s.machines[s.Add(id, s.equip, func(w *rig.Peer) {
		w.Config.Watchers = []match.Peer{id}
		if s.machines[p].watcher && s.authority == nil {
			w.Config.Sources = append([]match.Peer{p.ID}, s.Config.Players...)
		} else if s.machines[p].watcher {
			w.Config.Sources = append([]match.Peer{p.ID, s.authority.ID}, s.Config.Successors...)
		}
	})]
	m.watcher, m.late = true, true
	return "late watcher"
}

// settled reports whether the match is a plain mesh that nothing else is upsetting, so that the
// outcome of a lasting cut can be foretold.
func (s *scenario) settled() bool {
	return !s.star && s.split == nil && s.severed[0] == nil && s.plant == nil && !s.stopped &&
		!slices.ContainsFunc(s.Peers, func(p *rig.Peer) bool { return s.machines[p].doomed || s.machines[p].late })
}

// sever fails one link for good, one way or both.
func (s *scenario) sever(p *rig.Peer) string {
	players := s.alive(s.plays)
	if !s.settled() || len(players) < 3 || !s.plays(p) {
		return ""
	}
	other := pick(s, slices.DeleteFunc(players, func(q *rig.Peer) bool { return q == p })...)
	if s.Net.Cut(p.ID, other.ID); s.chance(0.7) {
		s.Net.Cut(other.ID, p.ID)
	}
	s.severed = [2]*rig.Peer{p, other}
	return "failed link"
}

func (s *scenario) partition(p *rig.Peer) string {
	if !s.settled() || !s.plays(p) || len(s.Config.Watchers) > 0 {
		return ""
	}
	s.split = s.alive(func(q *rig.Peer) bool { return q == p || s.chance(0.3) })
	var ids []match.Peer
	for _, q := range s.split {
		ids = append(ids, q.ID)
	}
	s.Net.Partition(ids...)
	return "partition"
}

func (s *scenario) drop(p *rig.Peer) string {
	droppers := s.alive(func(q *rig.Peer) bool {
		return q != p && (q == s.authority || !s.star && s.plays(q) && !s.machines[q].late)
	})
	if len(droppers) == 0 || !s.plays(p) || !s.expendable(p) || s.plant != nil || pick(s, droppers...).Session.Drop(p.ID) != nil {
		return ""
	}
	s.machines[p].doomed, s.machines[p].replaced = true, true // it cannot come back
	s.Await(10*timeout, "a dropped peer to hear of it", func() bool { return !p.Running() || p.Finished != nil })
	s.Must(errors.Is(p.Err, match.ErrDropped) || s.stopped, "dropped peer %d got %v", p.ID, p.Err)
	return "drop"
}

func (s *scenario) desync(p *rig.Peer) string {
	if s.plant != nil || s.split != nil || s.severed[0] != nil || p.Session.Frame() < 0 || p == s.authority || s.stopped || s.machines[p].late && !s.plays(p) {
		return ""
	}
	frame, every := p.Session.Frame()+2+s.Rand.Int64N(20), int64(max(1, s.Config.HashEvery))
	frame += (every - frame%every) % every
	var fault func(*rig.World)
	s.plant = &plant{peer: p, frame: frame}
	switch s.Rand.IntN(3) {
	case 0:
		s.plant.path, fault = "Scratch", func(w *rig.World) { w.Scratch++ }
	case 1:
		s.plant.path, fault = "Units[17].HP", func(w *rig.World) { w.Units[17].HP++ }
	default:
		s.plant.path, fault = "Trail", func(w *rig.World) { w.Trail = append(w.Trail, 1) }
	}
	p.Tamper = func(w *rig.World, _ *match.Tick[rig.Pad]) {
		if w.Frame == frame {
			fault(w)
		}
	}
	return "desync"
}

func (s *scenario) stopEarly(p *rig.Peer) string {
	if !s.chance(0.3) || !s.plays(p) || s.plant != nil || s.split != nil || s.severed[0] != nil || p.Session.Send(seatsOf(p)[0], rig.Stop{}) != nil {
		return ""
	}
	s.stopped = true
	return "finish amid faults"
}

// heal ends the faults, and lets the match come to rest.
func (s *scenario) heal() {
	if s.split != nil || s.severed[0] != nil {
		s.Run(2*timeout + time.Second)
	}
	s.note("the network heals")
	s.Net.Heal()
	s.Net.ResetLinks()
	s.Must(s.Net.SetFaults(mild) == nil, "bad faults")
	for _, p := range s.Peers {
		if s.split == nil && !s.machines[p].doomed { // those that are cut off from each other may run at very different speeds
			s.healedAt = max(s.healedAt, p.Session.Frame())
		}
	}
	if s.Config.WatchDelay > 0 {
		s.Run(3 * timeout) // a delayed watcher shows no sign of having found its next source
	}
	s.rest()
}

func (s *scenario) rest() {
	polls := 0
	s.Await(s.patience(), "the match to come to rest", func() bool {
		polls++
		return polls%32 == 0 && !slices.ContainsFunc(s.Peers, s.restless) || s.stopped || !slices.ContainsFunc(s.Peers, (*rig.Peer).Running)
	})
}

// finish ends the match.
func (s *scenario) finish() {
	for range s.patience() / timeout {
		for _, p := range s.alive(s.plays) {
			if !s.machines[p].stopping {
				s.machines[p].stopping = p.Session.Send(seatsOf(p)[0], rig.Stop{}) == nil // it may have finished already
			}
		}
		if s.star && s.plant != nil && len(s.alive(func(p *rig.Peer) bool { return len(seatsOf(p)) > 0 })) == 0 {
			s.abandoned = true // its last player has left on a desync, and nobody can finish it
			return
		}
		if s.Within(timeout, func() bool { return !slices.ContainsFunc(s.Peers, unfinished) }) {
			return
		}
	}
	s.End(0)
}

func unfinished(p *rig.Peer) bool { return p.Running() && p.Finished == nil }

// restless reports whether a peer has yet to get into the match, to see its orders in it, or to
// get past a planted desync.
func (s *scenario) restless(p *rig.Peer) bool {
	if !p.Running() || s.machines[p].doomed {
		return false
	}
	if s.machines[p].watcher && s.Config.WatchDelay > 0 && s.plant == nil {
		return p.Session.Frame() < 0 || p.Away // it is to be far behind at the finish
	}
	if p.Confirmed <= s.healedAt+10 || len(seatsOf(p)) > 0 && !s.plays(p) {
		return true
	}
	for player, sent := range s.machines[p].orders {
		if p.Orders(player) < sent {
			return true
		}
	}
	return s.plant != nil && p.Session.Stats().Agreed < s.plant.frame+8
}
