package p2p

import (
	"errors"
	"fmt"
	"time"

	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/p2p/internal/protocol"
	"github.com/framelock-go/framelock/p2p/internal/wait"
)

// This file keeps a Room's view of its members as the server tells it, and its links in line with that.

const reviewEvery = 250 * time.Millisecond

var errNoStandby = fmt.Errorf("%w: it does not know Standby; update it", ErrVersion)

var _ serverListener = (*Room)(nil)

func (r *Room) resume() *protocol.Resume {
	r.mu.Lock()
	defer r.mu.Unlock()
	started := r.view.Started || r.arrival.joined
	if r.view.ID == "" || (r.config.Quick != "" && !started) {
		return nil
	}
	resume := &protocol.Resume{Self: r.self, Room: r.view.Outline()}
	resume.Room.Started = started
	return resume
}

func (r *Room) onWelcome(w *protocol.Welcome) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.view.ID == "" && r.config.Public.Game != "" && w.Revision == 0 {
		return errNoLists
	}
	if r.view.ID == "" && r.config.Standby && protocol.Role(r.config.Role).IsHub() && !w.Room.Standby {
		return errNoStandby
	}
	if w.Room.ID == r.view.ID && w.Self == r.self {
		if w.Room.Lineup.Round == 0 {
			w.Room.Lineup = r.view.Lineup // a rebuilt room has none
		}
		r.view = w.Room
		return nil
	}
	if r.arrival.joined {
		return errors.New("the room started while this peer was reconnecting")
	}
	r.links.closeAll()
	r.view, r.self = w.Room, w.Self
	r.arrival = newArrival(r.topology())
	r.round = w.Room.Round
	if r.config.Role == Watcher {
		r.round = 0 // its Ready returns the lineup of the running match
	}
	return nil
}

func (r *Room) onConnected() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.links.mend()
	r.review()
	notify(r.changed)
}

func (r *Room) onChange(change *protocol.Change) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.view.Apply(change)
	r.review()
	notify(r.changed)
}

func (r *Room) onSignal(signal protocol.Signal) {
	r.mu.Lock()
	defer r.mu.Unlock()
	l := r.linkTo(signal.Peer)
	if l != nil && l.member.Session == signal.Session {
		l.deliver(signal)
	}
}

func (r *Room) onDisconnected(cause error) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if errors.Is(cause, ErrReplaced) {
		r.fail(cause)
	}
	r.review()
	return r.err == nil
}

func (r *Room) onLinkOpen(l *link) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.arrival.joined && r.links.get(l.member.Peer) == l {
		r.arrival.reached[l.member.Peer] = true
		r.review()
	}
}

// reviewRegularly notices what only the passing of time changes.
func (r *Room) reviewRegularly() {
	for wait.Sleep(r.ctx, reviewEvery) {
		r.mu.Lock()
		r.review()
		r.inbox.forget(func(peer match.Peer) bool { return r.links.get(peer) == nil })
		r.mu.Unlock()
	}
}

// The rest need the lock.

// review brings the links in line with the view, and wakes whoever waits for a change.
func (r *Room) review() {
	close(r.nextReview)
	r.nextReview = make(chan struct{})
	if r.err != nil {
		return
	}
	t, now := r.topology(), time.Now()
	for _, peer := range r.links.reconcile(t, r.arrival.joined, now) {
		if !r.view.Started {
			delete(r.arrival.reached, peer) // another may take its number
		}
	}
	if r.arrival.advance(t, now) {
		r.client.changeState(func(s *protocol.State) { s.Linked = true })
	}
	for _, peer := range r.arrival.sourcesToTry(t, now) {
		r.links.ensure(t, peer)
	}
}

func (r *Room) topology() topology {
	return newTopology(&r.view, protocol.Member{Peer: r.self, Role: protocol.Role(r.config.Role)})
}

// linkTo returns the link to a peer, and starts one if the room is open and allows it.
func (r *Room) linkTo(peer match.Peer) *link {
	if l := r.links.get(peer); l != nil || r.err != nil {
		return l
	}
	return r.links.ensure(r.topology(), peer)
}
