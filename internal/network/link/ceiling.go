package link

import (
	"time"

	"github.com/framelock-go/framelock/internal/network/wire"
)

const (
	overflowRun = 6 * wire.MaxSegment
	// A ceiling rises by this much in each round, until the buffer overflows again.
	ceilingGrowth = 1.04
)

// ceiling bounds a pacer's speed on a link whose buffer is too short to show as delay. Such a buffer
// loses the end of a burst, many packets in a row, where a radio loses one here and there.
type ceiling struct {
	speed     float64 // bytes a second; 0 until the buffer has overflowed
	loweredAt time.Duration

	lostRun int   // bytes lost in a row
	lostTo  int64 // where they end

	carried float64 // the best speed at which bytes have lately arrived
	began   time.Duration
	bytes   int // that have arrived since
}

func (c *ceiling) limit(speed float64) float64 {
	if c.speed == 0 {
		return speed
	}
	return min(speed, c.speed)
}

// update ends a round, if it is over.
func (c *ceiling) update(now, round time.Duration) {
	if now-c.began < round {
		return
	}
	c.carried = max(0.95*c.carried, float64(c.bytes)/(now-c.began).Seconds())
	c.began, c.bytes = now, 0
	if c.speed < 2*c.carried {
		c.speed *= ceilingGrowth
	}
}

// overflowed notes a lost flight, and reports whether it shows that the present speed is too high.
func (c *ceiling) overflowed(f *flight) bool {
	if f.from != c.lostTo {
		c.lostRun = 0
	}
	c.lostRun, c.lostTo = c.lostRun+f.size(), f.to
	return c.lostRun >= overflowRun && f.first >= c.loweredAt
}

// lower brings the ceiling down from a speed that was too high, to what the link has carried.
func (c *ceiling) lower(now time.Duration, tooHigh float64) {
	c.speed, c.loweredAt = max(tooHigh/2, min(0.9*tooHigh, c.carried), 10*wire.MaxSegment), now
}
