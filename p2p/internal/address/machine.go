package address

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"net"
	"net/netip"
	"os"
)

// Own is an address of this machine.
type Own struct {
	Interface net.Interface
	Prefix    netip.Prefix // the address, and the length of its network's prefix
}

// AllOwn returns the addresses of the interfaces that are up, or none if the system will not say.
func AllOwn() (all []Own) {
	interfaces, _ := net.Interfaces()
	for _, i := range interfaces {
		addrs, _ := i.Addrs()
		for _, addr := range addrs {
			prefix, err := netip.ParsePrefix(addr.String())
			if err == nil && i.Flags&net.FlagUp != 0 {
				all = append(all, Own{i, prefix})
			}
		}
	}
	return all
}

// Machine returns a hash that is equal for two processes which share a loopback interface, and
// differs between machines and between containers.
func Machine() string {
	hash := sha256.New()
	name, _ := os.Hostname() // the addresses will do without it
	fmt.Fprintln(hash, name)
	for _, own := range AllOwn() {
		fmt.Fprintln(hash, own.Interface.HardwareAddr, own.Prefix)
	}
	return base64.RawURLEncoding.EncodeToString(hash.Sum(nil)[:9])
}
