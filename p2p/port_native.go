//go:build !js

package p2p

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"sync"
	"syscall"
	"time"

	"github.com/pion/ice/v4"
	"github.com/pion/stun/v4"

	"github.com/framelock-go/framelock/p2p/internal/address"
	"github.com/framelock-go/framelock/p2p/internal/udp"
)

const (
	portBuffer  = 4 << 20 // bytes: the inputs of 256 peers while this process is held up
	stunTimeout = 5 * time.Second
)

// udpPort is Config.ListenUDP: one port that all links share. It has a socket for each of the
// machine's addresses, so that an answer leaves from the address that was asked.
type udpPort struct {
	muxes    []*ice.UniversalUDPMuxDefault
	number   uint16
	publicIP netip.Addr
}

// openPort returns nil for a config that names none.
func openPort(config Config) (*udpPort, error) {
	if config.ListenUDP == "" {
		return nil, nil
	}
	local, err := net.ResolveUDPAddr("udp", config.ListenUDP)
	if err != nil {
		return nil, fmt.Errorf("ListenUDP is %q, and not an address such as :7351: %w", config.ListenUDP, err)
	}
	p := &udpPort{number: uint16(local.Port), publicIP: config.PublicIP.Unmap()}
	if local.IP == nil || local.IP.IsUnspecified() {
		err = p.listenEverywhere()
	} else {
		err = p.listen(local.AddrPort().Addr().Unmap())
	}
	if err != nil {
		p.close()
		return nil, fmt.Errorf("opening ListenUDP (each room needs a port of its own): %w", err)
	}
	return p, nil
}

func (p *udpPort) listenEverywhere() error {
	var addrs []netip.Addr
	for _, own := range address.AllOwn() {
		addrs = append(addrs, own.Prefix.Addr())
	}
	slices.SortFunc(addrs, netip.Addr.Compare)
	for _, addr := range slices.Compact(addrs) {
		if addr.Is6() && addr.IsLinkLocalUnicast() {
			continue // ICE does not use it
		}
		err := p.listen(addr)
		if err != nil && !errors.Is(err, syscall.EADDRNOTAVAIL) { // a new IPv6 address is listed before it can be used
			return err
		}
	}
	if p.muxes == nil {
		return errors.New("this machine has no address")
	}
	return nil
}

func (p *udpPort) listen(addr netip.Addr) error {
	conn, err := net.ListenUDP("udp", net.UDPAddrFromAddrPort(netip.AddrPortFrom(addr, p.number)))
	if err != nil {
		return err
	}
	p.number = uint16(conn.LocalAddr().(*net.UDPAddr).Port)
	_ = conn.SetReadBuffer(portBuffer) // the system's default works too
	p.muxes = append(p.muxes, ice.NewUniversalUDPMuxDefault(ice.UniversalUDPMuxParams{
		UDPConn: udp.Steady{PacketConn: conn},
		Logger:  silentLogs.NewLogger("mux"),
	}))
	return nil
}

func (p *udpPort) close() {
	if p == nil {
		return
	}
	for _, mux := range p.muxes {
		_ = mux.Close()
	}
}

// usable returns the sockets on those interfaces, or all of them if it has none there.
func (p *udpPort) usable(on interfaces) []*ice.UniversalUDPMuxDefault {
	muxes := slices.DeleteFunc(slices.Clone(p.muxes), func(mux *ice.UniversalUDPMuxDefault) bool {
		loopback := address.Parse(mux.LocalAddr().String()).IsLoopback()
		return (on == loopbackOnly && !loopback) || (on == allButLoopback && loopback)
	})
	if len(muxes) == 0 {
		return p.muxes
	}
	return muxes
}

// mux returns the port as one connection sees it.
func (p *udpPort) mux(on interfaces) ice.UDPMux {
	var muxes []ice.UDPMux
	for _, mux := range p.usable(on) {
		muxes = append(muxes, mux)
	}
	return ice.NewMultiUDPMuxDefault(muxes...)
}

// findOutside reports the port's candidates as seen from beyond a NAT, and returns when it has no
// more. pion would ask STUN from a new socket, which has another port.
func (p *udpPort) findOutside(ctx context.Context, config connectionConfig, found func(candidate string)) {
	var reported sync.Map
	for _, mux := range p.muxes {
		reported.Store(mux.LocalAddr().String(), true) // as a host candidate
	}
	report := func(ip netip.Addr, port uint16) {
		if _, known := reported.LoadOrStore(netip.AddrPortFrom(ip, port).String(), true); known {
			return
		}
		candidate, err := ice.NewCandidateServerReflexive(&ice.CandidateServerReflexiveConfig{
			Network: "udp", Address: ip.String(), Port: int(port), Component: ice.ComponentRTP, RelAddr: "0.0.0.0", RelPort: 9,
		})
		if err == nil {
			found("candidate:" + candidate.Marshal())
		}
	}
	if p.publicIP.IsValid() {
		report(p.publicIP, p.number)
	}
	var asking sync.WaitGroup
	for _, server := range parseURLs(config.servers) {
		for _, mux := range p.usable(config.interfaces) {
			asking.Go(func() {
				if outside, ok := askSTUN(ctx, mux, server); ok {
					report(outside.Addr(), p.number) // forwarded under its own number, whatever the NAT made of it on the way out
					report(outside.Addr(), outside.Port())
				}
			})
		}
	}
	asking.Wait()
}

func askSTUN(ctx context.Context, from *ice.UniversalUDPMuxDefault, server *stun.URI) (netip.AddrPort, bool) {
	plain := server.Scheme == stun.SchemeTypeSTUN || server.Scheme == stun.SchemeTypeTURN
	if !plain || server.Proto != stun.ProtoTypeUDP {
		return netip.AddrPort{}, false
	}
	family := "ip4"
	if address.Parse(from.LocalAddr().String()).Is6() {
		family = "ip6"
	}
	ips, err := net.DefaultResolver.LookupIP(ctx, family, server.Host)
	if err != nil {
		return netip.AddrPort{}, false
	}
	mapped, err := from.GetXORMappedAddrContext(ctx, &net.UDPAddr{IP: ips[0], Port: server.Port}, stunTimeout)
	if err != nil {
		return netip.AddrPort{}, false
	}
	return netip.AddrPortFrom(address.Parse(mapped.IP.String()), uint16(mapped.Port)), true
}
