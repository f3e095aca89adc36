//go:build slow && linux

package lab

import (
	"io"
	"log"
	"net/http/httptest"
	"net/http/httputil"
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
	redis     *nettest.Redis
	instances [2]*server
	urls      [2]string // each leads to one instance, and to the other once that is dead, as a load balancer does
}

func newCluster(t *testing.T) *cluster {
	c := &cluster{host: onLoopback(t), redis: nettest.StartRedis(t)}
	for i := range c.instances {
		// The two relays share an address here, so each must be let reach the other's ports.
		c.instances[i] = c.serve("-redis", c.redis.URL, "-relay-allow", "127.0.0.1")
	}
	for i := range c.urls {
		front := httptest.NewServer(&httputil.ReverseProxy{ErrorLog: log.New(io.Discard, "", 0), Rewrite: func(r *httputil.ProxyRequest) {
			instance := c.instances[i]
			if instance.killed.Load() {
				instance = c.instances[1-i]
			}
			r.SetURL(&url.URL{Scheme: "http", Host: strings.TrimPrefix(instance.url, "ws://")})
		}})
		t.Cleanup(front.Close)
		c.urls[i] = front.URL
	}
	return c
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
	c := newCluster(t)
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
	c := newCluster(t)
	direct, relayed := c.meet("direct", false), c.meet("relayed", true)
	c.redis.Kill()
	for _, instance := range c.instances {
		nettest.Until(t, "the instance reports the loss", func() bool { return instance.get("/healthz") == "cannot reach Redis\n" })
	}
	direct[0].advance(60)
	c.redis.Start()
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
	refused := h.play(duel(s.url, "secure")).await("gives up", func(r trial.Report) bool { return r.Error != "" })
	assert.Contains(t, refused.Error, "certificate signed by unknown authority")

	nettest.Certify(t, cert, key)
	t.Setenv("SSL_CERT_FILE", cert)
	a, b := h.play(duel(s.url, "secure")), h.play(duel(s.url, "secure"))
	a.advance(10)
	agree(a, b)
}
