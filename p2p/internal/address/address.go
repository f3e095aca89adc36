// Package address reads network addresses in one way for the client, the server and the relay.
package address

import (
	"net/netip"
	"slices"
	"strings"
)

// Parse reads an IP address with or without a port. It gives the zero Addr for anything else, and
// never an IPv4 address in IPv6 form, which would slip past a check for IPv4.
func Parse(s string) netip.Addr {
	addr, _ := netip.ParseAddr(s)
	if withPort, err := netip.ParseAddrPort(s); err == nil {
		addr = withPort.Addr()
	}
	return addr.Unmap().WithZone("")
}

// Owner returns the addresses that count as one against a limit: an IPv6 subscriber has a whole /64.
func Owner(addr netip.Addr) netip.Prefix {
	owner, _ := addr.Prefix(min(addr.BitLen(), 64))
	return owner
}

// IsLoopbackHost reports whether a URL's host name means this machine.
func IsLoopbackHost(host string) bool {
	return strings.EqualFold(host, "localhost") || Parse(host).IsLoopback()
}

// internal lists what netip takes for global, and yet leads inside: "this network", carriers' and
// clouds' shared space, protocol assignments, benchmarks, reserved space, site-local addresses, and
// the IPv6 prefixes that wrap an IPv4 address.
var internal = []netip.Prefix{
	netip.MustParsePrefix("0.0.0.0/8"), netip.MustParsePrefix("100.64.0.0/10"), netip.MustParsePrefix("192.0.0.0/24"),
	netip.MustParsePrefix("198.18.0.0/15"), netip.MustParsePrefix("240.0.0.0/4"), netip.MustParsePrefix("fec0::/10"),
	netip.MustParsePrefix("::/96"), netip.MustParsePrefix("64:ff9b::/32"), netip.MustParsePrefix("2001::/32"),
	netip.MustParsePrefix("2002::/16"),
}

// IsPublic reports whether an address means the same host from anywhere on the internet.
func IsPublic(addr netip.Addr) bool {
	return addr.IsGlobalUnicast() && !addr.IsPrivate() && !slices.ContainsFunc(internal, func(p netip.Prefix) bool { return p.Contains(addr) })
}
