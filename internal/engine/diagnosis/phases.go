package diagnosis

import (
	"slices"
	"time"

	"github.com/framelock-go/framelock/internal/engine/peers"
	"github.com/framelock-go/framelock/internal/ledger"
	"github.com/framelock-go/framelock/internal/network/wire"
)

// slowestTransfer is the speed, in bytes a second, that is allowed for the states that other parties
// send each other, whose progress this peer cannot see.
const slowestTransfer = 20_000

// setting is between whom a diagnosis runs.
type setting int

const (
	amongEquals setting = iota
	withSource          // the source counts as right
	withGuest           // this peer counts as right
)

func settingOf(r *peers.Remote) setting {
	switch {
	case r.Follows():
		return withGuest
	case r.State() == peers.Source:
		return withSource
	}
	return amongEquals
}

type phase int

const (
	catchingUp phase = iota // until this peer's marks reach the frame at issue
	gathering               // until every party's marks are here
	fetching                // until the other side's state is here
	closing                 // until every party is done, and knows that this peer is
)

// diagnosis is the search for one desync.
type diagnosis struct {
	*Desk
	setting setting
	with    []*party
	differs int64 // a frame at which two checks differ
	fatal   bool  // someone has ended the match over it already

	phase     phase
	deadline  time.Duration
	ours      *wire.Marks
	finding   finding
	allDoneAt time.Duration
}

// first returns the party whose check or marks began the diagnosis.
func (q *diagnosis) first() *party { return q.with[0] }

// advance goes through as many phases as it can.
func (q *diagnosis) advance() {
	for _, p := range q.with {
		if p.Receiving != nil && p.Bulk.GrewAt() == q.Pace.Now || p.served && p.Bulk.AckedAt() == q.Pace.Now {
			q.deadline = max(q.deadline, q.Pace.Now+3*q.Config.Timeout) // a state that is on its way is progress
		}
	}
	if q.phase == catchingUp && q.caughtUp() {
		q.sendMarks()
		q.phase = gathering
	}
	if q.phase == gathering && !q.awaits(func(p *party) bool { return p.marks == nil }) {
		q.find()
		q.phase = fetching
	}
	if q.phase == fetching && !q.awaits(func(p *party) bool { return p.Receiving != nil && !p.Receiving.Done() }) {
		q.sendDone()
		q.phase = closing
	}
	if q.phase == closing && !q.awaits(func(p *party) bool { return !p.done }) && q.heardByAll() {
		q.decide()
	}
}

// awaits reports whether a party that is still there owes something. Past the deadline it is dropped.
func (q *diagnosis) awaits(owes func(*party) bool) (found bool) {
	for _, p := range q.with {
		if p.Closed() || !owes(p) {
			continue
		}
		if q.Pace.Now > max(q.deadline, q.Peers.ExtendedUntil(p.Peer)) {
			q.Peers.TimeOut(p.Remote, "it did not see a diagnosis through")
		}
		found = true
	}
	return found
}

// caughtUp reports whether this peer's marks reach the frame at issue, or can go no further.
func (q *diagnosis) caughtUp() bool {
	l := q.Ledger
	alone := !slices.ContainsFunc(q.with, func(p *party) bool { return !p.Closed() })
	reached := l.Confirmed() >= min(q.differs, l.Agreed()+ledger.MaxUnagreed)
	return q.setting == withGuest || reached || l.Finished() || alone || q.Pace.Now >= q.deadline
}

func (q *diagnosis) sendMarks() {
	l, first := q.Ledger, q.first().Remote
	from := l.Agreed()
	if q.setting == withGuest {
		from = first.Hashes.Matched
		if q.Feed.Resumed(first) {
			from -= ledger.MaxUnagreed // it may have brought a difference that its last source never saw
		}
	}
	q.ours = &wire.Marks{Differs: q.differs, From: max(from, l.Oldest())}
	through := min(q.mayLearn(first), l.Confirmed(), q.ours.From+wire.MaxMarks-1)
	for frame := q.ours.From; frame <= through; frame++ {
		q.ours.Marks = append(q.ours.Marks, l.Entry(frame).Mark)
	}
	for _, p := range q.with {
		p.Send(q.ours)
	}
}

func (q *diagnosis) sendDone() {
	for _, p := range q.with {
		p.Send(&wire.DiagnosisDone{})
		p.doneSent = p.Urgent.Written()
	}
}

// heardByAll reports whether every party has this peer's DiagnosisDone, or has had its chance. The
// verdict may close the links.
func (q *diagnosis) heardByAll() bool {
	if q.allDoneAt == 0 {
		q.allDoneAt = q.Pace.Now
	}
	unheard := slices.ContainsFunc(q.with, func(p *party) bool { return !p.Closed() && !p.Urgent.Delivered(p.doneSent) })
	return !unheard || q.Pace.Now-q.allDoneAt > peers.Linger
}
