// Package address reads network addresses in one way for the client, the server and the relay.
package address

import (
	"net/netip"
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
