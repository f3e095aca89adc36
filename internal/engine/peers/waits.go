package peers

import (
	"slices"
	"time"

	"github.com/framelock-go/framelock/internal/engine/pace"
	"github.com/framelock-go/framelock/internal/engine/setup"
	"github.com/framelock-go/framelock/internal/ledger"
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

// waits are the running calls of Extend.
type waits struct {
	config *setup.Config
	ledger *ledger.Ledger
	pace   *pace.Pace

	running []wait
	version int
}

// Extend makes every peer that this one can tell wait for a peer, which may be this one.
func (s *waits) Extend(peer match.Peer, d time.Duration) { s.extend(peer, d, true) }

// TakeExtend takes another session's call of Extend, if it is one that the session may make. Nobody
// may ask for patience with itself but a source, and a client may ask for it only with its authority.
func (s *waits) TakeExtend(r *Remote, m *wire.Extend) {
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

func (s *waits) extend(peer match.Peer, d time.Duration, own bool) {
	i := slices.IndexFunc(s.running, func(w wait) bool { return w.peer == peer && w.own == own })
	if i < 0 && !own && len(s.running) >= maxWaits {
		return
	}
	if i < 0 {
		i, s.running = len(s.running), append(s.running, wait{peer: peer, own: own})
	}
	w := &s.running[i]
	w.until = max(w.until, s.pace.Now+d)
	if w.until > w.told {
		s.version++
		w.told, w.version = w.until, s.version
		if !own {
			w.told += passOnSlack
		}
	}
}

// ExtendedUntil returns the time before which a peer is not to be given up. It may have passed.
func (s *waits) ExtendedUntil(peer match.Peer) (until time.Duration) {
	for _, w := range s.running {
		if w.peer == peer {
			until = max(until, w.until)
		}
	}
	return until
}

// Extending reports whether any peer is being waited for.
func (s *waits) Extending() bool {
	return slices.ContainsFunc(s.running, func(w wait) bool { return w.until > s.pace.Now })
}

// TellWaits sends each link the waits that it has not heard of, and forgets those that are long over.
func (s *waits) TellWaits(links []*Remote) {
	now := s.pace.Now
	if len(s.running) == 0 {
		return
	}
	s.running = slices.DeleteFunc(s.running, func(w wait) bool { return now-w.until > s.config.Timeout })
	for _, r := range links {
		if r.Closed() || r.state == Stranger {
			continue
		}
		for _, w := range s.running {
			news := w.own && w.version > r.toldOwn || !w.own && r.Follows() && w.version > r.toldHeard
			if news && w.told > now {
				r.Send(&wire.Extend{Peer: w.peer, Wait: min(w.told-now+time.Millisecond, wire.MaxExtension)})
			}
		}
		r.toldOwn = s.version
		if r.Follows() {
			r.toldHeard = s.version
		}
	}
}
