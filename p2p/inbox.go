package p2p

import (
	"sync"

	"github.com/framelock-go/framelock/match"
)

// maxQueued is how many packets wait from one sender: a quarter of a second of a state transfer at
// 10 Mbit/s, or four seconds of inputs.
const maxQueued = 256

// inbox holds the packets that wait for Receive. Each sender has its own queue, and the queues take
// turns, so a flood costs only the flooder.
type inbox struct {
	arrived chan struct{}

	mu     sync.Mutex
	queues map[match.Peer]*ring[[]byte]
	turns  ring[match.Peer] // the senders whose queues are not empty
}

func newInbox() *inbox {
	return &inbox{arrived: make(chan struct{}, 1), queues: map[match.Peer]*ring[[]byte]{}}
}

// put keeps packet. A full queue loses its oldest, since newer packets repeat what it said.
func (b *inbox) put(from match.Peer, packet []byte) {
	if len(packet) == 0 || len(packet) > match.MaxPacket {
		return
	}
	b.mu.Lock()
	queue := b.queues[from]
	if queue == nil {
		queue = new(ring[[]byte])
		b.queues[from] = queue
	}
	switch queue.len {
	case 0:
		b.turns.push(from)
	case maxQueued:
		queue.pop()
	}
	queue.push(packet)
	b.mu.Unlock()
	notify(b.arrived)
}

// take returns the length of the next packet, and moves the packet into buf if it fits.
func (b *inbox) take(buf []byte) (n int, from match.Peer) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.turns.len == 0 {
		return 0, 0
	}
	from = b.turns.peek()
	queue := b.queues[from]
	n = len(queue.peek())
	if n <= len(buf) {
		copy(buf, queue.pop())
		b.turns.pop()
		if queue.len > 0 {
			b.turns.push(from)
		}
	}
	return n, from
}

// forget frees the queues of senders who are gone, once they are read.
func (b *inbox) forget(gone func(match.Peer) bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for peer, queue := range b.queues {
		if queue.len == 0 && gone(peer) {
			delete(b.queues, peer)
		}
	}
}

// ring is a queue that stops allocating once it has reached its greatest length.
type ring[T any] struct {
	items     []T
	head, len int
}

func (r *ring[T]) push(item T) {
	if r.len == len(r.items) {
		grown := make([]T, max(4, 2*r.len))
		copy(grown[copy(grown, r.items[r.head:]):], r.items[:r.head])
		r.items, r.head = grown, 0
	}
	r.items[(r.head+r.len)%len(r.items)] = item
	r.len++
}

func (r *ring[T]) peek() T { return r.items[r.head] }

func (r *ring[T]) pop() T {
	item := r.peek()
	clear(r.items[r.head : r.head+1])
	r.head, r.len = (r.head+1)%len(r.items), r.len-1
	return item
}
