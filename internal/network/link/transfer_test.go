package link

import (
	"bytes"
	"compress/flate"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/internal/network/wire"
)

func offerOf(frame, total int64) []byte {
	return wire.Offer{Frame: frame, Size: total}.Append(nil)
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
	var bulk Stream
	for s := SendState(&bulk, State{Bytes: make([]byte, 1<<20)}); !s.Pump(&bulk); {
		require.Less(t, bulk.Backlog(), 10_000)
	}
}

func TestAStateThatIsNotAsStatedIsRefused(t *testing.T) {
	require.ErrorContains(t, ExpectState(5, 1000).Take(wire.KindOffer, offerOf(5, 1001)), "past the limit of 1000")
	require.ErrorContains(t, ExpectState(5, 1000).Take(wire.KindOffer, offerOf(6, 10)), "another state")
	require.ErrorContains(t, ExpectState(5, 1000).Take(wire.KindPiece, packed(t, 10)), "out of turn")
	for size, fits := range map[int]bool{999: false, 1000: true, 1001: false, 50 << 20: false} {
		r := ExpectState(5, 1000)
		require.NoError(t, r.Take(wire.KindOffer, offerOf(5, 1000)))
		assert.Equal(t, fits, r.Take(wire.KindPiece, packed(t, size)) == nil, "%d bytes", size)
		assert.Equal(t, fits, r.Done())
		assert.Less(t, cap(r.Bytes), 2000)
	}
}
