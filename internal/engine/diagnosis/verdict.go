package diagnosis

import (
	"fmt"
	"slices"

	"github.com/framelock-go/framelock/internal/engine/peers"
	"github.com/framelock-go/framelock/internal/ledger"
	"github.com/framelock-go/framelock/internal/network/link"
	"github.com/framelock-go/framelock/internal/network/wire"
	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/snapshot"
)

// decide ends a diagnosis: the match ends, or a follower does, or the odd ones are repaired.
func (q *diagnosis) decide() {
	f, first := &q.finding, q.first()
	repairable := q.mayRepair() && f.reference != nil && !f.inputsDiffer
	if q.setting == withSource && f.other.Receiving != nil && f.other.Receiving.Missing {
		repairable = false // it will not have that state the next time either
	}
	switch {
	case q.setting == withGuest:
		if first.State() == peers.Client {
			q.Out.Emit(q.event())
		}
		if !repairable {
			q.Peers.Expel(first.Remote, fmt.Sprintf("its state differs at frame %d", f.frame))
		}
	case q.mayRepair() && !f.found && (q.setting == amongEquals || first.Closed()):
		// The one that differed has left. If it has not, its checks and its marks disagree.
		if _, differ := first.Hashes.Compare(q.Ledger); differ {
			q.Peers.Expel(first.Remote, "its hashes contradict its marks")
		}
	default:
		event := q.event()
		q.Recorder.Desync(event.Frame)
		q.Out.Emit(event)
		if !repairable {
			q.endMatch(event)
			return
		}
	}
	if repairable {
		q.repairOthers()
		q.repairSelf()
	}
	q.dismiss()
}

func (q *diagnosis) endMatch(event match.Desync) {
	err := q.Peers.Blame(event.Peer, 0, "%w: %v", match.ErrDesync, event)
	if q.setting == amongEquals {
		q.Out.End(err, wire.Goodbye{Reason: wire.Desync, Frame: event.Frame})
		return
	}
	if times := q.Config.Repair.Times(); times > 0 && q.repairs >= times {
		err = q.Peers.Blame(event.Peer, match.ReasonFailed, "%w after %d repairs: %w", match.ErrDropped, times, err)
	}
	q.Out.Fail(err)
}

// dismiss lets the parties go back to comparing checks.
func (q *diagnosis) dismiss() {
	f := &q.finding
	agreed := q.Ledger.Agreed()
	if q.setting == withGuest {
		agreed = f.frame - 1
	}
	for _, p := range q.with {
		// A source's checks stay valid through a repair. But if it has gone and no repair was made,
		// they would begin the same diagnosis again and again.
		repaired := f.found && f.theirState() != nil
		p.Hashes.NextRound(agreed, q.setting == withSource && (!p.Closed() || repaired))
		p.Receiving = nil
	}
	q.parties = slices.DeleteFunc(q.parties, func(p *party) bool { return p.diagnosis == q })
}

// repairOthers counts the repairs that the odd parties are making, and drops one that has had too many.
func (q *diagnosis) repairOthers() {
	f, times := &q.finding, q.Config.Repair.Times()
	for _, p := range q.with {
		if p.Closed() || !slices.Contains(f.odd, p.Peer) {
			continue
		}
		p.Repairs++
		if p.Repairs > times {
			q.Peers.Expel(p.Remote, fmt.Sprintf("its state still differs after %d repairs", times))
		} else if p.State() != peers.Guest {
			q.Recorder.Repair(f.frame, p.Peer, nil)
			q.Out.Emit(match.Repaired{Peer: p.Peer, Frame: f.frame})
		}
	}
}

// repairSelf takes the other side's state, if this peer is an odd one and that state is the one
// which the reference's mark vouches for.
func (q *diagnosis) repairSelf() {
	f, times := &q.finding, q.Config.Repair.Times()
	if !slices.Contains(f.odd, q.Config.Self) {
		return
	}
	q.repairs++
	if q.repairs > times {
		q.Out.Fail(q.Peers.Blame(f.other.Peer, match.ReasonFailed, "%w: %w at frame %d, after %d repairs", match.ErrDropped, match.ErrDesync, f.frame, times))
		return
	}
	theirs := f.theirState()
	if theirs == nil {
		return
	}
	entry, valid := q.entryOf(theirs)
	if !valid || entry.Mark != f.reference.At(f.frame) {
		q.Peers.Expel(f.other.Remote, "its state does not match its hash")
		return
	}
	state := append([]byte{}, theirs.Bytes...)
	q.Recorder.Repair(f.frame, q.Config.Self, state)
	q.Runner.Repair(f.frame, entry, state)
}

// entryOf returns the entry that this peer's ledger would have, had it stepped to another's state.
func (q *diagnosis) entryOf(state *link.State) (entry ledger.Entry, valid bool) {
	l, codec := q.Ledger, q.Runner.Schema.State
	if !codec.Valid(state.Bytes) {
		return entry, false
	}
	entry = ledger.FirstEntry(codec.Hash(state.Bytes))
	if state.Frame > l.Oldest() {
		hash := snapshot.Hash(codec.PartsHash(state.Bytes))
		counted := &hash
		if !q.Config.Hashes(state.Frame, state.Last) {
			counted = nil
		}
		entry.Set(l.Entry(state.Frame-1).Mark, l.Row(state.Frame-1), counted, state.Last)
	}
	return entry, true
}
