package graph

import (
	"bytes"
	"reflect"
	"sync"
)

// Stored is the hashed bytes of a snapshot.
type Stored interface {
	// Read returns the bytes from one offset up to another, or some of the first, until the next call.
	Read(from, to int) []byte
}

// Bytes is hashed bytes that lie side by side.
type Bytes []byte

// Read implements Stored.
func (b Bytes) Read(from, to int) []byte { return b[from:to] }

// bulk is a long run of plain values, which is restored from its place in the hashed bytes.
type bulk struct {
	run
	offset int
}

type keptMap struct {
	original reflect.Value
	entries  run
}

// Restore writes the snapshot back into the objects that it was taken of. It writes only where they
// differ from it, since they may be shared with other goroutines, or lie in read-only memory.
func (c *Codec) Restore(im *Image, hashed Stored) error {
	memory, words := im.memory, im.words
	for _, r := range im.copies {
		size, pointers := r.count*r.of.size, r.count*len(r.of.words)
		if !bytes.Equal(bytesAt(r.at, size), memory[:size]) {
			r.restore(memory[:size], words[:pointers])
		}
		memory, words = memory[size:], words[pointers:]
	}
	for _, b := range im.bulks {
		if b.of.flat {
			b.restoreFlat(hashed)
		} else {
			c.restorePacked(b, hashed)
		}
	}
	for _, p := range im.pools {
		emptyPool(as[sync.Pool](p))
	}
	for i := range im.customs {
		if err := im.customs[i].restore(im.saved); err != nil {
			return err
		}
	}
	for _, m := range im.maps { // last, since their entries may hold customs
		m.restore()
	}
	return nil
}

// restore writes the pointers first, as pointers. Copying the bytes then changes none.
func (r run) restore(memory []byte, words []pointer) {
	for i := 0; len(words) > 0; i++ {
		for j, offset := range r.of.words {
			if p := as[pointer](advance(r.at, i*r.of.size+offset)); *p != words[j] {
				*p = words[j]
			}
		}
		words = words[len(r.of.words):]
	}
	copy(bytesAt(r.at, len(memory)), memory)
}

func (b bulk) restoreFlat(hashed Stored) {
	live := bytesAt(b.at, b.count*b.of.Head)
	for done := 0; done < len(live); {
		then := hashed.Read(b.offset+done, b.offset+len(live))
		if !bytes.Equal(live[done:][:len(then)], then) {
			copy(live[done:], then)
		}
		done += len(then)
	}
}

func (c *Codec) restorePacked(b bulk, hashed Stored) {
	tile := max(1, 2*large/b.of.Head)
	for first := 0; first < b.count; first += tile {
		count := min(tile, b.count-first)
		from, size := b.offset+first*b.of.Head, count*b.of.Head
		c.tile = c.tile[:0]
		for len(c.tile) < size {
			c.tile = append(c.tile, hashed.Read(from+len(c.tile), from+size)...)
		}
		now := extend(&c.tile, size)
		b.of.plan().Pack(now, b.index(first), count)
		if !bytes.Equal(c.tile[:size], now) {
			b.of.plan().Unpack(b.index(first), c.tile[:size], count)
		}
	}
}

// emptyPool drops what a pool holds, which may be in use again in the state that is restored. Get
// alone would miss what other processors have put there.
func emptyPool(pool *sync.Pool) {
	maker := pool.New
	reflect.ValueOf(pool).Elem().SetZero()
	pool.New = maker
}

func (m keptMap) restore() {
	valueType := m.original.Type().Elem()
	now := reflect.New(valueType)
	nowBytes := bytesAt(now.UnsafePointer(), int(valueType.Size()))
	for i := range m.entries.count {
		entry := m.entries.value(i)
		key, then := entry.Field(0), entry.Field(1)
		found := m.original.MapIndex(key)
		if found.IsValid() {
			now.Elem().Set(found)
		}
		if !found.IsValid() || !bytes.Equal(nowBytes, bytesAt(then.Addr().UnsafePointer(), len(nowBytes))) {
			m.original.SetMapIndex(key, then)
		}
	}
	if m.original.Len() != m.entries.count {
		m.fill()
	}
}

// fill makes the entries the map's only ones.
func (m keptMap) fill() {
	m.original.Clear()
	for i := range m.entries.count {
		entry := m.entries.value(i)
		m.original.SetMapIndex(entry.Field(0), entry.Field(1))
	}
}
