package lan

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/miekg/dns"
	"golang.org/x/net/ipv4"

	"github.com/framelock-go/framelock/p2p"
	"github.com/framelock-go/framelock/p2p/internal/address"
)

const (
	queries    = 3 // WiFi loses multicast packets, and does not repeat them
	answerTime = 333 * time.Millisecond
	hostTime   = 2 * time.Second // for a host that has answered to give its room
	maxHosts   = 256             // on one network
)

var mdnsGroup = netip.MustParseAddrPort("224.0.0.251:5353")

// List returns the rooms that [Host] has made for a game on this machine's networks, in order of
// name. It takes about a second, so call it from a goroutine, and again to refresh the list.
func List(ctx context.Context, game string) ([]p2p.PublicRoom, error) {
	if game == "" {
		return nil, errors.New("lan: List needs the game, as in the host's Public.Game")
	}
	hosts, err := findHosts(ctx)
	if err != nil {
		return nil, err
	}
	asking, cancel := context.WithTimeout(ctx, hostTime)
	defer cancel()
	pages := make([]p2p.Page, len(hosts))
	var each sync.WaitGroup
	for i, host := range hosts {
		each.Go(func() {
			pages[i], _ = p2p.List(asking, p2p.Query{URL: "ws://" + host.String(), Game: game}) // one that fails has no room to enter
		})
	}
	each.Wait()
	if ctx.Err() != nil {
		return nil, fmt.Errorf("lan: %w", ctx.Err())
	}
	var rooms []p2p.PublicRoom
	for _, page := range pages {
		rooms = append(rooms, page.Rooms...)
	}
	order := func(a, b p2p.PublicRoom) int { return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Code, b.Code)) }
	slices.SortStableFunc(rooms, order)
	sameRoom := func(a, b p2p.PublicRoom) bool { return order(a, b) == 0 } // on two networks
	return slices.CompactFunc(rooms, sameRoom), nil
}

// findHosts asks on every network at once, and fails only if it could ask on none.
func findHosts(ctx context.Context) ([]netip.AddrPort, error) {
	nearby := networks()
	if len(nearby) == 0 {
		return nil, errNoNetwork
	}
	found, errs := make([][]netip.AddrPort, len(nearby)), make([]error, len(nearby))
	var each sync.WaitGroup
	for i, own := range nearby {
		each.Go(func() { found[i], errs[i] = query(ctx, own) })
	}
	each.Wait()
	if !slices.Contains(errs, nil) {
		return nil, fmt.Errorf("lan: looking for rooms: %w", errors.Join(errs...))
	}
	hosts := slices.Concat(found...)
	slices.SortFunc(hosts, netip.AddrPort.Compare)
	return slices.Compact(hosts), nil
}

// query makes one-shot mDNS queries (RFC 6762, section 5.1) on one network. Package mdns's own
// client cannot start on a network that has no gateway, such as a switch at a LAN party.
func query(ctx context.Context, own address.Own) (hosts []netip.AddrPort, err error) {
	conn, err := net.ListenUDP("udp4", &net.UDPAddr{IP: own.Prefix.Addr().AsSlice()})
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	if err := ipv4.NewPacketConn(conn).SetMulticastInterface(&own.Interface); err != nil {
		return nil, fmt.Errorf("%s: %w", own.Interface.Name, err)
	}
	question, err := new(dns.Msg).SetQuestion(serviceName, dns.TypePTR).Pack()
	if err != nil {
		return nil, err
	}
	buf := make([]byte, dns.MaxMsgSize)
	for range queries {
		if _, err := conn.WriteToUDPAddrPort(question, mdnsGroup); err != nil {
			return nil, cmp.Or(ctx.Err(), err)
		}
		_ = conn.SetReadDeadline(time.Now().Add(answerTime)) // it fails only once conn is closed, as the read then does
		for len(hosts) < maxHosts {
			n, from, err := conn.ReadFromUDPAddrPort(buf)
			if err != nil {
				break
			}
			// The host is where the answer came from, so no answer can send this peer to a stranger.
			host := netip.AddrPortFrom(from.Addr(), announcedPort(buf[:n]))
			if host.Port() != 0 && own.Prefix.Contains(host.Addr()) && !slices.Contains(hosts, host) {
				hosts = append(hosts, host)
			}
		}
	}
	return hosts, nil
}

// announcedPort returns the port of a host's server, or 0 for a packet that is no such answer.
func announcedPort(packet []byte) uint16 {
	var answer dns.Msg
	if answer.Unpack(packet) != nil {
		return 0
	}
	for _, record := range append(answer.Answer, answer.Extra...) {
		if server, ok := record.(*dns.SRV); ok && strings.HasSuffix(server.Hdr.Name, "."+serviceName) {
			return server.Port
		}
	}
	return 0
}
