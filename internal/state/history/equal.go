package history

import (
	"bytes"
	"encoding/binary"
	"runtime"
)

// equal compares two slices of one length.
func equal(a, b []byte) bool {
	if runtime.GOARCH == "wasm" {
		return equalByWords(a, b) // there bytes.Equal goes byte by byte
	}
	return bytes.Equal(a, b)
}

func equalByWords(a, b []byte) bool {
	le := binary.LittleEndian
	for ; len(a) >= 64; a, b = a[64:], b[64:] {
		x, y := (*[64]byte)(a), (*[64]byte)(b)
		differs := le.Uint64(x[0:]) ^ le.Uint64(y[0:])
		differs |= le.Uint64(x[8:]) ^ le.Uint64(y[8:])
		differs |= le.Uint64(x[16:]) ^ le.Uint64(y[16:])
		differs |= le.Uint64(x[24:]) ^ le.Uint64(y[24:])
		differs |= le.Uint64(x[32:]) ^ le.Uint64(y[32:])
		differs |= le.Uint64(x[40:]) ^ le.Uint64(y[40:])
		differs |= le.Uint64(x[48:]) ^ le.Uint64(y[48:])
		differs |= le.Uint64(x[56:]) ^ le.Uint64(y[56:])
		if differs != 0 {
			return false
		}
	}
	return bytes.Equal(a, b)
}
