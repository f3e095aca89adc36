package bench

import "github.com/framelock-go/framelock/match"

// lag is the number of ticks that a packet takes in workload W.
const lag = 4

// network delivers every packet a fixed number of ticks later. It does far less than simnet, so that
// a benchmark times the engine and little else.
type network struct {
	ports []*port
	slot  int // of the present tick, in each port's ring
}

// port is one peer's match.Transport.
type port struct {
	network *network
	self    match.Peer
	ring    [][]byte // by tick: a sender, a two-byte length and a packet, over and over
	unread  []byte
}

func newNetwork(peers, lag int) *network {
	n := new(network)
	for peer := range peers {
		p := &port{network: n, self: match.Peer(peer), ring: make([][]byte, lag+1)}
		for i := range p.ring {
			p.ring[i] = make([]byte, 0, 64*peers)
		}
		n.ports = append(n.ports, p)
	}
	return n
}

// advance begins a tick. Its packets go into the slot that the last tick read.
func (n *network) advance() {
	slots := len(n.ports[0].ring)
	if n.slot++; n.slot == slots {
		n.slot = 0
	}
	due := n.slot + 1
	if due == slots {
		due = 0
	}
	for _, p := range n.ports {
		p.ring[n.slot], p.unread = p.ring[n.slot][:0], p.ring[due]
	}
}

func (p *port) Self() match.Peer { return p.self }

func (p *port) Send(to match.Peer, packet []byte) error {
	slot := &p.network.ports[to].ring[p.network.slot]
	*slot = append(append(*slot, byte(p.self), byte(len(packet)), byte(len(packet)>>8)), packet...)
	return nil
}

func (p *port) Receive(buf []byte) (int, match.Peer, error) {
	if len(p.unread) == 0 {
		return 0, 0, nil
	}
	from, length := match.Peer(p.unread[0]), int(p.unread[1])|int(p.unread[2])<<8
	n := copy(buf, p.unread[3:3+length])
	p.unread = p.unread[3+length:]
	return n, from, nil
}
