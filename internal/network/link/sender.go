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
	ackedAt time.Duration
	sent    int64
	flights ring.Queue[flight] // cover acked to sent
	held    int                // bytes of them that the peer has

	// When a flight last arrived, and when the newest that has arrived went out.
	arrivalAt, arrivedFrom time.Duration

	// The longest and the shortest time from first sending to acknowledgement, since they were cleared.
	slowest, quickest time.Duration
}

// flight is bytes that first went out together.
type flight struct {
	from, to  int64
	first, at time.Duration // when it first and last went out
	copies    int
	held      bool // the peer has it, behind a hole
}

func (f *flight) size() int { return int(f.to - f.from) }

// timedOut reports whether a flight has not arrived within a timeout. With backOff, that grows with each copy.
func (s *sender) timedOut(f *flight, now, timeout time.Duration, backOff bool) bool {
	if backOff {
		timeout += timeout * time.Duration(min(f.copies, 4)) / 2
	}
	// While older flights keep arriving, this one may only be behind them in a queue.
	overtaken := s.arrivedFrom >= f.at
	return !f.held && now-f.at > timeout && (overtaken || now-s.arrivalAt > timeout)
}

func (s *sender) end() int64 { return s.acked + int64(s.bytes.len()) }

func (s *sender) slice(from, to int64) []byte { return s.bytes.bytes()[from-s.acked : to-s.acked] }

// unheld returns the bytes that have gone out and are not known to have arrived.
func (s *sender) unheld() int { return int(s.sent-s.acked) - s.held }

func (s *sender) timed(took time.Duration) {
	if s.slowest == 0 || took < s.quickest {
		s.quickest = took
	}
	s.slowest = max(s.slowest, took)
}

// fresh reports whether there are bytes that have never gone out and now may.
func (s *sender) fresh(window int) bool { return s.sent < min(s.end(), s.acked+int64(window)) }

// launch makes a flight of fresh bytes.
func (s *sender) launch(now time.Duration, window int) *flight {
	f := s.flights.Push()
	*f = flight{from: s.sent, to: min(s.end(), s.acked+int64(window), s.sent+wire.MaxSegment), first: now, at: now}
	s.sent = f.to
	return f
}

// acknowledge takes the peer's word on what it holds, and tells arrived, if set, of each flight
// that is news.
func (s *sender) acknowledge(now time.Duration, have int64, spans []wire.Span, arrived func(*flight)) {
	if have < s.acked || have > s.sent {
		return
	}
	if have > s.acked {
		s.ackedAt = now
	}
	s.bytes.head += int(have - s.acked)
	s.acked = have
	for s.flights.Len() > 0 {
		f := s.flights.At(0)
		if f.held {
			s.held -= f.size()
		}
		if f.to > have {
			f.from, f.held = max(f.from, have), false
			break
		}
		s.timed(now - f.first)
		if !f.held {
			s.arrive(now, f, arrived)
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
			s.held += f.size()
			s.arrive(now, f, arrived)
		}
		i++
	}
}

func (s *sender) arrive(now time.Duration, f *flight, arrived func(*flight)) {
	s.arrivalAt, s.arrivedFrom = now, max(s.arrivedFrom, f.first)
	if arrived != nil {
		arrived(f)
	}
}

// tail returns the newest flights that one packet should carry: one that has never gone out, and as
// many before it as the rule allows.
func (s *sender) tail(now time.Duration, rule *level) (from, to int64) {
	from = s.sent
	for i := s.flights.Len() - 1; i >= 0; i-- {
		f := s.flights.At(i)
		size := int(s.sent - f.from)
		owed := f.copies < rule.copies && size <= rule.repeats
		if f.copies > 0 && !owed && size > rule.cheap {
			break
		}
		from, f.at = f.from, now
		f.copies++
	}
	return from, s.sent
}

// overdue returns the oldest run of flights that have not arrived within a timeout, as much as fits
// a packet.
func (s *sender) overdue(now, timeout time.Duration, backOff bool) (from, to int64) {
	for i := range s.flights.Len() {
		f := s.flights.At(i)
		lost := s.timedOut(f, now, timeout, backOff)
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

// firstLost returns the oldest flight that is overdue or overtaken, or nil.
func (s *sender) firstLost(now, timeout time.Duration, backOff bool) *flight {
	for i := range s.flights.Len() {
		f := s.flights.At(i)
		if s.timedOut(f, now, timeout, backOff) || !f.held && f.at < s.arrivedFrom-reorderTime {
			return f
		}
		if f.copies == 1 && !f.held {
			return nil // the rest left later still
		}
	}
	return nil
}
