package field

import "encoding/binary"

// Reader takes fields from bytes that nobody vouches for. A field that is cut off or out of range
// reads as zero and fails the reader, so a parser checks once, at its end.
type Reader struct {
	data   []byte
	failed bool
}

// NewReader reads from data, and returns slices of it.
func NewReader(data []byte) Reader { return Reader{data: data} }

// Fail marks the bytes as malformed.
func (r *Reader) Fail() { r.data, r.failed = nil, true }

// OK reports whether every field so far was whole and in range.
func (r *Reader) OK() bool { return !r.failed }

// Done reports whether every field was good and no byte is left over.
func (r *Reader) Done() bool { return !r.failed && len(r.data) == 0 }

// Len returns the number of bytes left.
func (r *Reader) Len() int { return len(r.data) }

// Take returns the next n bytes, or nil.
func (r *Reader) Take(n int) []byte {
	if n < 0 || n > len(r.data) {
		r.Fail()
		return nil
	}
	taken := r.data[:n:n]
	r.data = r.data[n:]
	return taken
}

// Rest returns all the bytes left.
func (r *Reader) Rest() []byte { return r.Take(len(r.data)) }

// Byte reads one byte.
func (r *Reader) Byte() byte {
	if len(r.data) == 0 {
		r.failed = true
		return 0
	}
	b := r.data[0]
	r.data = r.data[1:]
	return b
}

// Bool reads a byte that is 0 or 1.
func (r *Reader) Bool() bool { return r.Int(1) == 1 }

// Uint16 reads two bytes, little-endian.
func (r *Reader) Uint16() uint16 {
	if b := r.Take(2); len(b) == 2 {
		return binary.LittleEndian.Uint16(b)
	}
	return 0
}

// Uint32 reads four bytes, little-endian.
func (r *Reader) Uint32() uint32 {
	if b := r.Take(4); len(b) == 4 {
		return binary.LittleEndian.Uint32(b)
	}
	return 0
}

// Uint64 reads eight bytes, little-endian.
func (r *Reader) Uint64() uint64 { return uint64(r.Uint32()) | uint64(r.Uint32())<<32 }

// Count reads a varint of at most limit.
func (r *Reader) Count(limit int64) int64 {
	v, n := binary.Uvarint(r.data)
	if n <= 0 || limit < 0 || v > uint64(limit) {
		r.Fail()
		return 0
	}
	r.data = r.data[n:]
	return int64(v)
}

// Int is Count for an int.
func (r *Reader) Int(limit int) int { return int(r.Count(int64(limit))) }

// Frame reads a frame number or a stream offset, small enough that sums of them cannot overflow.
func (r *Reader) Frame() int64 { return r.Count(1 << 56) }

// Bytes reads a length of at most limit, and that many bytes.
func (r *Reader) Bytes(limit int) []byte { return r.Take(r.Int(limit)) }

// Text is Bytes for a string.
func (r *Reader) Text(limit int) string { return string(r.Bytes(limit)) }

// AppendCount appends a number that is not negative, for Count, Int or Frame.
func AppendCount[N ~int | ~int64](dst []byte, n N) []byte {
	return binary.AppendUvarint(dst, uint64(n))
}

// AppendBool appends a byte for Bool.
func AppendBool(dst []byte, b bool) []byte {
	if b {
		return append(dst, 1)
	}
	return append(dst, 0)
}

// AppendBytes appends a length and the bytes, for Bytes or Text.
func AppendBytes[B ~string | ~[]byte](dst []byte, b B) []byte {
	return append(AppendCount(dst, len(b)), b...)
}
