package simnet

import (
	"errors"
	"time"

	"github.com/framelock-go/framelock/match"
)

// defaultInbox is how many unread packets a peer holds, like a socket's buffer.
const defaultInbox = 1024

var errClosed = errors.New("simnet: the transport is closed")

// node is a peer's place in the network. It outlives the peer's transports.
type node struct {
	peer   match.Peer
	routes map[match.Peer]*route // from here, by target
	coming flight
	open   *Transport // nil while nobody listens
}

// settle lands the packets that are due. Doing so only when the node is used gives the same result
// as doing it on time, since nothing but Receive makes room in the inbox.
func (n *node) settle(now time.Duration) {
	for p := n.coming.take(now); p != nil; p = n.coming.take(now) {
		t := n.open
		switch {
		case t == nil || t.unread >= t.inbox:
			n.coming.pool.put(p)
			continue
		case t.unread == 0:
			t.first = p
		default:
			t.last.next = p
		}
		t.last = p
		t.unread++
	}
}

// Transport is one peer's end of a [Network].
type Transport struct {
	network *Network
	node    *node

	first, last   *packet // arrived and not yet received
	unread, inbox int
}

var _ match.Transport = (*Transport)(nil)

// Transport returns the peer's end of the network: the same one each time, until that is closed.
// Packets that reach a peer while it has none are lost.
func (n *Network) Transport(peer match.Peer) *Transport {
	node := n.node(peer)
	if node.open == nil {
		node.settle(n.elapsed)
		node.open = &Transport{network: n, node: node, inbox: defaultInbox}
	}
	return node.open
}

// Self returns the peer's number.
func (t *Transport) Self() match.Peer { return t.node.peer }

// Send puts a packet of at most match.MaxPacket bytes on its way. An empty one is dropped.
func (t *Transport) Send(to match.Peer, packet []byte) error {
	if t.node.open != t {
		return errClosed
	}
	if err := checkSize(packet); err != nil {
		return err
	}
	if r := t.network.route(t.node, to); !r.cut && len(packet) > 0 {
		r.target.settle(t.network.elapsed) // or a peer that never reads would hoard packets
		r.carry(t.network.elapsed, packet, &r.target.coming)
	}
	return nil
}

// Receive returns the next packet that has arrived, or n == 0.
func (t *Transport) Receive(buf []byte) (n int, from match.Peer, err error) {
	if t.node.open != t {
		return 0, 0, errClosed
	}
	t.node.settle(t.network.elapsed)
	if t.unread == 0 {
		return 0, 0, nil
	}
	return t.pop().copyTo(buf)
}

// pop returns the oldest unread packet, which is valid until the next Send on the network.
func (t *Transport) pop() *packet {
	p := t.first
	t.first = p.next
	t.unread--
	t.network.pool.put(p)
	return p
}

// SetInbox sets how many packets may wait for Receive before more are dropped: 1,024 at first.
func (t *Transport) SetInbox(packets int) {
	t.node.settle(t.network.elapsed)
	t.inbox = packets
}

// Close is a crash: unread packets are lost, and the others hear nothing more. Packets already
// sent still arrive. [Network.Transport] then starts the peer again.
func (t *Transport) Close() error {
	if t.node.open == t {
		for t.unread > 0 {
			t.pop()
		}
		t.node.open = nil
	}
	return nil
}
