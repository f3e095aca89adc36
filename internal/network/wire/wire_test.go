package wire

import (
	"encoding/hex"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestExpandFindsTheNearestNumber(t *testing.T) {
	for _, near := range []int64{-5, 0, 65535, 1 << 40} {
		for _, off := range []int64{-32768, -1, 0, 1, 32767} {
			assert.Equal(t, near+off, Expand(uint16(near+off), 16, near))
		}
	}
}

// The same bytes stand in docs/protocol.md.
func TestPacketsKeepTheirBytes(t *testing.T) {
	key := Key(3, 5)
	tick := Tick{
		Flags: HasCheck | HasSegment, Seq: 70, Ack: 200, Check: Check{Frame: 64, Hash: 0xAABBCCDD},
		Offset: 198, Segment: []byte{0, 0, 4, 2, 1, 0},
	}
	sealed := Seal(tick.Append(nil), TickKey(key, 70))
	assert.Equal(t, "734f5c4f", hex.EncodeToString([]byte{byte(key >> 24), byte(key >> 16), byte(key >> 8), byte(key)}))
	assert.Equal(t, "424600c8000001ddccbbaac600061c0402016ff2fbbd", hex.EncodeToString(sealed))
	assert.Equal(t, "f0464c02000300000000000000050000000000000064003c00caab66ba", hex.EncodeToString(Seal(Hello{Nonce: 3, Heard: 5, Stamp: 100, Echo: 60}.Append(nil), 0)))

	body, ok := Unseal(sealed, key)
	require.True(t, ok)
	var back Tick
	require.True(t, back.Parse(body))
	assert.Equal(t, tick.Segment, back.Segment)
	_, ok = Unseal(sealed, Key(5, 3))
	assert.False(t, ok)
}
