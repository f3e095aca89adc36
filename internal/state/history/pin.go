package history

// pin is one frame from before a store's oldest. It holds each chunk that has changed since only once,
// however many frames lay between.
type pin struct {
	held  bool
	frame int64
	mark  mark
	log   []undo // what would come before the store's log
}

func (p *pin) holds(frame int64) bool { return p.held && p.frame == frame }

// pinOldest makes release keep the oldest frame, unless an older one is pinned already.
func (s *store) pinOldest() {
	if !s.pin.held {
		s.pin.held, s.pin.frame, s.pin.mark = true, s.oldest, *s.mark(s.oldest)
	}
}

// keepForPin takes from the first entries of the log the memory of those that the pin needs.
func (s *store) keepForPin(end int) {
	for position := range end {
		u := s.log.At(position)
		if p := &s.pages[u.page]; u.chunks&^p.pinned != 0 && u.page*pageSize < s.pin.mark.size {
			p.pinned |= u.chunks
			s.pin.log = append(s.pin.log, *u)
			u.old = nil
		}
	}
}

func (s *store) unpin() {
	for i := range s.pin.log {
		u := &s.pin.log[i]
		s.pages[u.page].pinned = 0
		s.stock.giveBack(u)
	}
	s.pin.held, s.pin.log = false, s.pin.log[:0]
}
