package peers

import (
	"fmt"
	"slices"

	"github.com/framelock-go/framelock/internal/engine/announce"
	"github.com/framelock-go/framelock/internal/engine/pace"
	"github.com/framelock-go/framelock/internal/engine/setup"
	"github.com/framelock-go/framelock/internal/ledger"
	"github.com/framelock-go/framelock/internal/ledger/field"
	"github.com/framelock-go/framelock/internal/network/link"
	"github.com/framelock-go/framelock/internal/network/wire"
	"github.com/framelock-go/framelock/match"
)

// Set is one session's links. In a local game it stays empty.
type Set struct {
	// Closed is told of a link that Close, Expel or HeardGoodbye has closed while the session runs,
	// with the goodbye of whichever side closed it.
	Closed func(r *Remote, goodbye wire.Goodbye, theirs bool)

	waits

	config *setup.Config
	ledger *ledger.Ledger
	pace   *pace.Pace
	out    *announce.Announcer

	table  *link.Table // nil in a local game
	self   ledger.Identity
	terms  wire.Terms
	all    []*Remote
	opened int
	kicked []kick
	cutOff bool
}

// NewSet returns a set that has sent nothing yet.
func NewSet(config *setup.Config, game setup.Game, l *ledger.Ledger, p *pace.Pace, out *announce.Announcer) (*Set, error) {
	nonce, err := config.DrawNonce()
	if err != nil {
		return nil, fmt.Errorf("match: %w", err)
	}
	s := &Set{
		Closed: func(*Remote, wire.Goodbye, bool) {}, config: config, ledger: l, pace: p, out: out,
		self: ledger.Identity{Peer: config.Self, Nonce: nonce}, terms: config.Terms(game),
	}
	s.terms.Origin, s.waits = nonce, waits{config: config, ledger: l, pace: p}
	if config.Transport != nil {
		s.table = link.NewTable(config.Transport, nonce, config.Join || config.Watcher)
		s.table.MayOpen, s.table.Opened, s.table.OtherVersion = s.mayOpen, s.open, s.otherVersion
	}
	return s, nil
}

// Succeed takes over what lasts from the set of an earlier engine of the same session.
func (s *Set) Succeed(old *Set) {
	s.terms.Origin, s.kicked = old.terms.Origin, slices.Clone(old.kicked)
	if s.table != nil {
		s.table.Counts = old.table.Counts
	}
}

// mayOpen judges a hello. Once the last state is confirmed here, a new session at a known peer is
// that peer's next match, which must not be taken for a guest of this one.
func (s *Set) mayOpen(id ledger.Identity, expected, peerIsKnown bool) bool {
	if !s.ledger.Started() || s.owesKick(id.Peer) {
		return true
	}
	if len(s.config.Successors) > 0 && s.ledger.Roster.Member(id) != nil {
		return !s.out.Finished()
	}
	nextMatch := peerIsKnown && s.ledger.Finished()
	return expected && !s.out.Finished() && !nextMatch
}

func (s *Set) open(l *link.Link) {
	s.opened++
	s.all = append(s.all, &Remote{Link: l, OpenedAt: s.pace.Now, Number: s.opened})
	s.sendTerms(l)
}

func (s *Set) sendTerms(l *link.Link) {
	terms := s.terms
	terms.Running, terms.Resumed = s.ledger.Started(), s.ledger.Resumed
	l.Send(&terms)
}

// TakeTerms takes a session's terms. Of a second message only Running and Resumed count, since the
// rest has been compared.
func (s *Set) TakeTerms(r *Remote, terms *wire.Terms) {
	if r.Terms == nil {
		r.Terms = terms
		s.kickAgain(r)
		s.noteHandover(r)
	}
	r.Terms.Running, r.Terms.Resumed = terms.Running, terms.Resumed
}

// noteHandover takes a member's new link for the goodbye on its older ones, which may have been lost.
func (s *Set) noteHandover(r *Remote) {
	member := &ledger.Member{Identity: ledger.Identity{Peer: r.Peer, Nonce: r.Terms.Seat}}
	for _, old := range s.all {
		if old.Number < r.Number && old.Is(member) && old.Goodbye == nil {
			old.Goodbye = &wire.Goodbye{Reason: wire.HandedOver}
		}
	}
}

// TellStarted tells those who do not start with this peer that its match is now running.
func (s *Set) TellStarted() {
	for _, r := range s.all {
		if !r.Needed() && !r.Closed() {
			s.sendTerms(r.Link)
		}
	}
}

func (s *Set) otherVersion(peer match.Peer, version int) {
	awaited := slices.Contains(s.config.OtherPlayers(), peer) || slices.Contains(s.config.SourcesToAsk(), peer)
	if awaited && !s.ledger.Started() {
		s.out.Fail(s.Blame(peer, 0, "%w: peer %d speaks version %d of the protocol, and this peer version %d", match.ErrMismatch, peer, version, wire.Version))
	}
}

// Self returns this session's identity.
func (s *Set) Self() ledger.Identity { return s.self }

// Renew makes this a new session in the eyes of its peers.
func (s *Set) Renew(nonce uint64) {
	s.self.Nonce = nonce
	s.table.Renew(nonce)
}

// RenewInSeat is Renew for a session that keeps the seats of the member with a nonce.
func (s *Set) RenewInSeat(seat uint64) {
	s.terms.Seat, s.self.Nonce = seat, field.Mix(s.self.Nonce, seat)|1
	s.table.RenewInMatch(s.self.Nonce)
}

// SayReturning tells each new link that this session will found no match.
func (s *Set) SayReturning() { s.terms.Return = wire.Returning }

// All returns the links in the order of their opening, with the closed ones that are still of use.
func (s *Set) All() []*Remote { return s.all }

// Find returns the link to a session, open or closed, or nil.
func (s *Set) Find(id ledger.Identity) *Remote {
	for _, r := range s.all {
		if r.Identity == id {
			return r
		}
	}
	return nil
}

// FindOpen returns the open link to a session, or nil.
func (s *Set) FindOpen(id ledger.Identity) *Remote {
	if r := s.Find(id); r != nil && !r.Closed() {
		return r
	}
	return nil
}

// Call sends hellos to those of the peers that have no link, or only a silent one.
func (s *Set) Call(peers ...match.Peer) {
	if s.table != nil {
		s.table.Call(s.pace.Now, peers...)
	}
}

// Mismatch returns the first term on which a session differs from this one, or "". The terms that a save
// replaces count only once the match is running without one; until then they are the lobby's to compare.
func (s *Set) Mismatch(r *Remote, founder bool) string {
	why := s.config.Mismatch(&s.terms, r.Terms, r.Peer, founder)
	if running := s.ledger.Started() || r.Terms.Running; why == "" && running && !s.SaveInvolved(r) {
		return s.OriginMismatch(r, founder)
	}
	return why
}

// OriginMismatch returns the first difference among the terms that a save replaces, or "".
func (s *Set) OriginMismatch(r *Remote, founder bool) string {
	return s.config.OriginMismatch(&s.terms, r.Terms, r.Peer, founder)
}

// SaveInvolved reports whether this session or another has brought a save, or runs a match that began
// with one. Then its Config need not have the match's seed, settings and rate.
func (s *Set) SaveInvolved(r *Remote) bool {
	return s.terms.Save != "" || s.ledger.Resumed || r.Terms.Save != "" || r.Terms.Resumed
}

// Expel closes a link for the other side's fault.
func (s *Set) Expel(r *Remote, why string) { s.Close(r, wire.Goodbye{Reason: wire.Dropped, Text: why}) }

// TimeOut closes a link whose other side has been silent or too slow.
func (s *Set) TimeOut(r *Remote, why string) {
	s.Close(r, wire.Goodbye{Reason: wire.Dropped, Text: why, Why: match.ReasonTimeout})
}

// Close closes a link with a goodbye, and tells the role.
func (s *Set) Close(r *Remote, goodbye wire.Goodbye) { s.close(r, goodbye, false) }

// HeardGoodbye closes a link whose other side has, and tells the role.
func (s *Set) HeardGoodbye(r *Remote) { s.close(r, *r.Goodbye, true) }

func (s *Set) close(r *Remote, goodbye wire.Goodbye, theirs bool) {
	if r.Closed() {
		return
	}
	s.out.Log().Info("a link has closed", "to", r.Peer, "by them", theirs, "reason", goodbye.Text)
	r.leftAtFinish = r.Needed() && s.ledger.Finished()
	if theirs {
		r.Close(wire.Goodbye{Reason: wire.Left})
	} else {
		r.Close(goodbye)
	}
	if !s.out.Finished() {
		s.Closed(r, goodbye, theirs)
	}
}

// Sweep forgets the closed links that nothing uses. A role may still want the hashes that a member
// or a source sent before its goodbye, and inUse may name others.
func (s *Set) Sweep(inUse func(*Remote) bool) (swept bool) {
	for _, r := range s.all {
		if r.Closed() && (!r.Needed() || r.Follows()) && !r.leftAtFinish && !inUse(r) {
			r.forgotten, swept = true, true
		}
	}
	if swept {
		s.all = slices.DeleteFunc(s.all, (*Remote).Forgotten)
	}
	return swept
}

// Receive takes the waiting packets into their links.
func (s *Set) Receive() {
	if s.table != nil {
		s.table.Receive(s.pace.Now)
		s.noteSilence()
	}
}

// Err returns the transport's first error.
func (s *Set) Err() error {
	if s.table == nil {
		return nil
	}
	return s.table.Err()
}

// RejectMessage closes a link on which came what no honest peer sends.
func (s *Set) RejectMessage(r *Remote, kind wire.Kind) {
	s.table.Discarded.Malformed++
	s.Expel(r, fmt.Sprintf("it sent a malformed or untimely message of kind %d", kind))
}
