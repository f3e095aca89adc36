package simulator

import (
	"fmt"
	"slices"
	"time"

	"github.com/framelock-go/framelock/internal/testkit/rig"
	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/p2p/simnet"
)

// meddle calls a method at any peer, whatever its role and however far it has come, in a way that
// must change nothing: with an argument that is refused, or one that asks for what holds already.
func (s *scenario) meddle(p *rig.Peer) string {
	const stranger = 1000
	session, other := p.Session, pick(s, s.Peers...)
	s.Must(session.Drop(stranger) != nil && session.Drop(p.ID) != nil && session.Extend(stranger, time.Second) != nil, "peer %d knows a stranger", p.ID)
	s.Must(session.Send(match.MaxPlayers, rig.Stop{}) != nil && session.SetTickRate(0) != nil, "peer %d took a bad argument", p.ID)
	_ = session.Extend(other.ID, s.upTo(timeout/2)) // it may not be this peer's to call
	confirmed, state := session.Confirmed()
	previous, fraction := session.Previous()
	s.Must(fraction >= 0 && fraction <= 1 && session.Stats().Agreed <= confirmed, "peer %d's figures are out of order", p.ID)
	s.Must(confirmed < 0 || state.Frame == confirmed && session.Frame()-previous.Frame <= 1, "peer %d gave the states of other frames", p.ID)
	return "meddling"
}

// checkWatchDelay holds a watcher to the time, whatever the speed has been.
func (s *scenario) checkWatchDelay(p *rig.Peer) {
	now := s.Net.Elapsed()
	if !s.machines[p].watcher {
		for int64(len(s.playedAt)) <= p.Confirmed {
			s.playedAt = append(s.playedAt, now)
		}
		return
	}
	over := s.stopped || slices.ContainsFunc(s.Peers, func(p *rig.Peer) bool { return s.machines[p].stopping })
	if frame := p.Session.Frame(); frame > p.First && !over {
		age := now - s.playedAt[frame]
		s.Must(age >= s.Config.WatchDelay*98/100-time.Second/10, "watcher %d saw frame %d after %v of %v", p.ID, frame, age, s.Config.WatchDelay)
	}
}

// tryAPromise now and then holds a match that has come to rest to one promise whose outcome can be
// foretold only then. Whatever has happened before, it must first be back at full speed.
func (s *scenario) tryAPromise() {
	players := s.alive(s.plays)
	troubled := s.stopped || s.plant != nil || s.split != nil || s.severed[0] != nil
	if troubled || len(players) < 2 || len(s.Peers) > 8 || !s.chance(0.15) && s.Rules.Terrain < largeTerrain {
		return
	}
	s.trying = true
	s.recover(players)
	try := pick(s, s.thinLink, s.newSpeed, s.shorterDelay, s.longAbsence, s.longAbsence, s.spikes, s.farJoiner, s.blockedJoiner, s.droppedJoiner, s.busySponsor)
	if s.Rules.Terrain == largeTerrain {
		try = s.slowDownload
	}
	s.note("a promise is tried")
	if what := try(players); what != "" {
		s.done = append(s.done, "promise: "+what)
	}
	s.heal()
}

func (s *scenario) setLinks(faults simnet.Faults) {
	s.Must(s.Net.SetFaults(faults) == nil, "bad faults")
}

// leader returns a peer that may drop others and set the speed.
func (s *scenario) leader(players []*rig.Peer) *rig.Peer {
	if s.star {
		return s.authority
	}
	return pick(s, players...)
}

// setSpeed changes the rate, and has every machine keep up with it.
func (s *scenario) setSpeed(players []*rig.Peer, rate int) {
	s.Must(s.leader(players).Session.SetTickRate(rate) == nil, "SetTickRate was refused")
	s.Await(s.patience(), "the new rate", func() bool {
		return !slices.ContainsFunc(players, func(p *rig.Peer) bool { return p.Rate() != rate })
	})
	for _, p := range s.Peers {
		p.Loop = time.Second / time.Duration(rate)
		p.Jitter = min(p.Jitter, p.Loop/4)
	}
}

func (s *scenario) setDelays(players []*rig.Peer, delay match.Delay) {
	for _, p := range players {
		s.Must(p.Session.SetDelay(delay) == nil, "SetDelay was refused")
	}
}

// recover demands that speed, round trip and delay come back.
func (s *scenario) recover(players []*rig.Peer) {
	s.setSpeed(players, 30)
	s.Run(3 * time.Second)
	s.setDelays(players, match.Delay{})
	s.awaitFullSpeed(players, 150*ms, "after the faults")
}

// awaitFullSpeed demands, within half a minute, two seconds at nine tenths of the speed with a round
// trip and a delay that fit a time.
func (s *scenario) awaitFullSpeed(players []*rig.Peer, roundTrip time.Duration, when string) {
	longestDelay := 2 * roundTrip
	if s.star {
		longestDelay = 3 * roundTrip // an input goes there and back
	}
	var trouble string
	for range 15 {
		before := make([]int64, len(players))
		for i, p := range players {
			before[i] = p.Confirmed
		}
		s.Run(2 * time.Second)
		trouble = ""
		for i, p := range players {
			stats, rate := p.Session.Stats(), float64(p.Rate())
			slow := float64(p.Confirmed-before[i]) < 2*0.9*rate || float64(stats.Delay) > longestDelay.Seconds()*rate
			for _, other := range stats.Peers {
				slow = slow || !other.Watcher && other.Silent < time.Second && other.RoundTrip > roundTrip
			}
			if slow {
				trouble = fmt.Sprintf("peer %d stepped %d frames in 2 s: %+v", p.ID, p.Confirmed-before[i], stats)
			}
		}
		if trouble == "" {
			return
		}
	}
	s.Must(false, "no full speed %s: %s\n%s", when, trouble, s.Match)
}

func (s *scenario) send(p *rig.Peer, count, size int) {
	player, sent := seatsOf(p)[0], s.machines[p].orders
	for range count {
		s.Must(p.Session.Send(player, rig.Order{Serial: sent[player], Data: make([]byte, size)}) == nil, "Send was refused")
		sent[player]++
	}
}

func (s *scenario) thinLink(players []*rig.Peer) string {
	s.setLinks(simnet.Faults{Delay: 30 * ms, Bandwidth: 8000 + s.Rand.IntN(8000), Overhead: 60})
	s.Run(2 * time.Second)
	s.send(pick(s, players...), 1+s.Rand.IntN(20), 800)
	s.Run(4 * time.Second)
	s.awaitFullSpeed(players, 250*ms, "on a thin link")
	return "thin link"
}

func (s *scenario) newSpeed(players []*rig.Peer) string {
	s.setLinks(simnet.Faults{Delay: 75 * ms})
	s.Run(3 * time.Second)
	s.setDelays(players, match.Delay{})
	s.setSpeed(players, pick(s, 120, 180))
	s.awaitFullSpeed(players, 250*ms, "at a higher rate")
	return "new speed"
}

func (s *scenario) shorterDelay(players []*rig.Peer) string {
	if players[0].Game.CheckInput != nil {
		return "" // Replaced counts what is overruled too
	}
	s.setLinks(simnet.Faults{Delay: 30 * ms})
	s.setDelays(players, match.FixedDelay(4+s.Rand.IntN(30)))
	s.Run(10 * time.Second)
	p := pick(s, players...)
	before := p.Session.Stats().Replaced
	s.Must(p.Session.SetDelay(match.FixedDelay(s.Rand.IntN(4))) == nil, "SetDelay was refused")
	s.Run(3 * time.Second)
	s.Must(p.Session.Stats().Replaced == before, "a shorter delay lost %d of peer %d's inputs", p.Session.Stats().Replaced-before, p.ID)
	return "shorter delay"
}

// longAbsence has any peer extend the wait for any other. If that is not refused, it must hold.
func (s *scenario) longAbsence(players []*rig.Peer) string {
	caller, absent := pick(s, append(players, s.leader(players))...), pick(s, s.alive(anyone)...)
	away := pick(s, 3*timeout, 3*timeout, 30*timeout)
	if absent.Session.Frame() < 0 || caller.Session.Extend(absent.ID, away+2*timeout) != nil {
		return ""
	}
	s.note("peer %d has extended the wait for peer %d", caller.ID, absent.ID)
	s.Run(time.Second)
	absent.Sleep(away)
	s.Run(away + timeout)
	return "long absence"
}

// spikes holds one player's packets up once a second, as a radio does while it scans.
func (s *scenario) spikes(players []*rig.Peer) string {
	if s.Mode != rig.Lockstep {
		return ""
	}
	p := pick(s, players...)
	second := func() {
		for left := 150 * ms; left >= 0; left -= 10 * ms {
			s.setLinks(simnet.Faults{Delay: 15*ms + left})
			s.Run(10 * ms)
		}
		s.Run(840 * ms)
	}
	for range 55 {
		second()
	}
	before := p.Session.Stats().Stalls
	for range 10 {
		second()
	}
	s.Must(p.Session.Stats().Stalls-before <= 3, "peer %d still stalls on each spike: %+v", p.ID, p.Session.Stats())
	return "spikes"
}
