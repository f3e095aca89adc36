// Package partstest lets a test try one part of the engine, or one role, with no match around it.
// The test plays the engine's part and every other peer's: it hands over messages, calls the
// methods in turn, and reads what was sent.
package partstest

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/internal/engine/announce"
	"github.com/framelock-go/framelock/internal/engine/game"
	"github.com/framelock-go/framelock/internal/engine/peers"
	"github.com/framelock-go/framelock/internal/engine/resume"
	"github.com/framelock-go/framelock/internal/engine/role"
	"github.com/framelock-go/framelock/internal/engine/setup"
	"github.com/framelock-go/framelock/internal/ledger"
	"github.com/framelock-go/framelock/internal/ledger/field"
	"github.com/framelock-go/framelock/internal/network/link"
	"github.com/framelock-go/framelock/internal/network/wire"
	"github.com/framelock-go/framelock/internal/state/stepper"
	"github.com/framelock-go/framelock/internal/state/timeline"
	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/p2p/simnet"
)

// Game adds up its inputs. An input of Finish ends the match.
var Game = match.Game[int64, uint8]{Name: "sum", Commands: []any{""}, Step: func(sum *int64, t *match.Tick[uint8]) {
	for _, input := range t.Inputs {
		*sum += int64(input)
		if input == Finish {
			t.Finish()
		}
	}
}}

// Finish is the input that ends a match of Game.
const Finish = 255

// Frame is the time of one frame.
const Frame = time.Second / 50

// Bench is the parts of the session at peer 0, whose players always give the input 1.
type Bench struct {
	*role.Parts
	t       *testing.T
	network *simnet.Network
	stubs   map[*peers.Remote]*stub
}

// stub is the far end of a link. It sends only what keeps the link alive.
type stub struct {
	table *link.Table
	link  *link.Link
}

// New returns the parts for a set-up, at 50 frames a second and a delay of 2.
func New(t *testing.T, config match.Config) *Bench {
	network, err := simnet.New(1, simnet.Faults{})
	require.NoError(t, err)
	config.Transport, config.Rand = network.Transport(0), rand.NewChaCha8([32]byte{})
	config.TickRate, config.InputDelay, config.Seed = 50, match.FixedDelay(2), 1
	checked, err := setup.New(config)
	require.NoError(t, err)
	rules, err := stepper.Compile(Game)
	require.NoError(t, err)
	out := announce.New(checked.Logger, 0)
	states := timeline.New(rules, nil, out.Emit)
	states.Reader = func(int, int64) uint8 { return 1 }
	parts, err := role.NewParts(checked, states, game.NewSchema(rules, "test"), &policy{}, out, resume.Brought{})
	require.NoError(t, err)
	return &Bench{Parts: parts, t: t, network: network, stubs: map[*peers.Remote]*stub{}}
}

// Install has a role told of closed links, and begins it.
func (b *Bench) Install(r role.Role) {
	b.Peers.Closed = r.Closed
	r.Begin()
}

// Link opens a link to a new session at a peer, whose terms equal this one's.
func (b *Bench) Link(peer match.Peer) *peers.Remote {
	s := &stub{table: link.NewTable(b.network.Transport(peer), uint64(100+len(b.stubs)), true)}
	s.table.MayOpen = func(ledger.Identity, bool, bool) bool { return true }
	s.table.Opened = func(l *link.Link) { s.link = l }
	s.table.Call(b.Pace.Now, 0)
	b.Peers.Receive()
	s.table.Receive(b.Pace.Now)
	s.link.Flush(b.Pace.Now, &link.Heartbeat{})
	b.Peers.Receive()
	r := b.Peers.Find(ledger.Identity{Peer: peer, Nonce: uint64(100 + len(b.stubs))})
	require.NotNil(b.t, r)
	b.stubs[r] = s

	terms := b.Config.Terms(b.Runner.Schema.Describe())
	terms.Watcher, terms.Claim = slices.Contains(b.Config.Watchers, peer), ClaimOf(b.Config.Players, peer)
	terms.Origin = r.Nonce
	b.Peers.TakeTerms(r, &terms)
	b.Sent(r)
	return r
}

// ClaimOf returns the claim of the seats that a seating gives a peer.
func ClaimOf(players []match.Peer, peer match.Peer) (claim ledger.Claim) {
	for player, at := range players {
		if at == peer {
			claim.Seats, claim.Choices = append(claim.Seats, player), append(claim.Choices, "")
		}
	}
	return claim
}

// Roster returns a roster whose founders are these sessions.
func (b *Bench) Roster(founders ...ledger.Identity) *ledger.Roster {
	var members []*ledger.Member
	for _, id := range founders {
		members = append(members, &ledger.Member{Identity: id, Claim: ClaimOf(b.Config.Players, id.Peer)})
	}
	return ledger.NewRoster(len(b.Config.Players), 50, members)
}

// Found starts the match as a lobby would, and returns the links to the other players.
func (b *Bench) Found() (others []*peers.Remote) {
	founders := []ledger.Identity{b.Peers.Self()}
	for _, peer := range b.Config.OtherPlayers() {
		r := b.Link(peer)
		r.Rely(peers.Founder)
		others, founders = append(others, r), append(founders, r.Identity)
	}
	players := len(b.Config.Players)
	b.Runner.Found(match.Setup{Players: players, Seed: 1, Choices: make([]string, players)}, b.Roster(founders...))
	b.Out.Reset()
	return others
}

// Pass lets time pass, in which only these sessions are heard.
func (b *Bench) Pass(d time.Duration, heard ...*peers.Remote) {
	for ; d > 0; d -= time.Second {
		b.Pace.Tick(min(d, time.Second))
	}
	for _, r := range heard {
		r.Heard = b.Pace.Now
	}
}

// Step does a role's part of one Update, a frame after the last, with every session heard.
func (b *Bench) Step(r role.Role) role.Ending {
	b.Pass(Frame, b.Peers.All()...)
	r.Update()
	b.Runner.Advance(r)
	return r.AfterSteps()
}

// Sent returns the messages that have been sent to a session since the last call, without the rows.
func (b *Bench) Sent(r *peers.Remote) (messages []wire.Message) {
	s := b.stubs[r]
	if !r.Closed() {
		r.Flush(b.Pace.Now, &link.Heartbeat{})
	}
	s.table.Receive(b.Pace.Now)
	for kind, payload, ok := s.link.Urgent.Peek(); ok; kind, payload, ok = s.link.Urgent.Peek() {
		if kind != wire.KindFrame {
			decoder := wire.Decoder{Players: len(b.Config.Players)}
			messages = append(messages, decoder.Decode(kind, slices.Clone(payload)))
		}
		s.link.Urgent.Pop()
	}
	return messages
}

// Goodbye returns the goodbye that a session has been sent, or nil.
func (b *Bench) Goodbye(r *peers.Remote) *wire.Goodbye {
	b.Sent(r)
	return b.stubs[r].link.Goodbye
}

// SayGoodbye closes a link from its far end.
func (b *Bench) SayGoodbye(r *peers.Remote, goodbye wire.Goodbye) {
	r.Goodbye = &goodbye
	b.Peers.HeardGoodbye(r)
}

// FirstRow returns the first frame message of a run, in which present players give these inputs.
// An empty wire.Frame repeats it.
func FirstRow(inputs ...uint8) *wire.Frame {
	var cells []byte
	for _, input := range inputs {
		cells = append(cells, 1, input)
	}
	return &wire.Frame{Row: field.AppendSparse(nil, cells)}
}
