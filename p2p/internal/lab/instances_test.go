//go:build slow && linux

package lab

import (
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/netip"
	"net/url"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/p2p"
	"github.com/framelock-go/framelock/p2p/internal/nettest"
	"github.com/framelock-go/framelock/p2p/internal/trial"
)

// cluster is two instances of `framelock serve` on one Redis.
type cluster struct {
	*host
	instances [2]*server
	urls      [2]string // each leads to one instance, and to the other once that is dead, as a load balancer does
}

func newCluster(h *host, redisURL string) *cluster {
	c := &cluster{host: h}
	for i := range c.instances {
		// The two relays share an address here, so each must be let reach the other's ports.
		c.instances[i] = c.serve("-redis", redisURL, "-relay-allow", "127.0.0.1")
	}
	for i := range c.urls {
		c.urls[i] = h.web(h.addr, h.forwarder(func() string {
			if c.instances[i].killed.Load() {
				return c.instances[1-i].url
			}
			return c.instances[i].url
		}))
	}
	return c
}

// forwarder passes requests to whichever server upstream names, dialling from this host.
func (h *host) forwarder(upstream func() string) http.Handler {
	return &httputil.ReverseProxy{
		ErrorLog:  log.New(io.Discard, "", 0),
		Transport: &http.Transport{DialContext: h.dial, DisableKeepAlives: true},
		Rewrite: func(r *httputil.ProxyRequest) {
			r.SetURL(&url.URL{Scheme: "http", Host: strings.TrimPrefix(upstream(), "ws://")})
		},
	}
}

// web serves on one of the host's addresses, and returns the URL.
func (h *host) web(addr netip.Addr, handler http.Handler) string {
	server := &httptest.Server{Config: &http.Server{Handler: handler}, Listener: h.listen(netip.AddrPortFrom(addr, 0).String())}
	server.Start()
	h.tb.Cleanup(server.Close)
	return server.URL
}

// meet starts a match with one peer at each URL.
func (c *cluster) meet(room string, relayOnly bool) (peers []*peer) {
	for _, url := range c.urls {
		job := duel(url, room)
		job.Config.RelayOnly = relayOnly
		peers = append(peers, c.play(job))
	}
	peers[0].advance(30)
	return peers
}

// settled returns once so many clients are connected, and the living instances are healthy.
func (c *cluster) settled(clients float64) {
	nettest.Until(c.tb, "the clients are back", func() bool {
		sum := 0.0
		for _, instance := range c.instances {
			if !instance.killed.Load() {
				if instance.get("/healthz") != "ok\n" {
					return false
				}
				sum += instance.metrics()["framelock_connections"]
			}
		}
		return sum == clients
	})
}

// watch has a late watcher come to a match, which shows that its room is whole again.
func (c *cluster) watch(room string) *peer {
	job := duel(c.urls[0], room)
	job.Config.Role = p2p.Watcher
	watcher := c.play(job)
	watcher.await("sees the match", func(r trial.Report) bool { return r.Frame > 0 })
	return watcher
}

func TestKillingAnInstanceEndsNoMatch(t *testing.T) {
	t.Parallel()
	c := newCluster(onLoopback(t), nettest.StartRedis(t).URL)
	direct, relayed := c.meet("direct", false), c.meet("relayed", true)
	for _, instance := range c.instances {
		require.InDelta(t, 2, instance.metrics()["framelock_connections"], 0, "each match spans both instances")
	}
	c.instances[0].kill()
	relayed[0].advance(90)
	c.settled(4)
	agree(append(direct, c.watch("direct"))...)
	agree(relayed...)
	agree(c.meet("afterwards", false)...)
}

func TestRestartingRedisEndsNoMatch(t *testing.T) {
	t.Parallel()
	redis := nettest.StartRedis(t)
	c := newCluster(onLoopback(t), redis.URL)
	direct, relayed := c.meet("direct", false), c.meet("relayed", true)
	redis.Kill()
	for _, instance := range c.instances {
		nettest.Until(t, "the instance reports the loss", func() bool { return instance.get("/healthz") == "cannot reach Redis\n" })
	}
	direct[0].advance(60)
	redis.Start()
	c.settled(4)
	agree(append(direct, c.watch("direct"))...)
	agree(relayed...)
	agree(c.meet("afterwards", false)...)
}

func TestSIGTERMStopsTheServerCleanlyAndTheMatchGoesOn(t *testing.T) {
	t.Parallel()
	h := newInternet(t, nearby).public() // on loopback, another program could take the port that they redial
	s := h.serve()
	a, b := h.play(duel(s.url, "orphan")), h.play(duel(s.url, "orphan"))
	a.advance(10)
	require.NoError(t, s.Process.Signal(syscall.SIGTERM))
	require.NoError(t, s.exited())
	a.advance(60)
	agree(a, b)
}

func TestPeersMeetOverTLSAndARenewedCertificateNeedsNoRestart(t *testing.T) {
	cert, key := filepath.Join(t.TempDir(), "cert"), filepath.Join(t.TempDir(), "key")
	nettest.Certify(t, cert, key)
	h := onLoopback(t)
	s := h.serve("-tls-cert", cert, "-tls-key", key)
	assert.Contains(t, h.play(duel(s.url, "secure")).failure(), "certificate signed by unknown authority")

	nettest.Certify(t, cert, key)
	t.Setenv("SSL_CERT_FILE", cert)
	a, b := h.play(duel(s.url, "secure")), h.play(duel(s.url, "secure"))
	a.advance(10)
	agree(a, b)
}
