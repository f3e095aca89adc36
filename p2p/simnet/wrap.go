package simnet

import (
	"errors"
	"math"
	"sync"
	"time"

	"github.com/framelock-go/framelock/match"
)

// maxHeld bounds the packets that a Wrapper holds in each direction, whatever a peer sends.
const maxHeld = 8192

// Wrapper is a real transport with faults added. It is safe for use by several goroutines.
//
// It has no goroutine of its own: held packets move on during Send and Receive, so a delay is
// rounded up to the game's next Update.
type Wrapper struct {
	mu      sync.Mutex
	inner   match.Transport
	seed    uint64
	start   time.Time
	pool    pool
	out, in direction
	scratch [match.MaxPacket]byte
}

// direction is all of a Wrapper's outgoing links, or all of its incoming ones.
type direction struct {
	faults Faults
	links  map[[2]match.Peer]*link
	held   flight
}

var _ match.Transport = (*Wrapper)(nil)

// Wrap returns the transport with no faults added yet. Closing the transport stays the caller's job.
func Wrap(transport match.Transport, seed uint64) *Wrapper {
	w := &Wrapper{inner: transport, seed: seed, start: time.Now()}
	for _, d := range []*direction{&w.out, &w.in} {
		d.links, d.held.pool = map[[2]match.Peer]*link{}, &w.pool
	}
	return w
}

// SetFaults sets the faults of packets to each peer, and of those from each peer, from now on.
func (w *Wrapper) SetFaults(outgoing, incoming Faults) error {
	if err := errors.Join(outgoing.check(), incoming.check()); err != nil {
		return err
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.out.set(outgoing)
	w.in.set(incoming)
	return nil
}

// Self returns the wrapped transport's peer.
func (w *Wrapper) Self() match.Peer { return w.inner.Self() }

// Send passes the packet on when its faults allow.
func (w *Wrapper) Send(to match.Peer, packet []byte) error {
	if err := checkSize(packet); err != nil {
		return err
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	now := time.Since(w.start)
	w.out.carry(w.seed, w.Self(), to, now, packet)
	return w.flush(now)
}

// Receive returns the next packet that its faults have let through, or n == 0.
func (w *Wrapper) Receive(buf []byte) (n int, from match.Peer, err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	now := time.Since(w.start)
	err = w.flush(now)
	for range maxHeld {
		if p := w.in.held.take(now); p != nil {
			w.pool.put(p)
			return p.copyTo(buf)
		}
		if err == nil {
			n, from, err = w.inner.Receive(w.scratch[:])
		}
		if n == 0 || err != nil {
			break
		}
		w.in.carry(w.seed, from, w.Self(), now, w.scratch[:n])
	}
	return 0, 0, err
}

// Flush sends the outgoing packets that are still held, at once. Call it between closing a session
// and closing its transport, so that the goodbye is not lost.
func (w *Wrapper) Flush() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.flush(math.MaxInt64)
}

func (w *Wrapper) flush(now time.Duration) error {
	for p := w.out.held.take(now); p != nil; p = w.out.held.take(now) {
		w.pool.put(p)
		if err := w.inner.Send(p.to, p.data[:p.size]); err != nil {
			return err
		}
	}
	return nil
}

func (d *direction) set(faults Faults) {
	d.faults = faults
	for _, l := range d.links {
		l.set(faults)
	}
}

func (d *direction) carry(seed uint64, from, to match.Peer, now time.Duration, packet []byte) {
	l := d.links[[2]match.Peer{from, to}]
	if l == nil {
		l = newLink(seed, from, to, d.faults)
		d.links[[2]match.Peer{from, to}] = l
	}
	if len(d.held.heap) < maxHeld && len(packet) > 0 {
		l.carry(now, packet, &d.held)
	}
}
