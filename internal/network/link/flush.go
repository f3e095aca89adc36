package link

import (
	"time"

	"github.com/framelock-go/framelock/internal/ledger/field"
	"github.com/framelock-go/framelock/internal/network/wire"
)

const (
	cheapBytes     = 96 // repeating this much costs less than the packet around it
	repairsPerSend = 4
	youngPackets   = 32 // a young link measures itself with every packet
	goodbyeCopies  = 3

	// A link that has heard nothing for lostAfter only probes, once in probeInterval.
	lostAfter     = 3 * time.Second
	probeInterval = 100 * time.Millisecond
)

// Heartbeat is what a session gives to Flush: its own news, and how often to send.
type Heartbeat struct {
	News
	Delay    int
	LoopTime time.Duration
	Interval time.Duration // the longest time between packets
}

// Flush sends what is due: in steady play, one packet.
func (l *Link) Flush(now time.Duration, beat *Heartbeat) {
	l.fold()
	interval := beat.Interval
	if now-l.Heard > lostAfter {
		interval = probeInterval
	}
	if l.Urgent.out.fresh(urgentWindow) || now-l.sentAt >= interval || l.seq == 0 {
		l.flushUrgent(now, beat)
	}
	if l.bulkNews {
		l.bulkNews = false
		packet := field.AppendCount(append(l.table.packet[:0], wire.KindBulkAck), l.Bulk.in.have)
		l.send(wire.AppendSpans(packet, l.Bulk.in.spans), l.keyOut)
	}
	if l.Bulk.Backlog() > 0 {
		l.flushBulk(now, beat)
	} else if l.pacer.allowance > 0 && now-l.pacer.last > time.Second {
		l.pacer.allowance, l.Bulk.Hurry = 0, false
		l.Bulk.out.bytes.compact()
		l.Bulk.in.bytes.compact()
	}
}

// ackTimeout is how long after sending an acknowledgement is overdue.
func (l *Link) ackTimeout(beat *Heartbeat) time.Duration {
	return l.RoundTrip + 3*l.Jitter + beat.Interval + 10*time.Millisecond
}

func (l *Link) flushUrgent(now time.Duration, beat *Heartbeat) {
	if !l.answered {
		echo, _ := l.echo(now)
		l.table.hello(now, l.Peer, l.Nonce, echo)
	}
	out := &l.Urgent.out
	copies, cheap := 1, wire.MaxSegment
	if l.RepeatsAsNeeded {
		copies, cheap = max(2, Copies(l.LossOut, 1e-4, 8)), cheapBytes
	}
	busy := out.fresh(urgentWindow)
	for more := true; more; more = out.fresh(urgentWindow) {
		if out.fresh(urgentWindow) {
			out.launch(urgentWindow)
		}
		from, to := out.tail(now, copies, cheap)
		l.sendTick(now, beat, from, to, busy)
	}
	if out.flights.Len() > 0 && out.flights.At(0).at != now {
		for range repairsPerSend {
			from, to := out.overdue(now, now-l.ackTimeout(beat))
			if from == to {
				break
			}
			l.sendTick(now, beat, from, to, true)
		}
	}
	l.sentAt = now
}

// sendTick sends one tick packet. On a busy link the sections take turns, to keep packets small.
func (l *Link) sendTick(now time.Duration, beat *Heartbeat, from, to int64, busy bool) {
	l.seq++
	t, in := &l.table.tick, &l.Urgent.in
	t.Flags, t.Seq, t.Ack = 0, uint16(l.seq), uint16(in.have)
	all := !busy || l.seq <= youngPackets
	if len(in.spans) > 0 {
		t.Flags, t.Spans = wire.HasSpans, in.spans[:min(len(in.spans), wire.MaxTickSpans)]
	}
	if beat.HasCheck && (all || l.seq%2 == 0) {
		t.Flags, t.Check = t.Flags|wire.HasCheck, beat.Check
	}
	if all || l.seq%4 == 1 {
		t.Flags, t.Stamp = t.Flags|wire.HasStamp, stamp(now)
		if echo, ok := l.echo(now); ok {
			t.Flags, t.Echo = t.Flags|wire.HasEcho, echo
		}
		if beat.HasPosition {
			t.Flags, t.Position = t.Flags|wire.HasPosition, beat.Position
		}
	}
	if all || l.seq%16 == 3 {
		t.Flags |= wire.HasStatus
		t.Status = wire.Status{Loss: byte(l.lossIn() * 255), Delay: beat.Delay, LoopMS: int(beat.LoopTime.Round(time.Millisecond).Milliseconds())}
	}
	if from < to {
		t.Flags, t.Offset, t.Segment = t.Flags|wire.HasSegment, uint16(from), l.Urgent.out.slice(from, to)
	}
	l.send(t.Append(l.table.packet[:0]), wire.TickKey(l.keyOut, l.seq))
}

func (l *Link) flushBulk(now time.Duration, beat *Heartbeat) {
	out, p := &l.Bulk.out, &l.pacer
	p.refill(now, l.RoundTrip, l.Bulk.Hurry)
	for p.credit > 0 {
		from, to := out.overdue(now, now-l.ackTimeout(beat)-hardQueue)
		p.resent += int(to - from)
		if from == to {
			if !out.fresh(bulkWindow) {
				return
			}
			f := out.launch(bulkWindow)
			from, to, f.at, f.copies = f.from, f.to, now, 1
		}
		p.credit -= float64(max(to-from, 200))
		packet := field.AppendCount(append(l.table.packet[:0], wire.KindBulk), from)
		l.send(append(packet, out.slice(from, to)...), l.keyOut)
	}
}

func (l *Link) send(packet []byte, key uint32) {
	packet = wire.Seal(packet, key)
	l.BytesSent += int64(len(packet))
	l.table.send(l.Peer, packet)
}

// Close says goodbye, and says it again whenever the peer shows that it has not heard.
func (l *Link) Close(goodbye wire.Goodbye) {
	if l.Closed() {
		return
	}
	l.ownGoodbye = wire.Seal(goodbye.Append(nil), l.keyOut)
	l.Urgent, l.Bulk = Stream{}, Stream{}
	for i := 0; i < goodbyeCopies && l.Goodbye == nil; i++ {
		l.table.send(l.Peer, l.ownGoodbye)
	}
	l.table.retire(l)
}

func (l *Link) repeatGoodbye(now time.Duration, kind byte) {
	if kind != wire.KindGoodbye && now-l.sentAt >= probeInterval/4 {
		l.sentAt = now
		l.table.send(l.Peer, l.ownGoodbye)
	}
}
