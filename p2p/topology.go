package p2p

import (
	"time"

	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/p2p/internal/protocol"
)

const (
	reviewEvery = 250 * time.Millisecond
	unusedLimit = 30 * time.Second // until a watcher's link that carries nothing is closed
)

// neighbours reports whether two members keep a link whether they use it or not.
func (r *Room) neighbours(a, b protocol.Member) bool {
	if a.Role == protocol.Watcher || b.Role == protocol.Watcher {
		return false
	}
	return !r.view.Star || a.Role.IsHub() || b.Role.IsHub()
}

// mayLink reports whether this peer may have a link to m at all.
func (r *Room) mayLink(m protocol.Member) bool {
	me := r.me()
	return m.Peer != me.Peer && (r.neighbours(me, m) || me.Role == protocol.Watcher || m.Role == protocol.Watcher)
}

// linkTo returns the link to a peer, and starts one if there is none and may be.
func (r *Room) linkTo(peer match.Peer) *link {
	if l := r.links[peer]; l != nil || r.err != nil {
		return l
	}
	m := r.view.Member(peer)
	if m == nil || m.Presence != protocol.Online || !r.mayLink(*m) {
		return nil
	}
	l := newLink(r, *m)
	r.links[peer] = l
	r.running.Go(l.run)
	return l
}

// tend reviews the room as time passes.
func (r *Room) tend() {
	for sleep(r.ctx, reviewEvery) {
		r.mu.Lock()
		r.review()
		r.inbox.forget(func(peer match.Peer) bool { return r.links[peer] == nil })
		r.mu.Unlock()
	}
}

// review brings the links in line with the server's view, and wakes whoever waits for a change.
func (r *Room) review() {
	close(r.nextReview)
	r.nextReview = make(chan struct{})
	if r.err != nil {
		return
	}
	now := time.Now()
	if !r.view.Complete() {
		r.completed = time.Time{}
	} else if r.completed.IsZero() {
		r.completed = now
	}
	for peer, l := range r.links {
		if r.obsolete(l, now) {
			r.dropLink(peer)
		}
	}
	for _, m := range r.view.Members {
		if r.neighbours(r.me(), m) {
			r.linkTo(m.Peer)
		}
	}
	if !r.joined {
		r.seekSource(now)
		if r.joined = r.linked(now); r.joined {
			r.state.Linked = true
			r.sendState()
		}
	}
}

// seekSource has a watcher try the sources in turn until one answers.
func (r *Room) seekSource(now time.Time) {
	if r.me().Role == protocol.Watcher && r.view.Complete() {
		sources := r.needed()
		for _, peer := range sources[:min(len(sources), 1+int(now.Sub(r.completed)/lateGrace))] {
			r.linkTo(peer)
		}
	}
}

// obsolete reports whether a link should go. One that works stays whatever the server says of the
// peer's presence: the server may be wrong, or gone.
func (r *Room) obsolete(l *link, now time.Time) bool {
	m := r.view.Member(l.member.Peer)
	switch {
	case m == nil && !r.view.Started && !r.joined:
		return true
	case m == nil || m.Presence == protocol.Left:
		return l.connection.Load() == nil || l.idle(now) > unusedLimit
	case m.Session != l.member.Session || !r.mayLink(*m):
		return true
	}
	return !r.neighbours(r.me(), *m) && l.idle(now) > unusedLimit
}

func (r *Room) dropLink(peer match.Peer) {
	r.links[peer].stop()
	delete(r.links, peer)
	if !r.view.Started {
		delete(r.reached, peer)
	}
	notify(r.changed)
}

// linkChanged is how a link says that it has opened, or that the lobby should show something new.
func (r *Room) linkChanged(l *link, opened bool) {
	notify(r.changed)
	if !opened {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.joined && r.links[l.member.Peer] == l {
		r.reached[l.member.Peer] = true
		r.review()
	}
}
