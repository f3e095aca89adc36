package link

import (
	"time"

	"github.com/framelock-go/framelock/internal/network/wire"
)

const (
	firstAllowance = 16 << 10
	leastAllowance = 1 << 10

	// Bulk speeds up while it adds less than easyQueue to the round trip, and backs off past
	// hardQueue, so that a queue it builds costs the inputs a frame or two at most.
	easyQueue = 15 * time.Millisecond
	hardQueue = 35 * time.Millisecond
)

// pacer decides how fast the bulk stream goes. It steers by delay, because the loss on a radio link
// is no sign of a queue.
type pacer struct {
	allowance int     // bytes a round trip; 0 while idle
	credit    float64 // bytes that may go now
	last      time.Duration
	base      time.Duration // the round trip with no queue
	backedOff bool

	// The present round, about one round trip long.
	began         time.Duration
	total         time.Duration
	samples       int
	bytes, resent int
}

// window returns the most bytes that may be on their way. It bounds the queue on a link that proves
// far slower than the allowance.
func (p *pacer) window() int { return 3 * p.allowance }

// refill grants the bytes for the time that has passed. thin says that the link is known to be so.
func (p *pacer) refill(now, roundTrip time.Duration, hurry, thin bool) {
	if p.allowance == 0 {
		*p = pacer{allowance: firstAllowance, credit: wire.MaxSegment, last: now, began: now, base: roundTrip}
		if thin {
			p.allowance = leastAllowance
		} else if hurry {
			p.allowance *= 2
		}
	}
	round := max(roundTrip, 20*time.Millisecond)
	if now-p.began >= round {
		p.endRound(now, hurry)
	}
	grant := float64(p.allowance) * min(1, float64(now-p.last)/float64(round))
	p.credit, p.last = min(p.credit, wire.MaxSegment)+grant, now
}

func (p *pacer) arrived(now time.Duration, f *flight) {
	p.bytes += f.size()
	if f.copies == 1 {
		p.total += now - f.at
		p.samples++
	}
}

func (p *pacer) endRound(now time.Duration, hurry bool) {
	var queued time.Duration
	if p.samples > 0 {
		mean := p.total / time.Duration(p.samples)
		p.base = min(p.base, mean)
		queued = mean - p.base
	}
	switch {
	case queued > hardQueue || p.resent > p.bytes+2*wire.MaxSegment:
		p.allowance, p.backedOff = max(leastAllowance, p.allowance*2/3), true
	case queued > easyQueue || p.bytes < p.allowance/4:
	case p.backedOff || !hurry:
		p.allowance = min(bulkWindow/2, p.allowance+p.allowance/8)
	default:
		p.allowance = min(bulkWindow/2, 2*p.allowance)
	}
	p.began, p.total, p.samples, p.bytes, p.resent = now, 0, 0, 0, 0
}
