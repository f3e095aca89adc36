package link

import (
	"time"

	"github.com/framelock-go/framelock/internal/ledger"
	"github.com/framelock-go/framelock/internal/ledger/field"
	"github.com/framelock-go/framelock/internal/network/wire"
)

// staleAge is how many packets late a tick packet may be.
const staleAge = 16

// Link is the connection to one session at one peer.
type Link struct {
	ledger.Identity
	MayJoin bool // the peer may enter a running match

	Urgent, Bulk, Side Stream
	Rows               RowCoder
	Meter

	// RepeatsAsNeeded repeats urgent bytes only as often as the loss calls for. Otherwise they
	// get more copies, in case the losses come in bursts, until that builds a queue.
	RepeatsAsNeeded bool

	Heard    time.Duration // when the last packet came
	News     News
	Status   wire.Status   // the peer's newest
	StatusAt time.Duration // when that came
	Goodbye  *wire.Goodbye // the peer's, once it has closed the link

	BytesSent, BytesReceived int64

	table         *Table
	keyIn, keyOut uint32
	answered      bool   // the peer has sent more than hellos
	ownGoodbye    []byte // the sealed packet, once this side has closed the link
	reminders     int    // of that goodbye, so far
	scratch       []byte

	seq          int64 // the last sent
	sentAt       time.Duration
	statusSentAt time.Duration
	newest       int64  // the highest received
	seen         uint32 // bit i: newest-i was received
	throttle     throttle
	quickest     time.Duration // of the acknowledgements before the last TakeAckTimes
	pacer        pacer
	turn         int // counts the paced packets, which two streams share
}

// News is the newest of the values that a tick packet carries outside the streams. The reader
// clears it.
type News struct {
	Check       wire.Check
	Position    uint16 // the low bits of the frame that the sender's clock is at
	HasCheck    bool
	HasPosition bool
}

// Send queues a message on the urgent stream.
func (l *Link) Send(message wire.Message) {
	l.scratch = message.Append(l.scratch[:0])
	l.Urgent.Write(message.Kind(), l.scratch)
	if cap(l.scratch) > wire.MaxSegment {
		l.scratch = nil
	}
}

// Fault returns what the peer has done to break the link, or "".
func (l *Link) Fault() string {
	switch {
	case l.Urgent.broken || l.Bulk.broken || l.Side.broken:
		return "it sent a malformed message"
	case l.Urgent.Backlog() > maxBacklog || l.Bulk.Backlog() > maxBacklog || l.Side.Backlog() > maxBacklog:
		return "it acknowledges nothing"
	}
	return ""
}

// TakeAckTimes returns how soon the quickest urgent bytes since the last call were acknowledged, and
// how much longer than usual the slowest took, or zeros if none were. That covers both directions,
// and whatever held them up: loss, a queue or a hitch.
func (l *Link) TakeAckTimes() (quickest, spike time.Duration) {
	out := &l.Urgent.out
	if out.slowest == 0 {
		return 0, 0
	}
	usual := out.quickest
	if l.quickest > 0 {
		usual = min(usual, l.quickest)
	}
	spike = out.slowest - usual
	l.quickest, out.slowest = out.quickest, 0
	return out.quickest, spike
}

// Packets returns the number of tick packets sent.
func (l *Link) Packets() int64 { return l.seq }

// Closed reports whether this side has closed the link.
func (l *Link) Closed() bool { return l.ownGoodbye != nil }

// result is what became of a received packet.
type result int

const (
	taken result = iota
	foreign
	malformed
	stale
)

func (l *Link) receive(now time.Duration, packet []byte) result {
	key, seq := l.keyIn, int64(0)
	if packet[0] < 0x80 {
		r := field.NewReader(packet[1:])
		seq = wire.Expand(r.Uint16(), 16, l.newest)
		key = wire.TickKey(key, seq)
	}
	body, ok := wire.Unseal(packet, key)
	if !ok {
		return foreign
	}
	if l.Closed() {
		l.repeatGoodbye(now, packet[0])
		return stale
	}
	v := malformed
	switch kind := packet[0]; {
	case kind < 0x80:
		v = l.receiveTick(now, seq, body)
	case kind == wire.KindBulk:
		v = l.Bulk.receiveSegment(now, body[1:])
	case kind == wire.KindSide:
		v = l.Side.receiveSegment(now, body[1:])
	case kind == wire.KindBulkAck:
		v = l.receiveAck(now, &l.Bulk, body[1:])
	case kind == wire.KindSideAck:
		v = l.receiveAck(now, &l.Side, body[1:])
	case kind == wire.KindGoodbye:
		if goodbye, ok := wire.ParseGoodbye(body); ok {
			l.Goodbye, v = &goodbye, taken
		}
	}
	if v == taken {
		l.Heard, l.answered = now, true
		l.BytesReceived += int64(len(packet))
	}
	return v
}

func (l *Link) receiveTick(now time.Duration, seq int64, body []byte) result {
	age := l.newest - seq
	if age >= staleAge || age >= 0 && l.seen>>age&1 != 0 {
		return stale
	}
	t := &l.table.tick
	if !t.Parse(body) {
		return malformed
	}
	l.arrived(max(0, -age))
	if in := &l.Urgent.in; t.Flags&wire.HasSegment != 0 {
		in.accept(wire.Expand(t.Offset, 16, in.have), t.Segment, urgentWindow)
	}
	if age >= 0 {
		l.seen |= 1 << age
		return taken
	}
	l.newest, l.seen = seq, l.seen<<-age|1
	l.Urgent.out.acknowledge(now, wire.Expand(t.Ack, 16, l.Urgent.out.acked), t.Spans, nil)
	l.takeNews(now, t)
	return taken
}

func (l *Link) takeNews(now time.Duration, t *wire.Tick) {
	if t.Flags&wire.HasCheck != 0 {
		l.News.Check, l.News.HasCheck = t.Check, true
	}
	if t.Flags&wire.HasStamp != 0 {
		l.heardStamp(now, t.Stamp)
	}
	if t.Flags&wire.HasEcho != 0 {
		l.heardEcho(now, t.Echo)
	}
	if t.Flags&wire.HasPosition != 0 {
		l.News.Position, l.News.HasPosition = t.Position, true
	}
	if t.Flags&wire.HasStatus != 0 {
		l.Status, l.StatusAt, l.LossOut = t.Status, now, float64(t.Status.Loss)/256
	}
}
