//go:build !js

package p2p_test

import (
	"context"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/p2p"
	"github.com/framelock-go/framelock/p2p/internal/nettest"
	"github.com/framelock-go/framelock/p2p/signaling"
)

func TestJoinNamesWhatIsWrongWithItsConfig(t *testing.T) {
	t.Parallel()
	service := nettest.Serve(t, signaling.Config{})
	for want, spoil := range map[string]func(*p2p.Config){
		`the URL "" is not`:             func(c *p2p.Config) { c.URL = "" },
		"such as ws://localhost:7350":   func(c *p2p.Config) { c.URL = strings.TrimPrefix(c.URL, "http://") },
		"set exactly one of":            func(c *p2p.Config) { c.Room = "" },
		"exactly one of Room, Code":     func(c *p2p.Config) { c.Quick = "too" },
		"at most 128 bytes":             func(c *p2p.Config) { c.Room = strings.Repeat("x", 129) },
		"must be UTF-8":                 func(c *p2p.Config) { c.Room = "\xff" },
		"a Size of 0":                   func(c *p2p.Config) { c.Size = 0 },
		"a Size of 257":                 func(c *p2p.Config) { c.Size = 257 },
		"a Capacity of 1":               func(c *p2p.Config) { c.Capacity = 1 },
		"there is no Role 9":            func(c *p2p.Config) { c.Role = 9 },
		"is not a room's code":          func(c *p2p.Config) { c.Room, c.Code = "", "AB0DEF" },
		"call Enter":                    func(c *p2p.Config) { c.Room, c.NewCode = "", true },
		"Quick match is a mesh":         func(c *p2p.Config) { c.Room, c.Quick, c.Star = "", "key", true },
		"the ConnectTimeout is -1s":     func(c *p2p.Config) { c.ConnectTimeout = -time.Second },
		"the limit is 1024":             func(c *p2p.Config) { c.Profile.Data = strings.Repeat("x", 1024) },
		"the limit is 2048":             func(c *p2p.Config) { c.Ticket = strings.Repeat("x", 2049) },
		"not an address such as :7351":  func(c *p2p.Config) { c.ListenUDP = "7351" },
		"set one of them":               func(c *p2p.Config) { c.ListenUDP, c.RelayOnly = "127.0.0.1:0", true },
		"a PublicIP needs the port":     func(c *p2p.Config) { c.PublicIP = netip.MustParseAddr("127.0.0.1") },
		"needs a Game":                  func(c *p2p.Config) { c.Public.Name = "mine" },
		"can make a room Public":        func(c *p2p.Config) { c.Room, c.Code, c.Public.Game = "", "ABCDEF", "duel" },
		"is not a URL such as stun:":    func(c *p2p.Config) { c.ICEServers = []p2p.ICEServer{{URLs: []string{"127.0.0.1"}}} },
		"needs a Username and a Creden": func(c *p2p.Config) { c.ICEServers = []p2p.ICEServer{{URLs: []string{"turn:127.0.0.1"}}} },
	} {
		_, err := p2p.Join(nettest.Context(t), with(p2p.Config{URL: service.URL, Room: "lobby", Size: 2}, spoil))
		require.ErrorContains(t, err, want)
	}
	assert.Zero(t, service.Stats().Entries)
}

func TestJoinSaysThatNoServerIsThere(t *testing.T) {
	t.Parallel()
	mute, err := net.Listen("tcp", "127.0.0.1:0") // it accepts nothing
	require.NoError(t, err)
	defer mute.Close()
	// The near end of a connection is a port that nobody listens on, and that no other test can take.
	held, err := net.Dial("tcp", mute.Addr().String())
	require.NoError(t, err)
	defer held.Close()
	web := httptest.NewServer(http.NotFoundHandler())
	defer web.Close()

	for want, config := range map[string]p2p.Config{
		"is `framelock serve` running there?": {URL: "ws://" + held.LocalAddr().String()},
		"404":                                 {URL: web.URL},
		"no answer in 50ms":                   {URL: "ws://" + mute.Addr().String(), ConnectTimeout: 50 * time.Millisecond},
	} {
		config.Room, config.Size = "lobby", 2
		err := nettest.Refused(t, config)
		require.ErrorIs(t, err, p2p.ErrNoServer)
		require.ErrorContains(t, err, want)
	}
}

func TestJoinIsRefusedByARoomThatIsFullOrOfAnotherSize(t *testing.T) {
	nettest.Each(t, func(t *testing.T, b nettest.Backend) {
		config := p2p.Config{URL: b.Serve(t, signaling.Config{}).URL, Room: "taken", Size: 2}
		rooms := nettest.Fill(t, config)
		_, err := p2p.Join(nettest.Context(t), config)
		require.ErrorIs(t, err, p2p.ErrFull)
		require.ErrorContains(t, err, `room "taken" is full`)
		_, err = p2p.Join(nettest.Context(t), with(config, func(c *p2p.Config) { c.Size = 3 }))
		require.ErrorIs(t, err, p2p.ErrMismatch)
		require.ErrorContains(t, err, "has a Size of 2, not 3")
		nettest.Deliver(t, rooms[0], rooms[1], "undisturbed")
	})
}

func TestACancelledJoinSaysHowFarItGotAndLeaves(t *testing.T) {
	t.Parallel()
	service := nettest.Serve(t, signaling.Config{})
	config := p2p.Config{URL: service.URL, Room: "lonely", Size: 3}
	other := nettest.Enter(t, config)
	ctx, cancel := context.WithCancel(t.Context())
	failed := make(chan error)
	go func() {
		_, err := p2p.Join(ctx, config)
		failed <- err
	}()
	watch(t, other, "the two are linked", func() bool { return member(other, 1).Connected })
	cancel()
	err := <-failed
	require.ErrorIs(t, err, context.Canceled)
	require.ErrorContains(t, err, "2 of 3 peers have arrived")
	watch(t, other, "it has left", func() bool { return len(other.Members()) == 1 })

	_, err = p2p.Join(ctx, config)
	assert.ErrorIs(t, err, context.Canceled)
}

func TestARoomOutlivesTheContextOfItsJoin(t *testing.T) {
	t.Parallel()
	config := p2p.Config{URL: nettest.Serve(t, signaling.Config{}).URL, Room: "lasting", Size: 2}
	first := nettest.Enter(t, config)
	ctx, cancel := context.WithCancel(nettest.Context(t))
	second, err := p2p.Join(ctx, config)
	cancel()
	require.NoError(t, err)
	defer second.Close()
	assert.Equal(t, []match.Peer{0, 1}, ready(t, first, second).Players)
}

func TestRelayOnlyNeedsARelay(t *testing.T) {
	t.Parallel()
	err := nettest.Refused(t, p2p.Config{URL: nettest.Serve(t, signaling.Config{}).URL, Room: "shy", Size: 2, RelayOnly: true})
	require.ErrorIs(t, err, p2p.ErrNoPath)
	assert.ErrorContains(t, err, "no relay is configured")
}
