package rig

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/p2p/simnet"
	"github.com/framelock-go/framelock/snapshot"
)

// T is the part of testing.TB that a match reports to.
type T interface {
	Helper()
	Fatalf(format string, args ...any)
}

// Mode is lockstep or rollback.
type Mode string

// The modes.
const (
	Lockstep Mode = "lockstep"
	Rollback Mode = "rollback"
)

// Modes are both.
var Modes = []Mode{Lockstep, Rollback}

// Match is some peers on one simulated network.
type Match struct {
	Net    *simnet.Network
	Peers  []*Peer // every session there has been, in the order added
	Rules  Rules
	Config match.Config // what each peer's starts from
	Mode   Mode
	Seed   uint64
	Rand   *rand.Rand

	// Graph makes the sessions play a [Graph], of which they show the World.
	Graph bool
	// Pad gives the inputs; PadAt by default.
	Pad func(player int, frame int64) Pad
	// Log, if set, is told of each event.
	Log func(format string, args ...any)

	t T
}

// New returns a match with no peers yet, in which player i plays at peer i.
func New(t T, seed uint64, mode Mode, players int, faults simnet.Faults) *Match {
	m := &Match{t: t, Seed: seed, Mode: mode, Rand: rand.New(rand.NewPCG(seed, 1))}
	m.Pad = func(player int, frame int64) Pad { return PadAt(seed, player, frame) }
	var err error
	m.Net, err = simnet.New(seed, faults)
	m.Must(err == nil, "%v", err)
	m.Config.Seed = seed | 1
	for player := range players {
		m.Config.Players = append(m.Config.Players, match.Peer(player))
	}
	return m
}

// Must fails the test, with the seed and the time, unless ok.
func (m *Match) Must(ok bool, format string, args ...any) {
	if !ok {
		m.t.Helper()
		var at time.Duration
		if m.Net != nil {
			at = m.Net.Elapsed()
		}
		m.t.Fatalf("seed %d, %s, at %v: %s", m.Seed, m.Mode, at, fmt.Sprintf(format, args...))
	}
}

// Add starts a session at a peer. Each change may adjust the peer before its session is made.
func (m *Match) Add(id match.Peer, changes ...func(*Peer)) *Peer {
	p := &Peer{ID: id, Config: m.Config, Game: m.Rules.Game(), Mode: m.Mode, Window: -1, match: m, next: m.Net.Elapsed()}
	var entropy [32]byte
	for i := range entropy {
		entropy[i] = byte(m.Rand.Uint32())
	}
	p.Config.Transport, p.Config.Rand = m.Net.Transport(id), rand.NewChaCha8(entropy)
	p.Config.Players = slices.Clone(p.Config.Players)
	for _, change := range changes {
		change(p)
	}
	var err error
	p.Session, err = p.open()
	m.Must(err == nil, "peer %d: %v", id, err)
	m.Peers = append(m.Peers, p)
	return p
}

// AddAll starts a session at each peer that Config names as a player or the authority.
func (m *Match) AddAll(changes ...func(*Peer)) {
	ids := slices.Clone(m.Config.Players)
	if authority, ok := m.Config.Authority.Peer(); ok {
		ids = append(ids, authority)
	}
	slices.Sort(ids)
	for _, id := range slices.Compact(ids) {
		if id != match.OpenSeat {
			m.Add(id, changes...)
		}
	}
}

// Run lets time pass.
func (m *Match) Run(d time.Duration) { m.Within(d, func() bool { return false }) }

// Within runs until done, which it asks after each Update, and reports whether that came in time.
func (m *Match) Within(limit time.Duration, done func() bool) bool {
	end := m.Net.Elapsed() + limit
	for !done() {
		var first *Peer
		for _, p := range m.Peers {
			if p.Running() && (first == nil || p.next < first.next) {
				first = p
			}
		}
		if first == nil || first.next > end {
			m.Net.Advance(end - m.Net.Elapsed())
			return false
		}
		m.Net.Advance(first.next - m.Net.Elapsed())
		first.update()
	}
	return true
}

// Await is Within for what must happen.
func (m *Match) Await(limit time.Duration, what string, done func() bool) {
	m.t.Helper()
	if !m.Within(limit, done) {
		m.Must(false, "waited %v for %s\n%s", limit, what, m)
	}
}

// Start runs until every peer has started.
func (m *Match) Start() {
	m.t.Helper()
	m.Await(30*time.Second, "the start", func() bool {
		return !slices.ContainsFunc(m.Peers, func(p *Peer) bool { return p.Running() && p.Session.Frame() < 0 })
	})
}

// End runs until every session has finished or failed.
func (m *Match) End(limit time.Duration) {
	m.t.Helper()
	m.Await(limit, "the end", func() bool {
		return !slices.ContainsFunc(m.Peers, func(p *Peer) bool { return p.Running() && p.Finished == nil })
	})
}

// Agree demands that the peers finished one match: one last state, from one log.
func (m *Match) Agree(peers ...*Peer) {
	m.t.Helper()
	for _, p := range peers {
		if p.Finished == nil || peers[0].Finished == nil || *p.Finished != *peers[0].Finished {
			m.Must(false, "peers %d and %d did not finish alike\n%s", peers[0].ID, p.ID, m)
		}
		for frame := max(p.First, peers[0].First); frame < p.Finished.Frame; frame++ {
			if !p.Tick(frame).Equal(peers[0].Tick(frame)) {
				m.Must(false, "frame %d is %+v at peer %d and %+v at peer %d", frame, p.Tick(frame), p.ID, peers[0].Tick(frame), peers[0].ID)
			}
		}
	}
}

// PlainLoop returns the hash that the game ends on when Step is simply called in a loop, with every
// player present and no commands.
func (m *Match) PlainLoop() snapshot.Hash {
	game, players := m.Rules.Game(), len(m.Config.Players)
	var w World
	game.Init(&w, match.Setup{Players: players, Seed: m.Config.Seed, Choices: make([]string, players)})
	for frame := range m.Rules.Frames {
		tick := match.Tick[Pad]{Frame: frame}
		for player := range players {
			tick.Inputs = append(tick.Inputs, m.Pad(player, frame))
		}
		game.Step(&w, &tick)
	}
	return m.Hash(&w)
}

// Hash returns a state's hash.
func (m *Match) Hash(w *World) snapshot.Hash {
	codec, err := snapshot.NewCodec[World]()
	m.Must(err == nil, "%v", err)
	return codec.Hash(w)
}

// String describes every peer, for a failure's message.
func (m *Match) String() (text string) {
	for _, p := range m.Peers {
		confirmed, _ := p.Session.Confirmed()
		stats := p.Session.Stats()
		text += fmt.Sprintf("  peer %d: frame %d, confirmed %d, agreed %d, waiting for %v, running %v, finished %v, error %v\n",
			p.ID, p.Session.Frame(), confirmed, stats.Agreed, stats.WaitingFor, p.Running(), p.Finished != nil, p.Err)
	}
	return text
}
