package peers

import (
	"slices"
	"time"

	"github.com/framelock-go/framelock/internal/network/wire"
	"github.com/framelock-go/framelock/match"
)

const (
	maxWaits = 1024
	// passOnSlack is added to a wait that is passed on, so that one peer's many small requests do not
	// each become a message to every follower.
	passOnSlack = time.Second
)

// wait is a call of Extend, here or at another peer. It outlasts links and roles: whoever links
// while it runs is told of it.
type wait struct {
	peer    match.Peer
	until   time.Duration
	own     bool          // called here, and so told to all; the others go to followers only
	told    time.Duration // the until that they are told
	version int
}

type waits struct {
	running []wait
	version int
}

// Extend makes every peer that this one can tell wait for a peer, which may be this one.
func (s *Set) Extend(peer match.Peer, d time.Duration) { s.extend(peer, d, true) }

// TakeExtend takes another session's call of Extend, if it is one that the session may make. Nobody
// may ask for patience with itself but a source, and a client may ask for it only with its authority.
func (s *Set) TakeExtend(r *Remote, m *wire.Extend) {
	authority, hosted := s.ledger.Authority()
	founder := !s.ledger.Started() && slices.Contains(s.config.Players, r.Peer)
	var allowed bool
	switch {
	case r.state == Source || hosted && r.Peer == authority:
		allowed = true
	case hosted:
		allowed = (r.Needed() || founder) && m.Peer == authority
	default:
		allowed = (r.Needed() || founder) && m.Peer != r.Peer
	}
	if allowed {
		s.extend(m.Peer, m.Wait, false)
	}
}

func (s *Set) extend(peer match.Peer, d time.Duration, own bool) {
	all := &s.waits
	i := slices.IndexFunc(all.running, func(w wait) bool { return w.peer == peer && w.own == own })
	if i < 0 && !own && len(all.running) >= maxWaits {
		return
	}
	if i < 0 {
		i, all.running = len(all.running), append(all.running, wait{peer: peer, own: own})
	}
	w := &all.running[i]
	w.until = max(w.until, s.pace.Now+d)
	if w.until > w.told {
		all.version++
		w.told, w.version = w.until, all.version
		if !own {
			w.told += passOnSlack
		}
	}
}

// ExtendedUntil returns the time before which a peer is not to be given up. It may have passed.
func (s *Set) ExtendedUntil(peer match.Peer) (until time.Duration) {
	for _, w := range s.waits.running {
		if w.peer == peer {
			until = max(until, w.until)
		}
	}
	return until
}

// Extending reports whether any peer is being waited for.
func (s *Set) Extending() bool {
	return slices.ContainsFunc(s.waits.running, func(w wait) bool { return w.until > s.pace.Now })
}

// TellWaits sends each link the waits that it has not heard of, and forgets those that are long over.
func (s *Set) TellWaits() {
	all, now := &s.waits, s.pace.Now
	if len(all.running) == 0 {
		return
	}
	all.running = slices.DeleteFunc(all.running, func(w wait) bool { return now-w.until > s.config.Timeout })
	for _, r := range s.all {
		if r.Closed() || r.state == Stranger {
			continue
		}
		for _, w := range all.running {
			news := w.own && w.version > r.toldOwn || !w.own && r.Follows() && w.version > r.toldHeard
			if news && w.told > now {
				r.Send(&wire.Extend{Peer: w.peer, Wait: min(w.told-now+time.Millisecond, wire.MaxExtension)})
			}
		}
		r.toldOwn = all.version
		if r.Follows() {
			r.toldHeard = all.version
		}
	}
}
