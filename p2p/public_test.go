//go:build !js

package p2p_test

import (
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/p2p"
	"github.com/framelock-go/framelock/p2p/internal/nettest"
	"github.com/framelock-go/framelock/p2p/internal/protocol"
	"github.com/framelock-go/framelock/p2p/signaling"
)

func public(url, game, name string) p2p.Config {
	return p2p.Config{URL: url, NewCode: true, Size: 2, Public: p2p.Listing{Game: game, Name: name}}
}

func listed(t *testing.T, url, game string) []p2p.PublicRoom {
	page, err := p2p.List(nettest.Context(t), p2p.Query{URL: url, Game: game})
	require.NoError(t, err)
	return page.Rooms
}

func TestAPublicRoomIsListedForItsGameWhileItsMakerIsThere(t *testing.T) {
	nettest.Each(t, func(t *testing.T, b nettest.Backend) {
		url := b.Serve(t, signaling.Config{}).URL
		nettest.Enter(t, p2p.Config{URL: url, Room: "private", Size: 2})
		nettest.Enter(t, public(url, "chess", "another game's"))
		host := nettest.Enter(t, public(url, "duel", "<b>Ann</b>'s"))
		want := p2p.PublicRoom{Listing: p2p.Listing{Game: "duel", Name: "<b>Ann</b>'s"}, URL: url, Code: host.Code(), Size: 2, Capacity: 2, Players: 1}
		require.Equal(t, []p2p.PublicRoom{want}, listed(t, url, "duel"))

		guest := nettest.Enter(t, want.Config())
		nettest.Wait(t, guest, host, nettest.Enter(t, as(want.Config(), p2p.Watcher)))
		require.ErrorContains(t, guest.Describe("mine", ""), "does not list the room")
		require.ErrorContains(t, host.Describe("", strings.Repeat("x", 1024)), "the limit is 1024")
		require.NoError(t, host.Describe("Ann's", "forest"))
		nettest.Until(t, "the text changes", func() bool { return listed(t, url, "duel")[0].Text == "forest" })
		want.Name, want.Text, want.Players, want.Watchers, want.Started, want.Full = "Ann's", "forest", 2, 1, true, true
		assert.Equal(t, []p2p.PublicRoom{want}, listed(t, url, "duel"))

		require.NoError(t, host.Close())
		nettest.Until(t, "it is off the list", func() bool { return listed(t, url, "duel") == nil })
	})
}

func TestPagesHoldEachRoomOnceThoughOthersLeaveBetweenThem(t *testing.T) {
	nettest.Each(t, func(t *testing.T, b nettest.Backend) {
		query := p2p.Query{URL: b.Serve(t, signaling.Config{}).URL, Game: "duel"}
		var hosts []*p2p.Room
		var want, got []string
		for i := range 30 {
			want = append(want, strconv.Itoa(i))
			hosts = append(hosts, nettest.Enter(t, public(query.URL, "duel", want[i])))
		}
		for i, size := range []int{25, 5} {
			page, err := p2p.List(nettest.Context(t), query)
			require.NoError(t, err)
			require.Len(t, page.Rooms, size)
			for _, room := range page.Rooms {
				got = append(got, room.Name)
			}
			query.After = page.Next
			require.NoError(t, hosts[i].Close())
		}
		assert.Equal(t, want, got)
		assert.Zero(t, query.After)
	})
}

func TestAListHasItsLimitsAndALeaverMakesRoom(t *testing.T) {
	nettest.Each(t, func(t *testing.T, b nettest.Backend) {
		for want, limits := range map[string]signaling.Limits{
			"this game has 2 public rooms":    {PublicRooms: 2},
			"127.0.0.1/32 has 2 public rooms": {PublicRoomsPerAddress: 2},
		} {
			service := b.Serve(t, signaling.Config{Limits: limits})
			config := public(service.URL, "duel", "")
			first := nettest.Enter(t, config)
			nettest.Enter(t, p2p.Config{URL: service.URL, Room: "taken", Size: 3})
			misfit := p2p.Config{URL: service.URL, Room: "taken", Size: 2, Public: config.Public}
			require.ErrorIs(t, nettest.Refused(t, misfit), p2p.ErrMismatch, "and it keeps no place in the list")
			nettest.Enter(t, config)

			err := nettest.Refused(t, config)
			require.ErrorIs(t, err, p2p.ErrLimit)
			require.ErrorContains(t, err, want)
			require.NoError(t, first.Close())
			nettest.Until(t, "it has left", func() bool { return service.Stats().Connections == 2 })
			nettest.Enter(t, config)
		}
	})
}

func TestAPublicRoomIsListedAgainAfterARestart(t *testing.T) {
	nettest.Each(t, func(t *testing.T, b nettest.Backend) {
		service := b.Serve(t, signaling.Config{})
		host := nettest.Enter(t, public(service.URL, "duel", "before"))
		service.Stop()
		require.NoError(t, host.Describe("meanwhile", ""))
		service.Start()
		nettest.Until(t, "it is back", func() bool {
			rooms := listed(t, service.URL, "duel")
			return len(rooms) == 1 && rooms[0].Name == "meanwhile" && rooms[0].Code == host.Code()
		})
	})
}

func TestAListNeedsAGameAndAnyTicketThatIsNotForOneRoom(t *testing.T) {
	t.Parallel()
	tickets, err := signaling.NewTickets("a secret of the test's")
	require.NoError(t, err)
	url := nettest.Serve(t, signaling.Config{Admit: tickets.Admit}).URL
	list := func(game string, ticket signaling.Ticket) error {
		ticket.Expires = time.Now().Add(time.Hour)
		signed, err := tickets.Sign(ticket)
		require.NoError(t, err)
		_, err = p2p.List(nettest.Context(t), p2p.Query{URL: url, Game: game, Ticket: signed})
		return err
	}
	require.NoError(t, list("duel", signaling.Ticket{Watcher: true}))
	require.ErrorIs(t, list("duel", signaling.Ticket{Room: "final"}), p2p.ErrDenied)
	require.ErrorContains(t, list("", signaling.Ticket{}), "needs a Game")
	_, err = p2p.List(nettest.Context(t), p2p.Query{URL: url, Game: "duel"})
	assert.ErrorIs(t, err, p2p.ErrDenied)
}

// The stand-in answers as the first release does, which reads no field that it does not know.
func TestAServerThatKeepsNoListSaysSo(t *testing.T) {
	t.Parallel()
	const id = "sixteen or more bytes"
	answers := make(chan protocol.Message, 2)
	answers <- protocol.Message{Refusal: protocol.Refuse(protocol.BadRequest, "bad hello")}
	answers <- protocol.Message{Welcome: &protocol.Welcome{Room: protocol.Room{
		Header:  protocol.Header{ID: id, Code: "ABCDEF", Size: 2, Capacity: 2, Next: 2},
		Members: []protocol.Member{{ID: id, Session: id}},
	}}}
	old := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		conn, err := websocket.Accept(w, r, &websocket.AcceptOptions{Subprotocols: []string{protocol.Version}})
		if assert.NoError(t, err) {
			assert.NoError(t, conn.Write(t.Context(), websocket.MessageText, protocol.Encode(<-answers)))
			_ = conn.CloseNow()
		}
	}))
	defer old.Close()
	_, err := p2p.List(nettest.Context(t), p2p.Query{URL: old.URL, Game: "duel"})
	require.ErrorIs(t, err, p2p.ErrVersion)
	assert.ErrorIs(t, nettest.Refused(t, public(old.URL, "duel", "")), p2p.ErrVersion)
}
