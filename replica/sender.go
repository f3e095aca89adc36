package replica

import (
	"time"

	"github.com/framelock-go/framelock/internal/ledger/field"
	"github.com/framelock-go/framelock/internal/network/link"
	"github.com/framelock-go/framelock/internal/network/wire"
)

const (
	// maxNews bounds the events that wait for room in one client's budget, in bytes.
	maxNews = 64 << 10
	// heartbeat is the longest time between a link's own packets, which acknowledge its stream.
	heartbeat = 50 * time.Millisecond
	// updateOverhead is an update's bytes besides its header and values: its length and its seal.
	updateOverhead = 6
	// maxChange is the most that one value takes in an update.
	maxChange = 4 + maxValue + maxValue/4
)

// sender spends one client's budget. Everything counts against it, the link's own packets and its
// repeats too. Each update sends at least one of every kind that waits, so that none starves, and
// what it overspends is made up for by skipping the next.
type sender struct {
	port   *port
	link   *link.Link
	mirror *mirror
	key    uint32

	budget   int     // bytes a second
	credit   float64 // bytes
	servedAt time.Duration
	seq      int64
	news     []byte // events that wait: a kind and a payload, again and again
	sent     int64  // bytes

	share         float64 // the most that the foremost things may take of an update, even on credit
	foremostBytes float64 // what they took of the last

	message []byte
	named   []int // the slots in message
}

// earn adds the bytes for the time that has passed, and reports whether anything may be sent.
func (s *sender) earn(now, interval time.Duration) bool {
	most := float64(s.budget) * max(2*interval, 100*time.Millisecond).Seconds()
	s.credit = min(s.credit+float64(s.budget)*(now-s.servedAt).Seconds(), most)
	s.servedAt, s.share = now, float64(s.budget)*interval.Seconds()/2
	return s.credit > 0
}

// tell queues an event, and reports whether there was room.
func (s *sender) tell(kind wire.Kind, payload []byte) bool {
	s.news = field.AppendBytes(append(s.news, byte(kind)), payload)
	return len(s.news) <= maxNews
}

// writeReliable gives the stream up to half of the credit that the foremost things leave. It writes
// appears, events and vanishes in that order, so that an event can name a thing.
func (s *sender) writeReliable(a *agenda, frame int64) {
	stream := &s.link.Bulk
	if stream.Backlog() > s.budget {
		return // it would only have to be repeated, all at once, when the link is back
	}
	room := int64((s.credit - s.foremostBytes) / 2)
	end := stream.Written() + room
	if len(s.news) > 0 || len(a.vanishing) > 0 {
		room /= 2
	}
	if len(a.appearing) > 0 && len(a.vanishing)+s.mirror.cool.Len() < maxThings {
		s.message = field.AppendCount(field.AppendCount(s.message[:0], frame), s.seq)
		for first := true; len(a.appearing) > 0 && (first || int64(len(s.message)) < room); first = false {
			slot := a.appearing.pop()
			s.message = s.mirror.appendAppear(s.message, slot)
			s.named = append(s.named, slot)
		}
		s.writeNamed(kindAppear)
	}
	s.writeNews(end)
	if len(a.vanishing) > 0 {
		s.message = s.message[:0]
		for _, slot := range a.vanishing {
			s.message = s.mirror.appendVanish(s.message, slot)
			s.named = append(s.named, slot)
			if stream.Written()+int64(len(s.message)) >= end {
				break
			}
		}
		s.writeNamed(kindVanish)
	}
}

func (s *sender) writeNamed(kind wire.Kind) {
	s.link.Bulk.Write(kind, s.message)
	for _, slot := range s.named {
		s.mirror.slots[slot].told = s.link.Bulk.Written()
	}
	s.named = s.named[:0]
}

func (s *sender) writeNews(end int64) {
	r := field.NewReader(s.news)
	for first := true; r.Len() > 0 && (first || s.link.Bulk.Written() < end); first = false {
		s.link.Bulk.Write(wire.Kind(r.Byte()), r.Bytes(maxNews))
	}
	s.news = append(s.news[:0], r.Rest()...)
}

// flushLink sends the link's own packets.
func (s *sender) flushLink(now time.Duration) {
	before := s.port.sent
	s.link.Flush(now, &link.Heartbeat{Interval: heartbeat})
	s.spend(s.port.sent - before)
}

func (s *sender) spend(bytes int64) {
	s.credit -= float64(bytes)
	s.sent += bytes
}

// sendValues spends the rest of the credit: on the client's own thing, then up to half on the
// foremost, then on those with the highest scores.
func (s *sender) sendValues(a *agenda, h header) {
	m := s.mirror
	m.acknowledge(receipt{newest: s.seq - receiptHorizon})
	h.own = m.own
	if h.own != noSlot && m.slots[h.own].state != shown {
		h.own = noSlot
	}
	s.begin(&h)
	if h.own != noSlot {
		s.add(&h, h.own)
	}
	before, next := s.left(), 0
	for ; next < len(a.foremost) && (next == 0 || before-s.left() < s.share); next++ {
		s.add(&h, int(a.foremost[next].slot))
	}
	s.foremostBytes = before - s.left()
	for first := true; len(a.stale) > 0 && (first || s.left() > 0); first = false {
		s.add(&h, a.stale.pop())
	}
	for ; next < len(a.foremost) && s.left() > 0; next++ {
		s.add(&h, int(a.foremost[next].slot))
	}
	s.end()
}

// left returns the credit that the update so far leaves, less a typical value's bytes, so that the last
// one seldom runs into debt.
func (s *sender) left() float64 {
	return s.credit - float64(len(s.message)+updateOverhead+s.mirror.size/2)
}

func (s *sender) begin(h *header) {
	s.seq++
	h.seq = s.seq
	s.message = h.append(s.message[:0])
}

func (s *sender) add(h *header, slot int) {
	if len(s.message)+maxChange+updateOverhead > maxPart {
		s.end()
		s.begin(h)
	}
	s.message = s.mirror.appendChange(s.message, slot, s.seq)
}

func (s *sender) end() {
	before := s.port.sent
	s.message = wire.Seal(s.message, s.key)
	s.port.add(s.link.Peer, s.message)
	s.spend(s.port.sent - before)
}
