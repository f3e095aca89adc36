// Package redisstore lets several signaling servers share their rooms through one Redis, so that
// peers meet whichever instance they reach.
//
// Redis needs no persistence: when it restarts, the clients rebuild their rooms. Every key starts
// with "framelock:" and expires, so nothing outlasts the instances by more than minutes.
package redisstore

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/framelock-go/framelock/p2p/signaling"
)

const (
	prefix    = "framelock:"
	beatEvery = 2 * time.Second
	beatLimit = 5 * beatEvery // without one, an instance or its Redis counts as dead
)

// Store is a [signaling.Store].
type Store struct{ client *redis.Client }

var _ signaling.Store = (*Store)(nil)

// Open returns a store on the Redis at a URL such as redis://:password@localhost:6379/0, or
// rediss:// for TLS. It does not connect; signaling.NewServer does.
func Open(url string) (*Store, error) {
	options, err := redis.ParseURL(url)
	if err != nil {
		// The error may quote the URL, password and all.
		return nil, errors.New("redisstore: the URL is not one such as redis://:password@localhost:6379/0")
	}
	options.ContextTimeoutEnabled = true
	options.Protocol = 2    // nothing here needs pushes, whose handling can reconnect a subscription unseen
	options.MaxRetries = -1 // a swap that is repeated after it worked would report that it had not
	options.DialerRetries = 1
	return &Store{client: redis.NewClient(options)}, nil
}

// Close closes the connections. Close the server first.
func (s *Store) Close() error { return s.client.Close() }

// Get implements [signaling.Store].
func (s *Store) Get(ctx context.Context, key string) ([]byte, error) {
	value, err := s.client.Get(ctx, prefix+key).Bytes()
	if errors.Is(err, redis.Nil) {
		return nil, nil
	}
	return value, err
}

var swap = redis.NewScript(`
if (redis.call('GET', KEYS[1]) or '') ~= ARGV[1] then return 0 end
if ARGV[2] == '' then redis.call('DEL', KEYS[1]) else redis.call('SET', KEYS[1], ARGV[2], 'PX', ARGV[3]) end
return 1`)

// Swap implements [signaling.Store].
func (s *Store) Swap(ctx context.Context, key string, old, next []byte, ttl time.Duration) (bool, error) {
	return swap.Run(ctx, s.client, []string{prefix + key}, old, next, ttl.Milliseconds()).Bool()
}

// address names both an instance's channel and the key that its heartbeat renews.
func address(instance string) string { return prefix + "instance/" + instance }

// Send implements [signaling.Store].
func (s *Store) Send(ctx context.Context, instance string, message []byte) error {
	return s.client.Publish(ctx, address(instance), message).Err()
}

// Listening implements [signaling.Store]. A killed process loses its subscription at once; a
// machine that vanishes keeps that for minutes, but not its heartbeat.
func (s *Store) Listening(ctx context.Context, instance string) (bool, error) {
	pipe := s.client.Pipeline()
	subscribers, beats := pipe.PubSubNumSub(ctx, address(instance)), pipe.Exists(ctx, address(instance))
	if _, err := pipe.Exec(ctx); err != nil {
		return false, err
	}
	return subscribers.Val()[address(instance)] > 0 && beats.Val() > 0, nil
}

// Listen implements [signaling.Store]. It does not use go-redis's channel, which hides a reconnection.
func (s *Store) Listen(ctx context.Context, instance string) (<-chan []byte, error) {
	subscription, err := s.subscribe(ctx, address(instance))
	if err != nil {
		return nil, fmt.Errorf("cannot reach Redis at %s: %w", s.client.Options().Addr, err)
	}
	messages := make(chan []byte, 1024)
	ctx, cancel := context.WithCancel(ctx)
	var heart sync.WaitGroup
	heart.Go(func() {
		s.beat(ctx, subscription, address(instance))
		_ = subscription.Close() // the only thing that interrupts a Receive
	})
	go func() {
		defer close(messages)
		defer heart.Wait()
		defer cancel()
		for {
			received, err := subscription.ReceiveTimeout(ctx, beatLimit)
			if err != nil {
				return
			}
			if message, ok := received.(*redis.Message); ok {
				messages <- []byte(message.Payload)
			}
		}
	}()
	return messages, nil
}

func (s *Store) subscribe(ctx context.Context, address string) (*redis.PubSub, error) {
	ctx, cancel := context.WithTimeout(ctx, beatLimit)
	defer cancel()
	if err := s.client.Set(ctx, address, "", beatLimit).Err(); err != nil {
		return nil, err
	}
	subscription := s.client.Subscribe(ctx, address)
	if _, err := subscription.Receive(ctx); err != nil {
		_ = subscription.Close()
		return nil, err
	}
	return subscription, nil
}

// beat returns when ctx ends, or when Redis has lost the heartbeat's key and so perhaps others.
func (s *Store) beat(ctx context.Context, subscription *redis.PubSub, address string) {
	for {
		select {
		case <-time.After(beatEvery):
		case <-ctx.Done():
			return
		}
		if !s.client.Expire(ctx, address, beatLimit).Val() || subscription.Ping(ctx) != nil {
			return
		}
	}
}
