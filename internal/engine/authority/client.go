package authority

import (
	"time"

	"github.com/framelock-go/framelock/internal/engine/peers"
	"github.com/framelock-go/framelock/internal/engine/role"
	"github.com/framelock-go/framelock/internal/ledger"
	"github.com/framelock-go/framelock/match"
)

type clientState int

const (
	loading clientState = iota
	playing
	expected
	gone
	local
)

// client is one member, as its authority sees it.
type client struct {
	*ledger.Lane
	state     clientState
	remote    *peers.Remote // nil if it is local, or has no link
	countdown role.Countdown
	stepped   int64 // its newest state, as far as it has said while it was expected

	taken    int64 // its frames before this one have been used, or were late
	commands ledger.Outbox
	accepted []byte     // its cells as last stepped
	late     ledger.Row // its inputs that have come too late for their frames, merged; no cells if none has
}

func (c *client) linked() bool { return c.present() && c.remote != nil }

// present reports whether it is another peer that is still in the match.
func (c *client) present() bool { return c.state != gone && c.state != local }

// heard reports whether it has a link that works.
func (c *client) heard(now time.Duration) bool {
	return c.linked() && now-c.remote.Heard <= role.QuietAfter+c.remote.RoundTrip
}

// follows reports whether it takes this peer's rows, and is heard.
func (c *client) follows(now time.Duration) bool { return c.state != expected && c.heard(now) }

// drawsNearer reports whether it is expected, and has stepped more of the rows that this authority inherited. It
// asks for the next only after the last of those, which takes a while if its delay is long or its machine slow.
func (c *client) drawsNearer(inherited int64) bool {
	if c.state != expected || !c.linked() {
		return false
	}
	before := c.stepped
	c.stepped = max(before, min(c.remote.Status.Frame, inherited))
	return c.stepped > before
}

// clients are an authority's, by ID.
type clients []*client

func (all clients) linkedBy(r *peers.Remote) *client {
	for _, c := range all {
		if c.remote == r {
			return c
		}
	}
	return nil
}

func (all clients) clientAt(peer match.Peer) *client {
	for _, c := range all {
		if c.Peer == peer && c.present() {
			return c
		}
	}
	return nil
}
