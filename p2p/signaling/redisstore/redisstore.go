// Package redisstore lets several signaling servers share their rooms through Redis, so that
// peers meet whichever instance they reach. It may be one node, behind Sentinel, or a Cluster.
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

	"github.com/framelock-go/framelock/p2p/internal/wait"
	"github.com/framelock-go/framelock/p2p/signaling"
)

const (
	prefix     = "framelock:"
	beatEvery  = 2 * time.Second
	beatLimit  = 5 * beatEvery // without one, an instance or its Redis counts as dead
	firstTries = time.Second   // for Listen to get past the dead connections of a pool
)

// Store is a [signaling.Store].
type Store struct {
	client    redis.UniversalClient
	name      string // for errors, without a password
	publish   func(ctx context.Context, channel string, message any) *redis.IntCmd
	subscribe func(ctx context.Context, channels ...string) *redis.PubSub
}

var _ signaling.Store = (*Store)(nil)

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
	return s.publish(ctx, address(instance), message).Err()
}

// Listening implements [signaling.Store]. A killed process loses its subscription at once; a
// machine that vanishes keeps that for minutes, but not its heartbeat.
func (s *Store) Listening(ctx context.Context, instance string) (bool, error) {
	beats, err := s.client.Exists(ctx, address(instance)).Result()
	if err != nil || beats == 0 {
		return false, err
	}
	return s.subscribed(ctx, address(instance))
}

// subscribed sends an empty message, which Listen drops, and reports whether anyone got it. Unlike
// a count of subscribers, that goes the way of a real message, also in a cluster or after a failover.
func (s *Store) subscribed(ctx context.Context, address string) (bool, error) {
	receivers, err := s.publish(ctx, address, "").Result()
	return receivers > 0, err
}

// Listen implements [signaling.Store]. It does not use go-redis's channel, which hides a reconnection.
func (s *Store) Listen(ctx context.Context, instance string) (<-chan []byte, error) {
	subscription, err := s.register(ctx, address(instance))
	if err != nil {
		return nil, fmt.Errorf("cannot reach %s: %w", s.name, err)
	}
	messages := make(chan []byte, 1024)
	ctx, cancel := context.WithCancel(ctx)
	var heart sync.WaitGroup
	heart.Go(func() {
		s.beat(ctx, address(instance))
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
			if message, ok := received.(*redis.Message); ok && message.Payload != "" {
				messages <- []byte(message.Payload)
			}
		}
	}()
	return messages, nil
}

func (s *Store) register(ctx context.Context, address string) (*redis.PubSub, error) {
	ctx, cancel := context.WithTimeout(ctx, beatLimit)
	defer cancel()
	trying, stop := context.WithTimeout(ctx, firstTries)
	defer stop()
	if err := wait.Retry(trying, func() error { return s.client.Set(ctx, address, "", beatLimit).Err() }); err != nil {
		return nil, err
	}
	subscription := s.subscribe(ctx, address)
	if _, err := subscription.Receive(ctx); err != nil {
		_ = subscription.Close()
		return nil, err
	}
	return subscription, nil
}

// beat returns when ctx ends, or the instance can no longer count on its messages.
func (s *Store) beat(ctx context.Context, address string) {
	for wait.Sleep(ctx, beatEvery) {
		if !s.renew(ctx, address) {
			return
		}
	}
}

// renew fails if Redis has lost the heartbeat's key, and so perhaps others, or if the subscription
// is on a node that is no longer the master.
func (s *Store) renew(ctx context.Context, address string) (alive bool) {
	ctx, cancel := context.WithTimeout(ctx, beatLimit)
	defer cancel()
	err := wait.Retry(ctx, func() (err error) {
		alive, err = s.client.Expire(ctx, address, beatLimit).Result()
		if alive {
			alive, err = s.subscribed(ctx, address)
		}
		return err
	})
	return alive && err == nil
}
