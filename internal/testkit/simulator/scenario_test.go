package simulator

import (
	"bytes"
	"cmp"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"time"

	"github.com/framelock-go/framelock/internal/testkit/rig"
	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/p2p/simnet"
)

const (
	timeout = 4 * time.Second
	ms      = time.Millisecond

	largeTerrain = 600 << 10
)

// scenario is one seed's match, and what has been done to it.
type scenario struct {
	*rig.Match
	star      bool
	authority *rig.Peer
	deposed   bool  // the first authority has been made to go
	changedAt int64 // the first frame of the present one
	nextID    match.Peer
	machines  map[*rig.Peer]*machine

	split     []*rig.Peer // one side of a lasting partition
	severed   [2]*rig.Peer
	plant     *plant
	stopped   bool // the match was told to finish while faults were still coming
	abandoned bool
	trying    bool  // a promise is being tried, so nothing else may load the links
	healedAt  int64 // the newest frame when the faults ended
	done      []string

	slowest   int             // the lowest tick rate there has been
	longest   int             // the longest fixed delay
	watchTime time.Duration   // the longest WatchDelay
	playedAt  []time.Duration // by frame: when a player first confirmed it
}

// machine is what the scenario knows of one session.
type machine struct {
	watcher, late bool
	doomed        bool // it was crashed, closed or dropped
	replaced      bool
	stopping      bool        // it has sent Stop
	orders        map[int]int // by player, how many it has sent
}

func (s *scenario) chance(p float64) bool { return s.Rand.Float64() < p }

func (s *scenario) upTo(d time.Duration) time.Duration { return time.Duration(s.Rand.Int64N(int64(d))) }

func pick[T any](s *scenario, from ...T) T { return from[s.Rand.IntN(len(from))] }

func newScenario(t rig.T, seed uint64, log func(string, ...any)) *scenario {
	s := &scenario{Match: rig.New(t, seed, rig.Modes[seed%2], 0, simnet.Faults{}), changedAt: -1, machines: map[*rig.Peer]*machine{}}
	s.Log = log
	s.star = s.chance(0.35) && *shape != "mesh" || *shape == "star" || *shape == "successors"
	peers := pick(s, 2, 2, 2, 3, 3, 3, 3, 4, 4, 5, 2+s.Rand.IntN(7))
	if s.chance(0.005) {
		peers = 9 + s.Rand.IntN(8)
	}
	c := &s.Config
	for peer := range peers {
		if c.Players = append(c.Players, match.Peer(peer)); s.chance(0.15) {
			c.Players = append(c.Players, match.Peer(peer))
		}
	}
	for s.chance(0.3) {
		c.Players = append(c.Players, match.OpenSeat)
	}
	s.Rand.Shuffle(len(c.Players), func(i, j int) { c.Players[i], c.Players[j] = c.Players[j], c.Players[i] })
	s.nextID = match.Peer(peers) + 1
	if s.star {
		c.Authority = match.AuthorityAt(match.Peer(pick(s, 0, peers)))
	}
	if s.star && s.chance(0.6) || *shape == "successors" {
		s.nameSuccessors(peers)
	}
	c.TickRate, c.Timeout, c.StartTimeout, c.HoldSeats = s.rate(), timeout, 10*timeout, time.Hour
	c.HashEvery, c.Seed = pick(s, 0, 0, 0, 7), pick(s, 0, seed)
	c.Admit = func(match.Peer, bool) bool { return true }
	if s.chance(0.3) {
		c.Repair = pick(s, match.RepairFromMajority(2), match.RepairFrom(0, 2))
	}
	s.Rules.Terrain = pick(s, 0, 0, 0, 0, 3000, s.Rand.IntN(50_000))
	if s.chance(0.004) {
		s.Rules.Terrain = largeTerrain
	}
	if s.chance(0.04) {
		c.WatchDelay = s.upTo(pick(s, 3*time.Second, 20*time.Second, 2*time.Minute))
	}
	for s.chance(0.25) || c.WatchDelay > 0 && len(c.Watchers) == 0 {
		c.Watchers, s.nextID = append(c.Watchers, s.nextID), s.nextID+1
	}
	s.weather()
	s.note("%d peers, players %v, watchers %v, authority %v, successors %v, rate %d, hash every %d, repair %v", peers, c.Players, c.Watchers, c.Authority, c.Successors, c.TickRate, c.HashEvery, c.Repair)
	s.AddAll(s.equip)
	for _, watcher := range c.Watchers {
		s.machines[s.Add(watcher, s.equip)].watcher = true
	}
	return s
}

// rate draws a tick rate: mostly a usual one, and now and then any that the API allows.
func (s *scenario) rate() int {
	rate := pick(s, 20, 20, 30, 30, 60)
	switch draw := s.Rand.Float64(); {
	case draw < 0.001:
		rate = pick(s, match.MaxTickRate, 1+s.Rand.IntN(match.MaxTickRate))
	case draw < 0.015:
		rate = pick(s, 120, 144, 500)
	case draw < 0.04:
		rate = 1 + s.Rand.IntN(10)
	}
	s.slowest = min(cmp.Or(s.slowest, rate), rate)
	return rate
}

// delay draws a fixed delay in the same way.
func (s *scenario) delay() match.Delay {
	frames := s.Rand.IntN(10)
	if s.chance(0.015) {
		frames = pick(s, match.MaxDelay, s.Rand.IntN(match.MaxDelay))
	}
	s.longest = max(s.longest, frames)
	return match.FixedDelay(frames)
}

// patience returns a time in which anything that can happen has: commands and admissions wait for the
// delay and their budget, and watchers for WatchDelay, once for each source in a chain.
func (s *scenario) patience() time.Duration {
	frames := time.Duration(8*s.longest + 2000)
	return 30*timeout + frames*time.Second/time.Duration(s.slowest) + s.watchTime*time.Duration(len(s.Peers))
}

// equip gives a peer a machine and tastes of its own.
func (s *scenario) equip(p *rig.Peer) {
	s.machines[p] = &machine{orders: map[int]int{}}
	frame := time.Second / time.Duration(s.Config.TickRate)
	p.Loop = min(max(pick(s, frame, frame, frame, frame*5/12, frame*2), 4*ms), 100*ms)
	p.Drift = (s.Rand.Float64() - 0.5) * pick(s, 0, 0.001, 0.02)
	p.Jitter, p.CloseAtFinish = pick(s, 0, p.Loop/4), s.chance(0.5)
	p.Config.Token = fmt.Sprint("token of ", p.ID)
	p.Window = pick(s, -1, -1, -1, 0, 1+s.Rand.IntN(16))
	if s.chance(0.5) {
		p.Config.InputDelay = s.delay()
	}
	if s.chance(0.1) {
		p.Config.WatchDelay = max(p.Config.WatchDelay, s.upTo(2*time.Second))
	}
	s.watchTime = max(s.watchTime, p.Config.WatchDelay)
	p.Updated = func() {
		if s.Config.WatchDelay > 0 {
			s.checkWatchDelay(p)
		}
		if p.Away {
			clear(s.machines[p].orders) // it comes back as a new member, and those that had no frame are lost
		}
	}
	if s.chance(0.04) {
		p.InitTime = s.upTo(2 * timeout)
	}
	if s.chance(0.05) {
		p.StepTime = 0.03
	}
	if s.Seed%5 == 0 {
		p.Game.Predict = func(last rig.Pad, _ int) rig.Pad { return rig.Pad{Stick: last.Stick} }
	}
	if s.Seed%3 == 0 {
		p.Game.CheckInput = checkInput
	}
	if s.chance(0.05) {
		p.Config.Record = new(bytes.Buffer)
	}
	if len(s.Config.Successors) > 0 && (p.Config.Join || len(seatsOf(p)) == 0 && s.Config.Authority != match.AuthorityAt(p.ID)) {
		p.Config.Reconnect = s.Config.StartTimeout // its rows may be lost with an authority and a successor
	}
	p.Config.Join = p.Config.Join || s.chance(0.2)
	p.Config.Choices = map[int]string{}
	for _, player := range seatsOf(p) {
		p.Config.Choices[player] = fmt.Sprint("fighter ", s.Rand.IntN(100))
	}
	if authority, ok := s.Config.Authority.Peer(); ok && authority == p.ID && !s.deposed {
		s.authority = p
	}
	if s.Log != nil {
		p.Config.Logger = slog.New(slog.NewTextHandler(linkLog{s}, nil))
	}
	p.Sleep(s.upTo(300 * ms))
}

func checkInput(_ *rig.World, _ int, pad *rig.Pad) match.Verdict {
	if pad.Stick > 50 {
		pad.Stick = 50
		return match.Amend("past the rim")
	} else if pad.Stick < -50 {
		return match.Refuse("no such stick")
	}
	return match.Verdict{}
}

// linkLog passes on what only the logger hears.
type linkLog struct{ *scenario }

func (l linkLog) Write(line []byte) (int, error) {
	if _, rest, ok := strings.Cut(string(line), `msg="a link has closed"`); ok {
		l.note("link closed:%s", strings.TrimRight(rest, "\n"))
	}
	return len(line), nil
}

func seatsOf(p *rig.Peer) (seats []int) {
	for player, peer := range p.Config.Players {
		if peer == p.ID {
			seats = append(seats, player)
		}
	}
	return seats
}

func (s *scenario) note(format string, args ...any) {
	if s.Log != nil {
		s.Log("%v "+format, append([]any{s.Net.Elapsed()}, args...)...)
	}
}

func (s *scenario) faults() simnet.Faults {
	faults := simnet.Faults{
		Delay: s.upTo(pick(s, 5*ms, 50*ms, 150*ms)), Jitter: s.upTo(pick(s, 1, 10*ms, 40*ms)),
		Loss: s.Rand.Float64() * pick(s, 0, 0.05, 0.3), Burst: pick(s, 0, 0, 2.0),
		Repeat: pick(s, 0, 0.2), Reorder: pick(s, 0, 0.2), Bandwidth: pick(s, 0, 0, 0, 250_000),
	}
	if s.chance(0.04) { // a thin link with a deep queue
		faults.Bandwidth, faults.Overhead, faults.Queue = 8000+s.Rand.IntN(24_000), 60, pick(s, 4<<10, 64<<10, 1<<20)
	}
	return faults
}

// weather draws new faults for all links, and other ones for a few.
func (s *scenario) weather() {
	s.Net.ResetLinks()
	faults := s.faults()
	s.note("weather %+v", faults)
	s.Must(s.Net.SetFaults(faults) == nil, "bad faults")
	for s.chance(0.5) {
		from, to := match.Peer(s.Rand.IntN(int(s.nextID))), match.Peer(s.Rand.IntN(int(s.nextID)))
		s.Must(s.Net.SetLink(from, to, s.faults()) == nil || from == to, "bad faults")
	}
}

// alive returns the sessions that run, and that satisfy the test.
func (s *scenario) alive(test func(*rig.Peer) bool) []*rig.Peer {
	return slices.DeleteFunc(slices.Clone(s.Peers), func(p *rig.Peer) bool {
		return !p.Running() || s.machines[p].doomed || !test(p)
	})
}

func anyone(*rig.Peer) bool { return true }

// plays reports whether a peer has players in the confirmed frames.
func (s *scenario) plays(p *rig.Peer) bool {
	seats := seatsOf(p)
	if len(seats) == 0 || p.Session.Frame() < 0 || !s.machines[p].late {
		return len(seats) > 0 && p.Session.Frame() >= 0
	}
	return p.Reads() && p.Confirmed > p.FirstRead+1
}

func (s *scenario) run(tally *tally) {
	if ended := s.troubleTheLobby(); ended {
		tally.add("broken lobby", 1)
		return
	}
	s.Await(s.patience(), "frame 1", func() bool {
		return !slices.ContainsFunc(s.alive(anyone), func(p *rig.Peer) bool {
			return p.Confirmed < 1 && (!s.machines[p].watcher || s.Config.WatchDelay == 0 || p.Session.Frame() < 0)
		})
	})
	for range 2 + s.Rand.IntN(8) {
		s.Run(s.upTo(pick(s, 50*ms, 600*ms)))
		s.misfortune()
	}
	s.heal()
	s.tryAPromise()
	s.finish()
	s.judge()
	tally.add("seeds", 1)
	for _, what := range s.done {
		tally.add(what, 1)
	}
	for _, p := range s.Peers {
		for player := range s.machines[p].orders {
			tally.add("commands", s.machines[p].orders[player])
		}
	}
}
