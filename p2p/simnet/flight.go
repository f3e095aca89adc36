package simnet

import (
	"fmt"
	"io"
	"time"

	"github.com/framelock-go/framelock/match"
)

type packet struct {
	next     *packet // in a pool or an inbox
	from, to match.Peer
	size     int
	data     [match.MaxPacket]byte
}

func (p *packet) copyTo(buf []byte) (int, match.Peer, error) {
	if len(buf) < p.size {
		return 0, 0, fmt.Errorf("simnet: %w: %d bytes for a packet of %d; pass match.MaxPacket", io.ErrShortBuffer, len(buf), p.size)
	}
	return copy(buf, p.data[:p.size]), p.from, nil
}

func checkSize(data []byte) error {
	if len(data) > match.MaxPacket {
		return fmt.Errorf("simnet: a packet of %d bytes is over match.MaxPacket, %d", len(data), match.MaxPacket)
	}
	return nil
}

// pool keeps used packets for the next sender.
type pool struct{ free *packet }

func (p *pool) get() *packet {
	got := p.free
	if got == nil {
		return new(packet)
	}
	p.free, got.next = got.next, nil
	return got
}

func (p *pool) put(used *packet) { used.next, p.free = p.free, used }

// flight holds the packets on their way, as a heap by arrival time and then by sending order.
// It is written out because container/heap would allocate for each entry.
type flight struct {
	pool *pool
	heap []arrival
	sent uint64
}

type arrival struct {
	due    time.Duration
	order  uint64
	packet *packet
}

func (a arrival) before(b arrival) bool { return a.due < b.due || a.due == b.due && a.order < b.order }

func (f *flight) add(due time.Duration, on *link, data []byte) {
	p := f.pool.get()
	p.from, p.to, p.size = on.from, on.to, copy(p.data[:], data)
	f.sent++
	added := arrival{due, f.sent, p}
	i := len(f.heap)
	f.heap = append(f.heap, added)
	for i > 0 && added.before(f.heap[(i-1)/2]) {
		f.heap[i] = f.heap[(i-1)/2]
		i = (i - 1) / 2
	}
	f.heap[i] = added
}

// take removes the first packet that is due at now or before, or returns nil.
func (f *flight) take(now time.Duration) *packet {
	if len(f.heap) == 0 || f.heap[0].due > now {
		return nil
	}
	first, n := f.heap[0].packet, len(f.heap)-1
	moved, i := f.heap[n], 0
	for child := 1; child < n; child = 2*i + 1 {
		if child+1 < n && f.heap[child+1].before(f.heap[child]) {
			child++
		}
		if !f.heap[child].before(moved) {
			break
		}
		f.heap[i], i = f.heap[child], child
	}
	f.heap[i] = moved
	f.heap = f.heap[:n]
	return first
}
