package engine

import (
	"slices"
	"time"

	"github.com/framelock-go/framelock/internal/check"
	"github.com/framelock-go/framelock/internal/courier"
	"github.com/framelock-go/framelock/internal/ledger/field"
	"github.com/framelock-go/framelock/internal/network/link"
	"github.com/framelock-go/framelock/internal/record"
	"github.com/framelock-go/framelock/internal/transfer"
)

// slowestTransfer is the speed, in bytes a second, below which a diagnosis does without the state.
const slowestTransfer = 20_000

// inquiry diagnoses a desync among all members of a mesh, or between a follower and its source.
// Each party testifies with its marks, so all find the same first frame. Each then fetches that
// frame's state from one that differs, and says that it is done. verdict.go draws the consequences.
type inquiry struct {
	parties []*remote
	accuser *remote // whose hash or testimony began it
	upset   int64
	fatal   bool // someone has ended the match over it already

	deadline time.Duration
	mine     *check.Testimony
	finding  *finding
	done     bool
	doneAt   time.Duration // when the last party was
}

// party is a remote's share in an inquiry.
type party struct {
	inquiry   *inquiry
	testimony *check.Testimony
	wanted    bool
	done      bool
	doneSent  int64 // the urgent stream's length after ours
}

// compare holds each peer's hashes against ours, and moves any inquiry on.
func (c *core) compare() {
	if m, ok := c.role.(*mesh); ok && m.joining != nil {
		return // a diagnosis needs a link to every member
	}
	for _, r := range c.remotes {
		if r.comparing && r.party.inquiry == nil {
			if t := r.party.testimony; t != nil {
				c.inquire(r, t.Upset)
			} else if frame, differ := r.hashes.Compare(c.play.ledger); differ {
				c.inquire(r, frame)
			}
		}
	}
	for _, r := range c.remotes {
		if q := r.party.inquiry; q != nil && q.parties[0] == r && c.err == nil {
			c.pursue(q)
		}
	}
}

// inquire opens an inquiry that involves a remote, unless there is one.
func (c *core) inquire(r *remote, upset int64) *inquiry {
	if r.party.inquiry != nil {
		return r.party.inquiry
	}
	q := &inquiry{accuser: r, upset: upset, parties: []*remote{r}, deadline: c.now + 3*c.cfg.Timeout}
	if m, ok := c.role.(*mesh); ok && r.guest == nil {
		for _, f := range m.fellows {
			if !f.gone && f.remote != r && f.Late() && (f.Admitted >= c.play.agreed || !f.opened) {
				m.giveUp(f, "the match was busy")
			} else if !f.gone && f.remote != r {
				q.parties = append(q.parties, f.remote)
			}
		}
	}
	for _, other := range q.parties {
		other.party.inquiry = q
	}
	return q
}

func (c *core) takeFromParty(r *remote, kind link.Kind, payload []byte) courier.Outcome {
	reader, p := field.NewReader(payload), &r.party
	switch {
	case kind == msgTestimony && p.done:
		return later // of the next round
	case kind == msgTestimony && p.testimony == nil:
		if t := check.ReadTestimony(&reader, r.Peer); reader.Done() {
			p.testimony = t
		}
	case kind == msgWant && p.inquiry != nil && !p.wanted:
		p.wanted = true
		c.sendEvidence(r, reader.Frame())
	case kind == msgDone && p.testimony != nil:
		p.done = true
	default:
		return malformed
	}
	return parsed(&reader)
}

// known returns the newest frame that a party may learn of.
func (c *core) known(r *remote) int64 {
	if r.guest != nil {
		return r.guest.next
	}
	return c.play.confirmed()
}

// sendEvidence sends the very state that was hashed: a game that is not deterministic would not
// step to it again.
func (c *core) sendEvidence(r *remote, frame int64) {
	state := transfer.State{Frame: frame, Platform: record.Platform()}
	if state.Missing = frame < c.game.Oldest() || frame > c.known(r) || r.sending != nil; !state.Missing {
		state.Bytes, state.Last = c.game.Bytes(nil, frame), c.play.ledger.At(frame).Last
	}
	r.sending = transfer.Send(&r.Bulk, state)
}

func (c *core) pursue(q *inquiry) {
	awaited := func(test func(*remote) bool) (found bool) {
		for _, r := range q.parties {
			if r.Closed() || !test(r) {
				continue
			}
			if c.now > q.deadline {
				c.expel(r, "it did not see a diagnosis through")
			}
			found = true
		}
		return found
	}
	if q.mine == nil && !c.testify(q) {
		return
	}
	if q.finding == nil {
		if awaited(func(r *remote) bool { return r.party.testimony == nil }) {
			return
		}
		c.find(q)
	}
	if !q.done {
		if awaited(func(r *remote) bool { return r.getting != nil && !r.getting.Done() }) {
			return
		}
		q.done = true
		for _, r := range q.parties {
			r.Urgent.Write(msgDone, nil)
			r.party.doneSent = r.Urgent.Written()
		}
	}
	if awaited(func(r *remote) bool { return !r.party.done }) {
		return
	}
	if q.doneAt == 0 {
		q.doneAt = c.now
	}
	if c.now-q.doneAt > linger || !slices.ContainsFunc(q.parties, func(r *remote) bool { return !r.Closed() && !r.Urgent.Delivered(r.party.doneSent) }) {
		c.decide(q)
	}
}

// testify sends this peer's marks, once they reach the frame at issue or can go no further.
func (c *core) testify(q *inquiry) bool {
	p, first := c.play, q.parties[0]
	present := slices.ContainsFunc(q.parties, func(r *remote) bool { return !r.Closed() })
	if first.guest == nil && p.confirmed() < min(q.upset, p.agreed+maxLead) && !p.finished() && present && c.now < q.deadline {
		return false
	}
	from := p.agreed
	if g := first.guest; g != nil {
		if from = first.hashes.Matched; g.resumes {
			from -= maxLead // it may have brought a difference that its last source never saw
		}
	}
	q.mine = p.ledger.Testify(c.cfg.self, q.upset, from, c.known(first))
	for _, r := range q.parties {
		r.Urgent.Write(msgTestimony, q.mine.Append(nil))
	}
	return true
}
