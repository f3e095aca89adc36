package engine

import (
	"time"

	"github.com/framelock-go/framelock/match"
)

const quietAfter = 500 * time.Millisecond

// patience is how long this peer has waited for another, which is silent or withholds something.
type patience struct {
	owedSince time.Duration // it has held up the match since
	extended  time.Duration // it is not given up before
	quiet     bool
	toldAt    time.Duration
}

// wait returns when the peer is to be given up, and keeps the game told through Quiet and Back.
func (c *core) wait(p *patience, peer match.Peer, r *remote, timeout time.Duration) (deadline time.Duration) {
	since, threshold := p.owedSince, max(quietAfter, 3*c.clock.Period())
	if r != nil {
		since, threshold = min(since, r.Heard), threshold+r.RoundTrip
	}
	deadline = max(since+timeout, p.extended)
	quiet := c.now-since > min(threshold, timeout/2)
	if quiet && (!p.quiet || c.now-p.toldAt >= time.Second) && c.now < deadline {
		p.toldAt = c.now
		c.emit(match.Quiet{Peer: peer, Remaining: deadline - c.now})
	} else if p.quiet && !quiet {
		c.emit(match.Back{Peer: peer})
	}
	p.quiet = quiet
	return deadline
}

func (p *patience) extend(until time.Duration) {
	p.extended, p.toldAt = max(p.extended, until), -time.Second
}
