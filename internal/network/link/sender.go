package link

import (
	"time"

	"github.com/framelock-go/framelock/internal/network/wire"
	"github.com/framelock-go/framelock/internal/ring"
)

// sender keeps one direction of a stream until the peer holds it.
type sender struct {
	bytes   queue // from acked on
	acked   int64
	sent    int64
	flights ring.Queue[flight] // cover acked to sent
}

// flight is bytes that first went out together.
type flight struct {
	from, to int64
	at       time.Duration // when it last went out
	copies   int
	held     bool // the peer has it, behind a hole
}

func (f *flight) size() int { return int(f.to - f.from) }

func (s *sender) end() int64 { return s.acked + int64(s.bytes.len()) }

func (s *sender) slice(from, to int64) []byte { return s.bytes.bytes()[from-s.acked : to-s.acked] }

// fresh reports whether there are bytes that have never gone out and now may.
func (s *sender) fresh(window int) bool { return s.sent < min(s.end(), s.acked+int64(window)) }

// launch makes a flight of fresh bytes.
func (s *sender) launch(window int) *flight {
	f := s.flights.Push()
	*f = flight{from: s.sent, to: min(s.end(), s.acked+int64(window), s.sent+wire.MaxSegment)}
	s.sent = f.to
	return f
}

// acknowledge takes the peer's word on what it holds, and tells arrived, if set, of each flight
// that is news.
func (s *sender) acknowledge(have int64, spans []wire.Span, arrived func(*flight)) {
	if have < s.acked || have > s.sent {
		return
	}
	s.bytes.head += int(have - s.acked)
	s.acked = have
	for s.flights.Len() > 0 {
		f := s.flights.At(0)
		if f.to > have {
			f.from, f.held = max(f.from, have), false
			break
		}
		if arrived != nil && !f.held {
			arrived(f)
		}
		s.flights.Pop(1)
	}
	for i := 0; i < s.flights.Len() && len(spans) > 0; {
		f := s.flights.At(i)
		if f.to > have+int64(spans[0].To) {
			spans = spans[1:]
			continue
		}
		if f.from >= have+int64(spans[0].From) && !f.held {
			f.held = true
			if arrived != nil {
				arrived(f)
			}
		}
		i++
	}
}

// tail returns the newest flights that one packet should carry: those that have gone out fewer than
// copies times, and all that fit in cheap bytes.
func (s *sender) tail(now time.Duration, copies, cheap int) (from, to int64) {
	from = s.sent
	for i := s.flights.Len() - 1; i >= 0; i-- {
		f := s.flights.At(i)
		size := int(s.sent - f.from)
		if size > wire.MaxSegment || size > cheap && f.copies >= copies {
			break
		}
		from, f.at = f.from, now
		f.copies++
	}
	return from, s.sent
}

// overdue returns the oldest run of flights that last went out before the deadline and have not
// arrived, as much as fits a packet.
func (s *sender) overdue(now, deadline time.Duration) (from, to int64) {
	for i := range s.flights.Len() {
		f := s.flights.At(i)
		lost := !f.held && f.at < deadline
		if from < to && (!lost || f.to-from > wire.MaxSegment) {
			break
		}
		if !lost {
			continue
		}
		if from == to {
			from = f.from
		}
		to, f.at = f.to, now
		f.copies++
	}
	return from, to
}
