package signaling

import (
	"bytes"
	"context"
	"time"

	"github.com/framelock-go/framelock/p2p/internal/wait"
)

// retryingStore repeats a command that fails, until the command's time is up or the instance has
// ended. One failure may mean only that a pooled connection had died, and must cost no client.
type retryingStore struct {
	Store
	instance context.Context
}

func (s retryingStore) retry(ctx context.Context, command func() error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(s.instance, cancel)()
	return wait.Retry(ctx, command)
}

func (s retryingStore) Get(ctx context.Context, key string) (value []byte, err error) {
	err = s.retry(ctx, func() (err error) {
		value, err = s.Store.Get(ctx, key)
		return err
	})
	return value, err
}

// Swap looks before it tries again, since a swap whose answer was lost may have been done.
func (s retryingStore) Swap(ctx context.Context, key string, old, next []byte, ttl time.Duration) (done bool, err error) {
	inDoubt := false
	err = s.retry(ctx, func() (err error) {
		if inDoubt {
			current, err := s.Store.Get(ctx, key)
			done = err == nil && bytes.Equal(current, next)
			if done || err != nil {
				return err
			}
		}
		done, err = s.Store.Swap(ctx, key, old, next, ttl)
		inDoubt = !bytes.Equal(old, next) // a swap that only renews can simply be repeated
		return err
	})
	return done, err
}

func (s retryingStore) Listening(ctx context.Context, instance string) (listening bool, err error) {
	err = s.retry(ctx, func() (err error) {
		listening, err = s.Store.Listening(ctx, instance)
		return err
	})
	return listening, err
}

// Send may deliver a message twice. Peers pass over a repeated signal.
func (s retryingStore) Send(ctx context.Context, instance string, message []byte) error {
	return s.retry(ctx, func() error { return s.Store.Send(ctx, instance, message) })
}
