package lan

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/hashicorp/mdns"

	"github.com/framelock-go/framelock/p2p"
	"github.com/framelock-go/framelock/p2p/internal/address"
)

const (
	queries    = 2 // WiFi loses multicast packets, and does not repeat them
	answerTime = 500 * time.Millisecond
	hostTime   = 2 * time.Second // for a host that has answered to give its room
	maxAnswers = 256             // to one query
)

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

// query takes only addresses on the network where it asked. A host answers with those on its
// other networks too, which from here lead nowhere or to a stranger.
func query(ctx context.Context, own address.Own) (hosts []netip.AddrPort, err error) {
	for range queries {
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		answers := make(chan *mdns.ServiceEntry, maxAnswers)
		err := mdns.QueryContext(ctx, &mdns.QueryParam{
			Service: service, Timeout: answerTime, Interface: &own.Interface, Entries: answers, DisableIPv6: true, Logger: silent,
		})
		if err != nil {
			return nil, fmt.Errorf("%s: %w", own.Interface.Name, err)
		}
		close(answers) // only now may they be read: mdns goes on filling in an entry that it has sent
		for answer := range answers {
			addr := address.Parse(answer.AddrV4.String())
			if strings.HasSuffix(answer.Name, "."+service+".local.") && own.Prefix.Contains(addr) {
				hosts = append(hosts, netip.AddrPortFrom(addr, uint16(answer.Port)))
			}
		}
	}
	return hosts, nil
}
