//go:build !js

package p2p

import (
	"context"
	"encoding/binary"
	"errors"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pion/stun/v4"
	"github.com/pion/transport/v5"
	"github.com/pion/transport/v5/stdnet"

	"github.com/framelock-go/framelock/p2p/internal/address"
	"github.com/framelock-go/framelock/p2p/internal/wait"
)

const (
	directHeadStart = 300 * time.Millisecond  // before a relay is asked, from when both descriptions are known
	udpHeadStart    = 1500 * time.Millisecond // before it is asked over TCP too, if UDP gets answers
)

var (
	errRelayUnwanted = errors.New("the connection needs no relay")
	errOutOfReach    = errors.New("a public relay cannot reach a private address")
)

// sockets is the network as pion sees it, with the relay held back until the direct paths have had
// their chance. pion stops all its checks for a round trip each time it asks a relay's permission
// for an address. A link that is direct also costs the relay nothing this way.
//
// pion calls ListenPacket and DialTCP only to reach a relay.
type sockets struct {
	*stdnet.Net
	relayOnly, thorough bool
	pathFound           func() bool

	described chan struct{} // closed by describe
	describe  func()
	answers   atomic.Int32 // from servers, over UDP
	ctx       context.Context
	stop      context.CancelFunc
	abandoned context.Context // ends closeTime after ctx
}

func newSockets(config connectionConfig, pathFound func() bool) (*sockets, error) {
	system, err := stdnet.NewNet()
	if err != nil {
		return nil, err
	}
	s := &sockets{Net: system, relayOnly: config.relayOnly, thorough: config.thorough, pathFound: pathFound, described: make(chan struct{})}
	s.describe = sync.OnceFunc(func() { close(s.described) })
	s.ctx, s.stop = context.WithCancel(context.Background())
	var abandon context.CancelFunc
	s.abandoned, abandon = context.WithCancel(context.Background())
	context.AfterFunc(s.ctx, func() { time.AfterFunc(closeTime, abandon) })
	return s, nil
}

// Interfaces returns those of this moment. pion would restart ICE on the ones that it first saw.
func (*sockets) Interfaces() ([]*transport.Interface, error) {
	system, err := stdnet.NewNet()
	if err != nil {
		return nil, err
	}
	return system.Interfaces()
}

func (s *sockets) ListenPacket(network, address string) (net.PacketConn, error) {
	if !s.relayOnly && !s.stillWanted(directHeadStart) {
		return nil, errRelayUnwanted
	}
	conn, err := s.Net.ListenPacket(network, address)
	if err != nil {
		return nil, err
	}
	s.closeWhenAbandoned(conn)
	return relayDatagrams{conn}, nil
}

// DialTCP can be cancelled, which pion's cannot: Close would wait minutes for a relay that is cut off.
func (s *sockets) DialTCP(network string, _, to *net.TCPAddr) (transport.TCPConn, error) {
	answers := s.answers.Load()
	if !s.stillWanted(directHeadStart) || (s.answers.Load() != answers && !s.stillWanted(udpHeadStart)) {
		return nil, errRelayUnwanted
	}
	conn, err := new(net.Dialer).DialContext(s.ctx, network, to.String())
	if err != nil {
		return nil, err
	}
	s.closeWhenAbandoned(conn)
	return relayStream{conn.(*net.TCPConn)}, nil
}

// closeWhenAbandoned ends pion's wait for a relay that has died, once it has had time to say goodbye.
func (s *sockets) closeWhenAbandoned(conn interface{ Close() error }) {
	context.AfterFunc(s.abandoned, func() { _ = conn.Close() })
}

// stillWanted waits out a head start, and reports whether there is still no path.
func (s *sockets) stillWanted(headStart time.Duration) bool {
	if s.thorough {
		return true
	}
	select {
	case <-s.described:
		return wait.Sleep(s.ctx, headStart) && !s.pathFound()
	case <-s.ctx.Done():
		return false
	}
}

// futile reports whether a message asks a public relay's permission for a private address. pion
// would wait for the refusal in every round of checks, once for each such address of the peer's:
// with a few container bridges there, the checks never get through.
func futile(data []byte, relay net.Addr) bool {
	request := stun.NewType(stun.MethodCreatePermission, stun.ClassRequest)
	if !stun.IsMessage(data) || binary.BigEndian.Uint16(data) != request.Value() {
		return false
	}
	var message stun.Message
	var peer stun.XORMappedAddress
	return stun.Decode(data, &message) == nil && peer.GetFromAs(&message, stun.AttrXORPeerAddress) == nil &&
		address.IsPublic(address.Parse(relay.String())) && !address.IsPublic(address.Parse(peer.IP.String()))
}

type relayDatagrams struct{ net.PacketConn }

func (c relayDatagrams) WriteTo(data []byte, relay net.Addr) (int, error) {
	if futile(data, relay) {
		return 0, errOutOfReach
	}
	return c.PacketConn.WriteTo(data, relay)
}

type relayStream struct{ transport.TCPConn }

func (c relayStream) Write(data []byte) (int, error) {
	if futile(data, c.RemoteAddr()) {
		return 0, errOutOfReach
	}
	return c.TCPConn.Write(data)
}
