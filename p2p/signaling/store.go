package signaling

import (
	"bytes"
	"context"
	"sync"
	"time"
)

// Store holds the rooms of one or more instances of the server, and carries messages among them.
// It may lose everything at any time, as long as it then ends each Listen. Its methods are called
// from many goroutines, and one that fails is called again for up to five seconds.
type Store interface {
	// Get returns the value under key, or nil.
	Get(ctx context.Context, key string) ([]byte, error)

	// Swap puts next under key if old is there now, and reports whether it did. For both, nil is
	// no value. A value that is not put again within ttl was a dead instance's, and may be dropped.
	Swap(ctx context.Context, key string, old, next []byte, ttl time.Duration) (bool, error)

	// Listen returns the messages sent to instance from now on. The channel closes when ctx ends,
	// or when any may have been lost.
	Listen(ctx context.Context, instance string) (<-chan []byte, error)

	// Listening reports whether instance still listens.
	Listening(ctx context.Context, instance string) (bool, error)

	// Send passes a message to another instance, in order.
	Send(ctx context.Context, instance string, message []byte) error
}

// memoryStore serves a lone instance, which has nobody to talk to and whose values die with it.
type memoryStore struct {
	mu     sync.Mutex
	values map[string][]byte
}

func newMemoryStore() *memoryStore { return &memoryStore{values: map[string][]byte{}} }

func (m *memoryStore) Get(_ context.Context, key string) ([]byte, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.values[key], nil
}

func (m *memoryStore) Swap(_ context.Context, key string, old, next []byte, _ time.Duration) (bool, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if !bytes.Equal(m.values[key], old) {
		return false, nil
	}
	if next == nil {
		delete(m.values, key)
	} else {
		m.values[key] = next
	}
	return true, nil
}

func (*memoryStore) Listen(ctx context.Context, _ string) (<-chan []byte, error) {
	messages := make(chan []byte)
	context.AfterFunc(ctx, func() { close(messages) })
	return messages, nil
}

func (*memoryStore) Listening(context.Context, string) (bool, error) { return false, nil }

func (*memoryStore) Send(context.Context, string, []byte) error { return nil }

// swap replaces the value under key with what change makes of it, and starts again if another
// instance got there first.
func swap(ctx context.Context, store Store, key string, change func(old []byte) ([]byte, error)) error {
	for ctx.Err() == nil {
		old, err := store.Get(ctx, key)
		if err != nil {
			return err
		}
		next, err := change(old)
		if err != nil {
			return err
		}
		if done, err := store.Swap(ctx, key, old, next, recordTTL); done || err != nil {
			return err
		}
	}
	return ctx.Err()
}
