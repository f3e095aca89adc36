package talk

import (
	"slices"

	"github.com/framelock-go/framelock/internal/engine/peers"
	"github.com/framelock-go/framelock/internal/network/wire"
	"github.com/framelock-go/framelock/match"
)

// parcelCost is about what a parcel takes in memory besides its payload.
const parcelCost = 256

// neighbour is a linked session that this one exchanges messages with.
type neighbour struct {
	*peers.Remote
	state       peers.State  // when the routes were last found
	heard, told []wire.Route // the newest lists
	downloaded  int64        // as it last said

	flows   map[flowKey]*flow
	turns   []*flow // the same, the next to send first
	relayed int     // bytes that came from it and wait for another link
}

// flow is what waits for a link on one channel from one peer to another.
type flow struct {
	key     flowKey
	parcels []parcel
}

type flowKey struct {
	from, to match.Peer
	channel  int
	kind     wire.Kind
}

type parcel struct {
	payload []byte
	payer   *neighbour // that it came from; nil if it is this peer's own
}

func (p parcel) charge(times int) {
	if p.payer != nil {
		p.payer.relayed += times * (len(p.payload) + parcelCost)
	}
}

// queue adds a part or a receipt to its flow.
func (n *neighbour) queue(envelope wire.Envelope, kind wire.Kind, payload []byte, payer *neighbour) {
	key := flowKey{envelope.From, envelope.To, envelope.Channel, kind}
	f := n.flows[key]
	if f == nil {
		f = &flow{key: key}
		n.flows[key] = f
		n.turns = append(n.turns, f)
	}
	next := parcel{payload, payer}
	next.charge(1)
	f.parcels = append(f.parcels, next)
}

// fill writes a parcel of each flow in turn, for as long as the link will send them at once.
func (n *neighbour) fill() {
	for len(n.turns) > 0 && !n.Closed() && n.SideHasRoom() {
		f := n.turns[0]
		n.Side.Write(f.key.kind, f.parcels[0].payload)
		f.parcels[0].charge(-1)
		f.parcels[0] = parcel{}
		f.parcels, n.turns = f.parcels[1:], n.turns[1:]
		if len(f.parcels) == 0 {
			delete(n.flows, f.key)
		} else {
			n.turns = append(n.turns, f)
			n.Side.Hurry = true
		}
	}
}

// dropParcels forgets what waits for a link that is of no more use.
func (n *neighbour) dropParcels() {
	for _, f := range n.turns {
		for _, p := range f.parcels {
			p.charge(-1)
		}
	}
	n.flows, n.turns = nil, nil
}

// neighbourAt returns the neighbour that a session is, or nil if it is not let in.
func (t *Talk) neighbourAt(r *peers.Remote) *neighbour {
	for _, n := range t.neighbours {
		if n.Remote == r {
			return n
		}
	}
	if !t.letIn(r) {
		return nil
	}
	n := &neighbour{Remote: r, state: r.State(), flows: map[flowKey]*flow{}}
	t.neighbours, t.routes.stale = append(t.neighbours, n), true
	return n
}

// letIn reports whether a session has a place in this one's match. The feed judges its guests only once
// the match has started, so until then a watcher must be one that Config names.
func (t *Talk) letIn(r *peers.Remote) bool {
	if r.Closed() || r.Terms == nil || r.State() == peers.Stranger {
		return false
	}
	if _, fed := t.guests.Sent(r); fed {
		return true
	}
	expected := r.Needed() || r.Watches() && slices.Contains(t.config.Watchers, r.Peer)
	return expected && t.peers.Mismatch(r, false) == ""
}

func (t *Talk) updateNeighbours() {
	t.neighbours = slices.DeleteFunc(t.neighbours, func(n *neighbour) bool {
		if n.Closed() {
			n.dropParcels()
		}
		if n.Closed() || n.state != n.State() {
			n.state, t.routes.stale = n.State(), true
		}
		return n.Closed()
	})
	if len(t.neighbours) < len(t.peers.All()) {
		for _, r := range t.peers.All() {
			t.neighbourAt(r)
		}
	}
}
