// Package game is the engine's seam to the game. [Game] and [Schema] are the game as bytes, with no
// type parameters. [Runner] starts it, reads its players, has the policy step the frames that are
// due, and confirms them in the ledger.
package game

import (
	"fmt"
	"slices"

	"github.com/framelock-go/framelock/internal/engine/announce"
	"github.com/framelock-go/framelock/internal/engine/pace"
	"github.com/framelock-go/framelock/internal/engine/peers"
	"github.com/framelock-go/framelock/internal/engine/setup"
	"github.com/framelock-go/framelock/internal/ledger"
	"github.com/framelock-go/framelock/internal/network/wire"
	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/snapshot"
)

// Runner moves one game along its ledger.
type Runner struct {
	Game   Game
	Schema *Schema
	// FirstState is the state of the ledger's First, unless that is the one which Init leaves.
	FirstState []byte
	// Corrected is how many frames the present Update has taken back.
	Corrected int
	// Departures has each player's newest.
	Departures map[int]match.Departure
	// TakeOver is set if an earlier engine has started the game. It is called before this one first touches it.
	TakeOver func()

	config *setup.Config
	ledger *ledger.Ledger
	pace   *pace.Pace
	peers  *peers.Set
	out    *announce.Announcer

	stage     stage
	announced int64 // rows before this one have had their events
}

// stage is the game and its rows, for the policy.
type stage struct {
	Game
	ledger *ledger.Ledger
}

func (s *stage) Final() int64 { return s.ledger.Confirmable() }

func (s *stage) Row(frame int64) *ledger.Row { return s.ledger.Row(frame) }

// NewRunner returns a runner whose game has not started.
func NewRunner(g Game, schema *Schema, config *setup.Config, l *ledger.Ledger, p *pace.Pace, set *peers.Set, out *announce.Announcer) *Runner {
	return &Runner{Game: g, Schema: schema, config: config, ledger: l, pace: p, peers: set, out: out, stage: stage{g, l}, Departures: map[int]match.Departure{}}
}

// Open begins the rows at a frame. Its state follows, through Start.
func (r *Runner) Open(start match.Setup, roster *ledger.Roster, frame int64) {
	r.ledger.Open(start, roster, frame)
	r.pace.Due, r.announced = frame, frame
}

// Prepare runs Init and returns the hash of its state. A game that has run already is spared that if a
// state follows.
func (r *Runner) Prepare(stateFollows bool) snapshot.Hash {
	if r.TakeOver != nil {
		r.TakeOver()
	}
	if r.TakeOver != nil && stateFollows {
		return snapshot.Hash{}
	}
	return r.Game.Prepare(r.ledger.Setup)
}

// Found starts a match whose state 0 this peer makes itself.
func (r *Runner) Found(start match.Setup, roster *ledger.Roster) {
	r.Open(start, roster, 0)
	hash := r.Prepare(false)
	if r.config.StartState != nil {
		hash = r.Schema.State.Hash(r.config.StartState)
	}
	r.Start(ledger.FirstEntry(hash), r.config.StartState)
}

// Resume starts a match from a save's state.
func (r *Runner) Resume(start match.Setup, roster *ledger.Roster, frame int64, state []byte) {
	r.Open(start, roster, frame)
	r.ledger.First, r.ledger.Resumed = frame, true
	r.Prepare(true)
	r.Start(ledger.FirstEntry(r.Schema.State.Hash(state)), state)
}

// Start makes a state the match's first at this peer, once the game is prepared. state is nil for
// the one that Init leaves. If the game cannot take it, the session ends.
func (r *Runner) Start(entry ledger.Entry, state []byte) {
	frame := r.ledger.Oldest()
	if state == nil && r.config.Repair.Times() > 0 {
		if err := r.Game.Sendable(0); err != nil {
			r.out.End(fmt.Errorf("a match with Config.Repair cannot start: %w", err), wire.Goodbye{Reason: wire.Failed})
			return
		}
	}
	if !r.load(frame, state, entry.Last) {
		return
	}
	r.ledger.Start(entry)
	r.pace.Clock.SetRate(r.ledger.Roster.TickRate(frame))
	r.peers.TellStarted()
	r.PickDelay()
	if r.TakeOver == nil {
		r.out.Emit(match.Started{})
	}
}

// Repair puts another peer's state in the place of a confirmed one. The rows after it are stepped again.
func (r *Runner) Repair(frame int64, entry ledger.Entry, state []byte) {
	r.Corrected = int(r.Game.Frame() - frame)
	if r.load(frame, state, entry.Last) {
		r.ledger.Repair(frame, entry)
		r.out.Emit(match.Repaired{Peer: r.config.Self, Frame: frame})
	}
}

// DropPredictions takes back the frames that are not confirmed.
func (r *Runner) DropPredictions() {
	if frame := r.ledger.Confirmed(); r.Game.Frame() > frame {
		r.Corrected = int(r.Game.Frame() - frame)
		r.Game.Rewind(frame)
		r.pace.Policy.Begin(frame, r.ledger.Width())
	}
}

func (r *Runner) load(frame int64, state []byte, last bool) bool {
	if err := r.Game.Begin(frame, state, last); err != nil {
		r.out.End(err, wire.Goodbye{Reason: wire.Failed})
		return false
	}
	if frame == r.ledger.First {
		r.FirstState = state
	}
	r.pace.Policy.Begin(frame, r.ledger.Width())
	return true
}

// PickDelay has the policy choose the delay and the window anew, as at the start.
func (r *Runner) PickDelay() { r.plan(true) }

// AdjustDelay has the policy follow the network from its last choice.
func (r *Runner) AdjustDelay() { r.plan(false) }

func (r *Runner) plan(afresh bool) {
	r.pace.Plan(r.peers.WorstNetwork(), r.config.InputDelay, afresh)
	if len(r.config.Claim.Seats) == 0 {
		r.pace.Delay = 0
	}
	if r.ledger.Own.Lane == nil {
		r.pace.Window = 0 // with no input of its own to answer, a guess gains nothing
	}
}

// ReadLocal reads the local players as far as the delay calls for, and gives their commands frames.
// A large command waits until delivered says that its body is where it is needed.
func (r *Runner) ReadLocal(delivered func(body []byte) bool) {
	lane, outbox := r.ledger.Own.Lane, &r.ledger.Own.Outbox
	for lane != nil && lane.Rows.End() < r.pace.Due+int64(r.pace.Delay) {
		frame := lane.Rows.End()
		row := lane.Rows.Push()
		for i, player := range lane.Seats {
			r.Game.Read(player, frame, row.Cell(i, r.Schema.InputSize))
		}
		outbox.NextFrame()
		if r.ledger.Mesh() {
			r.placeProposals(row, delivered)
		}
		for item, ok := outbox.Next(); ok && (!item.Large() || delivered(item.Body)); item, ok = outbox.Next() {
			row.Items = append(row.Items, item)
			outbox.Take()
			if r.ledger.Mesh() {
				outbox.Settle() // nobody can refuse it
			}
		}
	}
}

func (r *Runner) placeProposals(row *ledger.Row, delivered func(body []byte) bool) {
	own := &r.ledger.Own
	for len(own.Proposals) > 0 && len(row.Items) < ledger.MaxProposals && own.Outbox.Open() {
		item := own.Proposals[0]
		if item.Large() && !delivered(item.Body) {
			return
		}
		own.Outbox.Spend(item)
		row.Items, own.Proposals = append(row.Items, item), slices.Delete(own.Proposals, 0, 1)
	}
}
