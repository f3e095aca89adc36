//go:build slow && linux

package lab

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/framelock-go/framelock/internal/testkit/need"
	"github.com/framelock-go/framelock/p2p/internal/nettest"
	"github.com/framelock-go/framelock/p2p/internal/protocol"
)

// noticeFailure is how long Sentinel and Cluster wait for a master, in milliseconds.
const noticeFailure = "3000"

// redis runs a redis-server on a port of the host's loopback, with more lines of configuration.
func (h *host) redis(port int, config string, args ...string) *process {
	dir := h.tb.TempDir()
	file := filepath.Join(dir, "redis.conf")
	config = fmt.Sprintf("bind 127.0.0.1\nport %d\ndir %q\nloglevel warning\n%s\n", port, dir, config)
	require.NoError(h.tb, os.WriteFile(file, []byte(config), 0o600))
	p := h.run("redis-server", append([]string{file}, args...)...)
	h.awaitPort(fmt.Sprint("127.0.0.1:", port))
	return p
}

// ask returns what redis-cli prints, errors too.
func (h *host) ask(port int, command string) string {
	var output strings.Builder
	cmd := exec.Command(need.Program(h.tb, "redis-cli"), append([]string{"-p", strconv.Itoa(port)}, strings.Fields(command)...)...)
	cmd.Stdout, cmd.Stderr = &output, &output
	require.NoError(h.tb, h.do(cmd.Start))
	_ = cmd.Wait() // the output says why
	return output.String()
}

func (h *host) awaitAnswer(port int, command, want string) {
	nettest.Until(h.tb, fmt.Sprintf("%d answers %q with %q", port, command, want), func() bool {
		time.Sleep(50 * time.Millisecond) // each look starts a process
		return strings.Contains(h.ask(port, command), want)
	})
}

const replicating = "save \"\"\nrepl-diskless-sync-delay 0\nrepl-ping-replica-period 1\n"

// sentinels runs a master with a replica, and three Sentinels.
func (h *host) sentinels() (url string, master *process) {
	master = h.redis(6379, replicating)
	h.redis(6380, replicating+"replicaof 127.0.0.1 6379")
	h.awaitAnswer(6380, "info replication", "master_link_status:up")
	ports := []int{26379, 26380, 26381}
	for _, port := range ports {
		h.redis(port, "sentinel monitor rooms 127.0.0.1 6379 2\nsentinel failover-timeout rooms 5000\nsentinel down-after-milliseconds rooms "+noticeFailure, "--sentinel")
	}
	for _, port := range ports {
		h.awaitAnswer(port, "info sentinel", "slaves=1,sentinels=3")
	}
	return "redis+sentinel://127.0.0.1:26379?addr=127.0.0.1:26380&addr=127.0.0.1:26381&master_name=rooms", master
}

// shards runs a Redis Cluster of three masters, each with a replica.
func (h *host) shards() (url string, masters []*process) {
	create := "--cluster create --cluster-replicas 1 --cluster-yes"
	var nodes []*process
	for port := 7000; port < 7006; port++ {
		nodes = append(nodes, h.redis(port, replicating+"cluster-enabled yes\ncluster-node-timeout "+noticeFailure))
		create += fmt.Sprint(" 127.0.0.1:", port)
	}
	require.Contains(h.tb, h.ask(7000, create), "All 16384 slots covered")
	for port := 7000; port < 7006; port++ {
		h.awaitAnswer(port, "cluster info", "cluster_state:ok")
	}
	for port := 7003; port < 7006; port++ {
		h.awaitAnswer(port, "info replication", "master_link_status:up")
	}
	return "redis+cluster://127.0.0.1:7000?addr=127.0.0.1:7001", nodes[:3]
}

// failovers each start a Redis, and return its URL and what makes it change its master.
var failovers = map[string]func(*host) (url string, fail func()){
	"Sentinel's master is killed": func(h *host) (string, func()) {
		url, master := h.sentinels()
		return url, master.kill
	},
	"Sentinel is told to change masters": func(h *host) (string, func()) {
		url, _ := h.sentinels()
		return url, func() {
			h.awaitAnswer(26379, "sentinel failover rooms", "OK")
			h.awaitAnswer(26379, "sentinel get-master-addr-by-name rooms", "6380")
		}
	},
	"a Cluster's master is killed": func(h *host) (string, func()) {
		url, masters := h.shards()
		return url, masters[0].kill
	},
}

// awaitNewRooms returns once a new room carries a signal from each instance to the other. It tries
// several rooms, since each lies on one shard.
func (c *cluster) awaitNewRooms() {
	for range 8 {
		nettest.Until(c.tb, "a new room works", func() bool {
			time.Sleep(10 * time.Millisecond) // or the tries would go past the server's connect rate
			return c.tryNewRoom() == nil
		})
	}
}

func (c *cluster) tryNewRoom() error {
	ctx, cancel := context.WithTimeout(c.tb.Context(), 2*time.Second) // a signal may be lost while the master changes
	defer cancel()
	hello := protocol.Hello{Room: rand.Text(), Size: 2}
	var pair [2]*nettest.Client
	for i, instance := range c.instances {
		client, err := nettest.Dial(ctx, instance.url, hello, &websocket.DialOptions{HTTPClient: instance.client})
		if err != nil {
			return err
		}
		defer client.CloseNow() //nolint:errcheck // it may have been cut off
		pair[i] = client
	}
	for _, i := range []int{1, 0} {
		if err := pair[i].Signal(ctx, pair[1-i], protocol.Signal{Kind: protocol.Call}); err != nil {
			return err
		}
		if _, err := pair[1-i].NextSignal(ctx); err != nil {
			return err
		}
	}
	return nil
}

func TestAFailoverEndsNoMatchAndLosesNobodyWhoWaits(t *testing.T) {
	t.Parallel()
	for name, start := range failovers {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			h := newHost(t)
			url, fail := start(h)
			c := newCluster(h, url)
			direct, relayed := c.meet("direct", false), c.meet("relayed", true)
			waiting := h.play(duel(c.urls[0], "patient"))
			waiting.entered()
			fail()
			c.awaitNewRooms()
			c.settled(5)
			awaited := h.play(duel(c.urls[1], "patient"))
			awaited.advance(10)
			agree(waiting, awaited)
			agree(append(direct, c.watch("direct"))...)
			agree(relayed...)
		})
	}
}

// BenchmarkFailover gives the time from a master's end until new rooms work again.
func BenchmarkFailover(b *testing.B) {
	for name, start := range failovers {
		b.Run(name, func(b *testing.B) {
			var times []time.Duration
			for b.Loop() {
				h := newHost(b)
				url, fail := start(h)
				c := newCluster(h, url)
				c.awaitNewRooms()
				began := time.Now()
				fail()
				c.awaitNewRooms()
				times = append(times, time.Since(began))
			}
			milliseconds(b, "ms-to-new-rooms", times)
			b.ReportMetric(float64(times[len(times)-1].Milliseconds()), "worst-ms")
		})
	}
}

func TestRedisClosingIdleTLSConnectionsCostsNoClient(t *testing.T) {
	t.Parallel()
	const clients = 20
	h := newHost(t)
	c := h.certify()
	h.redis(6379, fmt.Sprintf("save \"\"\ntimeout 1\ntls-port 6390\ntls-auth-clients no\ntls-cert-file %q\ntls-key-file %q", c.cert, c.key))
	s := h.trusting(c).serve("-redis", "rediss://127.0.0.1:6390")
	ctx, options := nettest.Context(t), &websocket.DialOptions{HTTPClient: s.client}
	var waiting []*nettest.Client
	for range 2 { // the first crowd fills the pool, and the second finds it dead
		crowd := make([]*nettest.Client, clients)
		var dialing errgroup.Group
		for i := range crowd {
			dialing.Go(func() (err error) {
				crowd[i], err = nettest.Dial(ctx, s.url, protocol.Hello{NewCode: true, Size: 2}, options)
				return err
			})
		}
		require.NoError(t, dialing.Wait())
		waiting = append(waiting, crowd...)
		h.awaitAnswer(6379, "info clients", "connected_clients:2\r") // the subscription, and this question
	}
	for _, client := range waiting {
		require.NoError(t, client.Say(ctx, protocol.Message{Ping: true}))
		_, err := client.Await(ctx, func(m protocol.Message) bool { return m.Pong != nil })
		require.NoError(t, err)
	}
	assert.False(t, s.troubled.Load())
}
