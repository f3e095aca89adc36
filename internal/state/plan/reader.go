package plan

import "slices"

// reader is the bytes that a decoding has yet to take.
type reader struct {
	rest   []byte
	source Source // of what follows rest, if anything does; then there is a memory too
	memory *Memory
	counts []uint32 // of the strings whose heads have been read, one level of nesting after another
}

// read fills dst.
func (r *reader) read(dst []byte) {
	for {
		n := copy(dst, r.rest)
		if n == len(dst) {
			r.rest = r.rest[n:]
			return
		}
		dst, r.rest = dst[n:], r.source.Next()
	}
}

// take returns the next n bytes, until the next call.
func (r *reader) take(n int) []byte {
	if n > len(r.rest) {
		return r.join(n)
	}
	taken := r.rest[:n]
	r.rest = r.rest[n:]
	return taken
}

func (r *reader) join(n int) []byte {
	m := r.memory
	m.joined = slices.Grow(m.joined[:0], n)[:n]
	r.read(m.joined)
	return m.joined
}
