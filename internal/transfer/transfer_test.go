package transfer

import (
	"bytes"
	"compress/flate"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/internal/ledger/field"
	"github.com/framelock-go/framelock/internal/network/link"
)

func offer(frame, total int) []byte {
	return field.AppendCount(append(field.AppendCount(nil, frame), 0, 0, 0), total)
}

func packed(t *testing.T, size int) []byte {
	var b bytes.Buffer
	w, err := flate.NewWriter(&b, flate.BestSpeed)
	require.NoError(t, err)
	_, err = w.Write(make([]byte, size))
	require.NoError(t, err)
	require.NoError(t, w.Close())
	return b.Bytes()
}

func TestAStateIsCompressed(t *testing.T) {
	var bulk link.Stream
	for s := Send(&bulk, State{Bytes: make([]byte, 1<<20)}); !s.Pump(&bulk); {
		require.Less(t, bulk.Backlog(), 10_000)
	}
}

func TestAStateThatIsNotAsStatedIsRefused(t *testing.T) {
	require.ErrorContains(t, Expect(5, 1000).Take(Offer, offer(5, 1001)), "past the limit of 1000")
	require.ErrorContains(t, Expect(5, 1000).Take(Offer, offer(6, 10)), "another state")
	require.ErrorContains(t, Expect(5, 1000).Take(Piece, packed(t, 10)), "out of turn")
	for size, fits := range map[int]bool{999: false, 1000: true, 1001: false, 50 << 20: false} {
		r := Expect(5, 1000)
		require.NoError(t, r.Take(Offer, offer(5, 1000)))
		assert.Equal(t, fits, r.Take(Piece, packed(t, size)) == nil, "%d bytes", size)
		assert.Equal(t, fits, r.Done())
		assert.Less(t, cap(r.Bytes), 2000)
	}
}
