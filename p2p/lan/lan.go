// Package lan lets players on one local network find each other, with no server to run and no code
// to type. [Host] makes a room on a small signaling server inside the game, and announces it through
// mDNS. [List] finds such rooms, which [p2p.Join] then enters like any other.
//
// It uses IPv4, and does not work in a browser, which can neither listen nor send multicast.
package lan

import (
	"errors"
	"io"
	"log"
	"net"
	"slices"

	"github.com/framelock-go/framelock/p2p/internal/address"
)

// service is the name under which hosts are announced, whatever their game.
const (
	service     = "_framelock._tcp"
	serviceName = service + ".local."
)

var (
	errNoNetwork = errors.New("lan: this machine is on no network that has IPv4 and multicast")

	silent = log.New(io.Discard, "", 0) // mdns would print each packet of others' that it cannot read
)

// networks returns this machine's address on each local network.
func networks() []address.Own {
	return slices.DeleteFunc(address.AllOwn(), func(own address.Own) bool {
		flags := own.Interface.Flags
		return !own.Prefix.Addr().Is4() || flags&net.FlagMulticast == 0 || flags&net.FlagLoopback != 0
	})
}
