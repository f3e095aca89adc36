package relay

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"

	"github.com/framelock-go/framelock/p2p/internal/address"
)

// The values that zero limits stand for.
const (
	DefaultAllocations           = 8000
	DefaultAllocationsPerAddress = 600     // a link takes two, so this fits a hub of 256 peers
	DefaultBandwidth             = 2 << 20 // a state transfer at 10 Mbit/s, and to spare
)

// Config describes a relay. The zero value suits a machine whose own address is public.
type Config struct {
	// PublicIP is the address at which clients reach this machine. Set it behind a cloud's NAT.
	// If zero it is the address listened on, or if that is all of them, the first of the machine's.
	PublicIP netip.Addr

	// MinPort and MaxPort bound the UDP ports of allocations. If zero, the system chooses.
	MinPort, MaxPort uint16

	// Allow names private, loopback or link-local networks that the relay may send to all the same.
	Allow []netip.Prefix

	Allocations           int // at once, in all. The same limit holds for TCP connections
	AllocationsPerAddress int // likewise; an IPv6 /64 counts as one address
	Bandwidth             int // bytes a second for one allocation, both ways together
}

func (c Config) withDefaults(bound netip.Addr) (Config, error) {
	if min(c.Allocations, c.AllocationsPerAddress, c.Bandwidth) < 0 {
		return c, errors.New("a limit is negative; leave it 0 for the default")
	}
	if c.MinPort > c.MaxPort || (c.MinPort == 0) != (c.MaxPort == 0) {
		return c, fmt.Errorf("the ports %d to %d are not a range such as 49152 to 65535", c.MinPort, c.MaxPort)
	}
	c.Allocations = cmp.Or(c.Allocations, DefaultAllocations)
	c.AllocationsPerAddress = cmp.Or(c.AllocationsPerAddress, DefaultAllocationsPerAddress)
	c.Bandwidth = cmp.Or(c.Bandwidth, DefaultBandwidth)
	if c.PublicIP = cmp.Or(c.PublicIP.Unmap(), bound); c.PublicIP.IsUnspecified() {
		c.PublicIP = firstAddress()
	}
	return c, nil
}

// firstAddress returns the machine's best address: IPv4 before IPv6, since every client has that,
// and then public before private.
func firstAddress() netip.Addr {
	best, bestRank := netip.AddrFrom4([4]byte{127, 0, 0, 1}), 0
	addrs, _ := net.InterfaceAddrs()
	for _, a := range addrs {
		prefix, _ := netip.ParsePrefix(a.String())
		addr, rank := prefix.Addr(), 1
		if addr.Is4() {
			rank += 2
		}
		if address.IsPublic(addr) {
			rank++
		}
		if addr.IsGlobalUnicast() && rank > bestRank {
			best, bestRank = addr, rank
		}
	}
	return best
}

func within(networks []netip.Prefix, addr netip.Addr) bool {
	return slices.ContainsFunc(networks, func(p netip.Prefix) bool { return p.Contains(addr) })
}
