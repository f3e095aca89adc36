//go:build slow && linux

package lab

import (
	"bytes"
	"errors"
	"fmt"
	"net/netip"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"math/rand/v2"

	"golang.org/x/sys/unix"

	"github.com/framelock-go/framelock/internal/testkit/need"
)

// internet carries IP packets among hosts, each of which has one TUN device named wan. Doing it
// here, and not with netem, needs no kernel module, and a packet for anyone else goes nowhere.
type internet struct {
	tb      testing.TB
	weather weather

	mu     sync.Mutex
	random *rand.Rand
	ports  map[netip.Addr]*port
	last   netip.Addr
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
	if os.Geteuid() != 0 {
		need.Lacking(tb, "root, to make network namespaces")
	}
	need.Program(tb, "ip")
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

func (n *internet) forward(data []byte) {
	const maxWait = 100 * time.Millisecond // at the bottleneck
	if len(data) < 20 || data[0]>>4 != 4 {
		return
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	to, now := n.ports[netip.AddrFrom4([4]byte(data[16:20]))], time.Now()
	if to == nil || to.busy.Sub(now) > maxWait || (data[9] == unix.IPPROTO_UDP && n.random.Float64() < n.weather.loss) {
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
)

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
			chain through { type filter hook forward priority filter; iifname wan ct state new drop; %s; }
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
	thread int
	addr   netip.Addr
	port   *port // if it is public
	router *host // if not
}

func newHost(tb testing.TB) *host {
	h := onLoopback(tb)
	require.NoError(tb, h.do(func() error { return unix.Unshare(unix.CLONE_NEWNET) }))
	// An IPv6 address turns up a second after its link, and Chromium then abandons the page it is loading.
	h.sh("ip link set lo up; [ ! -d /proc/sys/net/ipv6 ] || echo 1 >/proc/sys/net/ipv6/conf/default/disable_ipv6")
	return h
}

// onLoopback returns a host in the test's own namespace, which needs no root.
func onLoopback(tb testing.TB) *host {
	h := &host{tb: tb, jobs: make(chan func()), addr: netip.MustParseAddr("127.0.0.1")}
	go func() {
		runtime.LockOSThread() // and never unlocked, so the thread ends with the goroutine
		h.thread = unix.Gettid()
		for job := range h.jobs {
			job()
		}
	}()
	tb.Cleanup(func() { close(h.jobs) })
	return h
}

// do runs a job on the host's thread, whose sockets and processes are in its namespace.
func (h *host) do(job func() error) error {
	done := make(chan error)
	h.jobs <- func() { done <- job() }
	return <-done
}

func (h *host) sh(format string, args ...any) {
	h.tb.Helper()
	var output bytes.Buffer
	cmd := exec.Command("sh", "-ec", fmt.Sprintf(format, args...))
	cmd.Stdout, cmd.Stderr = &output, &output
	require.NoError(h.tb, h.do(cmd.Run), "%s\n%s", cmd, &output)
}
