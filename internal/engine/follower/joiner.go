package follower

import (
	"fmt"

	"github.com/framelock-go/framelock/internal/engine/peers"
	"github.com/framelock-go/framelock/internal/engine/role"
	"github.com/framelock-go/framelock/internal/ledger"
	"github.com/framelock-go/framelock/internal/network/link"
	"github.com/framelock-go/framelock/internal/network/wire"
	"github.com/framelock-go/framelock/match"
)

// Joiner is the role of a player on its way into a running mesh. It follows any member up to the row
// that admits it, and then enters the mesh, which comes back here if the admission is undone.
type Joiner struct{ subscription }

// NewJoiner returns a joiner that has asked nobody yet.
func NewJoiner(parts *role.Parts) *Joiner { return &Joiner{subscribe(parts)} }

// Begin implements role.Role.
func (j *Joiner) Begin() {
	if j.state != searching {
		j.hurryOrFail(j.startOver())
		return
	}
	for _, r := range j.Peers.All() {
		r.Release() // the lobby took them for founders
	}
}

// Receive implements role.Role. What follows the row of admission is for the mesh.
func (j *Joiner) Receive(r *peers.Remote, message wire.Message) link.Outcome {
	switch message.(type) {
	case *wire.Ready, *wire.Extend, *wire.FeedCheck, *wire.MatchOver:
	default:
		if j.seat() != nil {
			return link.Later
		}
	}
	return j.subscription.Receive(r, message)
}

// Closed implements role.Role. An admission that met a departure is undone, and tried again.
func (j *Joiner) Closed(r *peers.Remote, goodbye wire.Goodbye, theirs bool) {
	if !j.sourceSaid(wire.Dropped, r, goodbye, theirs) {
		j.subscription.Closed(r, goodbye, theirs)
	}
}

// Update implements role.Role.
func (j *Joiner) Update() role.Successor {
	j.hurryOrFail(j.keepSource(j.candidates, func(r *peers.Remote) bool { return r.Terms.Running }))
	if j.Out.Err() != nil {
		return nil
	}
	j.callMembers()
	l := j.Ledger
	switch {
	case !l.Started():
	case j.seat() == nil:
		if j.Pace.Now > j.Config.StartTimeout && !l.Finished() && !j.over {
			j.Out.Fail(fmt.Errorf("%w: this peer got no seat within %v", match.ErrTimeout, j.Config.StartTimeout))
		}
	case l.Agreed() == l.Final() && !l.Finished():
		return role.EnterMesh{Fallback: j} // only with a state that is known to be the mesh's
	default:
		j.Pace.JumpTo(l.Final())
	}
	return nil
}

// callMembers links this peer to every member, which it must be by the time that it is admitted.
func (j *Joiner) callMembers() {
	j.Peers.Call(j.candidates...)
	if !j.welcomed() && !j.Ledger.Started() {
		return
	}
	for _, m := range j.Ledger.Roster.Members() {
		if m.LeftAt == ledger.Never && m.Peer != j.Config.Self {
			j.Peers.Call(m.Peer)
		}
	}
}

// AfterSteps implements role.Role.
func (j *Joiner) AfterSteps() role.Ending { return j.afterSteps(justBehind) }
