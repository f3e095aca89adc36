package nettest

import (
	"log/slog"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/p2p/signaling"
	"github.com/framelock-go/framelock/p2p/signaling/redisstore"
)

// Backend is where a [Service] keeps its rooms.
type Backend struct {
	Redis     bool
	Instances int // behind one URL, which hands them clients in turn; 0 means 1
}

// Each runs a test against one instance in memory, and against two that share a Redis.
func Each(t *testing.T, test func(*testing.T, Backend)) {
	t.Parallel()
	for name, backend := range map[string]Backend{"memory": {}, "redis": {Redis: true, Instances: 2}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, backend)
		})
	}
}

// Service is one or more signaling servers behind one URL.
type Service struct {
	URL   string
	Redis *Redis // nil in memory

	t       testing.TB
	backend Backend
	config  signaling.Config

	mu      sync.Mutex
	servers []*signaling.Server
	turn    int
}

// Serve runs one server in memory until the test ends.
func Serve(t testing.TB, config signaling.Config) *Service { return Backend{}.Serve(t, config) }

// Serve runs a service until the test ends.
func (b Backend) Serve(t testing.TB, config signaling.Config) *Service {
	s := &Service{t: t, backend: b, config: config}
	s.config.Logger = slog.New(slog.NewTextHandler(t.Output(), nil))
	if b.Redis {
		s.Redis = StartRedis(t)
		store, err := redisstore.Open(s.Redis.URL)
		require.NoError(t, err)
		t.Cleanup(func() { _ = store.Close() })
		s.config.Store = store
	}
	web := httptest.NewServer(http.HandlerFunc(s.route))
	t.Cleanup(func() {
		s.Stop()
		web.Close()
	})
	s.URL = web.URL
	s.Start()
	return s
}

func (s *Service) route(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	servers, turn := s.servers, s.turn
	s.turn++
	s.mu.Unlock()
	if len(servers) == 0 {
		http.Error(w, "no instance is running", http.StatusBadGateway)
		return
	}
	servers[turn%len(servers)].ServeHTTP(w, r)
}

// Start starts new instances after [Service.Stop].
func (s *Service) Start() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for range max(1, s.backend.Instances) {
		server, err := signaling.NewServer(s.config)
		require.NoError(s.t, err)
		s.servers = append(s.servers, server)
	}
}

// Stop closes every instance. The URL then answers as a proxy would, with an error.
func (s *Service) Stop() {
	s.mu.Lock()
	servers := s.servers
	s.servers = nil
	s.mu.Unlock()
	for _, server := range servers {
		require.NoError(s.t, server.Close())
	}
}

// Stats adds up the figures of the running instances.
func (s *Service) Stats() signaling.Stats {
	s.mu.Lock()
	defer s.mu.Unlock()
	sum := signaling.Stats{Healthy: true, Refusals: map[string]int64{}}
	for _, server := range s.servers {
		stats := server.Stats()
		sum.Healthy = sum.Healthy && stats.Healthy
		sum.Connections += stats.Connections
		sum.Rooms += stats.Rooms
		sum.Entries += stats.Entries
		sum.Signals += stats.Signals
		for reason, n := range stats.Refusals {
			sum.Refusals[reason] += n
		}
	}
	return sum
}
