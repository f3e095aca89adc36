//go:build !js

package redisstore_test

import (
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/p2p/signaling/redisstore"

	"github.com/framelock-go/framelock/p2p/internal/nettest"
	"github.com/framelock-go/framelock/p2p/signaling"
)

func open(t *testing.T, url string) *redisstore.Store {
	store, err := redisstore.Open(url)
	require.NoError(t, err)
	t.Cleanup(func() { store.Close() })
	return store
}

func TestSwapChangesOnlyTheValueThatItExpects(t *testing.T) {
	store, ctx := open(t, nettest.StartRedis(t).URL), nettest.Context(t)
	for _, step := range []struct {
		old, next, want []byte
		done            bool
	}{
		{[]byte("a"), []byte("b"), nil, false},
		{nil, []byte("a"), []byte("a"), true},
		{nil, []byte("b"), []byte("a"), false},
		{[]byte("a"), nil, nil, true},
	} {
		done, err := store.Swap(ctx, "key", step.old, step.next, time.Hour)
		require.NoError(t, err)
		got, err := store.Get(ctx, "key")
		require.NoError(t, err)
		assert.Equal(t, step.done, done)
		assert.Equal(t, step.want, got)
	}
	_, err := store.Swap(ctx, "key", nil, []byte("brief"), time.Millisecond)
	require.NoError(t, err)
	nettest.Until(t, "it expires", func() bool {
		got, err := store.Get(ctx, "key")
		return got == nil && err == nil
	})
}

func TestAListenerIsToldWhenItMayHaveMissedAMessage(t *testing.T) {
	redis := nettest.StartRedis(t)
	store, ctx := open(t, redis.URL), nettest.Context(t)
	messages, err := store.Listen(ctx, "one")
	require.NoError(t, err)
	for instance, want := range map[string]bool{"one": true, "two": false} {
		listening, err := store.Listening(ctx, instance)
		require.NoError(t, err)
		assert.Equal(t, want, listening)
	}
	require.NoError(t, store.Send(ctx, "one", []byte("hello")))
	assert.Equal(t, "hello", string(<-messages))
	redis.Kill()
	redis.Start()
	assert.Nil(t, <-messages)
	assert.NoError(t, ctx.Err())
}

func TestErrorsNameTheCauseAndNotThePassword(t *testing.T) {
	for url, want := range map[string]string{
		"redis://:hunter2@localhost:port":                                       "the URL is not one such as redis://:password",
		"redis+ring://:hunter2@localhost":                                       "redis+sentinel:// or redis+cluster://",
		"redis+sentinel://:hunter2@localhost":                                   "master_name=",
		"rediss+cluster://:hunter2@localhost?typo=1":                            "the URL is not one such as redis+cluster",
		"redis+cluster://:hunter2@localhost?read_only=true":                     "a replica's rooms may be out of date",
		"redis+sentinel://:hunter2@localhost?master_name=m&route_randomly=true": "a replica's rooms may be out of date",
	} {
		_, err := redisstore.Open(url)
		require.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error(), "hunter2")
	}
	_, err := signaling.NewServer(signaling.Config{Store: open(t, "unix://:hunter2@"+filepath.Join(t.TempDir(), "none"))})
	require.ErrorContains(t, err, "cannot reach Redis at")
	assert.NotContains(t, err.Error(), "hunter2")
}
