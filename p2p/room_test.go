//go:build !js

package p2p_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/p2p"
	"github.com/framelock-go/framelock/p2p/signaling"
)

func TestEveryPeerOfAMeshReachesEveryOther(t *testing.T) {
	rooms := fill(t, p2p.Config{URL: serve(t, signaling.Config{}), Room: "mesh", Size: 8})
	for i, from := range rooms {
		assert.Equal(t, match.Peer(i), from.Self())
		assert.Equal(t, []match.Peer{0, 1, 2, 3, 4, 5, 6, 7}, from.Peers())
		assert.False(t, from.Late())
		for _, to := range rooms {
			if to != from {
				deliver(t, from, to, "hello")
			}
		}
	}
}
