package field

import (
	"math/rand/v2"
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

func TestAPeersReasonStaysText(t *testing.T) {
	r := NewReader(AppendBytes(nil, "bye\x1b[2J\n"))
	assert.Equal(t, "bye [2J ", r.Line())
}
