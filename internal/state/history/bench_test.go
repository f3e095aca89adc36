package history

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/internal/state/codec"
	"github.com/framelock-go/framelock/internal/state/graph"
)

// BenchmarkSnapshot saves and hashes a frame in which one byte, or one entry, has changed.
func BenchmarkSnapshot(b *testing.B) {
	type tiles struct{ Tiles [1 << 20]byte }
	type linkedTiles struct {
		Next *int
		tiles
	}
	type entity struct {
		X, Y   int64
		Target *entity
	}
	entities, byID := make([]*entity, 1000), map[int]entity{}
	for i := range entities {
		entities[i], byID[i] = &entity{Target: entities[i/2]}, entity{}
	}
	measure(b, "1 MiB plain", new(tiles), func(s *tiles, i int) { s.Tiles[i*4099%len(s.Tiles)]++ })
	measure(b, "1 MiB beside a pointer", new(linkedTiles), func(s *linkedTiles, i int) { s.Tiles[i*4099%len(s.Tiles)]++ })
	measure(b, "1000 pointers", &entities, func(s *[]*entity, i int) { (*s)[i%1000].X++ })
	measure(b, "1000 map entries", &byID, func(s *map[int]entity, i int) { (*s)[i%1000] = entity{X: int64(i)} })
}

func measure[S any](b *testing.B, name string, state *S, step func(*S, int)) {
	b.Run(name, func(b *testing.B) {
		c, err := codec.New[S]([]graph.Rule{})
		require.NoError(b, err)
		h, err := New(c, state, 0)
		for i := 0; err == nil && b.Loop(); i++ {
			step(state, i)
			err = h.Save(state)
			h.Hash(h.Newest())
			h.Release(h.Newest() - 4)
		}
		require.NoError(b, err)
	})
}
