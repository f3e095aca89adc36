// Package ring is a queue that reuses its memory, so that a steady flow through it allocates
// nothing.
package ring

import "reflect"

// Queue is a first-in, first-out queue. The zero value is empty.
type Queue[T any] struct {
	slots []T // a power of two long
	head  int
	count int
}

// Len returns the number of elements.
func (q *Queue[T]) Len() int { return q.count }

// Size returns the bytes that the queue's slots take, used or not.
func (q *Queue[T]) Size() int { return len(q.slots) * int(reflect.TypeFor[T]().Size()) }

// At returns the i-th element from the front. The pointer is good until the next Push.
func (q *Queue[T]) At(i int) *T {
	if uint(i) >= uint(q.count) {
		panic("ring: index out of range")
	}
	return &q.slots[(q.head+i)&(len(q.slots)-1)]
}

// Push adds a slot at the back and returns it. The slot still holds whatever was last in it, so
// the caller can reuse that memory, and must set all of it.
func (q *Queue[T]) Push() *T {
	if q.count == len(q.slots) {
		q.grow()
	}
	q.count++
	return &q.slots[(q.head+q.count-1)&(len(q.slots)-1)]
}

func (q *Queue[T]) grow() {
	slots := make([]T, max(16, 2*len(q.slots)))
	n := copy(slots, q.slots[q.head:])
	copy(slots[n:], q.slots[:q.head])
	q.slots, q.head = slots, 0
}

// Pop removes n elements from the front.
func (q *Queue[T]) Pop(n int) {
	q.head = (q.head + n) & (len(q.slots) - 1)
	q.count -= n
}

// Truncate keeps the first n elements.
func (q *Queue[T]) Truncate(n int) { q.count = min(q.count, n) }
