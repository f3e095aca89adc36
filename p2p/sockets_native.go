//go:build !js

package p2p

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pion/stun/v4"
	"github.com/pion/transport/v5"
	"github.com/pion/transport/v5/stdnet"

	"github.com/framelock-go/framelock/p2p/internal/wait"
)

const (
	directHeadStart = 300 * time.Millisecond  // before a relay is asked, from when both descriptions are known
	udpHeadStart    = 1500 * time.Millisecond // before it is asked over TCP too, if UDP gets answers
)

var errUnwanted = errors.New("the connection does not need this socket")

// sockets is the network as pion sees it, with the relay held back until the direct paths have had
// their chance. pion stops all its checks for a round trip each time it asks a relay's permission
// for an address. A link that is direct also costs the relay nothing this way.
//
// pion calls ListenPacket and Dial only to reach a relay.
type sockets struct {
	*stdnet.Net
	config       connectionConfig
	pathFound    func() bool
	secureRelays secureRelays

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
	s := &sockets{Net: system, config: config, pathFound: pathFound, secureRelays: secureRelays{}, described: make(chan struct{})}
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

// ListenUDP refuses pion a socket for STUN when there is a shared port, which asks for itself.
func (s *sockets) ListenUDP(network string, local *net.UDPAddr) (transport.UDPConn, error) {
	if s.config.port != nil {
		return nil, errUnwanted
	}
	return s.Net.ListenUDP(network, local)
}

func (s *sockets) ListenPacket(network, address string) (net.PacketConn, error) {
	if !s.config.relayOnly && !s.stillWanted(directHeadStart) {
		return nil, errUnwanted
	}
	conn, err := s.Net.ListenPacket(network, address)
	if err != nil {
		return nil, err
	}
	s.closeWhenAbandoned(conn)
	return relayDatagrams{conn, net.UDPAddrFromAddrPort(s.localAddr(conn.LocalAddr()))}, nil
}

// Dial can be cancelled, which pion's cannot: Close would wait minutes for a relay that is cut off.
// pion calls it once for each family. One connection is enough, in whichever family answers first.
func (s *sockets) Dial(network, address string) (net.Conn, error) {
	answers := s.answers.Load()
	if network == "tcp6" || !s.stillWanted(directHeadStart) {
		return nil, errUnwanted
	}
	udpWorks := s.answers.Load() != answers
	if udpWorks && !s.stillWanted(udpHeadStart) {
		return nil, errUnwanted
	}
	conn, err := s.secureRelays.dial(s.ctx, address)
	if err != nil {
		return nil, err
	}
	s.closeWhenAbandoned(conn)
	return relayStream{conn, net.TCPAddrFromAddrPort(s.localAddr(conn.LocalAddr()))}, nil
}

// localAddr returns what pion is to take for the near end of a socket to a relay. pion asks for a
// relayed address in that family, and an IPv6 one cannot reach a peer that has only IPv4. So an
// IPv6 socket passes for IPv4, unless the relay has none. Browsers ask for IPv4 too.
func (s *sockets) localAddr(actual net.Addr) netip.AddrPort {
	local, _ := netip.ParseAddrPort(actual.String()) // a socket's address always parses
	if local.Addr().Is6() && slices.ContainsFunc(parseURLs(s.config.servers), s.isIPv4Relay) {
		return netip.AddrPortFrom(netip.IPv4Unspecified(), local.Port())
	}
	return local
}

func (s *sockets) isIPv4Relay(u *stun.URI) bool {
	if !isRelay(u.Scheme.String()) {
		return false
	}
	_, err := net.DefaultResolver.LookupNetIP(s.ctx, "ip4", u.Host)
	return err == nil
}

// closeWhenAbandoned ends pion's wait for a relay that has died, once it has had time to say goodbye.
func (s *sockets) closeWhenAbandoned(conn interface{ Close() error }) {
	context.AfterFunc(s.abandoned, func() { _ = conn.Close() })
}

// stillWanted waits out a head start, and reports whether there is still no path.
func (s *sockets) stillWanted(headStart time.Duration) bool {
	switch {
	case s.config.thorough:
		return true
	case s.config.port != nil:
		return false // an open port needs no relay, so it gets a whole attempt without one
	}
	select {
	case <-s.described:
		return wait.Sleep(s.ctx, headStart) && !s.pathFound()
	case <-s.ctx.Done():
		return false
	}
}
