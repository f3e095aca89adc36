package field

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestSparseBytesComeBackAsTheyWere(t *testing.T) {
	for seed := range uint64(500) {
		random := rand.New(rand.NewPCG(seed, 0))
		data := make([]byte, random.IntN(1<<random.IntN(13)))
		for range random.IntN(len(data) + 1) {
			data[random.IntN(len(data))] = byte(random.Uint32())
		}
		encoded := AppendSparse([]byte{7}, data)[1:]
		r, back := NewReader(encoded), make([]byte, len(data))
		r.Sparse(back)
		require.True(t, r.Done(), "seed %d", seed)
		require.Equal(t, data, back, "seed %d", seed)
		if len(encoded) > 0 {
			r = NewReader(encoded[:len(encoded)-1])
			r.Sparse(back)
			require.False(t, r.OK(), "seed %d", seed)
		}
	}
}

// plainSparse is AppendSparse byte by byte.
func plainSparse(data []byte) []byte {
	mask, values := make([]byte, (len(data)+7)/8), []byte{}
	for i, b := range data {
		if b != 0 {
			mask[i/8] |= 1 << (i % 8)
			values = append(values, b)
		}
	}
	if len(mask) > flatMask {
		mask = plainSparse(mask)
	}
	return append(mask, values...)
}

// plainRead is Reader.Sparse byte by byte. It returns the data and the bytes after it.
func plainRead(encoded []byte, size int) (data, rest []byte, ok bool) {
	var mask []byte
	switch length := (size + 7) / 8; {
	case length > flatMask:
		mask, rest, ok = plainRead(encoded, length)
	case length <= len(encoded):
		mask, rest, ok = encoded[:length], encoded[length:], true
	}
	data = make([]byte, size)
	for i := 0; ok && i < 8*len(mask); i++ {
		if mask[i/8]>>(i%8)&1 == 0 {
			continue
		}
		if i >= size || len(rest) == 0 {
			return make([]byte, size), nil, false
		}
		data[i], rest = rest[0], rest[1:]
	}
	return data, rest, ok
}

// someZeros returns bytes of which a random share are zero.
func someZeros(random *rand.Rand, size int) []byte {
	data, share := make([]byte, size), random.Float64()
	for i := range data {
		if random.Float64() > share {
			data[i] = byte(random.Uint32() >> random.IntN(32))
		}
	}
	return data
}

func TestSparseBytesAreWrittenAsThePlainWayWritesThem(t *testing.T) {
	for seed := range uint64(3000) {
		random := rand.New(rand.NewPCG(seed, 0))
		data, before := someZeros(random, random.IntN(2<<random.IntN(10))), someZeros(random, 20)
		before = before[:random.IntN(len(before)+1)]
		want := slices.Concat(before, plainSparse(data))
		require.True(t, bytes.Equal(want, AppendSparse(before, data)), "seed %d", seed)
	}
}

func TestAnyBytesAreReadAsSparseAsThePlainWayReadsThem(t *testing.T) {
	for seed := range uint64(3000) {
		random := rand.New(rand.NewPCG(seed, 0))
		size := random.IntN(2 << random.IntN(7))
		encoded := someZeros(random, random.IntN(2*size+2))
		want, rest, ok := plainRead(encoded, size)
		r, got := NewReader(encoded), someZeros(random, size)
		r.Sparse(got)
		require.Equal(t, ok, r.OK(), "seed %d", seed)
		require.Equal(t, want, got, "seed %d", seed)
		if ok {
			require.Equal(t, len(rest), r.Len(), "seed %d", seed)
		}
	}
}

func TestAPeersReasonStaysText(t *testing.T) {
	r := NewReader(AppendBytes(nil, "bye\x1b[2J\n"))
	assert.Equal(t, "bye [2J ", r.Line())
}
