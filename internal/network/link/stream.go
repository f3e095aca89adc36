package link

import (
	"encoding/binary"
	"time"

	"github.com/framelock-go/framelock/internal/ledger/field"
	"github.com/framelock-go/framelock/internal/network/wire"
)

const (
	// The urgent window and staleAge together keep every offset within 2^15 of the receiver's,
	// so that 16 bits name it.
	urgentWindow = 16 << 10
	bulkWindow   = 512 << 10

	// MaxMessage is the size of the longest message. It has room for a welcome, and for a row, of
	// the most players with the longest choices and a full budget of commands each.
	MaxMessage = 1 << 20

	// maxBacklog is how much may wait for a peer that plays on and acknowledges nothing.
	maxBacklog = 8 << 20
)

// Outcome is what became of a message.
type Outcome int

// The outcomes.
const (
	Taken     Outcome = iota
	Later             // leave it in the stream, and offer it again
	NoRoom            // the same, but it will be taken without any more from the peer
	Malformed         // no honest peer sends it
)

// Stream carries messages both ways, once and in order.
type Stream struct {
	out     sender
	in      receiver
	peeked  int // the length of the message that Peek last returned
	grewAt  time.Duration
	owesAck bool // of a paced stream: a segment has come since the last acknowledgement
	broken  bool // the peer sent what is no message

	// Hurry lets a paced stream find the link's speed quickly, at the price of a brief queue. It is
	// for a state or a map, which somebody is waiting for, and ends when the stream has drained.
	Hurry bool
}

// Write queues a message.
func (s *Stream) Write(kind wire.Kind, payload []byte) {
	s.out.bytes.compact()
	buf := s.out.bytes.buf
	if kind == wire.KindFrame {
		buf = field.AppendCount(buf, len(payload)<<1)
	} else {
		buf = append(field.AppendCount(buf, len(payload)<<1|1), byte(kind))
	}
	s.out.bytes.buf = append(buf, payload...)
}

// Unread reports whether any bytes wait for Peek.
func (s *Stream) Unread() bool { return s.in.unread > 0 }

// Peek returns the next whole message and leaves it in the stream. The payload is valid until the
// next packet is received.
func (s *Stream) Peek() (kind wire.Kind, payload []byte, ok bool) {
	data := s.in.ready()
	if len(data) == 0 {
		return 0, nil, false
	}
	head, n := binary.Uvarint(data)
	if n < 0 || head>>1 > MaxMessage || n == 0 && len(data) >= binary.MaxVarintLen64 {
		s.broken = true
		return 0, nil, false
	}
	start := n + int(head&1)
	s.peeked = start + int(head>>1)
	if n == 0 || s.peeked > len(data) {
		return 0, nil, false
	}
	if start > n {
		kind = wire.Kind(data[n])
	}
	return kind, data[start:s.peeked], true
}

// Pop removes the message that Peek returned.
func (s *Stream) Pop() { s.in.consume(s.peeked) }

// Written returns the stream's length so far.
func (s *Stream) Written() int64 { return s.out.end() }

// Delivered reports whether the peer holds the stream's first n bytes.
func (s *Stream) Delivered(n int64) bool { return s.out.acked >= n }

// AckedAt returns when the peer last acknowledged more of the stream.
func (s *Stream) AckedAt() time.Duration { return s.out.ackedAt }

// GrewAt returns when more of the peer's bulk stream last came.
func (s *Stream) GrewAt() time.Duration { return s.grewAt }

// Backlog returns the number of bytes that the peer has not acknowledged.
func (s *Stream) Backlog() int { return s.out.bytes.len() }

// queue is bytes that are added at the back and dropped from the front.
type queue struct {
	buf  []byte
	head int
}

func (q *queue) len() int      { return len(q.buf) - q.head }
func (q *queue) bytes() []byte { return q.buf[q.head:] }

// compact moves the bytes to the front once they have crept far from it, and gives back the memory
// of a large message that has passed.
func (q *queue) compact() {
	if q.head < 256 || q.head < q.len() {
		return
	}
	if cap(q.buf) > 64<<10 && q.len() < 1<<10 {
		q.buf, q.head = append([]byte(nil), q.bytes()...), 0
		return
	}
	q.buf, q.head = q.buf[:copy(q.buf, q.bytes())], 0
}
