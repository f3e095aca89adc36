package p2p

import (
	"sync"
	"time"

	"github.com/framelock-go/framelock/match"
)

// linkSet holds this peer's links, at most one to each peer. The Room's lock guards it, since it
// must change in step with the server's view.
type linkSet struct {
	shared *linkContext
	links  map[match.Peer]*link
}

func newLinkSet(shared *linkContext) linkSet {
	return linkSet{shared: shared, links: map[match.Peer]*link{}}
}

// get returns the link to a peer, or nil.
func (s linkSet) get(peer match.Peer) *link { return s.links[peer] }

// ensure is get, but starts a link if there is none and the topology allows one.
func (s linkSet) ensure(t topology, peer match.Peer) *link {
	if l := s.links[peer]; l != nil {
		return l
	}
	m := t.linkable(peer)
	if m == nil {
		return nil
	}
	l := newLink(s.shared, t.me.Peer, *m)
	s.links[peer] = l
	s.shared.running.Go(l.run)
	return l
}

// reconcile closes the links that the topology no longer keeps, and starts those that it always
// has. It returns the peers whose links it closed.
func (s linkSet) reconcile(t topology, joined bool, now time.Time) (closed []match.Peer) {
	for peer, l := range s.links {
		if !t.keeps(l.state(now), joined) {
			s.close(peer)
			closed = append(closed, peer)
		}
	}
	for _, peer := range t.neighbours() {
		s.ensure(t, peer)
	}
	return closed
}

func (s linkSet) close(peer match.Peer) {
	s.links[peer].stop()
	delete(s.links, peer)
	s.shared.onChange()
}

// mend tells the links that their signals get through again.
func (s linkSet) mend() {
	for _, l := range s.links {
		notify(l.serverBack)
	}
}

func (s linkSet) closeAll() {
	for peer := range s.links {
		s.close(peer)
	}
}

// flush starts a flush of each link, and returns what to wait on.
func (s linkSet) flush() *sync.WaitGroup {
	var flushing sync.WaitGroup
	for _, l := range s.links {
		flushing.Go(l.flush)
	}
	return &flushing
}
