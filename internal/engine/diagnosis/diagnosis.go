// Package diagnosis goes from two checks that differ to a named frame and field. A diagnosis runs
// among all members of a mesh, or between a follower and its source. Each party goes through:
//
//	catchingUp ──▶ gathering ──▶ fetching ──▶ closing ──▶ the verdict
//
// It confirms up to the frame at issue, and sends its marks. With everyone's marks, all find the same
// first frame that differs. It fetches that frame's state from a party that differs from it, and
// says that it is done. Once all are, the match ends, a follower does, or the odd ones are repaired.
package diagnosis

import (
	"slices"

	"github.com/framelock-go/framelock/internal/engine/announce"
	"github.com/framelock-go/framelock/internal/engine/feed"
	"github.com/framelock-go/framelock/internal/engine/game"
	"github.com/framelock-go/framelock/internal/engine/pace"
	"github.com/framelock-go/framelock/internal/engine/peers"
	"github.com/framelock-go/framelock/internal/engine/recording"
	"github.com/framelock-go/framelock/internal/engine/setup"
	"github.com/framelock-go/framelock/internal/ledger"
	"github.com/framelock-go/framelock/internal/network/link"
	"github.com/framelock-go/framelock/internal/network/wire"
	"github.com/framelock-go/framelock/internal/record"
)

// Group is the role, as a diagnosis sees it.
type Group interface {
	// OtherParties returns who must take part in a diagnosis besides the session that began it.
	OtherParties(first *peers.Remote) []*peers.Remote
}

// Parts is what a diagnosis reads and acts on.
type Parts struct {
	Config   *setup.Config
	Ledger   *ledger.Ledger
	Pace     *pace.Pace
	Peers    *peers.Set
	Runner   *game.Runner
	Feed     *feed.Feed
	Recorder *recording.Recorder
	Out      *announce.Announcer
}

// Desk holds one session's diagnoses. There may be several: one with its source or its mesh, and
// one with each guest.
type Desk struct {
	Parts
	parties []*party // empty while all agree
	repairs int      // that this peer has taken
}

// party is another session's share in a diagnosis. It may be known before the diagnosis opens here.
type party struct {
	*peers.Remote
	diagnosis *diagnosis  // nil until it opens
	marks     *wire.Marks // nil until they come
	served    bool        // it has been sent the state that it asked for
	done      bool
	doneSent  int64 // the urgent stream's length after our DiagnosisDone
}

// NewDesk returns a desk with no diagnosis.
func NewDesk(parts Parts) *Desk { return &Desk{Parts: parts} }

func (d *Desk) partyAt(r *peers.Remote) *party {
	for _, p := range d.parties {
		if p.Remote == r {
			return p
		}
	}
	return nil
}

func (d *Desk) enlist(r *peers.Remote) *party {
	p := d.partyAt(r)
	if p == nil {
		p = &party{Remote: r}
		d.parties = append(d.parties, p)
	}
	return p
}

func (d *Desk) diagnosisWith(r *peers.Remote) *diagnosis {
	if p := d.partyAt(r); p != nil {
		return p.diagnosis
	}
	return nil
}

// Involves reports whether a session is a party to an open diagnosis. r may be nil.
func (d *Desk) Involves(r *peers.Remote) bool { return d.diagnosisWith(r) != nil }

// EndsMatch reports whether a session is a party to a diagnosis that is about to end the match.
func (d *Desk) EndsMatch(r *peers.Remote) bool {
	q := d.diagnosisWith(r)
	return q != nil && (q.fatal || q.phase > catchingUp && d.Config.Repair.Times() == 0)
}

// RuleOutRepair notes that a party has already ended its match over its diagnosis.
func (d *Desk) RuleOutRepair(r *peers.Remote) { d.diagnosisWith(r).fatal = true }

// Sweep forgets the parties whose links are forgotten.
func (d *Desk) Sweep() { d.parties = slices.DeleteFunc(d.parties, (*party).Forgotten) }

// Open begins a diagnosis with a session that differs at a frame, unless there is one.
func (d *Desk) Open(r *peers.Remote, frame int64, group Group) {
	if d.Involves(r) {
		return
	}
	q := &diagnosis{Desk: d, setting: settingOf(r), differs: frame, deadline: d.Pace.Now + 3*d.Config.Timeout}
	for _, remote := range append([]*peers.Remote{r}, group.OtherParties(r)...) {
		p := d.enlist(remote)
		p.diagnosis = q
		q.with = append(q.with, p)
	}
}

// Update holds each peer's checks against the ledger, and moves every diagnosis on.
func (d *Desk) Update(group Group) {
	for _, r := range d.Peers.All() {
		if !r.Hashes.Active || d.Involves(r) {
			continue
		}
		if p := d.partyAt(r); p != nil {
			d.Open(r, p.marks.Differs, group)
		} else if frame, differ := r.Hashes.Compare(d.Ledger); differ {
			d.Open(r, frame, group)
		}
	}
	if len(d.parties) == 0 {
		return
	}
	for _, r := range d.Peers.All() {
		if q := d.diagnosisWith(r); q != nil && q.first().Remote == r && d.Out.Err() == nil {
			q.advance()
		}
	}
}

// Receive takes a message of a diagnosis, from a session whose checks are being compared.
func (d *Desk) Receive(r *peers.Remote, message wire.Message) link.Outcome {
	switch message := message.(type) {
	case *wire.Marks:
		return d.takeMarks(r, message)
	case *wire.StateRequest:
		return d.takeStateRequest(r, message)
	case *wire.DiagnosisDone:
		return d.takeDone(r)
	}
	return link.Malformed
}

func (d *Desk) takeMarks(r *peers.Remote, marks *wire.Marks) link.Outcome {
	switch p := d.enlist(r); {
	case p.done:
		return link.Later // they are for the next diagnosis
	case p.marks != nil:
		return link.Malformed
	default:
		p.marks = marks
		return link.Taken
	}
}

// takeStateRequest sends a party the very state that was hashed: a game that is not deterministic
// would not step to it again.
func (d *Desk) takeStateRequest(r *peers.Remote, request *wire.StateRequest) link.Outcome {
	p := d.partyAt(r)
	if p == nil || p.diagnosis == nil || p.served {
		return link.Malformed
	}
	p.served = true
	frame := request.Frame
	state := link.State{Frame: frame, Platform: record.Platform()}
	state.Missing = !d.keeps(frame) || frame > d.mayLearn(r) || r.Sending != nil
	if !state.Missing {
		state.Bytes, state.Last = d.Runner.Game.Bytes(nil, frame), d.Ledger.Entry(frame).Last
	}
	r.Sending = link.SendState(&r.Bulk, state)
	return link.Taken
}

// takeDone notes that a party needs nothing more.
func (d *Desk) takeDone(r *peers.Remote) link.Outcome {
	p := d.partyAt(r)
	if p == nil || p.marks == nil {
		return link.Malformed
	}
	p.done = true
	return link.Taken
}

// mayLearn returns the newest frame that a party may learn of.
func (d *Desk) mayLearn(r *peers.Remote) int64 {
	if sent, fed := d.Feed.Sent(r); fed {
		return sent
	}
	return d.Ledger.Confirmed()
}

// keeps reports whether a frame's state and entry are both held. A source plays on through a diagnosis
// with a guest, so this changes.
func (d *Desk) keeps(frame int64) bool {
	return frame >= d.Ledger.Oldest() && d.Runner.Game.Keeps(frame)
}
