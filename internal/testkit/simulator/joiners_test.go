package simulator

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/framelock-go/framelock/internal/testkit/rig"
	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/p2p/simnet"
)

// These are the promises to a late player, and to those who play while it comes.

// newcomer starts a player for an open seat, or returns nil if there is none.
func (s *scenario) newcomer() *rig.Peer {
	players := s.withOpenSeatTaken()
	if players == nil {
		return nil
	}
	p := s.join(s.nextID-1, players)
	p.Loop, p.Jitter, p.InitTime = time.Second/30, 0, 0
	s.Must(p.Session.SetDelay(match.Delay{}) == nil, "SetDelay was refused before the start")
	return p
}

func (s *scenario) awaitSeat(p *rig.Peer, limit time.Duration) {
	s.Await(limit, fmt.Sprint("peer ", p.ID, "'s seat"), func() bool { return s.plays(p) })
}

func (s *scenario) linkTo(p *rig.Peer, faults simnet.Faults) {
	for _, other := range s.alive(func(other *rig.Peer) bool { return other != p }) {
		s.Must(errors.Join(s.Net.SetLink(p.ID, other.ID, faults), s.Net.SetLink(other.ID, p.ID, faults)) == nil, "bad faults")
	}
}

func (s *scenario) farJoiner(players []*rig.Peer) string {
	s.setSpeed(players, 60)
	p := s.newcomer()
	if p == nil {
		return ""
	}
	p.Loop = time.Second / 60
	s.linkTo(p, simnet.Faults{Delay: 200 * ms})
	s.awaitSeat(p, 30*time.Second)
	s.awaitFullSpeed(append(players, p), 500*ms, "with a player far away")
	return "far joiner"
}

func (s *scenario) blockedJoiner(players []*rig.Peer) string {
	if s.star {
		return ""
	}
	p := s.newcomer()
	if p == nil {
		return ""
	}
	unreached, before := pick(s, players...), players[0].Session.Stats().Stalled
	if !slices.ContainsFunc(players, func(q *rig.Peer) bool { return q != unreached && slices.Contains(p.Config.Players, q.ID) }) {
		return "" // it knows of nobody else to ask
	}
	s.setLinks(simnet.Faults{Delay: 10 * ms})
	s.Net.Cut(p.ID, unreached.ID)
	s.machines[p].doomed = true
	s.Await(2*s.Config.StartTimeout, "a joiner to give up", func() bool { return !p.Running() })
	s.Must(players[0].Session.Stats().Stalled-before < time.Second, "the players waited %v for a joiner", players[0].Session.Stats().Stalled-before)
	s.Must(strings.Contains(p.Err.Error(), fmt.Sprint("peer ", unreached.ID)), "a joiner that cannot reach peer %d says: %v", unreached.ID, p.Err)
	return "blocked joiner"
}

func (s *scenario) droppedJoiner(players []*rig.Peer) string {
	p := s.newcomer()
	if p == nil {
		return ""
	}
	s.Run(s.upTo(1500 * ms))
	if s.leader(players).Session.Drop(p.ID) != nil {
		return ""
	}
	s.machines[p].doomed = true
	s.Await(5*timeout, "a dropped joiner to hear of it", func() bool { return !p.Running() })
	s.Must(errors.Is(p.Err, match.ErrDropped), "a dropped joiner got %v", p.Err)
	return "dropped joiner"
}

func (s *scenario) busySponsor(players []*rig.Peer) string {
	p := s.newcomer()
	if p == nil {
		return ""
	}
	for _, sponsor := range players {
		s.send(sponsor, 200, 880)
	}
	s.awaitSeat(p, 12*time.Second)
	return "busy sponsor"
}

// slowDownload takes longer than any timeout, and never stops.
func (s *scenario) slowDownload([]*rig.Peer) string {
	p := s.newcomer()
	if p == nil {
		return ""
	}
	s.linkTo(p, simnet.Faults{Delay: 20 * ms, Bandwidth: 12_000})
	s.awaitSeat(p, 4*time.Minute)
	return "slow download"
}
