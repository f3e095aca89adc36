package relay

import (
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/netip"
	"sync"
	"time"

	"github.com/framelock-go/framelock/p2p/internal/address"
)

const (
	firstByteWait = 10 * time.Second
	streamIdle    = 11 * time.Minute // an allocation that is not renewed in ten has ended
	streamStuck   = 10 * time.Second // for a write to a client that does not read
)

// splitter sorts TCP connections by their first byte, which for STUN is 0 or 1, and never so for
// HTTP or TLS. With a certificate it sorts what comes inside TLS in the same way. It also bounds
// the relay's connections, which pion does not.
type splitter struct {
	tcp          net.Listener
	config       Config
	stun, others *queue
	running      sync.WaitGroup

	mu     sync.Mutex
	conns  map[net.Conn]netip.Prefix // the relay's, and those not yet sorted; nil once closed
	owners map[netip.Prefix]int
}

func newSplitter(tcp net.Listener, config Config) *splitter {
	return &splitter{
		tcp: tcp, config: config, stun: newQueue(tcp.Addr()), others: newQueue(tcp.Addr()),
		conns: map[net.Conn]netip.Prefix{}, owners: map[netip.Prefix]int{},
	}
}

func (s *splitter) start() {
	s.running.Go(func() {
		for {
			conn, err := s.tcp.Accept()
			switch {
			case errors.Is(err, net.ErrClosed):
				return
			case err != nil: // out of file descriptors, for now
				time.Sleep(50 * time.Millisecond)
			case s.track(conn):
				s.running.Go(func() { s.sort(conn) })
			default:
				_ = conn.Close()
			}
		}
	})
}

func (s *splitter) track(conn net.Conn) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.conns == nil {
		return false
	}
	s.conns[conn] = netip.Prefix{}
	return true
}

// claim counts a connection against the relay's limits, if they allow.
func (s *splitter) claim(conn net.Conn) bool {
	owner := address.Owner(address.Parse(conn.RemoteAddr().String()))
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.conns == nil || len(s.conns) > s.config.Allocations || s.owners[owner] >= s.config.AllocationsPerAddress {
		return false
	}
	s.conns[conn] = owner
	s.owners[owner]++
	return true
}

func (s *splitter) forget(conn net.Conn) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if owner := s.conns[conn]; owner.IsValid() {
		if s.owners[owner]--; s.owners[owner] == 0 {
			delete(s.owners, owner)
		}
	}
	delete(s.conns, conn)
}

func (s *splitter) sort(conn net.Conn) {
	_ = conn.SetDeadline(time.Now().Add(firstByteWait))
	whole, isSTUN, err := s.identify(conn)
	_ = conn.SetDeadline(time.Time{})
	switch {
	case err == nil && !isSTUN:
		s.forget(conn)
		s.others.put(whole)
	case err == nil && s.claim(conn):
		s.stun.put(&stream{Conn: whole, forget: func() { s.forget(conn) }})
	default:
		s.forget(conn)
		_ = conn.Close()
	}
}

// identify returns the connection to read from the start, decrypted if need be, and what it speaks.
func (s *splitter) identify(conn net.Conn) (whole net.Conn, isSTUN bool, err error) {
	const lastSTUNByte, tlsHandshakeByte = 1, 22
	whole, first, err := peek(conn)
	if err != nil || first <= lastSTUNByte || s.config.TLS == nil {
		return whole, first <= lastSTUNByte, err
	}
	secure := tls.Server(whole, s.config.TLS)
	if first != tlsHandshakeByte {
		return secure, false, nil // an http.Server tells the client that it must use https
	}
	if err := secure.Handshake(); err != nil {
		return nil, false, err
	}
	protocol := secure.ConnectionState().NegotiatedProtocol
	if protocol != "" && protocol != "stun.turn" {
		return secure, false, nil // such as HTTP/2, for which an http.Server needs the tls.Conn itself
	}
	whole, first, err = peek(secure)
	return whole, first <= lastSTUNByte, err
}

func peek(conn net.Conn) (whole net.Conn, first byte, err error) {
	buf := make([]byte, 1)
	_, err = io.ReadFull(conn, buf)
	return &peeked{Conn: conn, first: buf}, buf[0], err
}

func (s *splitter) close() {
	_, _, _ = s.tcp.Close(), s.stun.Close(), s.others.Close()
	s.mu.Lock()
	for conn := range s.conns {
		_ = conn.Close()
	}
	s.conns = nil
	s.mu.Unlock()
	s.running.Wait()
}

// peeked is a connection with its first byte put back.
type peeked struct {
	net.Conn
	first []byte
}

func (c *peeked) Read(buf []byte) (int, error) {
	if len(c.first) == 0 {
		return c.Conn.Read(buf)
	}
	n := copy(buf, c.first)
	c.first = c.first[n:]
	return n, nil
}

// stream is a TURN client's connection, which ends when it is idle or stuck.
type stream struct {
	net.Conn
	forget func()
}

func (c *stream) Read(buf []byte) (int, error) {
	_ = c.SetReadDeadline(time.Now().Add(streamIdle))
	return c.Conn.Read(buf)
}

func (c *stream) Write(data []byte) (int, error) {
	_ = c.SetWriteDeadline(time.Now().Add(streamStuck))
	n, err := c.Conn.Write(data)
	if err != nil {
		_ = c.Close() // part of a frame may have gone out
	}
	return n, err
}

func (c *stream) Close() error {
	c.forget()
	return c.Conn.Close()
}

// queue is a listener that is handed its connections.
type queue struct {
	addr   net.Addr
	conns  chan net.Conn
	closed chan struct{}
	once   sync.Once
}

func newQueue(addr net.Addr) *queue {
	return &queue{addr: addr, conns: make(chan net.Conn), closed: make(chan struct{})}
}

func (q *queue) put(conn net.Conn) {
	select {
	case q.conns <- conn:
	case <-q.closed:
		_ = conn.Close()
	}
}

func (q *queue) Accept() (net.Conn, error) {
	select {
	case conn := <-q.conns:
		return conn, nil
	case <-q.closed:
		return nil, net.ErrClosed
	}
}

func (q *queue) Close() error {
	q.once.Do(func() { close(q.closed) })
	return nil
}

func (q *queue) Addr() net.Addr { return q.addr }
