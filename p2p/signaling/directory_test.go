//go:build !js

package signaling

import (
	"net/netip"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/p2p/internal/protocol"
)

func TestARoomStaysListedOnlyWhileAnInstanceRenewsIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server, err := NewServer(Config{})
		require.NoError(t, err)
		defer server.Close()
		in, hello := server.instance.Load(), helloOf("host")
		hello.Listing.Game = "duel"
		c := &client{server: server, refused: true, place: place{Instance: in.id}} // refused, so that it writes to no socket
		c.request = Request{Public: "duel", Addr: netip.MustParseAddr("203.0.113.1")}
		_, err = in.enter(t.Context(), c, entry{hello: hello, at: c.place})
		require.NoError(t, err)
		listed := func() []protocol.PublicRoom {
			time.Sleep(10 * entryLife) // in virtual time
			page, err := (&directory{store: server.config.Store}).page(t.Context(), protocol.ListRequest{Game: "duel"})
			require.NoError(t, err)
			return page.Rooms
		}
		assert.Len(t, listed(), 1)
		in.end()
		assert.Empty(t, listed())
	})
}
