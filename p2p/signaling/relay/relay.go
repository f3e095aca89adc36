// Package relay is a STUN and TURN server (pion/turn) for the clients of a signaling server. STUN
// tells a peer its public address, and TURN carries the packets of peers that have no direct path.
//
// Give [Server.ICEServers] to signaling.Config, and clients configure nothing. Only a client that
// the signaling server has admitted gets credentials. They expire, and they count against the
// address that they were given to. The relay sends only UDP, and only to public addresses and to
// its own allocations, so it is no way into the network that it stands in.
package relay

import (
	"crypto/rand"
	"encoding/hex"
	"fmt"
	"io"
	"net"
	"net/netip"
	"time"

	"github.com/pion/logging"
	"github.com/pion/turn/v5"

	"github.com/framelock-go/framelock/p2p/internal/address"
	"github.com/framelock-go/framelock/p2p/signaling"
)

// credentialLife must outlast a match: a client renews its allocation with the credentials that made it.
const credentialLife = 24 * time.Hour

// Server answers STUN and TURN on one port, over both UDP and TCP.
type Server struct {
	turn      *turn.Server
	allocator *allocator
	listener  *splitter
	secret    string
	public    netip.AddrPort
}

// Stats are the figures of one relay.
type Stats struct {
	Allocations int
	Bytes       int64 // carried so far, both ways
	Dropped     int64 // packets over the bandwidth limit, or to a forbidden target
	Refused     int64 // allocations over a limit
}

// Listen starts a relay on an address such as "127.0.0.1:3478" or ":3478".
func Listen(addr string, config Config) (*Server, error) {
	server, others, err := Share(addr, config)
	if err == nil {
		_ = others.Close()
	}
	return server, err
}

// Share is [Listen] for a relay that shares its port with a web server: the listener that it
// returns has the TCP connections that do not speak STUN. Closing the relay closes it too.
func Share(addr string, config Config) (*Server, net.Listener, error) {
	tcp, udp, err := listenBoth(addr)
	if err != nil {
		return nil, nil, fmt.Errorf("relay: %w", err)
	}
	s, err := start(tcp, udp, config)
	if err != nil {
		_, _ = tcp.Close(), udp.Close()
		return nil, nil, fmt.Errorf("relay: %w", err)
	}
	return s, s.listener.others, nil
}

// listenBoth opens one port for TCP and UDP. For port 0 it takes a few tries to find one free for both.
func listenBoth(addr string) (tcp net.Listener, udp net.PacketConn, err error) {
	for range 10 {
		if tcp, err = net.Listen("tcp", addr); err != nil {
			return nil, nil, err
		}
		if udp, err = net.ListenPacket("udp", tcp.Addr().String()); err == nil {
			return tcp, udp, nil
		}
		_ = tcp.Close()
	}
	return nil, nil, err
}

func start(tcp net.Listener, udp net.PacketConn, config Config) (*Server, error) {
	bound := tcp.Addr().(*net.TCPAddr).AddrPort()
	config, err := config.withDefaults(bound.Addr().Unmap())
	if err != nil {
		return nil, err
	}
	s := &Server{
		allocator: newAllocator(config, bound.Addr().Unmap()),
		listener:  newSplitter(tcp, config),
		secret:    rand.Text(),
		public:    netip.AddrPortFrom(config.PublicIP, bound.Port()),
	}
	quiet := &logging.DefaultLoggerFactory{DefaultLogLevel: logging.LogLevelDisabled, Writer: io.Discard}
	s.turn, err = turn.NewServer(turn.ServerConfig{
		Realm:         "framelock",
		LoggerFactory: quiet,
		AuthHandler:   turn.LongTermTURNRESTAuthHandler(s.secret, quiet.NewLogger("turn")),
		QuotaHandler:  func(owner, _ string, _ net.Addr) bool { return s.allocator.hasRoom(owner) },
		EventHandler:  s.allocator.events(),
		PacketConnConfigs: []turn.PacketConnConfig{
			{PacketConn: steady{udp}, RelayAddressGenerator: s.allocator, PermissionHandler: s.allocator.permit},
		},
		ListenerConfigs: []turn.ListenerConfig{
			{Listener: s.listener.stun, RelayAddressGenerator: s.allocator, PermissionHandler: s.allocator.permit},
		},
	})
	if err != nil {
		return nil, err
	}
	s.listener.start()
	return s, nil
}

// Addr returns the address that clients are told.
func (s *Server) Addr() netip.AddrPort { return s.public }

// ICEServers returns this relay with fresh credentials, for signaling.Config.ICEServers.
func (s *Server) ICEServers(request signaling.Request) []signaling.ICEServer {
	servers := []signaling.ICEServer{{URLs: []string{fmt.Sprintf("stun:%v", s.public)}}}
	owner := hex.EncodeToString(address.Owner(request.Addr).Addr().AsSlice()) // a user name cannot hold a colon
	username, password, err := turn.GenerateLongTermTURNRESTCredentials(s.secret, owner, credentialLife)
	if err != nil {
		return servers
	}
	return append(servers, signaling.ICEServer{
		URLs:     []string{fmt.Sprintf("turn:%v?transport=udp", s.public), fmt.Sprintf("turn:%v?transport=tcp", s.public)},
		Username: username, Credential: password,
	})
}

// Stats returns the relay's figures at this moment.
func (s *Server) Stats() Stats { return s.allocator.stats() }

// Close stops the relay, and with it the links that go through it.
func (s *Server) Close() error {
	s.listener.close()
	return s.turn.Close()
}
