package p2p

import (
	"slices"

	"github.com/pion/stun/v4"

	"github.com/framelock-go/framelock/p2p/internal/address"
	"github.com/framelock-go/framelock/p2p/internal/protocol"
)

// interfaces says which of the machine's network interfaces a connection uses.
type interfaces int

const (
	allButLoopback interfaces = iota
	loopbackOnly
	allInterfaces
)

// chooseInterfaces keeps two peers on one machine on loopback, where they need no network and
// open no port to it. A loopback URL alone does not show that: it may be the near end of a tunnel.
func chooseInterfaces(mine, theirs protocol.Traits, servers []ICEServer, thorough bool) interfaces {
	known := mine.Machine != "" && theirs.Machine != ""
	switch {
	case !mine.Local || !theirs.Local || mine.Browser:
		return allButLoopback
	case known && mine.Machine != theirs.Machine:
		return allButLoopback
	case theirs.OutsideICE || anyOutside(servers):
		return allInterfaces // a socket on loopback cannot reach such a relay
	case !known && thorough:
		return allInterfaces // loopback has had its try
	}
	return loopbackOnly
}

// anyOutside reports whether a STUN or TURN server lies beyond loopback.
func anyOutside(servers []ICEServer) bool {
	return slices.ContainsFunc(parseURLs(servers), func(u *stun.URI) bool { return !address.IsLoopbackHost(u.Host) })
}

// parseURLs leaves out a URL that is none, on which the connection fails with its own error.
func parseURLs(servers []ICEServer) (parsed []*stun.URI) {
	for _, server := range servers {
		for _, raw := range server.URLs {
			if u, err := stun.ParseURI(raw); err == nil {
				parsed = append(parsed, u)
			}
		}
	}
	return parsed
}
