package relay

import (
	"errors"
	"math/rand/v2"
	"net"
	"net/netip"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pion/turn/v5"
	"golang.org/x/time/rate"

	"github.com/framelock-go/framelock/p2p/internal/address"
	"github.com/framelock-go/framelock/p2p/internal/udp"
)

// maxTargets bounds one allocation's permissions and channels. A peer takes 64 candidates from
// another, and each may need one of both.
const maxTargets = 256

var (
	errUDPOnly = errors.New("the relay sends only UDP, from ports of its own choosing, in the family of a public address of its own")
	errQuota   = errors.New("over the limit of allocations")
)

// allocator makes the sockets through which the relay sends, and holds them to the limits.
type allocator struct {
	config                  Config
	bound                   netip.Addr
	machine                 map[netip.Addr]bool // the addresses that lead to this one
	bytes, dropped, refused atomic.Int64

	mu      sync.Mutex
	ports   map[netip.AddrPort]bool // of the allocations, as clients are told them
	owners  map[string]int          // allocations
	targets map[string]int          // by client's address and port
}

func newAllocator(config Config, bound netip.Addr) *allocator {
	a := &allocator{
		config: config, bound: bound, machine: map[netip.Addr]bool{},
		ports: map[netip.AddrPort]bool{}, owners: map[string]int{}, targets: map[string]int{},
	}
	for _, own := range address.AllOwn() {
		a.machine[own.Prefix.Addr()] = true
	}
	for _, public := range config.publicIPs() {
		a.machine[public] = true
	}
	return a
}

// permit decides on a target's address. The relay's own passes, for links relayed at both ends.
func (a *allocator) permit(client net.Addr, ip net.IP) bool {
	addr, _ := netip.AddrFromSlice(ip)
	addr = addr.Unmap()
	allowed := address.IsPublic(addr) || slices.Contains(a.config.publicIPs(), addr) || within(a.config.Allow, addr)
	a.mu.Lock()
	defer a.mu.Unlock()
	return allowed && a.targets[client.String()] < maxTargets
}

// events counts each client's permissions and channels, of which pion would hold any number.
func (a *allocator) events() turn.EventHandler {
	count := func(client net.Addr, change int) {
		a.mu.Lock()
		defer a.mu.Unlock()
		if a.targets[client.String()] += change; a.targets[client.String()] <= 0 {
			delete(a.targets, client.String())
		}
	}
	return turn.EventHandler{
		OnPermissionCreated: func(client, _ net.Addr, _, _, _ string, _ net.Addr, _ net.IP) { count(client, 1) },
		OnPermissionDeleted: func(client, _ net.Addr, _, _, _ string, _ net.Addr, _ net.IP) { count(client, -1) },
		OnChannelCreated:    func(client, _ net.Addr, _, _, _ string, _, _ net.Addr, _ uint16) { count(client, 1) },
		OnChannelDeleted:    func(client, _ net.Addr, _, _, _ string, _, _ net.Addr, _ uint16) { count(client, -1) },
	}
}

// reaches narrows permit to a port: on its own machine the relay reaches only its allocations.
func (a *allocator) reaches(target netip.AddrPort) bool {
	addr := target.Addr().Unmap()
	if !a.machine[addr] || within(a.config.Allow, addr) {
		return true
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.ports[netip.AddrPortFrom(addr, target.Port())]
}

func (a *allocator) hasRoom(owner string) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.hasRoomLocked(owner)
}

func (a *allocator) hasRoomLocked(owner string) bool {
	room := len(a.ports) < a.config.Allocations && a.owners[owner] < a.config.AllocationsPerAddress
	if !room {
		a.refused.Add(1)
	}
	return room
}

func (a *allocator) Validate() error { return nil }

func (a *allocator) AllocatePacketConn(request turn.AllocateListenerConfig) (net.PacketConn, net.Addr, error) {
	publics := a.config.publicIPs()
	family := slices.IndexFunc(publics, func(ip netip.Addr) bool { return ip.Is4() == (request.Network == "udp4") })
	if request.RequestedPort != 0 || family < 0 {
		return nil, nil, errUDPOnly
	}
	public := publics[family]
	a.mu.Lock()
	defer a.mu.Unlock()
	if !a.hasRoomLocked(request.UserID) {
		return nil, nil, errQuota
	}
	conn, err := a.listen(request.Network, a.source(public))
	if err != nil {
		return nil, nil, err
	}
	port := netip.AddrPortFrom(public, conn.LocalAddr().(*net.UDPAddr).AddrPort().Port())
	a.ports[port] = true
	a.owners[request.UserID]++
	return &allocation{
		PacketConn: udp.Steady{PacketConn: conn},
		allocator:  a,
		budget:     rate.NewLimiter(rate.Limit(a.config.Bandwidth), max(a.config.Bandwidth, 1500)),
		release:    sync.OnceFunc(func() { a.release(port, request.UserID) }),
	}, net.UDPAddrFromAddrPort(port), nil
}

// source returns the address that an allocation must send from in order to arrive from public, or
// nil to leave that to the kernel and a NAT. It looks each time, since a floating address comes and goes.
func (a *allocator) source(public netip.Addr) net.IP {
	if !a.bound.IsUnspecified() {
		return a.bound.AsSlice()
	}
	trial, err := net.ListenUDP("udp", &net.UDPAddr{IP: public.AsSlice()})
	if err != nil {
		return nil
	}
	_ = trial.Close()
	return public.AsSlice()
}

// listen takes the first free port from a random place in the range.
func (a *allocator) listen(network string, source net.IP) (conn net.PacketConn, err error) {
	local := net.UDPAddr{IP: source}
	count := int(a.config.MaxPort-a.config.MinPort) + 1
	for i, first := 0, rand.N(count); i < count; i++ {
		local.Port = int(a.config.MinPort) + (first+i)%count
		if conn, err = net.ListenUDP(network, &local); err == nil {
			return conn, nil
		}
	}
	return nil, err
}

func (a *allocator) release(port netip.AddrPort, owner string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	delete(a.ports, port)
	if a.owners[owner]--; a.owners[owner] == 0 {
		delete(a.owners, owner)
	}
}

func (a *allocator) AllocateListener(turn.AllocateListenerConfig) (net.Listener, net.Addr, error) {
	return nil, nil, errUDPOnly
}

func (a *allocator) AllocateConn(turn.AllocateConnConfig) (net.Conn, error) { return nil, errUDPOnly }

func (a *allocator) stats() Stats {
	a.mu.Lock()
	defer a.mu.Unlock()
	return Stats{Allocations: len(a.ports), Bytes: a.bytes.Load(), Dropped: a.dropped.Load(), Refused: a.refused.Load()}
}

// allocation is one client's socket on the relay. What it will not carry it drops, as a network would.
type allocation struct {
	net.PacketConn
	allocator *allocator
	budget    *rate.Limiter
	release   func()
}

func (c *allocation) carries(size int, allowed bool) bool {
	if !allowed || !c.budget.AllowN(time.Now(), size) {
		c.allocator.dropped.Add(1)
		return false
	}
	c.allocator.bytes.Add(int64(size))
	return true
}

func (c *allocation) WriteTo(packet []byte, to net.Addr) (int, error) {
	target, ok := to.(*net.UDPAddr)
	if !c.carries(len(packet), ok && c.allocator.reaches(target.AddrPort())) {
		return len(packet), nil
	}
	return c.PacketConn.WriteTo(packet, to)
}

// ReadFrom takes nothing from where it could not answer, so that ICE never settles on such a path.
func (c *allocation) ReadFrom(buf []byte) (int, net.Addr, error) {
	for {
		n, from, err := c.PacketConn.ReadFrom(buf)
		if err != nil || c.carries(n, c.allocator.reaches(from.(*net.UDPAddr).AddrPort())) {
			return n, from, err
		}
	}
}

func (c *allocation) Close() error {
	c.release()
	return c.PacketConn.Close()
}
