// Package peers is a session's way to send: its links to other sessions, what each of those is to
// this one, and the checks that each has sent.
//
//	Stranger ── Rely ──▶ Founder, Member or Source ── Release ──▶ Stranger
//	   │ Asked                │ Asked
//	   ▼                      ▼
//	 Guest ────── Rely ────▶ Client ── Release ──▶ Guest
//
// A guest that is admitted to a mesh becomes a Member through Promote. In any state the link is
// open or closed, and closing is final.
package peers

import (
	"time"

	"github.com/framelock-go/framelock/internal/engine/pace"
	"github.com/framelock-go/framelock/internal/ledger"
	"github.com/framelock-go/framelock/internal/network/link"
	"github.com/framelock-go/framelock/internal/network/wire"
)

// Linger is how long a session that is done stays for its last words to be acknowledged.
const Linger = time.Second

// State is what another session is to this one.
type State int

// The states of a link.
const (
	Stranger State = iota // nothing depends on it yet, or any more
	Founder               // it is about to start the match with this peer
	Member                // it plays in this peer's mesh
	Source                // it gives this peer its rows
	Guest                 // it gets its rows from this peer, and nobody waits for it
	Client                // it gets its rows from this peer, and sends its inputs here
)

// Remote is a session at another peer, and what passes between it and this one.
type Remote struct {
	*link.Link
	Terms    *wire.Terms // nil until they come
	OpenedAt time.Duration
	Number   int // counts up in the order of opening

	Hashes  Comparer
	Repairs int       // that it has needed
	Lead    pace.Lead // of this peer's clock over its

	Sending   *link.StateSender   // nil unless a state is on its way there
	Receiving *link.StateReceiver // nil unless a state is expected from there

	DownloadedAt time.Duration // when it last said that a long message had come nearer, before its start

	// Standby is set on a link that is kept for a change of authority. It is never closed for silence.
	Standby bool

	state              State
	leftAtFinish       bool
	forgotten          bool
	toldOwn, toldHeard int // the newest waits that it has been told of
}

// State returns what the other session is to this one.
func (r *Remote) State() State { return r.state }

// Is reports whether it is a member's session.
func (r *Remote) Is(m *ledger.Member) bool {
	return r.Peer == m.Peer && m.Nonce != 0 && (r.Nonce == m.Nonce || r.Terms != nil && r.Terms.Seat == m.Nonce)
}

// Needed reports whether the role answers for the link, and so times its silence.
func (r *Remote) Needed() bool { return r.state != Stranger && r.state != Guest }

// Follows reports whether it has asked this peer for its rows.
func (r *Remote) Follows() bool { return r.state == Guest || r.state == Client }

// Watches reports whether it has said that it is a watcher.
func (r *Remote) Watches() bool { return r.Terms != nil && r.Terms.Watcher }

// LeftAtFinish reports whether it was needed until after the last frame, and only then left.
func (r *Remote) LeftAtFinish() bool { return r.leftAtFinish }

// Forgotten reports whether the set has let go of it.
func (r *Remote) Forgotten() bool { return r.forgotten }

// Rely makes the role answer for the link, as a Founder, a Member or a Source.
func (r *Remote) Rely(as State) {
	if r.Follows() {
		as = Client
	}
	r.state, r.Standby = as, false
}

// Release undoes Rely.
func (r *Remote) Release() {
	if r.Follows() {
		r.state = Guest
	} else {
		r.state = Stranger
	}
}

// Asked notes that it has asked for this peer's rows.
func (r *Remote) Asked() {
	r.Standby = false
	if r.Needed() {
		r.state = Client
	} else {
		r.state = Guest
	}
}

// Promote makes it a member of this peer's mesh, whose hashes are known to match up to a frame.
func (r *Remote) Promote(matched int64) {
	r.state = Member
	r.RepeatsAsNeeded, r.Lead = false, pace.Lead{}
	r.Hashes.Restart(matched)
}

// Abandon releases the link and stops comparing its hashes.
func (r *Remote) Abandon() {
	r.Release()
	r.Hashes.Active = false
}

// TakePosition returns the frame that the peer's clock was at, if it has said since the last call.
// A packet has only its low bits, so near must be close to it.
func (r *Remote) TakePosition(near int64) (frame int64, ok bool) {
	ok = r.News.HasPosition
	r.News.HasPosition = false
	return wire.Expand(r.News.Position, 16, near), ok
}

// SendLane sends a lane's frames from next on, and returns the first that is still to send.
func (r *Remote) SendLane(lane *ledger.Lane, next int64) int64 {
	for ; next < lane.Rows.End(); next++ {
		r.Rows.Send(lane.Rows.At(next))
	}
	return next
}
