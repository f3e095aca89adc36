package follower

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/framelock-go/framelock/internal/engine/pace"
	"github.com/framelock-go/framelock/internal/engine/peers"
	"github.com/framelock-go/framelock/internal/engine/role"
	"github.com/framelock-go/framelock/internal/ledger"
	"github.com/framelock-go/framelock/internal/network/wire"
	"github.com/framelock-go/framelock/match"
)

// election finds a client its next authority, in a match with Config.Successors. A client's leader is
// its authority, or the successor whose bid it has accepted.
//
//	led ── the leader is silent or gone ──▶ voting ── a bid ──▶ pledged ── the bid is Deciding ──▶ led
//	                                          └── this peer may bid ──▶ gathering ──▶ the authority
//
// A client that is led accepts only an elected bid for a later term. One that is pledged or gathering
// gives way to a better bid.
type election struct {
	standbys

	term     int           // of the authority that it last asked for rows
	ledAt    time.Duration // when it last heard a leader, or was told to wait for one
	vacant   bool          // the leader has said goodbye, so that no votes are needed
	able     bool          // this peer could take over now
	resigned bool          // this peer has handed the match over, and takes it back only if nobody else bids

	votedFor *standby   // or nil
	pledged  *standby   // or nil
	own      *gathering // this peer's bid, or nil
}

// leader returns the link to the leader, or nil if there is none.
func (e *election) leader(source *peers.Remote) *peers.Remote {
	if e.pledged != nil {
		return e.pledged.Remote
	}
	return source
}

// watch notes how the leader is, and reports whether it is lost.
func (e *election) watch(source *peers.Remote) (lost bool) {
	if e.pledged != nil && (e.pledged.Closed() || e.pledged.bid.Stage < wire.Gathering) {
		e.vacant = e.vacant || e.pledged.Goodbye != nil && e.pledged.bid.Elected
		e.pledged = nil
	}
	if source != nil && !source.Closed() {
		e.term = max(e.term, e.at(source).bid.Term)
	} else if source != nil && source.Goodbye != nil && e.pledged == nil {
		e.vacant = true
	}
	leader := e.leader(source)
	if leader == nil || leader.Closed() {
		return true
	}
	e.ledAt = max(e.ledAt, leader.Heard)
	return e.Pace.Now >= max(e.ledAt+e.Config.VoteAfter(), e.Peers.ExtendedUntil(leader.Peer))
}

// firstInLine returns the first successor that this peer reaches, or else reports whether that is itself.
func (e *election) firstInLine() (first *standby, self bool) {
	for _, peer := range e.Config.Successors {
		if peer == e.Config.Self && e.able {
			return nil, true
		}
		for _, other := range e.links {
			if other.Peer == peer && other.bid.Stage != wire.Unable && e.heard(other.Remote) && e.plays(other.Remote) {
				return other, false
			}
		}
	}
	return nil, e.able && e.resigned
}

// vote moves this peer's vote to a successor, or withdraws it if that is nil.
func (e *election) vote(successor *standby) {
	if successor == e.votedFor {
		return
	}
	if e.votedFor != nil && !e.votedFor.Closed() {
		e.votedFor.Send(&wire.Vote{})
	}
	if e.votedFor = successor; successor != nil {
		successor.Send(&wire.Vote{Cast: true})
	}
}

// hasMajority reports whether more than half of the members vote for this peer, with the authority in
// the count.
func (e *election) hasMajority(ownVote bool) bool {
	if !ownVote && !slices.ContainsFunc(e.links, func(other *standby) bool { return other.votes }) {
		return false
	}
	members, votes := e.members(), 0
	for _, m := range members {
		other := e.of(m)
		if m.Peer == e.Config.Self && ownVote || other != nil && other.votes && e.heard(other.Remote) {
			votes++
		}
	}
	count := len(members)
	if authority, _ := e.Ledger.Authority(); !e.mayPlay(authority) {
		count++
	}
	return 2*votes > count
}

// compareBids is positive if the first of two peers' bids is the better.
func (e *election) compareBids(a match.Peer, bidOfA wire.Bid, b match.Peer, bidOfB wire.Bid) int {
	order := e.Config.Successors
	return cmp.Or(cmp.Compare(bidOfA.Term, bidOfB.Term), cmp.Compare(bidOfA.Stage, bidOfB.Stage), cmp.Compare(slices.Index(order, b), slices.Index(order, a)))
}

// betterBid returns the successor that this peer should turn to now, or nil.
func (e *election) betterBid(source *peers.Remote, lost bool) (best *standby) {
	for _, other := range e.links {
		bid := other.bid
		switch {
		case bid.Stage < wire.Gathering || other == e.pledged || other.Remote == source || !e.heard(other.Remote):
		case bid.Stage == wire.Deciding && bid.Term < e.term: // it has yet to learn that it is replaced
		case best != nil && e.compareBids(other.Peer, bid, best.Peer, best.bid) < 0:
		case e.own != nil:
			if e.compareBids(other.Peer, bid, e.Config.Self, e.own.bid) > 0 {
				best = other
			}
		case lost,
			e.pledged != nil && e.compareBids(other.Peer, bid, e.pledged.Peer, e.pledged.bid) > 0,
			e.pledged == nil && bid.Elected && bid.Term > e.term:
			best = other
		}
	}
	return best
}

// pledge accepts a successor's bid.
func (e *election) pledge(to *standby) {
	e.vote(nil)
	e.pledged, e.own, e.vacant, e.ledAt = to, nil, false, e.Pace.Now
	if to.bid.Stage == wire.Gathering {
		e.sendReport(to)
	}
}

// bid starts this peer's own takeover.
func (e *election) bid(elected bool) {
	e.vote(nil)
	term := max(e.term, e.Ledger.Term().Number)
	for _, other := range e.links {
		term = max(term, other.bid.Term)
	}
	bid := wire.Bid{Stage: wire.Gathering, Term: min(term+1, ledger.MaxTerm), Elected: elected}
	e.pledged, e.own = nil, &gathering{standbys: &e.standbys, bid: bid, beganAt: e.Pace.Now}
}

// mayTakeOver reports whether this peer is a successor that holds its seats.
func (e *election) mayTakeOver() bool {
	if e.resigned {
		return e.Pace.Now-e.ledAt > e.Config.VoteAfter()
	}
	return e.Ledger.Started() && e.Ledger.Own.Lane != nil && slices.Contains(e.Config.Successors, e.Config.Self)
}

// tellBid sends this peer's bid to the clients that do not have it.
func (e *election) tellBid() {
	var bid wire.Bid
	if e.own != nil {
		bid = e.own.bid
	} else if e.able {
		bid.Stage = wire.Standing
	}
	for _, other := range e.links {
		if other.told != bid && !other.Closed() && other.State() == peers.Stranger {
			other.told, other.report = bid, nil
			other.Send(&bid)
		}
	}
}

// hopeless reports whether a client that has no leader should stop waiting for one.
func (e *election) hopeless() bool {
	waited, timeout := e.Pace.Now-e.ledAt, e.Config.Timeout
	if first, self := e.firstInLine(); first != nil || self || e.Ledger.Own.Lane == nil && e.hearsASuccessor() {
		return waited > 2*timeout+e.Config.VoteAfter() // that one may have lost the authority later
	}
	someoneLeft := slices.ContainsFunc(e.Config.Successors, func(peer match.Peer) bool {
		closed := func(other *standby) bool { return other.Peer == peer && other.Closed() }
		return peer != e.Config.Self && e.maySucceed(peer, true) && !slices.ContainsFunc(e.links, closed)
	})
	return !someoneLeft && !e.resigned || waited > timeout+e.Config.VoteAfter()
}

// hearsASuccessor reports whether a successor with a running match is heard. A peer with no seat can
// tell no more, since only members are told who stands.
func (e *election) hearsASuccessor() bool {
	return slices.ContainsFunc(e.Peers.All(), func(r *peers.Remote) bool {
		return e.heard(r) && r.Terms != nil && r.Terms.Running && slices.Contains(e.Config.Successors, r.Peer)
	})
}

// elect is a client's Update once it has had an authority, in a match with successors.
func (c *Client) elect() role.Successor {
	e := &c.election
	// Inputs that are read while nobody decides would be stepped blindly once someone does.
	c.Pace.Following = e.heard(c.source)
	lost := e.watch(c.source)
	diagnosing := c.Diagnoses.Involves(c.source)
	e.able = !diagnosing && e.mayTakeOver()
	switch better := e.betterBid(c.source, lost); {
	case diagnosing:
	case better != nil:
		c.leaveSource(better.Peer, better.bid.Elected)
		e.pledge(better)
	case e.own == nil:
		c.voteOrBid(lost)
	}
	if c.source != nil && !c.source.Closed() {
		c.candidates = append(c.candidates[:0], c.source.Peer)
		c.keepSource(nil, nil)
	}
	e.tellBid()
	e.sendRows()
	if c.Out.Err() != nil || diagnosing || !c.releaseSource() {
		return nil
	}
	switch {
	case e.own != nil:
		return e.own.update()
	case e.pledged != nil && e.pledged.bid.Stage == wire.Deciding && c.steppedAll():
		c.follow(e.pledged)
	case lost && c.steppedAll() && e.hopeless():
		c.giveUp()
	}
	return nil
}

func (c *Client) voteOrBid(lost bool) {
	e := &c.election
	mayBeLoading := c.source != nil && !c.source.Closed() && !c.underWay()
	lost = lost && !mayBeLoading
	var first *standby
	var self bool
	if lost {
		first, self = e.firstInLine()
	}
	if c.Pace.Now-e.ledAt < c.Config.VoteAfter() {
		first = nil // the successor is about to hear the same goodbye
	}
	e.vote(first)
	elected := self && e.vacant || e.able && e.hasMajority(self)
	if elected || self && c.Pace.Now-e.ledAt >= c.Config.Timeout {
		c.leaveSource(c.Config.Self, elected)
		e.bid(elected)
	}
}

// leaveSource closes the link to the authority, so that this peer's log grows no more.
func (c *Client) leaveSource(successor match.Peer, elected bool) {
	if c.source == nil {
		return
	}
	goodbye := wire.Goodbye{Reason: wire.Dropped, Why: match.ReasonTimeout, Text: fmt.Sprintf("peer %d has taken over", successor)}
	if elected {
		goodbye.Reason = wire.Replaced
	}
	c.Peers.Close(c.source, goodbye)
}

// releaseSource steps the rows of a source that is gone, and forgets it once its checks have served.
// It reports whether this peer has no source.
func (c *Client) releaseSource() bool {
	r, l := c.source, c.Ledger
	if r != nil && !r.Closed() {
		return false
	}
	if l.Started() {
		c.Pace.Paused, c.Pace.Clock.Slow = false, 0
		c.Pace.JumpTo(l.Final())
	}
	if r == nil {
		if l.Started() {
			l.Agree(l.Confirmed()) // nobody has checks for these rows; the next authority's first covers them
		}
		return true
	}
	if l.Started() && c.welcomed() && !l.Finished() && r.Hashes.Heard() > l.Agreed() {
		return false
	}
	r.Abandon()
	c.state, c.source = searching, nil
	return true
}

// steppedAll reports whether every final row is confirmed.
func (c *Client) steppedAll() bool {
	l := c.Ledger
	return !l.Started() || l.Finished() || l.Confirmed() == l.Final()
}

// follow asks the new authority for its rows, and sends it the inputs that no final row holds.
func (c *Client) follow(authority *standby) {
	e := &c.election
	if c.ask(authority.Remote); c.source == nil {
		return
	}
	e.pledged, e.resigned, e.vacant = nil, false, false
	c.servedAt, c.lead = c.Pace.Now, pace.Lead{}
	if own := &c.Ledger.Own; !c.Ledger.Started() {
		own.Lane = nil
	} else if own.Lane != nil {
		c.next = c.Ledger.RestartOwnLane()
		own.Outbox.Held = true
		c.source.Send(&wire.LaneRestart{From: c.next})
	}
}

// giveUp ends a session that has found no new authority, unless it holds the match's last state.
func (c *Client) giveUp() {
	if c.Ledger.Finished() {
		c.finishesAlone = true
		return
	}
	authority, _ := c.Ledger.Authority()
	cause := cmp.Or(c.cause, c.Peers.Blame(authority, match.ReasonTimeout, "%w: peer %d", match.ErrAuthorityLost, authority))
	c.Out.Fail(fmt.Errorf("%w, and no successor took over", cause))
}
