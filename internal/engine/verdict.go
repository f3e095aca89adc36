package engine

import (
	"fmt"
	"slices"
	"time"

	"github.com/framelock-go/framelock/internal/check"
	"github.com/framelock-go/framelock/internal/ledger/field"
	"github.com/framelock-go/framelock/internal/network/wire"
	"github.com/framelock-go/framelock/internal/state/digest"
	"github.com/framelock-go/framelock/internal/transfer"
	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/snapshot"
)

const maxDifferences = 64

// finding is what the testimonies of an inquiry come to.
type finding struct {
	found        bool
	frame        int64
	reference    *check.Testimony // the one that counts as right, if any does
	odd          []match.Peer
	inputsDiffer bool
	witness      *remote // a party that differs from this peer
	ours         []byte  // our state of the frame, if it is still kept
}

// find names the first frame and the odd ones out, and asks a witness for its state.
func (c *core) find(q *inquiry) {
	all := []*check.Testimony{q.mine}
	for _, r := range q.parties {
		// Who has left needs no repair, and must not be the one to repair from.
		if t := r.party.testimony; t != nil && (!r.Closed() || c.cfg.Repair.Times() == 0 || q.fatal) {
			all = append(all, t)
		}
	}
	f := &finding{frame: q.upset, witness: q.accuser}
	q.finding = f
	frame, found := check.FirstDifference(all)
	if !found {
		return
	}
	f.found, f.frame, f.reference, f.witness = true, frame, c.reference(q, all, frame), nil
	for _, t := range all {
		f.inputsDiffer = f.inputsDiffer || t.At(frame).Inputs != q.mine.At(frame).Inputs
		if f.reference != nil && t.At(frame).Chain != f.reference.At(frame).Chain {
			f.odd = append(f.odd, t.Peer)
		}
		if t.At(frame).Chain != q.mine.At(frame).Chain && (f.witness == nil || t == f.reference) {
			f.witness = q.parties[slices.IndexFunc(q.parties, func(r *remote) bool { return r.party.testimony == t })]
		}
	}
	slices.Sort(f.odd)
	if frame >= c.game.Oldest() {
		f.ours = c.game.Bytes([]byte{}, frame)
	}
	q.deadline = c.now + 3*c.cfg.Timeout + time.Duration(len(f.ours)*len(q.parties)/slowestTransfer)*time.Second
	if r := f.witness; !r.Closed() && (r.guest == nil || r.client != nil) {
		r.getting = transfer.Expect(frame, c.schema.stateLimit())
		r.Urgent.Write(msgWant, field.AppendCount(nil, frame))
	}
}

func (c *core) reference(q *inquiry, all []*check.Testimony, frame int64) *check.Testimony {
	if q.accuser.guest != nil {
		return q.mine
	}
	if _, follows := c.role.(*follower); follows {
		return q.accuser.party.testimony
	}
	if trusted, named := c.cfg.Repair.Trusted(); named {
		if i := slices.IndexFunc(all, func(t *check.Testimony) bool { return t.Peer == trusted }); i >= 0 {
			return all[i]
		}
	}
	return check.Majority(all, frame)
}

// evidence returns the witness's state, or nil if it did not come whole.
func (f *finding) evidence() *transfer.State {
	if t := f.witness.getting; t != nil && t.Done() && !t.Missing {
		return &t.State
	}
	return nil
}

// desync puts a finding into words.
func (c *core) desync(q *inquiry) match.Desync {
	f := q.finding
	e := match.Desync{Frame: f.frame, LastAgreed: c.lastHashed(f.frame - 1), Peer: f.witness.Peer, InputsDiffer: f.inputsDiffer, Odd: f.odd}
	if !f.found {
		e.LastAgreed = min(e.LastAgreed, c.lastHashed(f.witness.hashes.Matched))
	}
	if theirs := f.evidence(); theirs != nil && f.ours != nil {
		e.Differences = c.differences(f.ours, theirs, c.play.ledger.At(f.frame).Last)
	}
	e.Report = c.report(e, f)
	return e
}

// decide ends an inquiry: the match ends, or a follower does, or the odd ones are repaired.
func (c *core) decide(q *inquiry) {
	f := q.finding
	_, equals := c.role.(*mesh)
	repairable := c.cfg.Repair.Times() > 0 && !q.fatal && f.reference != nil && !f.inputsDiffer
	switch guest := q.accuser.guest != nil; {
	case guest:
		if q.accuser.client != nil {
			c.emit(c.desync(q))
		}
		if !repairable {
			c.expel(q.accuser, fmt.Sprintf("its state differs at frame %d", f.frame))
		}
	case c.cfg.Repair.Times() > 0 && !q.fatal && !f.found && (equals || q.accuser.Closed()):
		// The one that differed has left. If it has not, its hashes and its marks tell two stories.
		if _, differ := q.accuser.hashes.Compare(c.play.ledger); differ {
			c.expel(q.accuser, "its hashes contradict its marks")
		}
	default:
		e := c.desync(q)
		c.recordDesync(e.Frame)
		if c.emit(e); !repairable {
			goodbye := wire.Goodbye{Reason: wire.Left}
			if equals {
				goodbye = wire.Goodbye{Reason: wire.Desync, Frame: f.frame}
			}
			err := fmt.Errorf("%w: %v", match.ErrDesync, e)
			if times := c.cfg.Repair.Times(); times > 0 && c.play.repairs >= times && !equals {
				err = fmt.Errorf("%w after %d repairs: %w", match.ErrDropped, times, err)
			}
			c.end(fmt.Errorf("match: %w", err), goodbye)
			return
		}
	}
	if repairable {
		c.repairAll(q)
	}
	for _, r := range q.parties {
		agreed := c.play.agreed
		if r.guest != nil {
			agreed = f.frame - 1
		}
		// A source's hashes stand through a repair. Those of one that has gone could start a
		// diagnosis again and again.
		r.hashes.NextRound(agreed, !equals && r.guest == nil && (!r.Closed() || f.found && f.evidence() != nil))
		r.party, r.getting = party{}, nil
	}
}

func (c *core) repairAll(q *inquiry) {
	f, times := q.finding, c.cfg.Repair.Times()
	for _, r := range q.parties {
		if r.Closed() || !slices.Contains(f.odd, r.Peer) {
			continue
		}
		if r.repairs++; r.repairs > times {
			c.expel(r, fmt.Sprintf("its state still differs after %d repairs", times))
		} else if r.guest == nil || r.client != nil {
			c.recordRepair(f.frame, r.Peer, nil)
			c.emit(match.Repaired{Peer: r.Peer, Frame: f.frame})
		}
	}
	if !slices.Contains(f.odd, c.cfg.self) {
		return
	}
	if c.play.repairs++; c.play.repairs > times {
		c.fail(fmt.Errorf("%w: %w at frame %d, after %d repairs", match.ErrDropped, match.ErrDesync, f.frame, times), wire.Left)
	} else if theirs := f.evidence(); theirs != nil {
		c.repair(f, theirs)
	}
}

// repair takes the witness's state, if it is the one that the reference's chain vouches for, and
// steps the log again from there.
func (c *core) repair(f *finding, theirs *transfer.State) {
	p, hash := c.play, snapshot.Hash(digest.Sum(theirs.Bytes))
	entry := check.First(hash)
	if f.frame > p.ledger.Oldest() {
		vouched := &hash
		if !c.hashed(f.frame, theirs.Last) {
			vouched = nil
		}
		entry.Set(p.ledger.At(f.frame-1).Mark, p.log.At(f.frame-1), vouched, theirs.Last)
	}
	if entry.Mark != f.reference.At(f.frame) || !c.schema.state.Valid(theirs.Bytes) {
		c.expel(f.witness, "its state does not match its hash")
		return
	}
	state := append([]byte{}, theirs.Bytes...)
	c.recordRepair(f.frame, c.cfg.self, state)
	c.corrected = int(c.game.Frame() - f.frame)
	if err := c.game.Begin(f.frame, state, theirs.Last); err != nil {
		c.fail(err, wire.Failed)
		return
	}
	if p.ledger.Replace(f.frame, entry); f.frame == 0 {
		p.first = state
	}
	c.timing.policy.Begin(f.frame, p.log.Width())
	c.emit(match.Repaired{Peer: c.cfg.self, Frame: f.frame})
}
