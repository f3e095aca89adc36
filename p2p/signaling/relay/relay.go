// Package relay is a STUN and TURN server (pion/turn) for the clients of a signaling server. STUN
// tells a peer its public address, and TURN carries the packets of peers that have no direct path.
//
// Give [Server.ICEServers] to signaling.Config, and clients configure nothing. Only a client that
// the signaling server has admitted gets credentials. They expire, and they count against the
// address that they were given to. The relay sends only UDP, and only to public addresses and to
// its own allocations, so it is no way into the network that it stands in.
package relay

import (
	"cmp"
	"crypto/rand"
	"encoding/hex"
	"fmt"
	"io"
	"net"
	"net/netip"
	"net/url"
	"strconv"
	"time"

	"github.com/pion/logging"
	"github.com/pion/turn/v5"

	"github.com/framelock-go/framelock/p2p/internal/address"
	"github.com/framelock-go/framelock/p2p/internal/udp"
	"github.com/framelock-go/framelock/p2p/signaling"
)

// credentialLife must outlast a match: a client renews its allocation with the credentials that made it.
const credentialLife = 24 * time.Hour

// Server answers STUN and TURN on one port, over UDP, TCP and TLS, and over IPv4 and IPv6.
type Server struct {
	turn      *turn.Server
	allocator *allocator
	listener  *splitter
	secret    string
	config    Config
	port      uint16
	shared    bool // with the signaling server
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
	s, err := open(addr, config)
	if err != nil {
		return nil, err
	}
	_ = s.listener.others.Close()
	return s, nil
}

// Share is [Listen] for a relay that shares its port with a web server: the listener that it
// returns has the TCP connections that do not speak STUN. Closing the relay closes it too.
func Share(addr string, config Config) (*Server, net.Listener, error) {
	s, err := open(addr, config)
	if err != nil {
		return nil, nil, err
	}
	s.shared = true
	return s, s.listener.others, nil
}

func open(addr string, config Config) (*Server, error) {
	port, err := openSockets(addr)
	if err != nil {
		return nil, fmt.Errorf("relay: %w", err)
	}
	s, err := start(port, config)
	if err != nil {
		port.close()
		return nil, fmt.Errorf("relay: %w", err)
	}
	return s, nil
}

func start(port sockets, config Config) (*Server, error) {
	bound := port.tcp.Addr().(*net.TCPAddr).AddrPort()
	config, err := config.withDefaults(bound.Addr().Unmap())
	if err != nil {
		return nil, err
	}
	s := &Server{
		allocator: newAllocator(config, bound.Addr().Unmap()),
		listener:  newSplitter(port.tcp, config),
		secret:    rand.Text(),
		config:    config,
		port:      bound.Port(),
	}
	var packetConns []turn.PacketConnConfig
	for _, conn := range port.udp {
		packetConns = append(packetConns, turn.PacketConnConfig{
			PacketConn: udp.Steady{PacketConn: conn}, RelayAddressGenerator: s.allocator, PermissionHandler: s.allocator.permit,
		})
	}
	quiet := &logging.DefaultLoggerFactory{DefaultLogLevel: logging.LogLevelDisabled, Writer: io.Discard}
	s.turn, err = turn.NewServer(turn.ServerConfig{
		Realm:         "framelock",
		LoggerFactory: quiet,
		AuthHandler:   turn.LongTermTURNRESTAuthHandler(s.secret, quiet.NewLogger("turn")),
		QuotaHandler:  func(owner, _ string, _ net.Addr) bool { return s.allocator.hasRoom(owner) },
		EventHandler:  s.allocator.events(),
		// A client that names no family gets IPv4 even over IPv6, which joins it to peers on IPv4.
		StrictAddressFamily: config.PublicIP.Is4(),
		PacketConnConfigs:   packetConns,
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

// Addr returns the address that clients are told: of two, the IPv4 one.
func (s *Server) Addr() netip.AddrPort { return s.Addrs()[0] }

// Addrs returns the address that clients are told, or one for each family.
func (s *Server) Addrs() (addrs []netip.AddrPort) {
	for _, ip := range s.config.publicIPs() {
		addrs = append(addrs, netip.AddrPortFrom(ip, s.port))
	}
	return addrs
}

// ICEServers returns this relay with fresh credentials, for signaling.Config.ICEServers.
func (s *Server) ICEServers(request signaling.Request) []signaling.ICEServer {
	var stun signaling.ICEServer
	for _, addr := range s.Addrs() {
		stun.URLs = append(stun.URLs, fmt.Sprintf("stun:%v", addr))
	}
	servers := []signaling.ICEServer{stun}
	owner := hex.EncodeToString(address.Owner(request.Addr).Addr().AsSlice()) // a user name cannot hold a colon
	username, password, err := turn.GenerateLongTermTURNRESTCredentials(s.secret, owner, credentialLife)
	if err != nil {
		return servers
	}
	return append(servers, signaling.ICEServer{URLs: s.turnURLs(request), Username: username, Credential: password})
}

// turnURLs names IPv6 only to a client that came over it, since a browser takes an allocation for each URL.
func (s *Server) turnURLs(request signaling.Request) []string {
	urls := []string{fmt.Sprintf("turn:%v?transport=udp", s.Addr())}
	nearest := s.Addr()
	if request.Addr.Is6() && s.config.PublicIPv6.IsValid() {
		nearest = netip.AddrPortFrom(s.config.PublicIPv6, s.port)
		urls = append(urls, fmt.Sprintf("turn:%v?transport=udp", nearest))
	}
	urls = append(urls, fmt.Sprintf("turn:%v?transport=tcp", nearest))
	if s.config.TLS != nil && request.Host != "" {
		urls = append(urls, "turns:"+s.tlsAddress(request.Host)+"?transport=tcp")
	}
	return urls
}

// tlsAddress returns where a client that dialled a host for signaling finds TURN over TLS. A shared
// port is known to be reachable as the client dialled it, even through a forwarding from 443.
func (s *Server) tlsAddress(dialled string) string {
	u := url.URL{Host: dialled}
	if s.shared && s.config.TLSHost == "" {
		return net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), "443"))
	}
	return net.JoinHostPort(cmp.Or(s.config.TLSHost, u.Hostname()), strconv.Itoa(int(s.port)))
}

// Stats returns the relay's figures at this moment.
func (s *Server) Stats() Stats { return s.allocator.stats() }

// Close stops the relay, and with it the links that go through it.
func (s *Server) Close() error {
	s.listener.close()
	return s.turn.Close()
}
