package link

import (
	"time"

	"github.com/framelock-go/framelock/internal/network/wire"
)

const (
	cheapBytes     = 96 // repeating this much costs less than the packet around it
	repairsPerSend = 4
	youngPackets   = 32                     // a young link measures itself with every packet
	statusInterval = 300 * time.Millisecond // at most, also in a slow loop

	// A link that has heard nothing for lostAfter only probes, once in probeInterval.
	lostAfter     = 3 * time.Second
	probeInterval = 100 * time.Millisecond

	// One that has heard nothing for its round trip and outageAfter may be filling a queue that has
	// stopped, and holds back as at outageLevel.
	outageAfter = 300 * time.Millisecond
	outageLevel = 3

	// After pausedAfter the paced streams stop. The peer may have been started again, and need the room
	// for its new link.
	pausedAfter = time.Second
)

// Heartbeat is what a session gives to Flush: its own news, and how often to send.
type Heartbeat struct {
	News
	Frame    int64
	Delay    int
	LoopTime time.Duration
	Interval time.Duration // the longest time between packets; 0 sends one now, whatever the throttle says
}

// Flush sends what is due: in steady play, one packet.
func (l *Link) Flush(now time.Duration, beat *Heartbeat) {
	if l.fold() {
		l.throttle.sample(now, l.sample, l.conditions(beat))
	}
	interval, holdBack := beat.Interval, l.throttle.level
	if silence := now - l.Heard; silence > lostAfter {
		interval, holdBack = probeInterval, len(levels)-1
	} else if silence > l.RoundTrip+outageAfter {
		holdBack = max(holdBack, outageLevel)
	}
	waited := now - l.sentAt
	due := (l.Urgent.out.fresh(urgentWindow) || waited >= interval) && waited >= levels[holdBack].gap
	if due || l.seq == 0 || beat.Interval == 0 {
		l.flushUrgent(now, beat, holdBack)
	}
	l.flushPaced(now, beat)
}

func (l *Link) conditions(beat *Heartbeat) conditions {
	loop := max(beat.LoopTime, time.Duration(l.Status.LoopMS)*time.Millisecond)
	return conditions{
		noise:     loop + min(2*l.Jitter, 2*queueLimit),
		saturated: l.LossOut > 0.1 || l.Urgent.Backlog() > urgentWindow/2,
		lossy:     l.LossOut > 0,
	}
}

// PacketGap returns how long urgent bytes may wait here because the link is thin.
func (l *Link) PacketGap() time.Duration { return levels[l.throttle.level].gap }

// Queued reports whether a packet that is sent now would wait behind others on its way.
func (l *Link) Queued() bool {
	return l.Bulk.Backlog() > wire.MaxSegment || l.throttle.before-l.throttle.base > 2*queuePerLevel
}

// ackTimeout is how long after sending an acknowledgement is overdue. Behind a queue, the mean round
// trip is out of date.
func (l *Link) ackTimeout(beat *Heartbeat) time.Duration {
	roundTrip := l.RoundTrip
	if l.throttle.level > 0 {
		roundTrip = max(roundTrip, l.sample) + 2*l.PacketGap()
	}
	return roundTrip + 3*l.Jitter + beat.Interval + 10*time.Millisecond
}

func (l *Link) flushUrgent(now time.Duration, beat *Heartbeat, holdBack int) {
	if !l.answered {
		echo, _ := l.echo(now)
		l.table.hello(now, l.Peer, l.Nonce, echo)
	}
	out := &l.Urgent.out
	rule, repairs := levels[holdBack], repairsPerSend
	if holdBack > 0 {
		repairs = 1
	}
	if now-l.Heard > lostAfter {
		repairs = 0 // a probe needs no load, and the peer may have another link that needs the room
	}
	least := 4
	if holdBack > 0 || l.RepeatsAsNeeded {
		least, rule.cheap = 2, min(rule.cheap, cheapBytes)
	}
	rule.copies = min(rule.copies, max(least, Copies(l.LossOut, 1e-4, rule.copies)))
	busy := out.fresh(urgentWindow)
	for more := true; more; more = out.fresh(urgentWindow) {
		if out.fresh(urgentWindow) {
			out.launch(now, urgentWindow)
		}
		from, to := out.tail(now, &rule)
		l.sendTick(now, beat, from, to, busy)
	}
	if out.flights.Len() > 0 && out.flights.At(0).at != now {
		for range repairs {
			from, to := out.overdue(now, l.ackTimeout(beat), holdBack > 0)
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
	if all || l.seq%4 == 1 || l.throttle.level > 1 {
		t.Flags, t.Stamp = t.Flags|wire.HasStamp, stamp(now)
		if echo, ok := l.echo(now); ok {
			t.Flags, t.Echo = t.Flags|wire.HasEcho, echo
		}
		if beat.HasPosition {
			t.Flags, t.Position = t.Flags|wire.HasPosition, beat.Position
		}
	}
	if all || l.seq%16 == 3 || now-l.statusSentAt > statusInterval {
		l.statusSentAt = now
		t.Flags |= wire.HasStatus
		t.Status = wire.Status{Loss: byte(l.lossIn() * 255), Frame: beat.Frame, Delay: beat.Delay, LoopMS: int(beat.LoopTime.Round(time.Millisecond).Milliseconds())}
	}
	if from < to {
		t.Flags, t.Offset, t.Segment = t.Flags|wire.HasSegment, uint16(from), l.Urgent.out.slice(from, to)
	}
	l.send(t.Append(l.table.packet[:0]), wire.TickKey(l.keyOut, l.seq))
}

func (l *Link) send(packet []byte, key uint32) {
	packet = wire.Seal(packet, key)
	l.BytesSent += int64(len(packet))
	l.table.send(l.Peer, packet)
}
