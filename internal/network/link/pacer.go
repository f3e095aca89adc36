package link

import (
	"time"

	"github.com/framelock-go/framelock/internal/network/wire"
)

const (
	firstSpeed     = 200e3 // bytes a second
	usualAllowance = 16 << 10
	leastAllowance = 2 << 10

	// The paced streams speed up less once they add easyQueue to the round trip, and back off past
	// hardQueue, so that a queue they build costs the inputs a frame or two at most.
	easyQueue = 10 * time.Millisecond
	hardQueue = 30 * time.Millisecond

	// How much the allowance grows in a round trip with no queue.
	hurriedGrowth = 0.55
	usualGrowth   = 0.2
)

// pacer decides how fast the bulk and the side stream go: how many bytes may be on their way, spread
// over a round trip. It steers by delay, because the loss on a radio link is no sign of a queue.
//
// Packets leave in one burst for each Update, and are acknowledged in one for each of the peer's. The
// last of a burst wait behind the first, which is no queue for the inputs: those leave ahead of it.
// So what the two loops alone can add to a round trip, the blur, is not held against the link.
type pacer struct {
	path
	allowance int     // bytes that may be on their way; 0 while idle
	credit    float64 // bytes that may go now
	last      time.Duration
	base      time.Duration // the round trip with no queue
	limitedAt time.Duration // when the streams last had more to send than they might

	ceiling ceiling

	backedOff   bool
	backedOffAt time.Duration
	// The allowance and the round trip at the first of the present run of back-offs; 0 outside one.
	runAllowance int
	runTrip      time.Duration

	// What has arrived since the allowance was last adjusted.
	began         time.Duration
	total         time.Duration
	samples       int
	bytes, resent int
}

// path is what a pacer is told of its link.
type path struct {
	roundTrip          time.Duration
	ownLoop, theirLoop time.Duration // the times between two Updates
	hurry              bool
	thin               bool // the link is known to be so
}

// firstAllowance is a guess that a slow link can bear. A stream that hurries soon outgrows it.
func (p *path) firstAllowance() int {
	switch {
	case p.thin:
		return leastAllowance
	case p.hurry:
		return max(2*leastAllowance, min(2*usualAllowance, int(firstSpeed*p.roundTrip.Seconds())))
	}
	return usualAllowance
}

func (p *pacer) blur() time.Duration { return max(0, (p.ownLoop+p.theirLoop)*4/5-2*easyQueue) }

func (p *pacer) round() time.Duration { return max(p.roundTrip, 20*time.Millisecond) }

// speed returns the bytes a second. It is a little generous, so that the allowance is what limits.
func (p *pacer) speed() float64 {
	return p.ceiling.limit(1.1 * float64(p.allowance) / p.round().Seconds())
}

// share returns the bytes that may go in some time.
func (p *pacer) share(d time.Duration) float64 {
	return min(float64(p.allowance), p.speed()*d.Seconds())
}

// burst returns the most bytes that the next refill is likely to grant.
func (p *pacer) burst() int { return 4*wire.MaxSegment + int(2*p.share(p.ownLoop)) }

// refill grants the bytes for the time that has passed.
func (p *pacer) refill(now time.Duration, path path) {
	if p.allowance == 0 {
		*p = pacer{allowance: path.firstAllowance(), credit: wire.MaxSegment, last: now, began: now, base: path.roundTrip}
	}
	p.path, p.base = path, min(p.base, path.roundTrip)
	p.ceiling.update(now, max(p.round(), 2*max(p.ownLoop, p.theirLoop)))
	if p.bytes >= p.allowance/4 || now-p.began >= p.roundTrip+p.ownLoop {
		p.adjust(now)
		p.began, p.total, p.samples, p.bytes, p.resent = now, 0, 0, 0, 0
	}
	p.credit, p.last = min(p.credit, wire.MaxSegment)+p.share(now-p.last), now
}

func (p *pacer) arrived(now time.Duration, f *flight) {
	p.bytes += f.size()
	p.ceiling.bytes += f.size()
	// What left before the last backing off says nothing of whether that was enough.
	if f.copies == 1 && f.at >= p.backedOffAt {
		p.total += now - f.at
		p.samples++
	}
}

// lost notes a flight that goes again.
func (p *pacer) lost(now time.Duration, f *flight) {
	p.resent += f.size()
	if p.ceiling.overflowed(f) {
		p.ceiling.lower(now, p.speed())
	}
}

func (p *pacer) adjust(now time.Duration) {
	if p.bytes == 0 && p.resent > 2*wire.MaxSegment && now-p.backedOffAt > p.roundTrip {
		p.backOff(now, 2.0/3)
		return
	}
	if p.samples == 0 {
		return
	}
	trip := p.total / time.Duration(p.samples)
	queued := trip - p.base - p.blur()
	if queued > hardQueue {
		p.drain(now, trip)
		return
	}
	p.runAllowance = 0
	if now-p.limitedAt > 2*trip || float64(p.allowance) > 2*p.speed()*trip.Seconds() {
		return // more would not be used, and so not be tried
	}
	growth := usualGrowth
	if p.hurry && !p.backedOff {
		growth = hurriedGrowth
	}
	growth *= min(1, float64(hardQueue-queued)/float64(hardQueue-easyQueue))
	p.allowance = min(bulkWindow, p.allowance+int(growth*float64(p.bytes)))
}

// drain takes the bytes that stand in a queue off the allowance. If a third as many bytes make the round
// trip no shorter, there is no queue: the path has become longer.
func (p *pacer) drain(now, trip time.Duration) {
	if p.runAllowance == 0 {
		p.runAllowance, p.runTrip = p.allowance, trip
	}
	if p.allowance <= p.runAllowance/3 && (trip-p.runTrip).Abs() < hardQueue {
		p.base, p.runAllowance = trip-p.blur(), 0
		return
	}
	p.backOff(now, max(0.4, min(0.9, float64(p.base+p.blur())/float64(trip))))
}

func (p *pacer) backOff(now time.Duration, factor float64) {
	p.allowance = max(leastAllowance, int(factor*float64(p.allowance)))
	p.backedOff, p.backedOffAt = true, now
}
