//go:build slow && linux

package lab

import (
	"context"
	"errors"
	"net/http"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coder/websocket"
	"golang.org/x/sync/errgroup"

	"github.com/framelock-go/framelock/p2p/internal/nettest"
	"github.com/framelock-go/framelock/p2p/internal/protocol"
	"github.com/framelock-go/framelock/p2p/signaling"
)

const crowd = 5000

// All of the load comes from one address.
var openGate = []string{"-max-connections-per-address", "100000", "-max-connect-rate", "100000"}

// gather connects the crowd, each waiting in a room of its own, which costs the most. It returns
// the function that hangs them all up without a goodbye.
func gather(t *testing.T, url string, client *http.Client) (disperse func()) {
	ctx, clients := nettest.Context(t), make([]*nettest.Client, crowd)
	var dialing errgroup.Group
	dialing.SetLimit(16)
	for i := range clients {
		dialing.Go(func() (err error) {
			clients[i], err = nettest.Dial(ctx, url, protocol.Hello{Room: strconv.Itoa(i), Size: 2}, &websocket.DialOptions{HTTPClient: client})
			return err
		})
	}
	require.NoError(t, dialing.Wait())
	return func() {
		for _, c := range clients {
			_ = c.CloseNow()
		}
	}
}

func TestAWaitingClientCostsUnder64KiB(t *testing.T) {
	for _, setup := range []string{"in memory", "with TLS and Redis"} {
		t.Run(setup, func(t *testing.T) {
			flags, client := openGate, http.DefaultClient
			if setup != "in memory" {
				cert, key := filepath.Join(t.TempDir(), "cert"), filepath.Join(t.TempDir(), "key")
				client = nettest.Certify(t, cert, key)
				flags = append(flags, "-tls-cert", cert, "-tls-key", key, "-redis", nettest.StartRedis(t).URL)
			}
			s := onLoopback(t).serve(flags...)
			if setup != "in memory" {
				s.client = client
			}
			before := s.metrics()
			disperse := gather(t, s.url, client)
			full := s.metrics()
			require.InDelta(t, crowd, full["framelock_connections"], 0)
			require.InDelta(t, crowd, full["framelock_rooms"], 0)
			each := (full["process_resident_memory_bytes"] - before["process_resident_memory_bytes"]) / crowd
			t.Logf("%.1f KiB of resident memory for each of %d clients", each/1024, crowd)
			assert.Less(t, each, 64.0*1024)

			disperse()
			defer func() { assert.False(t, s.troubled.Load(), "the server took the crowd for a failure") }()
			nettest.Until(t, "the rooms, the goroutines and the sockets are gone", func() bool {
				const pool = 10 // Redis connections for each core
				after, slack := s.metrics(), float64(5+pool*runtime.NumCPU())
				return after["go_goroutines"] > 0 && after["framelock_connections"]+after["framelock_rooms"] == 0 &&
					after["go_goroutines"] < before["go_goroutines"]+5 && after["process_open_fds"] < before["process_open_fds"]+slack
			})
		})
	}
}

// The server runs in this process here, so that the test can have its garbage collected. The first
// crowd leaves the runtime's own tables, of goroutines and descriptors, at their working size.
func TestACrowdThatLeavesIsFreed(t *testing.T) {
	service := nettest.Serve(t, signaling.Config{Limits: signaling.Limits{ConnectionsPerAddress: 100_000}})
	heap := func() int64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.GC() // the first only moves pools aside
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	visit := func() (full int64) {
		defer nettest.Until(t, "all have left", func() bool { return service.Stats().Connections == 0 })
		defer gather(t, service.URL, nil)()
		return heap()
	}
	cold := heap()
	visit()
	before := heap()
	full := visit()
	after := heap()
	t.Logf("heap: %d KiB at first, %d after one crowd, %d with a second, %d after it", cold>>10, before>>10, full>>10, after>>10)
	assert.Less(t, after-before, int64(crowd*100))
}

// BenchmarkRooms takes rooms of two through all that the server sees of a real one: both enter,
// trade an offer, an answer and their candidates, say that they are linked, and leave.
func BenchmarkRooms(b *testing.B) {
	for _, store := range []string{"memory", "redis"} {
		b.Run(store, func(b *testing.B) {
			flags := openGate
			if store == "redis" {
				flags = append(flags, "-redis", nettest.StartRedis(b).URL)
			}
			s := onLoopback(b).serve(flags...)
			before := s.metrics()["process_cpu_seconds_total"]
			var rooms errgroup.Group
			rooms.SetLimit(16)
			b.ResetTimer()
			for i := range b.N {
				rooms.Go(func() error { return passThrough(b.Context(), s.url, strconv.Itoa(i)) })
			}
			require.NoError(b, rooms.Wait())
			b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "rooms/s")
			b.ReportMetric(1000*(s.metrics()["process_cpu_seconds_total"]-before)/float64(b.N), "server-cpu-ms/room")
		})
	}
}

func passThrough(ctx context.Context, url, room string) error {
	var pair [2]*nettest.Client
	for i := range pair {
		c, err := nettest.Dial(ctx, url, protocol.Hello{Room: room, Size: 2}, nil)
		if err != nil {
			return err
		}
		defer c.CloseNow() //nolint:errcheck // the server has hung up by then
		pair[i] = c
	}
	candidate := protocol.Signal{Kind: protocol.Candidates, Candidates: []string{strings.Repeat("c", 120)}}
	for i, kind := range []protocol.SignalKind{protocol.Offer, protocol.Answer} {
		from, to := pair[1-i], pair[i]
		for _, signal := range []protocol.Signal{{Kind: kind, SDP: strings.Repeat("s", 600)}, candidate, candidate, candidate, candidate} {
			if err := from.Signal(ctx, to, signal); err != nil {
				return err
			}
			if _, err := to.NextSignal(ctx); err != nil {
				return err
			}
		}
	}
	for _, c := range pair {
		if err := errors.Join(c.Say(ctx, protocol.Message{State: &protocol.State{Linked: true}}), c.Say(ctx, protocol.Message{Leave: true})); err != nil {
			return err
		}
		if refusal, ok := errors.AsType[*protocol.Refusal](c.Refusal(ctx)); ok {
			return refusal
		}
	}
	return nil
}
