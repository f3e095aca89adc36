package authority

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/framelock-go/framelock/internal/engine/role"
	"github.com/framelock-go/framelock/internal/ledger"
	"github.com/framelock-go/framelock/internal/network/wire"
)

// HandOver implements role.Role.
func (a *Authority) HandOver() error {
	switch {
	case a.Ledger.Own.Lane == nil:
		return errors.New("match: an authority without players has no place in the match to keep; Close hands it over")
	case a.Pace.Paused:
		return errors.New("match: the authority can hand over once every client has loaded")
	case !slices.ContainsFunc(a.clients, func(c *client) bool { return c.follows(a.Pace.Now) && slices.Contains(a.Config.Successors, c.Peer) }):
		return fmt.Errorf("match: none of Config.Successors, %v, is playing and within reach", a.Config.Successors)
	}
	a.handingOver = true
	return nil
}

// keepsUp reports whether a client is a successor with no queue on its link, behind which a goodbye would wait.
func (a *Authority) keepsUp(c *client) bool {
	if !c.follows(a.Pace.Now) || !slices.Contains(a.Config.Successors, c.Peer) || c.remote.Queued() {
		return false
	}
	allowed := int64(a.Pace.Clock.Frames(time.Second)) + int64(c.remote.Status.Delay) + 1
	return a.Ledger.Final()-c.remote.Hashes.Matched <= allowed
}

// handOver says goodbye to all, as an authority that leaves does, but keeps this peer's seats.
func (a *Authority) handOver() role.Successor {
	for _, r := range a.Peers.All() {
		r.Close(wire.Goodbye{Reason: wire.HandedOver, Text: "it has handed the match over"})
		r.Abandon()
	}
	a.Peers.RenewInSeat(a.Ledger.Own.Lane.Nonce)
	a.Ledger.Decides, a.Feed.Limit = false, ledger.Never
	return role.Follow{Term: a.bid.Term}
}
