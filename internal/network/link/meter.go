package link

import (
	"math"
	"time"
)

// stampUnit makes a 16-bit stamp wrap after 17 seconds.
const stampUnit = 1 << 18 * time.Nanosecond

// maxEchoLead is how far, in stamps, an echo may lie in the future because the peer's clock is fast.
const maxEchoLead = 4096

const youngSamples = 128

func stamp(now time.Duration) uint16 { return uint16(now / stampUnit) }

// Meter measures the round trip and the loss of a link.
type Meter struct {
	RoundTrip time.Duration // with the wait for each side's next Update
	Jitter    time.Duration // the round trip's mean deviation
	LossOut   float64       // as the peer reports it

	samples int
	sample  time.Duration // the newest
	pending bool          // it is not in the means yet

	theirStamp uint16
	stampAt    time.Duration

	expected, received int
}

// echo returns the peer's last stamp, moved on by the time that it has waited here.
func (m *Meter) echo(now time.Duration) (uint16, bool) {
	held := now - m.stampAt
	return m.theirStamp + uint16((held+stampUnit/2)/stampUnit), held < 4*time.Second
}

func (m *Meter) heardStamp(now time.Duration, theirs uint16) { m.theirStamp, m.stampAt = theirs, now }

// heardEcho notes a round trip. Only the last of an Update counts, since after a hitch the earlier
// ones have merely waited in the queue.
func (m *Meter) heardEcho(now time.Duration, echo uint16) {
	units := stamp(now) - echo
	if units > math.MaxUint16-maxEchoLead {
		units = 0
	}
	m.sample, m.pending = time.Duration(units)*stampUnit, true
}

// fold takes the newest sample into the means, and reports whether there was one.
func (m *Meter) fold() bool {
	if !m.pending {
		return false
	}
	m.pending = false
	// The first samples are taken while a game is at its busiest, and none can be too short.
	m.samples++
	if m.samples == 1 || m.samples < youngSamples && 2*m.sample+50*time.Millisecond < m.RoundTrip {
		m.RoundTrip, m.Jitter, m.samples = m.sample, 0, 1
		return true
	}
	// The packets that sat out an outage say nothing of the link after it.
	off := min(m.sample-m.RoundTrip, m.RoundTrip/2+50*time.Millisecond)
	weight := time.Duration(min(m.samples, 12))
	m.RoundTrip += off / weight
	m.Jitter += (off.Abs() - m.Jitter) / weight
	return true
}

// arrived counts a packet that moved the newest sequence number on by gap, 0 for a late one. An
// outage counts as a short burst: no repetition would have bridged it.
func (m *Meter) arrived(gap int64) {
	m.expected += int(min(gap, 8))
	m.received++
	if m.expected >= 256 {
		m.expected, m.received = m.expected/2, (m.received+1)/2
	}
}

func (m *Meter) lossIn() float64 {
	return float64(max(0, m.expected-m.received)) / float64(max(m.expected, 16))
}

// Loss returns the share of packets lost in the worse direction.
func (m *Meter) Loss() float64 { return max(m.lossIn(), m.LossOut) }

// Copies returns how many packets must carry something for all of them to be lost with less than
// the given chance, up to limit.
func Copies(loss, chance float64, limit int) int {
	copies := 1
	for all := loss; all > chance && copies < limit; all *= loss {
		copies++
	}
	return copies
}
