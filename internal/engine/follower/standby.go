package follower

import (
	"fmt"
	"slices"

	"github.com/framelock-go/framelock/internal/engine/feed"
	"github.com/framelock-go/framelock/internal/engine/peers"
	"github.com/framelock-go/framelock/internal/engine/role"
	"github.com/framelock-go/framelock/internal/ledger"
	"github.com/framelock-go/framelock/internal/network/link"
	"github.com/framelock-go/framelock/internal/network/wire"
	"github.com/framelock-go/framelock/match"
)

// linkedSuccessors is how many of the successors a client is linked to while its authority is well.
const linkedSuccessors = 2

// standby is a link between two clients, of which one may become the other's authority.
type standby struct {
	*peers.Remote
	votes  bool            // for this peer
	bid    wire.Bid        // its newest
	told   wire.Bid        // this peer's, as it last got it
	report *wire.LogReport // its answer to that, or nil

	next, end int64 // the rows that it has asked for and not been sent
}

// standbys is a client's links to other clients.
type standbys struct {
	*role.Parts
	links []*standby // a member's stays once it has closed, since it cannot open again
}

func (s *standbys) at(r *peers.Remote) *standby {
	for _, other := range s.links {
		if other.Remote == r {
			return other
		}
	}
	s.links = append(s.links, &standby{Remote: r})
	return s.links[len(s.links)-1]
}

// of returns the newest link to a member, or nil.
func (s *standbys) of(m *ledger.Member) (newest *standby) {
	for _, other := range s.links {
		if other.Is(m) && (newest == nil || other.Number > newest.Number) {
			newest = other
		}
	}
	return newest
}

// members returns those that have not left, or none if this peer knows no roster yet.
func (s *standbys) members() []*ledger.Member {
	if s.Ledger.Roster == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(s.Ledger.Roster.Members()), func(m *ledger.Member) bool { return m.LeftAt != ledger.Never })
}

// heard reports whether a link is open and works. r may be nil.
func (s *standbys) heard(r *peers.Remote) bool {
	return r != nil && !r.Closed() && s.Pace.Now-r.Heard <= role.QuietAfter+r.RoundTrip
}

// keepLinks adopts the new links to members, and tells a member that has left so. It calls the next
// successors, or all of them once the authority is in doubt.
func (s *standbys) keepLinks(source *peers.Remote) {
	if roster := s.Ledger.Roster; roster != nil {
		for _, r := range s.Peers.All() {
			if r.Closed() || r.State() != peers.Stranger {
				continue
			}
			if m := roster.Find(r.Is); m != nil && m.LeftAt == ledger.Never {
				s.at(r).Standby = true
			} else if m != nil {
				s.Peers.Close(r, wire.Goodbye{Reason: wire.Dropped, Why: m.Reason, Text: fmt.Sprintf("the match has gone on without it since frame %d", m.LeftAt)})
			}
		}
	}
	s.links = slices.DeleteFunc(s.links, func(other *standby) bool {
		return other.Closed() && (!s.plays(other.Remote) || s.handedOver(other))
	})
	called := 0
	for _, peer := range s.Config.Successors {
		if called == linkedSuccessors && s.heard(source) {
			break
		}
		if s.maySucceed(peer, !s.heard(source)) && (source == nil || peer != source.Peer) {
			s.call(peer)
			called++
		}
	}
}

// handedOver reports whether a member links anew: it has said so, or has kept its seats past its own term.
func (s *standbys) handedOver(other *standby) bool {
	said := other.Goodbye != nil && other.Goodbye.Reason == wire.HandedOver
	return said || other.bid.Stage == wire.Deciding && other.bid.Term < s.Ledger.Term().Number
}

func (s *standbys) plays(r *peers.Remote) bool {
	return s.Ledger.Roster != nil && s.Ledger.Roster.Find(func(m *ledger.Member) bool { return m.LeftAt == ledger.Never && r.Is(m) }) != nil
}

// mayPlay reports whether there is a member at a peer, for all that this one knows.
func (s *standbys) mayPlay(peer match.Peer) bool {
	return s.Ledger.Roster == nil || !s.Ledger.Roster.Free(peer, nil)
}

// maySucceed is mayPlay for a successor, which may have joined in rows that a peer with no leader lacks.
// Such a successor calls the members, but a peer with no seat has to look for it.
func (s *standbys) maySucceed(successor match.Peer, leaderless bool) bool {
	return s.mayPlay(successor) || leaderless && s.Ledger.Own.Lane == nil
}

// call opens a link to a peer, unless there has been one to the member there.
func (s *standbys) call(peer match.Peer) {
	if !slices.ContainsFunc(s.links, func(other *standby) bool { return other.Peer == peer && s.plays(other.Remote) }) {
		s.Peers.Call(peer)
	}
}

// take takes a message from another client, unless it is a row that this peer has asked for.
func (s *standbys) take(r *peers.Remote, message wire.Message) link.Outcome {
	switch m := message.(type) {
	case *wire.Vote:
		s.at(r).votes = m.Cast
	case *wire.Bid:
		if !s.Config.MayDecide(r.Peer) {
			return link.Malformed
		}
		s.at(r).bid = *m
	case *wire.LogReport:
		s.at(r).report = m
	case *wire.LogRequest:
		s.takeRequest(s.at(r), m)
	default:
		return link.Later
	}
	return link.Taken
}

func (s *standbys) sendReport(to *standby) {
	var report wire.LogReport
	if l := s.Ledger; l.Started() {
		report = wire.LogReport{Term: l.Term().Number, Final: l.Final()}
	}
	to.Send(&report)
}

func (s *standbys) takeRequest(from *standby, request *wire.LogRequest) {
	l := s.Ledger
	switch {
	case !l.Started() || from.bid.Stage != wire.Gathering:
		from.Send(&wire.LogReport{})
	case request.From < l.Oldest() || request.From >= l.Final() || l.InputsAt(request.From) != request.Inputs:
		from.Send(&wire.LogReport{Term: l.Term().Number})
	default:
		from.next, from.end = request.From, l.Final()
	}
}

// sendRows sends each successor that is still gathering more of the rows that it has asked for.
func (s *standbys) sendRows() {
	for _, to := range s.links {
		for ; to.next < to.end && to.next >= s.Ledger.Oldest() && to.bid.Stage == wire.Gathering && !to.Closed() && feed.HasRoom(to.Remote); to.next++ {
			to.Send(&wire.Forward{Frame: to.next, Row: to.Rows.Append(nil, s.Ledger.Row(to.next))})
		}
	}
}
