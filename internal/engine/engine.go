package engine

import (
	"time"

	"github.com/framelock-go/framelock/internal/engine/authority"
	"github.com/framelock-go/framelock/internal/engine/diagnosis"
	"github.com/framelock-go/framelock/internal/engine/follower"
	"github.com/framelock-go/framelock/internal/engine/game"
	"github.com/framelock-go/framelock/internal/engine/lobby"
	"github.com/framelock-go/framelock/internal/engine/mesh"
	"github.com/framelock-go/framelock/internal/engine/peers"
	"github.com/framelock-go/framelock/internal/engine/role"
	"github.com/framelock-go/framelock/internal/engine/stalls"
	"github.com/framelock-go/framelock/internal/network/link"
	"github.com/framelock-go/framelock/internal/network/wire"
	"github.com/framelock-go/framelock/match"
)

// engine runs a session's parts in their order.
type engine struct {
	*role.Parts
	role   role.Role
	stalls *stalls.Watch

	// The role as its users take it. Converting it on each tick would allocate now and then, when Go builds its cache of conversions.
	asGroup    diagnosis.Group
	asSupplier game.Supplier
	asWaiter   stalls.Waiter

	decoder   wire.Decoder
	heartbeat link.Heartbeat
	trace     func(from match.Peer, message wire.Message) // if set, it is told of each message taken

	endingSince time.Duration // every player has been known to hold the last state since
}

func newEngine(parts *role.Parts) *engine {
	e := &engine{Parts: parts, decoder: wire.Decoder{Players: len(parts.Config.Players)}}
	e.stalls = stalls.New(parts.Config.Self, parts.Pace, parts.Peers, parts.Recorder, parts.Out)
	e.Out.Ended = e.sayGoodbye
	e.Peers.Closed = func(r *peers.Remote, goodbye wire.Goodbye, theirs bool) { e.role.Closed(r, goodbye, theirs) }
	switch config := parts.Config; {
	case config.Watcher:
		e.setRole(follower.NewWatcher(parts))
	case config.Mesh() && config.Return != wire.NotReturning:
		e.setRole(follower.NewJoiner(parts))
	case config.Mesh() || config.Hosts() && config.Return == wire.NotReturning:
		e.setRole(lobby.New(parts))
	default:
		e.setRole(follower.NewClient(parts))
	}
	return e
}

// update does the work of one Update, a time after the last.
func (e *engine) update(gap time.Duration) {
	e.Pace.Tick(gap)
	e.stalls.Called(gap, e.Runner.Game.Frame())
	// No step is made in the Update that starts the match, so that the game sees its first state,
	// and may load its level.
	started := e.Ledger.Started()

	e.receive()
	if gap > e.Config.Timeout {
		e.checkAbsence(gap)
	}
	if e.Out.Running() && e.Stranded == nil {
		successor := e.role.Update()
		if !started && e.Ledger.Started() {
			e.Recorder.Begin()
			e.Saves.Release()
		}
		if successor != nil {
			e.install(successor)
		}
	}
	if e.Out.Running() && started {
		e.advance()
		if e.role.CanDiagnose() {
			e.Diagnoses.Update(e.asGroup)
		}
	}
	if e.Out.Running() && started {
		e.finishWhenSafe(e.role.AfterSteps())
	}
	if e.Out.Err() == nil && e.Ledger.Started() {
		e.Feed.Update(e.role.Sponsor())
		e.Recorder.Update()
		e.release()
	}
	if e.Out.Err() == nil {
		e.send()
	}
}

// advance steps what is due, and has the steps and any wait judged.
func (e *engine) advance() {
	game := e.Runner.Game
	before := game.Frame()
	e.Runner.Advance(e.asSupplier)
	if !e.Ledger.Finished() {
		e.stalls.Stepped(int(game.Frame()-before)+e.Runner.Corrected, game.Frame(), e.asWaiter)
	}
}

func (e *engine) setRole(next role.Role) {
	e.role, e.asGroup, e.asSupplier, e.asWaiter = next, next, next, next
}

// install puts the role in place that the last one has named.
func (e *engine) install(successor role.Successor) {
	switch next := successor.(type) {
	case role.FoundMesh:
		e.setRole(mesh.Found(e.Parts))
	case role.Host:
		e.setRole(authority.New(e.Parts))
	case role.TakeOver:
		e.setRole(authority.TakeOver(e.Parts, next))
	case role.Follow:
		e.setRole(follower.FormerAuthority(e.Parts, next.Term))
	case role.Join:
		e.setRole(follower.NewJoiner(e.Parts))
	case role.EnterMesh:
		e.setRole(mesh.Enter(e.Parts, next.Fallback))
	case role.Return:
		e.setRole(next.To)
	}
	e.role.Begin()
}

// checkAbsence ends a session that was away for longer than the others wait. They have gone on
// without it, although to this peer they only seem silent.
func (e *engine) checkAbsence(gap time.Duration) {
	p := e.Pace
	allowed := e.Config.Timeout + max(0, e.Peers.ExtendedUntil(e.Config.Self)-p.Now+p.Gap)
	if !p.Moved {
		allowed = max(allowed, e.Config.StartTimeout)
	}
	if e.Ledger.Started() && e.role.Awaited() && gap > allowed {
		err := e.Peers.Blame(e.Config.Self, match.ReasonTimeout, "%w: Update was not called for %v, and the timeout is %v", match.ErrDropped, gap.Round(time.Millisecond), allowed)
		if !e.role.Strand(err) {
			e.Out.Fail(err)
		}
	}
}

// release forgets the snapshots, rows and hashes that nobody can ask for any more.
func (e *engine) release() {
	oldest := e.Feed.OldestState()
	e.Runner.Game.Release(e.Config.LastHashed(oldest), oldest)
	e.Ledger.Release(e.Feed.OldestRow())
}

// finishWhenSafe announces the finish once the players and the guests have been told what they
// need, or when that has taken too long.
func (e *engine) finishWhenSafe(ending role.Ending) {
	if ending == role.Playing {
		return
	}
	if ending == role.AwaitingChecks || e.endingSince == 0 {
		e.endingSince = e.Pace.Now
	}
	if ending == role.AwaitingChecks {
		return
	}
	playersTold := ending == role.Told || e.Pace.Now-e.endingSince > 2*peers.Linger
	if e.Feed.SendEnd(e.endingSince) && playersTold {
		e.finish()
	}
}

// finish announces the end of the match. The session goes on answering its peers until Close.
func (e *engine) finish() {
	last := e.Ledger.Confirmed()
	e.Ledger.Agree(last)
	for _, r := range e.Peers.All() {
		if !r.Needed() && !e.Feed.Outlasts(r) {
			r.Close(wire.Goodbye{Reason: wire.Left, Text: "its match has finished"})
		}
	}
	e.stalls.End()
	e.Recorder.End(true)
	e.Out.Finish(match.Finished{Frame: last, Hash: e.Ledger.Entry(last).Hash})
}

func (e *engine) stats() match.Stats {
	stats := e.Pace.Counts
	stats.Agreed, stats.TickRate, stats.Delay, stats.Window = e.Ledger.Agreed(), e.Pace.Clock.Rate(), e.Pace.Delay, e.Pace.Window
	if e.Out.Running() {
		stats.WaitingFor = e.role.WaitingFor()
	}
	if peer, hosted := e.Ledger.Authority(); hosted {
		stats.Authority = match.AuthorityAt(peer)
	}
	stats.Reachable = e.Talk.Reachable()
	e.Peers.AddStats(&stats, e.Runner.Game.Frame())
	e.stalls.AddStats(&stats)
	return stats
}
