package p2p

import (
	"encoding/binary"
	"sync"
	"time"
)

const (
	pingEvery   = 500 * time.Millisecond
	silentAfter = 4 // pings in a row with no answer

	pingTag, pongTag = 0, 1
	pingSize         = 9 // the tag, and the sender's clock
)

// pinger measures a link's round trip, and notices when it stops working in either direction.
// It counts pings and not time, so a process that was itself asleep blames nobody.
type pinger struct {
	epoch    time.Time
	answered chan struct{}

	mu         sync.Mutex
	unanswered int
	newest     time.Duration // when the newest answered ping was sent
	roundTrip  time.Duration
}

func newPinger(now time.Time) *pinger { return &pinger{epoch: now, answered: make(chan struct{}, 1)} }

func (p *pinger) ping(now time.Time) []byte {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.unanswered++
	return binary.BigEndian.AppendUint64([]byte{pingTag}, uint64(now.Sub(p.epoch)))
}

// receive takes a message from the ping channel, and returns the reply if it needs one.
func (p *pinger) receive(message []byte, now time.Time) (reply []byte) {
	if len(message) != pingSize {
		return nil
	}
	if message[0] == pingTag {
		return append([]byte{pongTag}, message[1:]...)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	sent := time.Duration(binary.BigEndian.Uint64(message[1:]))
	if sent < p.newest || sent > now.Sub(p.epoch) {
		return nil
	}
	sample := max(now.Sub(p.epoch)-sent, 1)
	if p.roundTrip == 0 {
		p.roundTrip = sample
	} else if p.unanswered <= silentAfter { // else it measures an outage
		p.roundTrip += (sample - p.roundTrip) / 4
	}
	p.unanswered, p.newest = 0, sent
	notify(p.answered)
	return nil
}

// reset gives a new connection a fresh start.
func (p *pinger) reset() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.unanswered, p.roundTrip = 0, 0
}

func (p *pinger) status() (silent bool, roundTrip time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.unanswered > silentAfter, p.roundTrip
}

// answeredSince reports whether a ping that was sent at t or later has been answered.
func (p *pinger) answeredSince(t time.Time) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.roundTrip != 0 && p.newest >= t.Sub(p.epoch)
}
