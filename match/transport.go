package match

import "math"

// Peer is one machine in a match. 0 is a peer like any other, and a peer keeps its number when it
// reconnects.
type Peer uint32

// OpenSeat marks a seat in [Config.Players] that a player may take after the start. No peer has
// this number.
const OpenSeat Peer = math.MaxUint32

// MaxPacket is the size of the largest packet that a session sends, in bytes.
const MaxPacket = 1100

// Transport moves datagrams, which it may lose, repeat or reorder, and vouches for their sender.
// No method blocks or keeps the slice. An unreachable peer is silence; an error means that the
// transport itself is over.
type Transport interface {
	Self() Peer
	Send(to Peer, packet []byte) error
	Receive(buf []byte) (n int, from Peer, err error) // n == 0: nothing is waiting
}
