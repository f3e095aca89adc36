package diagnosis

import (
	"slices"
	"time"

	"github.com/framelock-go/framelock/internal/engine/peers"
	"github.com/framelock-go/framelock/internal/network/link"
	"github.com/framelock-go/framelock/internal/network/wire"
	"github.com/framelock-go/framelock/internal/record"
	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/snapshot"
)

const maxDifferences = 64

// finding is what the marks of all parties come to.
type finding struct {
	found        bool // false if no two parties' marks differ
	frame        int64
	reference    *account // the one that counts as right, if any does
	odd          []match.Peer
	inputsDiffer bool
	other        *party // one that differs from this peer
	ourState     []byte // of the frame, if it is still kept
	ourLast      bool   // the match finished there
}

// find names the first frame and the odd ones out, and asks a party that differs for its state.
func (q *diagnosis) find() {
	all, f := q.accounts(), &q.finding
	*f = finding{frame: q.differs, other: q.first()}
	frame, found := all.firstDifference()
	if !found {
		return
	}
	*f = finding{found: true, frame: frame, reference: q.reference(all, frame)}
	ours := q.ours.At(frame)
	for _, a := range all {
		theirs := a.At(frame)
		if theirs.Inputs != ours.Inputs {
			f.inputsDiffer = true
		}
		if f.reference != nil && theirs.Chain != f.reference.At(frame).Chain {
			f.odd = append(f.odd, a.peer)
		}
		if theirs.Chain != ours.Chain && (f.other == nil || a == f.reference) {
			f.other = a.party
		}
	}
	slices.Sort(f.odd)
	if q.keeps(frame) {
		f.ourState, f.ourLast = q.Runner.Game.Bytes([]byte{}, frame), q.Ledger.Entry(frame).Last
	}
	transfers := time.Duration(len(f.ourState)*len(q.with)/slowestTransfer) * time.Second
	q.deadline = q.Pace.Now + 3*q.Config.Timeout + transfers
	if !f.other.Closed() && f.other.State() != peers.Guest { // a guest's desync is its own business
		f.other.Receiving = link.ExpectState(frame, q.Runner.Schema.StateLimit())
		f.other.Send(&wire.StateRequest{Frame: frame})
	}
}

// accounts returns the marks that count, this peer's first.
func (q *diagnosis) accounts() accounts {
	all := accounts{{peer: q.Config.Self, Marks: q.ours}}
	for _, p := range q.with {
		// A party that has left needs no repair, and must not be the one to repair from.
		if p.marks != nil && (!p.Closed() || !q.mayRepair()) {
			all = append(all, &account{peer: p.Peer, party: p, Marks: p.marks})
		}
	}
	return all
}

func (q *diagnosis) mayRepair() bool { return q.Config.Repair.Times() > 0 && !q.fatal }

func (q *diagnosis) reference(all accounts, frame int64) *account {
	switch q.setting {
	case withGuest:
		return all[0]
	case withSource:
		return all[1]
	}
	if trusted, named := q.Config.Repair.Trusted(); named && all.of(trusted) != nil {
		return all.of(trusted)
	}
	return all.majority(frame)
}

// theirState returns the other side's state, or nil if it did not come whole.
func (f *finding) theirState() *link.State {
	if t := f.other.Receiving; t != nil && t.Done() && !t.Missing {
		return &t.State
	}
	return nil
}

// event puts the finding into words.
func (q *diagnosis) event() match.Desync {
	f := &q.finding
	e := match.Desync{Frame: f.frame, LastAgreed: q.Config.LastHashed(f.frame - 1), Peer: f.other.Peer, InputsDiffer: f.inputsDiffer, Odd: f.odd}
	if !f.found {
		e.LastAgreed = min(e.LastAgreed, q.Config.LastHashed(f.other.Hashes.Matched))
	}
	if theirs := f.theirState(); theirs != nil && f.ourState != nil {
		e.Differences = q.differences(theirs)
	}
	e.Report = q.report(e)
	return e
}

func (q *diagnosis) differences(theirs *link.State) (differences []snapshot.Difference) {
	found, _ := q.Runner.Schema.State.Diff(q.finding.ourState, theirs.Bytes, maxDifferences) // bytes that are no state differ nowhere in particular
	for _, d := range found {
		differences = append(differences, snapshot.Difference(d))
	}
	last := q.finding.ourLast
	if last != theirs.Last && len(differences) < maxDifferences {
		differences = append(differences, record.FinishDifference(last))
	}
	return differences
}

// report returns the file that goes with a Desync.
func (q *diagnosis) report(e match.Desync) []byte {
	l, game := q.Ledger, q.Runner.Game
	report := record.Report{
		Header: q.Recorder.Header(),
		Desync: record.Desync{
			Frame: e.Frame, LastAgreed: e.LastAgreed, InputsDiffer: e.InputsDiffer, Odd: e.Odd,
			Sides: [2]record.Side{{Peer: q.Config.Self, Platform: record.Platform(), State: q.finding.ourState}, {Peer: e.Peer}},
		},
	}
	if theirs := q.finding.theirState(); theirs != nil && q.Runner.Schema.State.Valid(theirs.Bytes) {
		report.Sides[1].Platform, report.Sides[1].State = theirs.Platform, theirs.Bytes
	}
	first := max(e.LastAgreed, l.Oldest())
	for first <= min(e.Frame, l.Confirmed()) && !q.keeps(first) {
		first++
	}
	if first <= e.Frame && e.Frame <= l.Confirmed() {
		report.FirstRow, report.Before = first, game.Bytes([]byte{}, first)
		for frame := first; frame < e.Frame; frame++ {
			report.Rows = append(report.Rows, *l.Row(frame))
		}
	}
	return report.Append(nil)
}
