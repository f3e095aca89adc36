package setup

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/framelock-go/framelock/match"
)

func (c *Config) checkSuccessors() error {
	if len(c.Successors) > 0 && c.Mesh() {
		return errors.New("Config.Successors is set without Config.Authority; a mesh has no authority to succeed")
	}
	// One who comes late does not know who has come and gone, and an open seat may be a successor's.
	knowsAll := !c.Join && !c.Watcher && !slices.Contains(c.Players, match.OpenSeat)
	for i, peer := range c.Successors {
		switch {
		case slices.Contains(c.Successors[:i], peer):
			return fmt.Errorf("Config.Successors names peer %d twice", peer)
		case peer == match.OpenSeat || slices.Contains(c.Watchers, peer) || knowsAll && !slices.Contains(c.Players, peer):
			return fmt.Errorf("Config.Successors names peer %d, which has no player; only a peer that plays can take over", peer)
		}
	}
	return nil
}

// MayDecide reports whether a peer is the first authority or one of its successors.
func (c *Config) MayDecide(peer match.Peer) bool {
	return c.Authority == match.AuthorityAt(peer) || slices.Contains(c.Successors, peer)
}

// VoteAfter returns how long an authority may be silent before its clients vote for a successor. It
// also bounds each wait of a takeover.
func (c *Config) VoteAfter() time.Duration { return min(2*time.Second, c.Timeout/2) }
