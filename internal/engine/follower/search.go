package follower

import (
	"fmt"
	"slices"
	"time"

	"github.com/framelock-go/framelock/internal/engine/peers"
	"github.com/framelock-go/framelock/internal/engine/role"
	"github.com/framelock-go/framelock/internal/ledger"
	"github.com/framelock-go/framelock/internal/network/wire"
	"github.com/framelock-go/framelock/match"
)

// moveOnAfter is how long a follower stays with a silent source when there is another to ask.
const moveOnAfter = 1500 * time.Millisecond

// prospect is what a follower can still expect of its sources.
type prospect int

const (
	hopeful  prospect = iota // it has one, or is looking for one
	draining                 // the last has gone, and has left rows to step
	hopeless                 // none is left; the reason is in cause
)

// keepSource finds a source among some candidates, gets the first state from it, and moves on when
// it fails.
func (s *subscription) keepSource(among []match.Peer, suits func(*peers.Remote) bool) prospect {
	if s.Peers.Extending() {
		s.excusedAt = s.Pace.Now
	}
	switch {
	case s.state == searching:
		return s.search(among, suits)
	case s.source.Closed():
		return s.outlastSource()
	}
	s.watchSource()
	return hopeful
}

// preferred returns the candidates to ask now. The first has a head start, so that a watcher does
// not burden a player for nothing. Those that have sent this peer away come last: one of them
// might always be the first to answer.
func (s *subscription) preferred() []match.Peer {
	if s.state != searching {
		return nil
	}
	waited := s.Pace.Now - s.searchedAt
	if waited < role.QuietAfter || waited < moveOnAfter && !s.Ledger.Started() {
		return s.candidates[:min(1, len(s.candidates))]
	}
	untried := slices.DeleteFunc(slices.Clone(s.candidates), func(peer match.Peer) bool { return slices.Contains(s.tried, peer) })
	if len(untried) > 0 && waited < moveOnAfter {
		return untried
	}
	return s.candidates
}

// underWay reports whether rows have begun to flow. Until then a silent source may be loading its level.
func (s *subscription) underWay() bool { return s.Ledger.Started() && s.Ledger.Final() > s.first.Frame }

func anySession(*peers.Remote) bool { return true }

func (s *subscription) search(among []match.Peer, suits func(*peers.Remote) bool) prospect {
	for _, r := range s.Peers.All() {
		answers := !r.Closed() && !r.Follows() && r.Terms != nil && s.Pace.Now-r.Heard <= role.QuietAfter
		answers = answers && (r.Terms.Running || s.Config.Return == wire.NotReturning)
		if answers && slices.Contains(among, r.Peer) && suits(r) {
			s.ask(r)
			return hopeful
		}
	}
	timeout := s.Config.StartTimeout
	if s.underWay() {
		timeout = s.Config.Timeout + time.Duration(min(len(s.candidates), 4))*moveOnAfter // some may prove dead too
	}
	if len(s.candidates) == 0 || s.Pace.Now-max(s.servedAt, s.excusedAt) > timeout {
		return s.giveUpSearch(timeout)
	}
	if s.lostLink {
		s.renew()
	}
	s.Peers.Call(among...)
	return hopeful
}

func (s *subscription) giveUpSearch(waited time.Duration) prospect {
	first := append(slices.Clip(s.candidates), s.Config.Self)[0]
	switch {
	case s.cause != nil:
	case s.Ledger.Started():
		s.cause = s.Peers.Blame(first, match.ReasonTimeout, "%w: no source answered for %v", match.ErrDropped, waited)
	default:
		s.cause = s.Peers.Blame(first, match.ReasonTimeout, "%w: peers %v did not answer within %v", match.ErrTimeout, s.candidates, waited)
	}
	return hopeless
}

// ask asks a session to be this peer's source, if their terms are equal.
func (s *subscription) ask(r *peers.Remote) {
	founder := !r.Terms.Running && !s.Config.Watcher && !s.Config.Join
	if why := s.Peers.Mismatch(r, founder); why != "" {
		// The source sees it too once this peer's terms are there.
		if r.Urgent.Backlog() == 0 || s.Pace.Now-r.OpenedAt > peers.Linger {
			s.Out.End(s.Peers.Blame(r.Peer, 0, "%w: %s", match.ErrMismatch, why), wire.Goodbye{Reason: wire.Mismatch, Text: why})
		}
		return
	}
	s.state, s.source, s.countdown = asking, r, role.Countdown{}
	r.Rely(peers.Source)
	r.Rows.ExtraRoom = s.roomForARow()
	request := wire.FeedRequest{Proof: s.Config.Key.Prove(s.Peers.Self().Nonce, r.Nonce), Tries: min(s.tries, wire.MaxTries)}
	if l := s.Ledger; l.Started() {
		request.Resumes, request.Next, request.Inputs = true, l.Final(), l.InputsAt(l.Final())
	}
	r.Send(&request)
}

// roomForARow returns the bytes of large bodies that one row may have: it may hold commands of all.
func (s *subscription) roomForARow() int { return len(s.Config.Players) * 2 * match.MaxCommand }

// watchSource times the source's silence, and takes the first state once it is whole.
func (s *subscription) watchSource() {
	r, now, started := s.source, s.Pace.Now, s.Ledger.Started()
	timeout := s.Config.Timeout
	if !s.underWay() {
		timeout = max(timeout, s.Config.StartTimeout)
	}
	if s.welcomed() && (started || r.Receiving == nil) {
		s.servedAt = r.Heard
	} else if s.welcomed() {
		s.servedAt = max(s.servedAt, r.Bulk.GrewAt())
	}
	s.countdown.OwedSince(now)
	deadline := s.countdown.Update(s.Parts, r.Peer, r, timeout)
	if len(s.candidates) > 1 {
		deadline = min(deadline, max(r.Heard+moveOnAfter+r.RoundTrip, s.Peers.ExtendedUntil(r.Peer)))
	}
	switch {
	case now >= deadline:
		s.cause = s.sourceError(match.ReasonTimeout, fmt.Sprintf("it was silent for %v", (now-r.Heard).Round(100*time.Millisecond)))
		r.Close(wire.Goodbye{Reason: wire.Left, Why: match.ReasonTimeout})
		if len(s.candidates) <= 1 {
			s.candidates = nil
		}
	case now-max(s.servedAt, s.excusedAt, s.StartProgressAt()) > max(timeout, s.Config.StartTimeout):
		s.Out.Fail(s.Peers.Blame(r.Peer, match.ReasonTimeout, "%w: peer %d did not bring this peer into the match within %v", match.ErrTimeout, r.Peer, s.Config.StartTimeout))
	case s.welcomed() && !started && s.GameIsReady():
		s.load()
	}
}

// outlastSource goes on after the source's link has closed: to the finish if that is among the rows
// held, and otherwise to another source.
func (s *subscription) outlastSource() prospect {
	l, r := s.Ledger, s.source
	if s.Diagnoses.Involves(r) || s.holdsLastState() && !s.endInDoubt() {
		return hopeful
	}
	noMoreRows := s.over || len(s.candidates) == 0
	unstepped := r.Hashes.Heard() - l.Agreed() // only this source's checks can agree those rows
	if l.Started() && s.welcomed() && !l.Finished() && (unstepped > ledger.MaxUnagreed/2 || noMoreRows && unstepped > 0) {
		s.Pace.Paused, s.Pace.Clock.Slow = false, 0
		return draining
	}
	return s.startOver()
}

func (s *subscription) holdsLastState() bool {
	return s.Ledger.Finished() && s.Ledger.Agreed() == s.Ledger.Confirmed()
}

// endInDoubt reports whether a successor that lacks the last rows may yet go on without them.
func (s *subscription) endInDoubt() bool { return len(s.Config.Successors) > 0 && !s.over }

// startOver forgets every link and searches anew, under a new nonce. What is confirmed stays.
func (s *subscription) startOver() prospect {
	last := s.source.Peer
	if !s.welcomed() && !slices.Contains(s.tried, last) {
		s.tried = append(s.tried, last)
	}
	s.state, s.source = searching, nil
	if len(s.candidates) == 0 {
		return s.giveUpSearch(0)
	}
	s.renew()
	if slices.Contains(s.candidates, last) {
		s.strike(last)
		s.candidates = append(s.candidates, last)
	}
	s.searchedAt, s.over = s.Pace.Now, false
	s.Runner.AdjustDelay()
	return hopeful
}

// renew makes this a new session in the eyes of its peers.
func (s *subscription) renew() {
	nonce, err := s.Config.DrawNonce()
	if err != nil {
		s.Out.End(err, wire.Goodbye{Reason: wire.Failed})
		return
	}
	for _, r := range s.Peers.All() {
		if !r.Follows() || !r.Watches() { // a player on its way in knows this peer by its nonce
			r.Close(wire.Goodbye{Reason: wire.Left, Why: match.ReasonTimeout})
			r.Abandon()
		}
	}
	s.Peers.Renew(nonce)
	s.lostLink = false
}

func (s *subscription) strike(peer match.Peer) {
	s.candidates = slices.DeleteFunc(s.candidates, func(other match.Peer) bool { return other == peer })
}
