package relay

import (
	"net"
	"net/netip"
	"sync"

	"golang.org/x/net/ipv4"
	"golang.org/x/net/ipv6"
)

// sockets are one port, open for TCP and UDP.
type sockets struct {
	tcp net.Listener
	udp []net.PacketConn // one for each family
}

// openSockets takes a few tries, since for port 0 it must find one that is free for both.
func openSockets(addr string) (s sockets, err error) {
	for range 10 {
		s = sockets{}
		if s.tcp, err = net.Listen("tcp", addr); err != nil {
			return s, err
		}
		if err = s.openUDP(); err == nil {
			return s, nil
		}
		s.close()
	}
	return s, err
}

func (s *sockets) openUDP() error {
	bound := s.tcp.Addr().(*net.TCPAddr)
	local := &net.UDPAddr{IP: bound.IP, Port: bound.Port, Zone: bound.Zone}
	if !bound.IP.IsUnspecified() {
		conn, err := net.ListenUDP("udp", local)
		if err == nil {
			s.udp = append(s.udp, conn)
		}
		return err
	}
	networks := []string{"udp4"}
	if bound.IP.To4() == nil { // Go listens on :: wherever the system has IPv6
		networks = append(networks, "udp6")
	}
	for _, network := range networks {
		conn, err := net.ListenUDP(network, &net.UDPAddr{Port: bound.Port})
		if err != nil {
			return err
		}
		s.udp = append(s.udp, answerFromAskedAddress(conn, network == "udp6"))
	}
	return nil
}

func (s *sockets) close() {
	_ = s.tcp.Close()
	for _, conn := range s.udp {
		_ = conn.Close()
	}
}

// maxRemembered bounds each generation of wildcardConn's memory.
const maxRemembered = 1 << 15

// wildcardConn is a socket on all the machine's addresses that answers each client from the one
// that the client asked. The kernel would choose by its routes, and clients and their NATs drop an
// answer from any other address.
type wildcardConn struct {
	*net.UDPConn
	is6     bool
	control []byte // the reader's buffer

	mu            sync.Mutex
	recent, older map[netip.AddrPort][]byte // for each client, the control message that sets the source
}

// answerFromAskedAddress returns conn as it is on a system that does not say where a packet was
// sent, which is Windows.
func answerFromAskedAddress(conn *net.UDPConn, is6 bool) net.PacketConn {
	var err error
	if is6 {
		err = ipv6.NewPacketConn(conn).SetControlMessage(ipv6.FlagDst, true)
	} else {
		err = ipv4.NewPacketConn(conn).SetControlMessage(ipv4.FlagDst, true)
	}
	if err != nil {
		return conn
	}
	return &wildcardConn{UDPConn: conn, is6: is6, control: make([]byte, 128), recent: map[netip.AddrPort][]byte{}}
}

func (c *wildcardConn) ReadFrom(buf []byte) (int, net.Addr, error) {
	n, controlLen, _, client, err := c.ReadMsgUDPAddrPort(buf, c.control)
	if err != nil {
		return 0, nil, err
	}
	source := c.sourceFor(c.control[:controlLen])
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.recent) >= maxRemembered {
		c.recent, c.older = map[netip.AddrPort][]byte{}, c.recent
	}
	c.recent[client] = source
	return n, net.UDPAddrFromAddrPort(client), nil
}

// sourceFor turns a received packet's destination into the source of its answer.
func (c *wildcardConn) sourceFor(control []byte) []byte {
	if c.is6 {
		var received ipv6.ControlMessage
		_ = received.Parse(control) // with no destination, the kernel chooses
		return (&ipv6.ControlMessage{Src: received.Dst}).Marshal()
	}
	var received ipv4.ControlMessage
	_ = received.Parse(control) // likewise
	return (&ipv4.ControlMessage{Src: received.Dst}).Marshal()
}

func (c *wildcardConn) WriteTo(packet []byte, to net.Addr) (int, error) {
	client := to.(*net.UDPAddr).AddrPort()
	c.mu.Lock()
	source, known := c.recent[client]
	if !known {
		source = c.older[client]
	}
	c.mu.Unlock()
	n, _, err := c.WriteMsgUDPAddrPort(packet, source, client)
	return n, err
}
