package field

import (
	"encoding/binary"
	"math/bits"
	"slices"
)

// flatMask is the longest mask that is written as it is. A longer one is mostly zeros itself.
const flatMask = 4

// AppendSparse appends data that is mostly zeros: a mask with one bit for each byte, then the bytes
// that are not zero. The reader must know the length.
func AppendSparse(dst, data []byte) []byte {
	if 0 < len(data) && len(data) <= 8 {
		return appendShort(dst, data)
	}
	size := (len(data) + 7) / 8
	start := len(dst)
	for i := 0; i < len(data); i += 8 {
		dst = append(dst, maskOf(wordAt(data, i)))
	}
	if size > flatMask {
		dst = AppendSparse(dst, dst[start:])
		dst = append(dst[:start], dst[start+size:]...)
	}
	for i := 0; i < len(data); i += 8 {
		switch word := wordAt(data, i); maskOf(word) {
		case 0:
		case 0xff:
			dst = binary.LittleEndian.AppendUint64(dst, word)
		default:
			dst = appendNotZero(dst, word)
		}
	}
	return dst
}

// The three below take eight bytes at a time and do not branch on them: a replay's key frame puts a
// whole state through here, inside Update.

// wordAt reads eight bytes, with zeros for any past the end.
func wordAt(data []byte, at int) (word uint64) {
	if len(data)-at >= 8 {
		return binary.LittleEndian.Uint64(data[at:])
	}
	for i, b := range data[at:] {
		word |= uint64(b) << (8 * i)
	}
	return word
}

// maskOf has a bit set for each byte that is not zero.
func maskOf(word uint64) byte {
	const low = 0x7f7f7f7f7f7f7f7f
	tops := ((word&low + low) | word) &^ low
	return byte((tops >> 7) * 0x0102040810204080 >> 56)
}

func appendNotZero(dst []byte, word uint64) []byte {
	var kept [8]byte
	n := uint64(0)
	for range 8 {
		kept[n%8] = byte(word)
		n, word = n+(word&0xff+0xff)>>8, word>>8
	}
	return append(dst, kept[:n]...)
}

// appendShort is AppendSparse for data that has one mask byte, as most packets' has.
func appendShort(dst, data []byte) []byte {
	start := len(dst)
	dst = slices.Grow(dst, 9)
	room, mask, size := (*[9]byte)(dst[start:start+9]), 0, 1
	for i, b := range data {
		kept := (int(b) + 0xff) >> 8
		room[size] = b
		mask |= kept << (i & 7)
		size += kept
	}
	room[0] = byte(mask)
	return dst[:start+size]
}

// short is the inverse of appendShort.
func (r *Reader) short(into []byte) {
	mask := r.Byte()
	values := r.Take(bits.OnesCount8(mask))
	if !r.OK() || mask>>len(into) != 0 {
		r.Fail()
		mask = 0
	}
	for i := range into {
		into[i] = 0
		if mask>>i&1 != 0 {
			into[i], values = values[0], values[1:]
		}
	}
}

// Sparse fills into with what AppendSparse wrote for data of the same length.
func (r *Reader) Sparse(into []byte) {
	if 0 < len(into) && len(into) <= 8 {
		r.short(into)
		return
	}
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
