package history

// source reads one frame, part after part, as a plan.Source.
type source struct {
	frame int64
	loans *loans // of the state that is being restored

	store *store
	mark  *mark
	at    int
}

func (r *source) enter(s *store) {
	r.store, r.mark, r.at = s, s.kept(r.frame), 0
	s.look(r.frame)
}

// skipRead goes to the next part that has bytes left.
func (r *source) skipRead() {
	for r.at == r.mark.size {
		r.enter(r.mark.next)
	}
}

// Next implements plan.Source.
func (r *source) Next() []byte {
	r.skipRead()
	from := r.at
	r.at = min(r.mark.size, from+pageSize)
	return r.store.past.Bytes(from, r.at)
}

// Fill implements plan.Source. If the memory held this part of another frame, it writes only the
// pages that have changed between the two.
func (r *source) Fill(memory []byte) {
	r.skipRead()
	s := r.store
	clock, held := r.loans.find(s, memory)
	for at := 0; at < len(memory); at += pageSize {
		if !held || s.differs(at/pageSize, r.mark, clock) {
			s.past.append(memory[:at], at, min(len(memory), at+pageSize))
		}
	}
	r.loans.note(s, memory, r.mark.clock)
	r.at = len(memory)
}

// loans says which of a state's large slices hold which parts, since it was last saved or restored.
type loans struct{ now, before []loan } // by store.id

// loan is memory that holds a part as it was saved at some clock.
type loan struct {
	memory []byte
	clock  int64
}

// begin is for each save and restore.
func (l *loans) begin() {
	l.now, l.before = l.before, l.now
	clear(l.now)
}

func (l *loans) note(s *store, memory []byte, clock int64) {
	for len(l.now) <= s.id {
		l.now = append(l.now, loan{})
	}
	l.now[s.id] = loan{memory, clock}
}

// find reports whether the memory held a store's part before begin, and as of when.
func (l *loans) find(s *store, memory []byte) (clock int64, held bool) {
	if s.id >= len(l.before) {
		return 0, false
	}
	old := l.before[s.id]
	return old.clock, len(old.memory) == len(memory) && &old.memory[0] == &memory[0]
}
