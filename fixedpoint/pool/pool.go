// Package pool holds a game's things under stable ids, in place of the maps and pointers that a
// state may not hold.
//
// A [Pool] is a plain value, and the ids that it gives depend on nothing but its contents. So every
// peer gives the same ones, and after a rollback they follow the final order of events. An id that
// was removed never finds a later tenant, and any id at all is safe to look up: send them in commands.
package pool

import (
	"fmt"
	"iter"
)

// ID names one thing in a pool: a slot, and how often that has been used. The zero ID names nothing.
type ID struct{ slot, generation uint32 }

// Slot returns a small number that no other thing in the pool has at the same time, for a table
// beside the pool. It is below [Pool.Slots].
func (id ID) Slot() int { return int(id.slot) }

// Uint64 returns id as a number, for code outside Go. The zero ID gives 0.
func (id ID) Uint64() uint64 { return uint64(id.generation)<<32 | uint64(id.slot) }

// FromUint64 is the inverse of [ID.Uint64].
func FromUint64(n uint64) ID { return ID{uint32(n), uint32(n >> 32)} }

// String returns the slot and which of its tenants this is, such as "17#2", or "none".
func (id ID) String() string {
	if id.generation%2 == 0 {
		return "none"
	}
	return fmt.Sprintf("%d#%d", id.slot, id.generation/2+1)
}

// Pool is a set of values of a plain type T. Add, Get and Remove take constant time, Add's growth
// aside. The zero Pool is empty and ready.
type Pool[T any] struct {
	values []T
	slots  []slot
	free   uint32 // the first free slot, counting from 1; 0 is none
	count  uint32
}

type slot struct {
	generation uint32 // odd while it is in use
	nextFree   uint32
}

// Len returns the number of values.
func (p *Pool[T]) Len() int { return int(p.count) }

// Slots returns the number of slots, used or not.
func (p *Pool[T]) Slots() int { return len(p.slots) }

// Add stores a value and returns its id. Pointers from Get and All may go stale: get them again.
func (p *Pool[T]) Add(value T) ID {
	if p.free == 0 {
		p.grow()
	}
	index := p.free - 1
	s := &p.slots[index]
	p.free, s.nextFree = s.nextFree, 0
	s.generation++
	p.values[index] = value
	p.count++
	return ID{index, s.generation}
}

// grow always moves the values. Were that left to append, it would depend on a capacity that
// differs between peers, and a write through a stale pointer would be a desync, not a plain bug.
func (p *Pool[T]) grow() {
	old := len(p.slots)
	size := old + old/4 + 4
	values, slots := make([]T, size), make([]slot, size)
	copy(values, p.values)
	copy(slots, p.slots)
	for i := old; i < size-1; i++ {
		slots[i].nextFree = uint32(i + 2)
	}
	p.values, p.slots, p.free = values, slots, uint32(old+1)
}

// Get returns the value with that id, or nil if there is none. The pointer is good until the next
// Add, or the end of the step.
func (p *Pool[T]) Get(id ID) *T {
	if uint(id.slot) >= uint(len(p.slots)) || p.slots[id.slot].generation != id.generation || id.generation%2 == 0 {
		return nil
	}
	return &p.values[id.slot]
}

// Remove deletes the value with that id, and reports whether there was one.
func (p *Pool[T]) Remove(id ID) bool {
	value := p.Get(id)
	if value == nil {
		return false
	}
	*value = *new(T)
	p.count--
	s := &p.slots[id.slot]
	if s.generation++; s.generation != 0 { // else its ids are used up, and it is never used again
		s.nextFree, p.free = p.free, id.slot+1
	}
	return true
}

// Clear removes every value. Their ids stay dead.
func (p *Pool[T]) Clear() {
	for id := range p.All() {
		p.Remove(id)
	}
}

// All yields every id and value, in the order of their slots. The loop may remove any value. It may
// add some too, and meets those that land in a later slot.
func (p *Pool[T]) All() iter.Seq2[ID, *T] {
	return func(yield func(ID, *T) bool) {
		for i := 0; i < len(p.slots); i++ {
			if generation := p.slots[i].generation; generation%2 == 1 && !yield(ID{uint32(i), generation}, &p.values[i]) {
				return
			}
		}
	}
}
