package signaling

import (
	"net/http"
	"net/netip"
	"net/url"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/framelock-go/framelock/p2p/internal/address"
	"github.com/framelock-go/framelock/p2p/internal/protocol"
)

// gate counts connections, in all and for each address.
type gate struct {
	limits Limits

	mu      sync.Mutex
	open    int
	callers map[netip.Prefix]*caller
	tidied  time.Time
}

type caller struct {
	open   int
	budget *rate.Limiter
}

// enter counts a connection, or refuses it. Each success needs one leave.
func (g *gate) enter(addr netip.Addr, now time.Time) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.open >= g.limits.Connections {
		return protocol.Refuse(protocol.OverLimit, "the server has %d connections, which is its limit; try again later", g.open)
	}
	g.tidy(now)
	c := g.callers[address.Owner(addr)]
	if c == nil {
		c = &caller{budget: rate.NewLimiter(rate.Limit(g.limits.ConnectRate), g.limits.ConnectionsPerAddress)}
		g.callers[address.Owner(addr)] = c
	}
	if c.open >= g.limits.ConnectionsPerAddress {
		return protocol.Refuse(protocol.OverLimit, "%v has %d connections, which is the server's limit for one address", addr, c.open)
	}
	if !c.budget.AllowN(now, 1) {
		return protocol.Refuse(protocol.OverLimit, "%v is over the server's limit of %d new connections a second", addr, g.limits.ConnectRate)
	}
	g.open++
	c.open++
	return nil
}

func (g *gate) leave(addr netip.Addr) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.open--
	g.callers[address.Owner(addr)].open--
}

// tidy forgets the addresses that are as good as new.
func (g *gate) tidy(now time.Time) {
	if now.Sub(g.tidied) < sweepEvery {
		return
	}
	g.tidied = now
	for owner, c := range g.callers {
		if c.open == 0 && c.budget.TokensAt(now) >= float64(c.budget.Burst()) {
			delete(g.callers, owner)
		}
	}
}

func (g *gate) connections() int {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.open
}

// clientAddr follows X-Forwarded-For from the right for as long as a trusted proxy wrote it. What
// lies further left came from the client.
func clientAddr(r *http.Request, proxies []netip.Prefix) netip.Addr {
	addr := address.Parse(r.RemoteAddr)
	for _, hop := range slices.Backward(headerList(r, "X-Forwarded-For")) {
		next := address.Parse(hop)
		if !next.IsValid() || !slices.ContainsFunc(proxies, func(p netip.Prefix) bool { return p.Contains(addr) }) {
			break
		}
		addr = next
	}
	return addr
}

func headerList(r *http.Request, name string) []string {
	return strings.FieldsFunc(strings.Join(r.Header.Values(name), ","), func(c rune) bool { return c == ',' || c == ' ' })
}

// forwardedFromAfar reports whether a proxy says that the client is on another machine. Any proxy
// is believed here, since the answer can only keep a page out.
func forwardedFromAfar(r *http.Request) bool {
	hops := append(headerList(r, "X-Forwarded-For"), headerList(r, "X-Real-Ip")...)
	return slices.ContainsFunc(hops, func(hop string) bool { return !address.Parse(hop).IsLoopback() })
}

// checkOrigin keeps other sites' pages from spending their visitors' addresses on this server.
func checkOrigin(r *http.Request, patterns []string) error {
	origin := strings.ToLower(r.Header.Get("Origin"))
	if origin == "" {
		return nil // not a browser
	}
	page, err := url.Parse(origin)
	if err != nil {
		page = &url.URL{}
	}
	matches := func(pattern string) bool {
		byHost, _ := path.Match(strings.ToLower(pattern), page.Host)
		whole, _ := path.Match(strings.ToLower(pattern), origin)
		return byHost || whole
	}
	onLoopback := address.IsLoopbackHost((&url.URL{Host: r.Host}).Hostname())
	switch {
	case err == nil && slices.ContainsFunc(patterns, matches):
		return nil
	case onLoopback && forwardedFromAfar(r):
		// The proxy has put its upstream's name in Host, so the site's own name is not known.
		return protocol.Refuse(protocol.Denied,
			"pages from %.100q may not use this server; have its proxy pass the Host header, or add that host to its origins", origin)
	case onLoopback && address.IsLoopbackHost(page.Hostname()):
		return nil
	case page.Host != "" && strings.EqualFold(page.Host, r.Host):
		return nil
	}
	return protocol.Refuse(protocol.Denied, "pages from %.100q may not use this server; add that host to its origins", origin)
}
