package relay

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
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

	// PublicIPv6 is a second such address, for clients on IPv6, where PublicIP is an IPv4 one. If
	// zero, a relay that listens on all addresses takes the machine's first public one.
	PublicIPv6 netip.Addr

	// TLS, if set, adds TURN over TLS on the same TCP port, for networks that let out only HTTPS.
	// The listener of [Share] then speaks TLS too, so serve on it with http.Server.Serve.
	TLS *tls.Config

	// TLSHost is a name in the certificate that leads to this machine. If empty it is the host that
	// each client dialled for signaling, which is right unless a load balancer has that name.
	TLSHost string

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
	if c.TLSHost != "" && c.TLS == nil {
		return c, errors.New("a host name for TLS needs a certificate")
	}
	return c.withAddresses(bound, address.AllOwn())
}

// withAddresses fills in the public addresses, from the one listened on and the machine's own.
func (c Config) withAddresses(bound netip.Addr, own []address.Own) (Config, error) {
	c.PublicIP = cmp.Or(c.PublicIP.Unmap(), bound)
	if c.PublicIPv6.IsValid() {
		switch {
		case !c.PublicIPv6.Is6() || c.PublicIPv6.Is4In6():
			return c, fmt.Errorf("the public IPv6 address %v is not one", c.PublicIPv6)
		case !bound.IsUnspecified():
			return c, fmt.Errorf("a second public address needs a relay that listens on all addresses, such as :7350, and not on %v alone", bound)
		case c.PublicIP.Is6() && !c.PublicIP.IsUnspecified():
			return c, fmt.Errorf("both public addresses, %v and %v, are IPv6; make the first the IPv4 one", c.PublicIP, c.PublicIPv6)
		}
	}
	if c.PublicIP.IsUnspecified() {
		c.PublicIP = bestAddress(own)
		if c.PublicIPv6.IsValid() && !isPublicIPv4(c.PublicIP) {
			c.PublicIP, c.PublicIPv6 = c.PublicIPv6, netip.Addr{}
		}
	}
	if bound.IsUnspecified() && isPublicIPv4(c.PublicIP) {
		for _, o := range own {
			if o.Prefix.Addr().Is6() && address.IsPublic(o.Prefix.Addr()) {
				c.PublicIPv6 = cmp.Or(c.PublicIPv6, o.Prefix.Addr())
			}
		}
	}
	return c, nil
}

func isPublicIPv4(addr netip.Addr) bool { return addr.Is4() && address.IsPublic(addr) }

// bestAddress prefers IPv4 to IPv6, since more clients have it, and then public to private.
func bestAddress(own []address.Own) netip.Addr {
	best, bestRank := netip.AddrFrom4([4]byte{127, 0, 0, 1}), 0
	for _, o := range own {
		addr, rank := o.Prefix.Addr(), 1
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

// publicIPs returns one or two addresses. If one is IPv4, it is the first.
func (c Config) publicIPs() []netip.Addr {
	if c.PublicIPv6.IsValid() {
		return []netip.Addr{c.PublicIP, c.PublicIPv6}
	}
	return []netip.Addr{c.PublicIP}
}

func within(networks []netip.Prefix, addr netip.Addr) bool {
	return slices.ContainsFunc(networks, func(p netip.Prefix) bool { return p.Contains(addr) })
}
