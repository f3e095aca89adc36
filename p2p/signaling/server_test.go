//go:build !js

package signaling_test

import (
	"context"
	"io"
	"net/http"
	"sync/atomic"
	"testing"

	"github.com/coder/websocket"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/framelock-go/framelock/p2p/internal/nettest"
	"github.com/framelock-go/framelock/p2p/internal/protocol"
	"github.com/framelock-go/framelock/p2p/signaling"
	"github.com/framelock-go/framelock/p2p/signaling/redisstore"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// dial enters a room by hand, until the test ends.
func dial(t *testing.T, url string, hello protocol.Hello, options *websocket.DialOptions) (*nettest.Client, error) {
	c, err := nettest.Dial(nettest.Context(t), url, hello, options)
	if err == nil {
		t.Cleanup(func() { _ = c.CloseNow() })
	}
	return c, err
}

func enter(t *testing.T, url, room string) *nettest.Client {
	t.Helper()
	c, err := dial(t, url, protocol.Hello{Room: room, Size: 4}, nil)
	require.NoError(t, err)
	return c
}

func header(name, value string) *websocket.DialOptions {
	return &websocket.DialOptions{HTTPHeader: http.Header{name: {value}}}
}

func refused(t *testing.T, err error, reason protocol.Reason, text string) {
	t.Helper()
	require.ErrorIs(t, err, &protocol.Refusal{Reason: reason})
	require.ErrorContains(t, err, text)
}

func TestTheServerStampsASignalWithItsSender(t *testing.T) {
	nettest.Each(t, func(t *testing.T, b nettest.Backend) {
		url, ctx := b.Serve(t, signaling.Config{}).URL, nettest.Context(t)
		receiver, _, _, sender := enter(t, url, "room"), enter(t, url, "room"), enter(t, url, "room"), enter(t, url, "room")
		require.NoError(t, sender.Signal(ctx, receiver, protocol.Signal{Kind: protocol.Offer, SDP: "hello"}))
		signal, err := receiver.NextSignal(ctx)
		require.NoError(t, err)
		assert.Equal(t, protocol.Signal{Peer: 3, Session: sender.Session, Kind: protocol.Offer, SDP: "hello"}, *signal)
		assert.NotNil(t, receiver.Room.Member(3), "the news of a member comes before its signals")
	})
}

func TestNobodySpeaksIntoAnotherRoom(t *testing.T) {
	nettest.Each(t, func(t *testing.T, b nettest.Backend) {
		url, ctx := b.Serve(t, signaling.Config{}).URL, nettest.Context(t)
		target, namesake := enter(t, url, "theirs"), enter(t, url, "ours")
		neighbour, stranger := enter(t, url, "theirs"), enter(t, url, "ours")
		require.NoError(t, stranger.Signal(ctx, target, protocol.Signal{SDP: "astray"}))
		require.NoError(t, stranger.Signal(ctx, namesake, protocol.Signal{SDP: "proper"}))
		signal, err := namesake.NextSignal(ctx)
		require.NoError(t, err)
		assert.Equal(t, "proper", signal.SDP)

		require.NoError(t, neighbour.Signal(ctx, target, protocol.Signal{SDP: "proper"}))
		signal, err = target.NextSignal(ctx)
		require.NoError(t, err)
		assert.Equal(t, "proper", signal.SDP)
	})
}

func TestResumingWithAnothersNumberNeedsItsKey(t *testing.T) {
	nettest.Each(t, func(t *testing.T, b nettest.Backend) {
		url, ctx := b.Serve(t, signaling.Config{}).URL, nettest.Context(t)
		hello := protocol.Hello{Room: "room", Size: 1}
		owner, err := dial(t, url, hello, nil)
		require.NoError(t, err)
		require.NoError(t, owner.Say(ctx, protocol.Message{State: &protocol.State{Linked: true}}))
		_, err = owner.Await(ctx, func(protocol.Message) bool { return owner.Room.Started })
		require.NoError(t, err)

		// All that a member can know of another: its ID and its session.
		hello.Resume, hello.Key, hello.Session = true, owner.Room.Members[0].ID, owner.Session
		other, err := nettest.Knock(ctx, url, hello, nil)
		require.NoError(t, err)
		require.NoError(t, other.Say(ctx, protocol.Message{Resume: &protocol.Resume{Self: 0, Room: owner.Room}}))
		refused(t, other.Welcomed(ctx), protocol.NoRoom, "no longer holds this peer's place")

		require.NoError(t, owner.Say(ctx, protocol.Message{Ping: true}))
		_, err = owner.Await(ctx, func(m protocol.Message) bool { return m.Pong != nil })
		assert.NoError(t, err)
	})
}

func TestOnlyABrowsersOwnGoingAwayCountsAsAGoodbye(t *testing.T) {
	t.Parallel()
	url, ctx := nettest.Serve(t, signaling.Config{}).URL, nettest.Context(t)
	for name, c := range map[string]struct {
		browser bool
		reason  string
		want    protocol.Presence
	}{
		"a closing tab":           {true, "", protocol.Left},
		"a tab's proxy":           {true, "restarting", protocol.Away},
		"a native client's proxy": {false, "", protocol.Away},
	} {
		leaver, err := dial(t, url, protocol.Hello{Room: name, Size: 2, Traits: protocol.Traits{Browser: c.browser}}, nil)
		require.NoError(t, err)
		stayer, err := dial(t, url, protocol.Hello{Room: name, Size: 2}, nil)
		require.NoError(t, err)
		require.NoError(t, leaver.Say(ctx, protocol.Message{State: &protocol.State{Linked: true}}))
		_ = leaver.Close(websocket.StatusGoingAway, c.reason) // the server need not answer it
		_, err = stayer.Await(ctx, func(protocol.Message) bool { return stayer.Room.Member(0).Presence != protocol.Online })
		require.NoError(t, err)
		assert.Equal(t, c.want, stayer.Room.Member(0).Presence, name)
	}
}

func TestWhatIsNotTheProtocolIsRefusedByName(t *testing.T) {
	nettest.Each(t, func(t *testing.T, b nettest.Backend) {
		service, ctx := b.Serve(t, signaling.Config{}), nettest.Context(t)
		_, err := dial(t, service.URL, protocol.Hello{}, &websocket.DialOptions{Subprotocols: []string{"framelock.2"}})
		refused(t, err, protocol.BadVersion, `"framelock.1" and the client "framelock.2"`)
		_, err = dial(t, service.URL, protocol.Hello{Room: "room", Size: -1}, nil)
		refused(t, err, protocol.BadRequest, "a Size of -1")
		for message, want := range map[string]string{
			`hello`:                              "not the protocol's JSON",
			`{"welcome":{}}`:                     "of no kind that a member may send",
			`{"state":{"profile":{"seats":-1}}}`: "-1 Seats",
		} {
			c := enter(t, service.URL, "room")
			require.NoError(t, c.Write(ctx, websocket.MessageText, []byte(message)))
			refused(t, c.Refusal(ctx), protocol.BadRequest, want)
		}
		assert.EqualValues(t, 4, service.Stats().Refusals["invalid"])
	})
}

func TestAPlainRequestIsToldWhatThisIs(t *testing.T) {
	t.Parallel()
	response, err := http.Get(nettest.Serve(t, signaling.Config{}).URL)
	require.NoError(t, err)
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body)
	assert.Equal(t, http.StatusUpgradeRequired, response.StatusCode)
	assert.Contains(t, string(body), "Give its URL to p2p.Join")
}

func TestNewServerRefusesABadConfig(t *testing.T) {
	_, err := signaling.NewServer(signaling.Config{Limits: signaling.Limits{Rooms: -1}})
	require.ErrorContains(t, err, "a limit is negative")
	_, err = signaling.NewServer(signaling.Config{Origins: []string{"["}})
	require.ErrorContains(t, err, "is not a pattern")
}

// crowded is a store that holds each Get until it is let go.
type crowded struct {
	signaling.Store
	waiting atomic.Int64
	letGo   chan struct{}
}

func (c *crowded) Get(ctx context.Context, key string) ([]byte, error) {
	c.waiting.Add(1)
	<-c.letGo
	return c.Store.Get(ctx, key)
}

func TestACrowdTakesTurnsAtTheStore(t *testing.T) {
	redis, err := redisstore.Open(nettest.StartRedis(t).URL)
	require.NoError(t, err)
	defer redis.Close()
	store, ctx := &crowded{Store: redis, letGo: make(chan struct{})}, nettest.Context(t)
	service := nettest.Serve(t, signaling.Config{Store: store})
	defer service.Stop()
	clients := make([]*nettest.Client, 60)
	for i := range clients {
		clients[i], err = nettest.Knock(ctx, service.URL, protocol.Hello{NewCode: true, Size: 2}, nil)
		require.NoError(t, err)
	}
	nettest.Until(t, "the turns are taken", func() bool { return store.waiting.Load() >= 32 })
	assert.EqualValues(t, 32, store.waiting.Load())
	close(store.letGo)
	for _, c := range clients {
		require.NoError(t, c.Welcomed(ctx))
		require.NoError(t, c.CloseNow())
	}
}
