//go:build !js

package signaling_test

import (
	"context"
	"encoding/base64"
	"fmt"
	"net/http"
	"net/netip"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/golang-jwt/jwt/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/p2p"
	"github.com/framelock-go/framelock/p2p/internal/nettest"
	"github.com/framelock-go/framelock/p2p/internal/protocol"
	"github.com/framelock-go/framelock/p2p/signaling"
)

// limited runs a test against one instance on each store, since the limits are an instance's.
func limited(t *testing.T, config signaling.Config, test func(*testing.T, *nettest.Service)) {
	nettest.Each(t, func(t *testing.T, b nettest.Backend) {
		b.Instances = 1
		test(t, b.Serve(t, config))
	})
}

func TestEachCountHasItsLimitAndALeaverMakesRoom(t *testing.T) {
	t.Parallel()
	for want, limits := range map[string]signaling.Limits{
		"the server has 2 connections": {Connections: 2},
		"127.0.0.1 has 2 connections":  {ConnectionsPerAddress: 2, ConnectRate: 1e9},
		"the server has 2 rooms":       {Rooms: 2},
	} {
		t.Run(want, func(t *testing.T) {
			limited(t, signaling.Config{Limits: limits}, func(t *testing.T, service *nettest.Service) {
				first, _ := enter(t, service.URL, "a"), enter(t, service.URL, "b")
				err := nettest.Refused(t, p2p.Config{URL: service.URL, Room: "c", Size: 2})
				require.ErrorIs(t, err, p2p.ErrLimit)
				require.ErrorContains(t, err, want)
				require.NoError(t, first.CloseNow())
				nettest.Until(t, "it has left", func() bool { return service.Stats().Connections == 1 })
				enter(t, service.URL, "c")
			})
		})
	}
}

func TestARoomTakesOnlySoManyWatchers(t *testing.T) {
	limited(t, signaling.Config{Limits: signaling.Limits{Watchers: 1}}, func(t *testing.T, service *nettest.Service) {
		config := p2p.Config{URL: service.URL, Room: "room", Size: 2, Role: p2p.Watcher}
		nettest.Enter(t, config)
		refused(t, nettest.Refused(t, config), protocol.Full, "has 1 watchers")
	})
}

func TestAMessageMayBeAsLargeAsTheLimitAndNoLarger(t *testing.T) {
	limited(t, signaling.Config{Limits: signaling.Limits{MessageBytes: 100}}, func(t *testing.T, service *nettest.Service) {
		c, ctx := enter(t, service.URL, "room"), nettest.Context(t)
		require.NoError(t, c.Write(ctx, websocket.MessageText, fmt.Appendf(nil, "%-100s", `{"ping":true}`)))
		_, err := c.Await(ctx, func(m protocol.Message) bool { return m.Pong != nil })
		require.NoError(t, err)
		require.NoError(t, c.Write(ctx, websocket.MessageText, fmt.Appendf(nil, "%-101s", `{"ping":true}`)))
		refused(t, c.Refusal(ctx), protocol.OverLimit, "limit of 100 bytes")
	})
}

func TestAClientIsToldWhyHoweverMuchItHasSent(t *testing.T) {
	t.Parallel()
	url, ctx := nettest.Serve(t, signaling.Config{}).URL, nettest.Context(t)
	for i := range 20 {
		c, kind := enter(t, url, strconv.Itoa(i)), []websocket.MessageType{websocket.MessageText, websocket.MessageBinary}[i%2]
		_ = c.Write(ctx, kind, make([]byte, 110<<10)) // what counts is what it then reads
		_ = c.Write(ctx, kind, []byte("and another"))
		refused(t, c.Refusal(ctx), protocol.OverLimit, "limit of 98304 bytes")
	}
}

func TestAClientThatSendsTooFastIsCutOffAlone(t *testing.T) {
	limited(t, signaling.Config{Limits: signaling.Limits{MessageRate: 1}}, func(t *testing.T, service *nettest.Service) {
		ctx, calm := nettest.Context(t), enter(t, service.URL, "room")
		var pinging sync.WaitGroup
		defer pinging.Wait()
		for _, send := range []func(*nettest.Client){
			func(c *nettest.Client) { _ = c.Say(ctx, protocol.Message{Ping: true}) },
			func(c *nettest.Client) { pinging.Go(func() { _ = c.Ping(ctx) }) }, // the WebSocket's own
		} {
			hasty, ended := enter(t, service.URL, "room"), make(chan error, 1)
			go func() { ended <- hasty.Refusal(ctx) }()
			nettest.Until(t, "it is cut off", func() bool {
				send(hasty)
				return len(ended) > 0
			})
			refused(t, <-ended, protocol.OverLimit, "limit of 1 messages a second")
		}
		require.NoError(t, calm.Say(ctx, protocol.Message{Ping: true}))
		_, err := calm.Await(ctx, func(m protocol.Message) bool { return m.Pong != nil })
		assert.NoError(t, err)
	})
}

func TestAnIdleClientIsCutOff(t *testing.T) {
	limited(t, signaling.Config{Limits: signaling.Limits{Idle: 50 * time.Millisecond}}, func(t *testing.T, service *nettest.Service) {
		refused(t, enter(t, service.URL, "room").Refusal(nettest.Context(t)), protocol.OverLimit, "said nothing for 50ms")
		nettest.Until(t, "its room is gone", func() bool { return service.Stats().Rooms == 0 })
	})
}

func TestAClientThatDoesNotReadIsCutOff(t *testing.T) {
	limited(t, signaling.Config{Limits: signaling.Limits{MessageRate: 1e6, Idle: time.Hour}}, func(t *testing.T, service *nettest.Service) {
		ctx, deaf, talker := nettest.Context(t), enter(t, service.URL, "room"), enter(t, service.URL, "room")
		nettest.Until(t, "it is cut off", func() bool {
			require.NoError(t, talker.Signal(ctx, deaf, protocol.Signal{SDP: strings.Repeat("x", 90<<10)}))
			return service.Stats().Connections == 1
		})
	})
}

func TestOnlyPagesFromKnownOriginsGetIn(t *testing.T) {
	limited(t, signaling.Config{Origins: []string{"*.example.com", "https://example.org"}}, func(t *testing.T, service *nettest.Service) {
		for origin, allowed := range map[string]bool{
			"https://Play.Example.com": true, "https://example.org": true, "http://localhost:8080": true,
			"http://example.org": false, "https://example.com.test": false, "https://notexample.com": false, "null": false,
		} {
			_, err := dial(t, service.URL, protocol.Hello{NewCode: true, Size: 2}, header("Origin", origin))
			if allowed {
				require.NoError(t, err, origin)
			} else {
				refused(t, err, protocol.Denied, "add that host to its origins")
			}
		}
	})
}

func TestBehindAProxyTheSitesOwnPageGetsInAndAVisitorsLocalhostDoesNot(t *testing.T) {
	t.Parallel()
	url := nettest.Serve(t, signaling.Config{}).URL
	through := func(host, origin string) error {
		headers := http.Header{"Origin": {origin}, "X-Forwarded-For": {"203.0.113.1"}}
		_, err := dial(t, url, protocol.Hello{NewCode: true, Size: 2}, &websocket.DialOptions{Host: host, HTTPHeader: headers})
		return err
	}
	require.NoError(t, through("game.example.com", "https://game.example.com"))
	refused(t, through("game.example.com", "http://localhost:3000"), protocol.Denied, "add that host")
	for _, origin := range []string{"https://game.example.com", "http://localhost:3000", "http://127.0.0.1:7350"} {
		refused(t, through("127.0.0.1:7350", origin), protocol.Denied, "have its proxy pass the Host header")
	}
}

func TestForwardedForIsBelievedOnlyFromAProxy(t *testing.T) {
	t.Parallel()
	for want, proxies := range map[string][]netip.Prefix{"127.0.0.1": nil, "203.0.113.2": {netip.MustParsePrefix("127.0.0.0/8")}} {
		tell := func(_ context.Context, r signaling.Request) error { return fmt.Errorf("you are %v", r.Addr) }
		url := nettest.Serve(t, signaling.Config{Proxies: proxies, Admit: tell}).URL
		_, err := dial(t, url, protocol.Hello{Room: "room", Size: 2}, header("X-Forwarded-For", "203.0.113.1, 203.0.113.2"))
		refused(t, err, protocol.Denied, "you are "+want)
	}
}

func TestATicketDecidesWhoMayEnter(t *testing.T) {
	tickets, err := signaling.NewTickets("a secret of the test's")
	require.NoError(t, err)
	others, err := signaling.NewTickets("a secret of someone else's")
	require.NoError(t, err)
	_, err = signaling.NewTickets("short")
	require.ErrorContains(t, err, "use 16 or more")
	_, err = tickets.Sign(signaling.Ticket{})
	require.ErrorContains(t, err, "Expires")

	limited(t, signaling.Config{Admit: tickets.Admit}, func(t *testing.T, service *nettest.Service) {
		later := time.Now().Add(time.Hour)
		sign := func(signer *signaling.Tickets, ticket signaling.Ticket) string {
			signed, err := signer.Sign(ticket)
			require.NoError(t, err)
			return signed
		}
		claims := strings.Split(sign(tickets, signaling.Ticket{Expires: later}), ".")[1]
		config := p2p.Config{URL: service.URL, Room: "final", Size: 2}
		for want, ticket := range map[string]string{
			"needs a Ticket":         "",
			"malformed":              "let me in",
			"expired":                sign(tickets, signaling.Ticket{Expires: time.Now().Add(-time.Minute)}),
			"signature is invalid":   sign(others, signaling.Ticket{Expires: later}),
			"method none is invalid": base64.RawURLEncoding.EncodeToString([]byte(`{"alg":"none"}`)) + "." + claims + ".",
			`for the room "heat"`:    sign(tickets, signaling.Ticket{Expires: later, Room: "heat"}),
			"for a watcher":          sign(tickets, signaling.Ticket{Expires: later, Watcher: true}),
		} {
			config.Ticket = ticket
			err := nettest.Refused(t, config)
			require.ErrorIs(t, err, p2p.ErrDenied)
			require.ErrorContains(t, err, want)
		}
		config.Ticket = sign(tickets, signaling.Ticket{Expires: later, Room: "final"})
		nettest.Enter(t, config)
	})
}

func TestATicketFromAnotherLanguageIsReadAsItWasMeant(t *testing.T) {
	const secret = "a secret of the test's"
	tickets, err := signaling.NewTickets(secret)
	require.NoError(t, err)
	now := time.Now().Unix()
	admit := func(claim string, value any) error {
		claims := jwt.MapClaims{"exp": float64(now) + 3600.5}
		claims[claim] = value
		signed, err := jwt.NewWithClaims(jwt.SigningMethodHS256, claims).SignedString([]byte(secret))
		require.NoError(t, err)
		return tickets.Admit(t.Context(), signaling.Request{Room: "42", Ticket: signed + "\n"})
	}
	for claim, value := range map[string]any{"nbf": now + 2, "iat": now + 2, "sub": 7, "jti": 7, "iss": 7, "aud": 7, "room": 42, "watcher": nil} {
		require.NoError(t, admit(claim, value), claim)
	}
	require.ErrorContains(t, admit("nbf", now+3600), "not valid yet")
	require.ErrorContains(t, admit("exp", now-2), "expired")
	require.ErrorContains(t, admit("room", 43), `for the room "43"`)
	require.ErrorContains(t, admit("room", []string{"42"}), "is not a string")
	assert.ErrorContains(t, admit("watcher", "yes"), "neither true nor false")
}

func TestTicketsWithNoSecretRefuseEverything(t *testing.T) {
	forged, err := jwt.NewWithClaims(jwt.SigningMethodHS256, jwt.MapClaims{"exp": time.Now().Add(time.Hour).Unix()}).SignedString([]byte{})
	require.NoError(t, err)
	for _, tickets := range []*signaling.Tickets{{}, nil} {
		_, err = tickets.Sign(signaling.Ticket{Expires: time.Now().Add(time.Hour)})
		require.ErrorContains(t, err, "NewTickets")
		require.ErrorContains(t, tickets.Admit(t.Context(), signaling.Request{Ticket: forged}), "NewTickets")
	}
}
