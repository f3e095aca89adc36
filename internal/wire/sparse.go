package wire

import "math/bits"

// flatMask is the longest mask that is written as it is. A longer one is mostly zeros itself.
const flatMask = 4

// AppendSparse appends data that is mostly zeros: a mask with one bit for each byte, then the bytes
// that are not zero. The reader must know the length.
func AppendSparse(dst, data []byte) []byte {
	size := (len(data) + 7) / 8
	start := len(dst)
	for i := 0; i < len(data); i += 8 {
		var mask byte
		for bit, b := range data[i:min(i+8, len(data))] {
			if b != 0 {
				mask |= 1 << bit
			}
		}
		dst = append(dst, mask)
	}
	if size > flatMask {
		dst = AppendSparse(dst, dst[start:])
		dst = append(dst[:start], dst[start+size:]...)
	}
	for _, b := range data {
		if b != 0 {
			dst = append(dst, b)
		}
	}
	return dst
}

// Sparse fills into with what AppendSparse wrote for data of the same length.
func (r *Reader) Sparse(into []byte) {
	size := (len(into) + 7) / 8
	// The mask is read into the front of the result, and expanded from the back, so that each mask
	// byte is used before its place is overwritten.
	masks := into[:size]
	if size > flatMask {
		r.Sparse(masks)
	} else {
		copy(masks, r.Take(size))
	}
	count := 0
	for _, mask := range masks {
		count += bits.OnesCount8(mask)
	}
	values := r.Take(count)
	if spare := len(into) % 8; !r.OK() || spare != 0 && masks[size-1]>>spare != 0 {
		r.Fail()
		clear(into)
		return
	}
	for i := size - 1; i >= 0; i-- {
		mask, group := masks[i], into[i*8:min(i*8+8, len(into))]
		clear(group)
		for mask != 0 {
			bit := bits.Len8(mask) - 1
			count--
			group[bit] = values[count]
			mask &^= 1 << bit
		}
	}
}
