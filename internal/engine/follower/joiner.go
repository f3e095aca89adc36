package follower

import (
	"math"
	"time"

	"github.com/framelock-go/framelock/internal/engine/peers"
	"github.com/framelock-go/framelock/internal/engine/role"
	"github.com/framelock-go/framelock/internal/ledger"
	"github.com/framelock-go/framelock/internal/network/link"
	"github.com/framelock-go/framelock/internal/network/wire"
	"github.com/framelock-go/framelock/match"
)

// Joiner is the role of a player on its way into a running mesh. It follows any member up to the row
// that admits it, and then enters the mesh, which comes back here if the admission is undone.
type Joiner struct {
	subscription
	progressAt  time.Duration // when it last came nearer to a seat
	leastBehind int64         // the fewest rows that it has had left to step

	unreached     match.Peer // a member that it has no link to, or OpenSeat
	unreachedFor  time.Duration
	unreachedFrom int64         // the final frame when that began
	final         int64         // of the ledger, at the last Update
	flowingAt     time.Duration // when that last moved
}

// NewJoiner returns a joiner that has asked nobody yet.
func NewJoiner(parts *role.Parts) *Joiner {
	return &Joiner{subscription: subscribe(parts), leastBehind: math.MaxInt64, unreached: match.OpenSeat}
}

// Begin implements role.Role.
func (j *Joiner) Begin() {
	if j.state != searching {
		j.tries++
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
	case *wire.Ready, *wire.LobbyStatus, *wire.FeedCheck, *wire.MatchOver:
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
		j.progressAt = j.Pace.Now // the subscription times the download
	case j.seat() == nil:
		j.awaitSeat()
	case l.Agreed() == l.Final() && !l.Finished():
		return role.EnterMesh{Fallback: j} // only with a state that is known to be the mesh's
	default:
		j.Pace.JumpTo(l.Final())
	}
	return nil
}

// awaitSeat gives up when a member stays out of reach, or when nothing has come nearer for too long.
func (j *Joiner) awaitSeat() {
	l, now := j.Ledger, j.Pace.Now
	if behind := l.Final() - l.Confirmed(); behind < j.leastBehind {
		j.leastBehind, j.progressAt = behind, now
	}
	if l.Final() != j.final {
		j.final, j.flowingAt = l.Final(), now
	}
	// A member that nobody reaches plays on for its delay, and then stalls the match until it is given
	// up. That is not this peer's trouble.
	unreached := j.unreachedMember()
	if unreached != j.unreached {
		j.unreached, j.unreachedFor, j.unreachedFrom = unreached, 0, l.Final()
	} else if now-j.flowingAt <= max(role.QuietAfter, 2*j.Pace.Clock.Period()) {
		j.unreachedFor += j.Pace.Gap
	}
	// An admission waits for the sponsor's delay, and the feed for the others'.
	patience := j.Config.StartTimeout + 2*match.MaxDelay*j.Pace.Clock.Period()
	switch {
	case l.Finished() || j.over || j.Peers.Extending():
	case unreached != match.OpenSeat && j.unreachedFor > 2*j.Config.Timeout && l.Final()-j.unreachedFrom > 2*match.MaxDelay:
		j.Out.Fail(j.Peers.Blame(unreached, match.ReasonTimeout, "%w: this peer cannot reach peer %d, and a player needs a link to every other", match.ErrTimeout, unreached))
	case unreached != match.OpenSeat && j.lostLink && j.unreachedFor > time.Second && j.mayLeaveSource():
		j.hurryOrFail(j.startOver())
	case now-j.progressAt > patience:
		j.Out.Fail(j.Peers.Blame(append(j.WaitingFor(), j.Config.Self)[0], match.ReasonTimeout, "%w: this peer got no seat within %v", match.ErrTimeout, j.Config.StartTimeout))
	}
}

// mayLeaveSource reports whether another source could take over now. Its first check would be for the
// newest row, which this peer must be able to confirm.
func (j *Joiner) mayLeaveSource() bool {
	return j.welcomed() && !j.Diagnoses.Involves(j.source) && j.Ledger.Final()-j.Ledger.Agreed() <= ledger.MaxUnagreed/2
}

// unreachedMember returns the peer of a member that this one has no working link to, or OpenSeat.
func (j *Joiner) unreachedMember() match.Peer {
	for _, m := range j.Ledger.Roster.Members() {
		if m.LeftAt != ledger.Never || m.Peer == j.Config.Self {
			continue
		}
		// Its terms show that it is heard, and an acknowledgement that this peer is.
		r := j.Peers.FindOpen(m.Identity)
		if r == nil || r.Terms == nil || r.Urgent.AckedAt() == 0 || j.Pace.Now-r.Heard > role.QuietAfter+r.RoundTrip {
			return m.Peer
		}
	}
	return match.OpenSeat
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

// AfterSteps implements role.Role. It asks for its seats only once it could take them, so that the
// players never wait for one that cannot.
func (j *Joiner) AfterSteps() role.Ending {
	if j.state == catchingUp && j.unreachedMember() == match.OpenSeat {
		j.reportLoaded()
	}
	return j.afterSteps(justBehind)
}

// WaitingFor implements role.Role.
func (j *Joiner) WaitingFor() []match.Peer {
	if j.unreached != match.OpenSeat {
		return []match.Peer{j.unreached}
	}
	return j.subscription.WaitingFor()
}
