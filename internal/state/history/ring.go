package history

// ring is a queue that is indexed by position: the first value pushed is at the first end, the next
// one after it, and so on for ever.
type ring[T any] struct {
	slots      []T // a power of two of them
	start, end int64
}

func (r *ring[T]) at(position int64) *T { return &r.slots[int(position)&(len(r.slots)-1)] }

// push returns a new last slot, which may hold an old value.
func (r *ring[T]) push() *T {
	if int(r.end-r.start) == len(r.slots) {
		r.grow()
	}
	r.end++
	return r.at(r.end - 1)
}

func (r *ring[T]) grow() {
	old := *r
	r.slots = make([]T, max(64, 2*len(old.slots)))
	for position := r.start; position < r.end; position++ {
		*r.at(position) = *old.at(position)
	}
}
