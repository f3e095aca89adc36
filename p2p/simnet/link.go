package simnet

import (
	"math/bits"
	"math/rand/v2"
	"time"

	"github.com/framelock-go/framelock/match"
)

// link is one direction between two peers. It decides the fate of a packet as the packet is sent.
type link struct {
	from, to match.Peer
	faults   Faults
	random   rand.PCG

	losing  bool          // the last packet was lost
	lastDue time.Duration // of the last packet that kept its order
	booked  int64         // how much of the bottleneck's capacity since time 0 is spent or promised, in bytes
}

func newLink(seed uint64, from, to match.Peer, faults Faults) *link {
	l := &link{from: from, to: to, faults: faults}
	const odd = 0x9e3779b97f4a7c15 // spreads neighbouring numbers over the generator's whole state
	l.random.Seed(seed*odd, ((uint64(from)<<32|uint64(to))+1)*odd)
	return l
}

// set changes the faults. Packets on their way keep their times, and hold up no new ones.
func (l *link) set(faults Faults) {
	if faults.Bandwidth != l.faults.Bandwidth || faults.Trace != l.faults.Trace {
		l.booked, l.lastDue = 0, 0
	}
	if faults.Delay != l.faults.Delay || faults.Jitter != l.faults.Jitter {
		l.lastDue = 0
	}
	l.faults = faults
}

// carry puts none, one or two copies of a packet sent at now on their way.
func (l *link) carry(now time.Duration, data []byte, into *flight) {
	f := &l.faults
	left, ok := l.squeeze(now, len(data))
	if !ok || l.lose() {
		return
	}
	due := left + f.Delay + l.upTo(f.Jitter)
	if l.chance(f.Reorder) {
		due += l.upTo(holdBack)
	} else {
		due = max(due, l.lastDue)
		l.lastDue = due
	}
	into.add(due, l, data)
	if l.chance(f.Repeat) {
		into.add(due+l.upTo(holdBack), l, data)
	}
}

// squeeze returns when a packet's last byte leaves the bottleneck, or false if the queue is full.
func (l *link) squeeze(now time.Duration, size int) (time.Duration, bool) {
	f := &l.faults
	var neck bottleneck
	switch {
	case f.Trace != nil:
		neck = f.Trace
	case f.Bandwidth > 0:
		neck = (*steady)(&f.Bandwidth)
	default:
		return now, true
	}
	queue := int64(f.Queue)
	if queue == 0 {
		queue = defaultQueue
	}
	past := neck.bytesBefore(now)
	booked := max(l.booked, past) + int64(size+f.Overhead)
	if l.booked > past && booked-past > queue { // an idle link takes a packet of any size
		return 0, false
	}
	l.booked = booked
	return max(now, neck.timeOf(booked)), true
}

// lose is Gilbert's model: a good state and a losing one, with Loss as the long-run share.
func (l *link) lose() bool {
	f := &l.faults
	switch {
	case f.Burst < 1 || f.Loss == 0 || f.Loss*(f.Burst+1) >= f.Burst:
		// At so high a loss, independent losses already come in runs longer than Burst.
		l.losing = l.chance(f.Loss)
	case l.losing:
		l.losing = !l.chance(1 / f.Burst)
	default:
		l.losing = l.chance(f.Loss / (1 - f.Loss) / f.Burst)
	}
	return l.losing
}

func (l *link) chance(p float64) bool {
	return p > 0 && float64(l.random.Uint64()>>11) < p*(1<<53)
}

func (l *link) upTo(limit time.Duration) time.Duration {
	if limit == 0 {
		return 0
	}
	scaled, _ := bits.Mul64(l.random.Uint64(), uint64(limit)+1)
	return time.Duration(scaled)
}

// bottleneck is a link's capacity as a running total from time 0.
type bottleneck interface {
	bytesBefore(t time.Duration) int64
	timeOf(bytes int64) time.Duration // when the total reaches bytes
}

// steady is a bottleneck of so many bytes a second.
type steady int

func (s *steady) bytesBefore(t time.Duration) int64 {
	return scale(int64(t), int64(*s), int64(time.Second))
}

func (s *steady) timeOf(bytes int64) time.Duration {
	return time.Duration(scale(bytes, int64(time.Second), int64(*s)))
}

// scale returns n × mul / div without overflow in the product.
func scale(n, mul, div int64) int64 { return n/div*mul + n%div*mul/div }
