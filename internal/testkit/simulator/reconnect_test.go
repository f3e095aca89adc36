package simulator

import (
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/framelock-go/framelock/internal/testkit/rig"
	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/p2p/simnet"
)

// reunion is a match in which every peer reconnects.
type reunion struct {
	*scenario
	dropped []*rig.Peer
	awakeAt time.Duration // when the last nap ends
}

// Each seed splits a match again and again, for more and less than the timeout, and restarts, drops and
// replaces its players. Once the network is whole, all who were not dropped must finish one match.
func TestEverySeedComesTogetherAgain(t *testing.T) {
	eachSeed(t, 4, func(t *testing.T, seed uint64) {
		r := newReunion(t, seed)
		for range 1 + r.Rand.IntN(5) {
			pick(r.scenario, r.cutOff, r.cutOff, r.cutOff, r.cutLinks, r.cutLinks, r.nap, r.nap, r.restart, r.replace)()
			r.Run(r.upTo(pick(r.scenario, time.Second, 5*time.Second)))
		}
		leader, _ := r.players()
		stayers := r.alive(anyone)
		r.Must(leader.Session.Send(seatsOf(leader)[0], rig.Stop{}) == nil, "Stop was refused")
		r.End(time.Minute)
		r.Agree(stayers...)
		r.judgeReasons(stayers)
	})
}

func newReunion(t *testing.T, seed uint64) *reunion {
	s := &scenario{Match: rig.New(t, seed, rig.Modes[seed%2], 2+int(seed/2%4), simnet.Faults{}), machines: map[*rig.Peer]*machine{}, nextID: 10}
	if *only != 0 {
		s.Log = t.Logf
	}
	c := &s.Config
	c.TickRate, c.Timeout, c.HoldSeats, c.Reconnect = pick(s, 20, 30), 2*time.Second, time.Hour, 10*time.Minute
	if s.star = s.chance(0.3); s.star {
		c.Authority = match.AuthorityAt(0)
	}
	if s.chance(0.3) {
		c.Watchers = []match.Peer{9}
	}
	s.Rules.Terrain, s.Graph, c.Messages = pick(s, 0, 0, 20_000), s.chance(0.1), s.chance(0.5)
	s.setLinks(simnet.Faults{Delay: s.upTo(80 * ms), Jitter: s.upTo(10 * ms), Loss: s.Rand.Float64() / 10})
	r := &reunion{scenario: s}
	s.AddAll(r.equip)
	for _, watcher := range c.Watchers {
		s.Add(watcher, r.equip)
	}
	s.Start()
	s.Run(time.Second)
	return r
}

func (r *reunion) equip(p *rig.Peer) {
	r.scenario.equip(p)
	p.InitTime, p.Config.WatchDelay, p.Config.InputDelay, p.CloseAtFinish = 0, 0, pick(r.scenario, match.Delay{}, match.FixedDelay(3)), false
}

func (r *reunion) aWhile() time.Duration {
	return pick(r.scenario, 1800*ms+r.upTo(600*ms), r.upTo(5*time.Second), r.upTo(20*time.Second))
}

func (r *reunion) healAfterAWhile() {
	r.Run(r.aWhile())
	r.note("the network heals")
	r.Net.Heal()
}

func (r *reunion) cutOff() {
	for again := true; again; again = r.chance(0.3) {
		side := []match.Peer{pick(r.scenario, r.Peers...).ID, pick(r.scenario, r.Peers...).ID}[:1+r.Rand.IntN(2)]
		r.note("peers %v are cut off", side)
		r.Net.Partition(side...)
		r.Run(r.upTo(pick(r.scenario, 100*ms, 3*time.Second)))
	}
	r.healAfterAWhile()
}

func (r *reunion) cutLinks() {
	for again := true; again; again = r.chance(0.6) {
		from, to := pick(r.scenario, r.Peers...).ID, pick(r.scenario, r.Peers...).ID
		if from != to {
			r.note("peer %d no longer hears peer %d", to, from)
			r.Net.Cut(from, to)
		}
	}
	r.healAfterAWhile()
}

func (r *reunion) nap() {
	p, d := pick(r.scenario, r.alive(anyone)...), r.aWhile()
	r.note("peer %d sleeps for %v", p.ID, d)
	p.Sleep(d)
	r.awakeAt = max(r.awakeAt, r.Net.Elapsed()+d)
	r.Run(pick(r.scenario, d, r.upTo(d)))
}

// players waits until the match is whole, and returns one that may drop and one that it can do without.
func (r *reunion) players() (leader, other *rig.Peer) {
	r.awaitAll()
	all := r.alive(func(p *rig.Peer) bool { return len(seatsOf(p)) > 0 })
	leader = r.leader(all)
	others := r.alive(func(p *rig.Peer) bool { return len(seatsOf(p)) > 0 && p != leader })
	return leader, pick(r.scenario, others...)
}

func (r *reunion) comeAgain(p *rig.Peer) *rig.Peer {
	p.Crash()
	return r.enter(p.ID, p.Config.Players)
}

// enter starts a late player, which knows where the others play now.
func (r *reunion) enter(id match.Peer, players []match.Peer) *rig.Peer {
	players = slices.Clone(players)
	for _, p := range r.alive(anyone) {
		for _, seat := range seatsOf(p) {
			players[seat] = p.ID
		}
	}
	return r.Add(id, func(p *rig.Peer) { p.Config.Players, p.Config.Join = players, true }, r.equip)
}

func (r *reunion) restart() {
	_, p := r.players()
	r.note("peer %d crashes", p.ID)
	p.Crash()
	r.Run(r.aWhile())
	r.comeAgain(p)
	r.awaitAll()
}

// replace drops a player, which may be away and may start again, and gives its seat to a stand-in.
func (r *reunion) replace() {
	leader, p := r.players()
	if len(r.alive(func(p *rig.Peer) bool { return len(seatsOf(p)) > 0 })) > 2 && r.chance(0.5) {
		r.Net.Partition(p.ID)
		r.Run(r.aWhile())
	}
	seat := seatsOf(p)[0]
	r.note("peer %d drops peer %d", leader.ID, p.ID)
	r.Must(errors.Join(leader.Session.Drop(p.ID), leader.Session.OpenSeat(seat)) == nil, "Drop or OpenSeat was refused")
	opened := len(rig.EventsOf[match.SeatOpened](leader))
	r.Net.Heal()
	if r.chance(0.5) {
		p = r.comeAgain(p)
	}
	r.Await(time.Minute, "the kick", func() bool { return !p.Running() && len(rig.EventsOf[match.SeatOpened](leader)) > opened })
	var cause *match.PeerError
	r.Must(errors.Is(p.Err, match.ErrDropped) && errors.As(p.Err, &cause) && cause.Reason == match.ReasonDropped, "dropped peer %d got %v", p.ID, p.Err)
	r.dropped = append(r.dropped, p)
	players := slices.Clone(p.Config.Players)
	players[seat], r.nextID = r.nextID, r.nextID+1
	r.enter(players[seat], players)
	r.awaitAll()
}

// awaitAll demands that no session has ended but the dropped ones, and that all are in one match with every seat taken.
func (r *reunion) awaitAll() {
	whole := func() bool {
		return !slices.ContainsFunc(r.Peers, func(p *rig.Peer) bool {
			r.Must(p.Err == nil || slices.Contains(r.dropped, p), "peer %d has ended: %v", p.ID, p.Err)
			return p.Running() && (p.Away || p.Confirmed <= p.First || len(p.Tick(p.Confirmed-1).Absent) > 0)
		})
	}
	r.Run(r.awakeAt - min(r.awakeAt, r.Net.Elapsed()))
	var since time.Duration // it must last, since a peer may be about to hear that it was given up
	r.Await(time.Minute, "all to play again", func() bool {
		if !whole() || since == 0 {
			since = r.Net.Elapsed()
		}
		return r.Net.Elapsed()-since > 5*time.Second
	})
}

// judgeReasons demands one reason for each departure that two peers both name.
func (r *reunion) judgeReasons(stayers []*rig.Peer) {
	for player := range r.Config.Players {
		named := map[int64]match.Reason{}
		for _, p := range stayers {
			d := p.Session.WhyLeft(player)
			if d.Frame < p.First {
				continue // it may be of a match that the peer has since given up
			}
			reason, known := named[d.Frame]
			r.Must(d.Frame == 0 || d.Reason != 0 && (!known || reason == d.Reason), "peer %d says %+v of player %d, and another: %v", p.ID, d, player, reason)
			named[d.Frame] = d.Reason
		}
	}
}
