//go:build !js

package signaling

import (
	"context"
	"io"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// staleStore has a pool of dead connections. Each fails one command, perhaps after doing it.
type staleStore struct {
	Store
	dead        int
	losesAnswer bool
}

func (s *staleStore) fails() bool {
	s.dead--
	return s.dead >= 0
}

func (s *staleStore) Get(ctx context.Context, key string) ([]byte, error) {
	if s.fails() {
		return nil, io.EOF
	}
	return s.Store.Get(ctx, key)
}

func (s *staleStore) Swap(ctx context.Context, key string, old, next []byte, ttl time.Duration) (bool, error) {
	if !s.fails() {
		return s.Store.Swap(ctx, key, old, next, ttl)
	}
	if s.losesAnswer {
		_, _ = s.Store.Swap(ctx, key, old, next, ttl)
	}
	return false, io.EOF
}

func TestAChangeIsMadeOnceHoweverItsCommandsFail(t *testing.T) {
	for _, losesAnswer := range []bool{false, true} {
		stale := &staleStore{Store: newMemoryStore(), dead: 5, losesAnswer: losesAnswer}
		store := retryingStore{stale, t.Context()}
		require.NoError(t, swap(t.Context(), store, "key", func(old []byte) ([]byte, error) {
			stale.dead = 5
			return append(old, 'x'), nil
		}))
		value, err := store.Get(t.Context(), "key")
		require.NoError(t, err)
		assert.Equal(t, "x", string(value))
	}
}

func TestAnInstanceThatHasEndedStopsTrying(t *testing.T) {
	ended, end := context.WithCancel(t.Context())
	end()
	_, err := retryingStore{&staleStore{dead: 1 << 30}, ended}.Get(t.Context(), "key")
	assert.ErrorIs(t, err, io.EOF)
}
