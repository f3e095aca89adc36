package link

import (
	"time"

	"github.com/framelock-go/framelock/internal/ledger/field"
	"github.com/framelock-go/framelock/internal/network/wire"
)

// The bulk and the side stream share one pacer. While both have bytes to send, the side stream gets
// one packet in sideTurn: the match may be waiting for a state, and never waits for a map.
const sideTurn = 8

// reorderTime is how much later than a missing packet another must have left, to show by its arrival
// that the first is lost.
const reorderTime = 30 * time.Millisecond

// SideHasRoom reports whether the side stream would run dry in the next Flush. A writer that keeps to
// this can still put chat ahead of the rest of a map.
func (l *Link) SideHasRoom() bool {
	unsent := int(l.Side.out.end() - l.Side.out.sent)
	if l.Bulk.Backlog() > 0 {
		return unsent < l.pacer.burst()/sideTurn
	}
	return unsent < l.pacer.burst()
}

func (s *Stream) receiveSegment(now time.Duration, body []byte) result {
	r := field.NewReader(body)
	offset := r.Frame()
	if !r.OK() {
		return malformed
	}
	have := s.in.have
	s.in.accept(offset, r.Rest(), bulkWindow)
	if s.in.have > have {
		s.grewAt = now
	}
	s.owesAck = true
	return taken
}

func (l *Link) receiveAck(now time.Duration, s *Stream, body []byte) result {
	var spans [wire.MaxBulkSpans]wire.Span
	r := field.NewReader(body)
	offset := r.Frame()
	held := wire.ReadSpans(&r, spans[:0])
	if !r.Done() {
		return malformed
	}
	s.out.acknowledge(now, offset, held, func(f *flight) { l.pacer.arrived(now, f) })
	return taken
}

// flushPaced sends what is due on the bulk and the side stream.
func (l *Link) flushPaced(now time.Duration, beat *Heartbeat) {
	if l.Bulk.owesAck {
		l.sendAck(&l.Bulk, wire.KindBulkAck)
	}
	if l.Side.owesAck {
		l.sendAck(&l.Side, wire.KindSideAck)
	}
	p := &l.pacer
	if l.Bulk.Backlog() == 0 && l.Side.Backlog() == 0 {
		if p.allowance > 0 && now-p.last > time.Second {
			p.allowance = 0
			l.Bulk.rest()
			l.Side.rest()
		}
		return
	}
	if now-l.Heard > l.RoundTrip+pausedAfter {
		return
	}
	p.refill(now, path{
		roundTrip: l.RoundTrip, ownLoop: beat.LoopTime, theirLoop: time.Duration(l.Status.LoopMS) * time.Millisecond,
		hurry: l.Bulk.Hurry || l.Side.Hurry, thin: l.throttle.level > 0,
	})
	timeout := l.ackTimeout(beat) + hardQueue + p.blur()
	sent := true
	for sent && p.credit > 0 {
		sent = l.turn%sideTurn == 0 && l.sendSegment(now, &l.Side, wire.KindSide, timeout) ||
			l.sendSegment(now, &l.Bulk, wire.KindBulk, timeout) ||
			l.sendSegment(now, &l.Side, wire.KindSide, timeout)
	}
	if l.Bulk.out.fresh(bulkWindow) || l.Side.out.fresh(bulkWindow) {
		p.limitedAt = now
	}
}

// rest ends the hurry of a stream that has drained, and gives back its memory.
func (s *Stream) rest() {
	s.Hurry = false
	s.out.bytes.compact()
	s.in.bytes.compact()
}

func (l *Link) sendAck(s *Stream, kind byte) {
	s.owesAck = false
	packet := field.AppendCount(append(l.table.packet[:0], kind), s.in.have)
	l.send(wire.AppendSpans(packet, s.in.spans), l.keyOut)
}

// sendSegment sends a stream's oldest lost bytes or else its next ones, and reports whether it had any.
func (l *Link) sendSegment(now time.Duration, s *Stream, kind byte, timeout time.Duration) bool {
	out, p := &s.out, &l.pacer
	f := out.firstLost(now, timeout, l.throttle.level > 0)
	switch {
	case f != nil:
		p.lost(now, f)
	case out.fresh(bulkWindow) && l.Bulk.out.unheld()+l.Side.out.unheld() < p.allowance:
		f = out.launch(now, bulkWindow)
	default:
		return false
	}
	f.at = now
	f.copies++
	from, to := f.from, f.to
	l.turn++
	p.credit -= float64(max(to-from, 200))
	packet := field.AppendCount(append(l.table.packet[:0], kind), from)
	l.send(append(packet, out.slice(from, to)...), l.keyOut)
	return true
}
