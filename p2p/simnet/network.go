package simnet

import (
	"slices"
	"time"

	"github.com/framelock-go/framelock/match"
)

// Network joins peers in virtual time. It and its transports are for one goroutine at a time.
// A change of faults holds for packets sent from then on.
type Network struct {
	seed    uint64
	elapsed time.Duration
	faults  Faults
	pool    pool

	nodes map[match.Peer]*node
	apart [][]match.Peer // the groups given to Partition
}

// route is a link and its place in the network.
type route struct {
	*link
	target *node
	own    bool // SetLink gave it faults of its own
	cut    bool
}

var epoch = time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)

// New returns a network with these faults in each direction of every link.
func New(seed uint64, faults Faults) (*Network, error) {
	if err := faults.check(); err != nil {
		return nil, err
	}
	return &Network{seed: seed, faults: faults, nodes: map[match.Peer]*node{}}, nil
}

// Now returns the virtual time, to pass to a session's Update.
func (n *Network) Now() time.Time { return epoch.Add(n.elapsed) }

// Elapsed returns the virtual time since New.
func (n *Network) Elapsed() time.Duration { return n.elapsed }

// Advance moves the time on, never back. A packet due at exactly the new time has arrived.
func (n *Network) Advance(d time.Duration) { n.elapsed += max(d, 0) }

// SetFaults gives these faults to every link, except those that have their own from SetLink.
func (n *Network) SetFaults(faults Faults) error {
	if err := faults.check(); err != nil {
		return err
	}
	n.faults = faults
	for r := range n.routes {
		if !r.own {
			r.set(faults)
		}
	}
	return nil
}

// SetLink gives one direction of one link faults of its own, until ResetLinks.
func (n *Network) SetLink(from, to match.Peer, faults Faults) error {
	if err := faults.check(); err != nil {
		return err
	}
	r := n.route(n.node(from), to)
	r.own = true
	r.set(faults)
	return nil
}

// ResetLinks undoes every SetLink.
func (n *Network) ResetLinks() {
	for r := range n.routes {
		r.own = false
		r.set(n.faults)
	}
}

// Cut loses every packet from one peer to another, until Heal. The way back stays open.
func (n *Network) Cut(from, to match.Peer) { n.route(n.node(from), to).cut = true }

// Partition cuts these peers off from all others, both ways, until Heal. They still reach each
// other. Further calls split the network further.
func (n *Network) Partition(peers ...match.Peer) {
	n.apart = append(n.apart, slices.Clone(peers))
	for r := range n.routes {
		r.cut = r.cut || n.parted(r.from, r.to)
	}
}

// Heal undoes every Cut and Partition. The links keep their faults.
func (n *Network) Heal() {
	n.apart = nil
	for r := range n.routes {
		r.cut = false
	}
}

func (n *Network) parted(a, b match.Peer) bool {
	return slices.ContainsFunc(n.apart, func(group []match.Peer) bool {
		return slices.Contains(group, a) != slices.Contains(group, b)
	})
}

// routes yields in map order, so a loop over it must treat each route on its own.
func (n *Network) routes(yield func(*route) bool) {
	for _, node := range n.nodes {
		for _, r := range node.routes {
			if !yield(r) {
				return
			}
		}
	}
}

func (n *Network) route(from *node, to match.Peer) *route {
	r := from.routes[to]
	if r == nil {
		r = &route{link: newLink(n.seed, from.peer, to, n.faults), target: n.node(to), cut: n.parted(from.peer, to)}
		from.routes[to] = r
	}
	return r
}

func (n *Network) node(peer match.Peer) *node {
	found := n.nodes[peer]
	if found == nil {
		found = &node{peer: peer, routes: map[match.Peer]*route{}, coming: flight{pool: &n.pool}}
		n.nodes[peer] = found
	}
	return found
}
