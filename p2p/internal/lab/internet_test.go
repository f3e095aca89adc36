//go:build slow && linux

package lab

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"net/netip"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/framelock-go/framelock/internal/testkit/need"
	"github.com/framelock-go/framelock/p2p/internal/nettest"
)

// internet carries IP packets among hosts, each of which has one TUN device named wan. Doing it
// here, and not with netem, needs no kernel module, and a packet for anyone else goes nowhere.
type internet struct {
	tb      testing.TB
	weather weather

	mu     sync.Mutex
	random *rand.Rand
	ports  map[netip.Addr]*port
	last   netip.Addr // the newest public IPv4 address
}

// weather is what every packet meets on its way.
type weather struct {
	roundTrip time.Duration
	loss      float64 // of UDP packets
	bandwidth int     // bits a second into each host; 0 means no limit
}

type port struct {
	queue chan packet
	busy  time.Time // until when its bandwidth is taken
}

type packet struct {
	data []byte
	due  time.Time
}

func newInternet(tb testing.TB, w weather) *internet {
	need.Program(tb, "nft")
	return &internet{
		tb: tb, weather: w, random: rand.New(rand.NewPCG(1, 1)),
		ports: map[netip.Addr]*port{}, last: netip.MustParseAddr("203.0.113.0"), // for documentation: the relay takes it for public
	}
}

// public returns a new host with a public address.
func (n *internet) public() *host {
	h := newHost(n.tb)
	var device *os.File
	require.NoError(n.tb, h.do(func() (err error) {
		device, err = openTUN("wan")
		return err
	}))
	h.port = &port{queue: make(chan packet, 4096)}
	var running sync.WaitGroup
	running.Go(func() {
		for buf := make([]byte, 1500); ; {
			size, err := device.Read(buf)
			if err != nil {
				return
			}
			n.forward(slices.Clone(buf[:size]))
		}
	})
	stop := make(chan struct{})
	running.Go(func() {
		for {
			select {
			case p := <-h.port.queue:
				time.Sleep(time.Until(p.due))
				_, _ = device.Write(p.data) // what the kernel will not take is lost
			case <-stop:
				return
			}
		}
	})
	n.tb.Cleanup(func() {
		close(stop)
		_ = device.Close()
		running.Wait()
	})
	n.renumber(h)
	return h
}

// renumber takes away a host's public address, and gives it a new one.
func (n *internet) renumber(h *host) {
	n.mu.Lock()
	delete(n.ports, h.addr)
	n.last = n.last.Next()
	h.addr, n.ports[n.last] = n.last, h.port
	n.mu.Unlock()
	h.sh("ip addr flush dev wan; ip addr add %v/24 dev wan; ip link set wan up; ip route replace default dev wan", h.addr)
}

// alias gives a public host one more address, which its kernel does not prefer.
func (n *internet) alias(h *host) netip.Addr {
	n.mu.Lock()
	n.last = n.last.Next()
	addr := n.last
	n.ports[addr] = h.port
	n.mu.Unlock()
	h.sh("ip addr add %v/24 dev wan", addr)
	return addr
}

// addIPv6 gives a public host an IPv6 address too, in a /64 of its own.
func (n *internet) addIPv6(h *host) netip.Addr {
	addr := netip.MustParseAddr(fmt.Sprintf("2001:db8:%d::1", h.addr.As4()[3]))
	n.mu.Lock()
	n.ports[addr] = h.port
	n.mu.Unlock()
	h.sh("echo 0 >/proc/sys/net/ipv6/conf/wan/disable_ipv6; ip addr add %v/64 dev wan nodad; ip -6 route add default dev wan", addr)
	return addr
}

// ipv6Only returns a new host with no IPv4 address, behind a firewall that lets in only answers.
func (n *internet) ipv6Only() *host {
	h := n.public()
	h.addr = n.addIPv6(h)
	h.sh(`ip -4 addr flush dev wan
		nft 'table inet wall { chain in { type filter hook input priority filter; iifname wan ct state new drop; }; }'`)
	return h
}

// header returns an IP packet's destination, and whether it holds UDP.
func header(data []byte) (to netip.Addr, udp bool) {
	switch {
	case len(data) >= 20 && data[0]>>4 == 4:
		return netip.AddrFrom4([4]byte(data[16:20])), data[9] == unix.IPPROTO_UDP
	case len(data) >= 40 && data[0]>>4 == 6:
		return netip.AddrFrom16([16]byte(data[24:40])), data[6] == unix.IPPROTO_UDP
	}
	return netip.Addr{}, false
}

func (n *internet) forward(data []byte) {
	const maxWait = 100 * time.Millisecond // at the bottleneck
	addr, udp := header(data)
	n.mu.Lock()
	defer n.mu.Unlock()
	to, now := n.ports[addr], time.Now()
	if to == nil || to.busy.Sub(now) > maxWait || (udp && n.random.Float64() < n.weather.loss) {
		return
	}
	if to.busy.Before(now) {
		to.busy = now
	}
	if n.weather.bandwidth > 0 {
		to.busy = to.busy.Add(time.Duration(8*len(data)) * time.Second / time.Duration(n.weather.bandwidth))
	}
	select {
	case to.queue <- packet{data, to.busy.Add(n.weather.roundTrip / 2)}:
	default:
	}
}

func (n *internet) setLoss(loss float64) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.weather.loss = loss
}

func openTUN(name string) (*os.File, error) {
	request, err := unix.NewIfreq(name)
	if err != nil {
		return nil, err
	}
	fd, err := unix.Open("/dev/net/tun", unix.O_RDWR|unix.O_CLOEXEC|unix.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	request.SetUint16(unix.IFF_TUN | unix.IFF_NO_PI)
	if err := unix.IoctlIfreq(fd, unix.TUNSETIFF, request); err != nil {
		return nil, errors.Join(err, unix.Close(fd))
	}
	return os.NewFile(uintptr(fd), name), nil
}

// nat is how a home's router treats what goes out.
type nat struct{ translate, filter string }

var (
	ordinary  = nat{translate: "masquerade"}              // one outside port for each socket
	symmetric = nat{translate: "masquerade fully-random"} // and another for each destination
	noUDP     = nat{translate: "masquerade", filter: "meta l4proto udp drop"}
	onlyHTTPS = nat{translate: "masquerade", filter: "meta l4proto udp drop; iifname lan tcp dport != 443 drop; " + plainSTUNOverTCP + " drop"}
)

// plainSTUNOverTCP matches a segment that has STUN's magic cookie in the clear, after a header of 32 bytes.
const plainSTUNOverTCP = "meta l4proto tcp @th,288,32 0x2112a442"

// home returns a new host behind a router of its own, which lets in only answers.
func (n *internet) home(kind nat) *host {
	h := newHost(n.tb)
	h.router = n.public()
	h.router.sh(`ip link add name lan type veth peer name lan netns %d
		ip addr add 192.168.%d.1/24 dev lan; ip link set lan up
		echo 1 >/proc/sys/net/ipv4/ip_forward
		nft 'table ip home {
			chain out { type nat hook postrouting priority srcnat; oifname wan %s; }
			chain in { type filter hook input priority filter; iifname wan drop; }
			chain through { type filter hook forward priority filter; ct status dnat accept; iifname wan ct state new drop; %s; }
		}'`, h.thread, h.router.addr.As4()[3], kind.translate, kind.filter)
	h.addr = netip.AddrFrom4([4]byte{192, 168, h.router.addr.As4()[3], 1})
	h.lease()
	return h
}

// lease gives a host in a home the next address there, in place of its own.
func (h *host) lease() {
	h.addr = h.addr.Next()
	h.sh("ip addr flush dev lan; ip addr add %v/24 dev lan; ip link set lan up; ip route replace default via 192.168.%d.1", h.addr, h.addr.As4()[2])
}

// host is a network namespace. It belongs to one thread and has no name, so that it goes with the
// test however that ends.
type host struct {
	tb     testing.TB
	jobs   chan func()
	gone   chan struct{}
	thread int
	addr   netip.Addr
	port   *port    // if it is public
	router *host    // if not
	env    []string // for its processes
}

func newHost(tb testing.TB) *host {
	if os.Geteuid() != 0 {
		need.Lacking(tb, "root, to make network namespaces")
	}
	need.Program(tb, "ip")
	h := onLoopback(tb)
	require.NoError(tb, h.do(func() error { return unix.Unshare(unix.CLONE_NEWNET) }))
	// An IPv6 address turns up a second after its link, and Chromium then abandons the page it is loading.
	h.sh("ip link set lo up; [ ! -d /proc/sys/net/ipv6 ] || echo 1 >/proc/sys/net/ipv6/conf/default/disable_ipv6")
	return h
}

// onLoopback returns a host in the test's own namespace, which needs no root.
func onLoopback(tb testing.TB) *host {
	h := &host{tb: tb, jobs: make(chan func()), gone: make(chan struct{}), addr: netip.MustParseAddr("127.0.0.1")}
	go func() {
		runtime.LockOSThread() // and never unlocked, so the thread ends with the goroutine
		h.thread = unix.Gettid()
		for {
			select {
			case job := <-h.jobs:
				job()
			case <-h.gone:
				return
			}
		}
	}()
	tb.Cleanup(func() { close(h.gone) })
	return h
}

// do runs a job on the host's thread, whose sockets and processes are in its namespace.
func (h *host) do(job func() error) error {
	done := make(chan error)
	select {
	case h.jobs <- func() { done <- job() }:
		return <-done
	case <-h.gone:
		return net.ErrClosed
	}
}

// dial connects from the host to an IP address and port.
func (h *host) dial(ctx context.Context, network, addr string) (conn net.Conn, err error) {
	err = h.do(func() (err error) {
		conn, err = new(net.Dialer).DialContext(ctx, network, addr)
		return err
	})
	return conn, err
}

func (h *host) listen(addr string) (listener net.Listener) {
	require.NoError(h.tb, h.do(func() (err error) {
		listener, err = net.Listen("tcp", addr)
		return err
	}))
	h.tb.Cleanup(func() { _ = listener.Close() })
	return listener
}

// awaitPort returns once something on the host takes connections at an address.
func (h *host) awaitPort(addr string) {
	nettest.Until(h.tb, addr+" is open", func() bool {
		conn, err := h.dial(h.tb.Context(), "tcp", addr)
		return err == nil && conn.Close() == nil
	})
}

func (h *host) sh(format string, args ...any) {
	h.tb.Helper()
	var output bytes.Buffer
	cmd := exec.Command("sh", "-ec", fmt.Sprintf(format, args...))
	cmd.Stdout, cmd.Stderr = &output, &output
	require.NoError(h.tb, h.do(cmd.Run), "%s\n%s", cmd, &output)
}
