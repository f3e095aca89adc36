package role

import (
	"time"

	"github.com/framelock-go/framelock/internal/engine/peers"
	"github.com/framelock-go/framelock/match"
)

// QuietAfter is how long a peer may be silent before that is worth acting on, or telling the player.
const QuietAfter = 500 * time.Millisecond

// Countdown times a peer that is silent or withholds something, and keeps the game told through
// Quiet and Back.
type Countdown struct {
	owedSince time.Duration // the peer has held up the match since
	extended  time.Duration // as the game was last told
	quiet     bool
	toldAt    time.Duration
}

// OwedSince sets since when the peer has held up the match: now, if it does not.
func (c *Countdown) OwedSince(since time.Duration) { c.owedSince = since }

// Quiet reports whether the peer was quiet at the last Update.
func (c *Countdown) Quiet() bool { return c.quiet }

// Update returns when the peer is to be given up. r is nil if there is no link to it.
func (c *Countdown) Update(parts *Parts, peer match.Peer, r *peers.Remote, timeout time.Duration) (deadline time.Duration) {
	now := parts.Pace.Now
	since, threshold := c.owedSince, max(QuietAfter, 3*parts.Pace.Clock.Period())
	if r != nil {
		since, threshold = min(since, r.Heard), threshold+r.RoundTrip
	}
	if extended := parts.Peers.ExtendedUntil(peer); extended > c.extended {
		c.extended, c.toldAt = extended, now-time.Second
	}
	deadline = max(since+timeout, c.extended)
	quiet := now-since > min(threshold, timeout/2)
	if quiet && (!c.quiet || now-c.toldAt >= time.Second) && now < deadline {
		c.toldAt = now
		parts.Out.Emit(match.Quiet{Peer: peer, Remaining: deadline - now})
	} else if c.quiet && !quiet {
		parts.Out.Emit(match.Back{Peer: peer})
	}
	c.quiet = quiet
	return deadline
}
