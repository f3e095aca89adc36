package battle

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/lockstep"
	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/p2p/simnet"
	"github.com/framelock-go/framelock/snapshot"
)

// playOver plays bots at a peer each, in virtual time. It returns how each peer finished, and the
// bytes that all of them sent.
func playOver(t testing.TB, faults simnet.Faults, players, units int, frames int64) (ends []match.Finished, sent int64) {
	network, err := simnet.New(1, faults)
	require.NoError(t, err)
	config := match.Config{TickRate: TickRate, Seed: 1, Settings: Settings(units, frames), Rand: rand.NewChaCha8([32]byte{})}
	for peer := range match.Peer(players) {
		config.Players = append(config.Players, peer)
	}
	sessions := make([]match.Session[World, Input], players)
	for i, peer := range config.Players {
		config.Transport = network.Transport(peer)
		sessions[i], err = lockstep.New(Game, config)
		require.NoError(t, err)
	}
	for len(ends) < players {
		require.Less(t, network.Elapsed(), time.Minute+time.Duration(frames)*time.Second/TickRate)
		network.Advance(time.Second / 60)
		for _, session := range sessions {
			events, err := session.Update(network.Now(), Bots(session, 1, Nobody))
			require.NoError(t, err)
			for _, event := range events {
				if end, ok := event.(match.Finished); ok {
					ends, sent = append(ends, end), sent+session.Stats().BytesSent
				}
			}
		}
	}
	return ends, sent
}

func TestEightPeersOnABadNetworkEndAsAPlainLoopDoes(t *testing.T) {
	units, frames := 1500, int64(150)
	if testing.Short() {
		units = 150
	}
	plain := newTable(MaxPlayers, units)
	plain.Length = frames
	plain.runBots(int(frames))
	require.Positive(t, plain.count(func(u *Unit) bool { return u.Reload > 0 }), "the armies have met")
	codec, err := snapshot.NewCodec[World]()
	require.NoError(t, err)

	ends, _ := playOver(t, simnet.Faults{Delay: 60 * time.Millisecond, Jitter: 30 * time.Millisecond, Loss: 0.05}, MaxPlayers, units, frames)
	for _, end := range ends {
		assert.Equal(t, match.Finished{Frame: frames, Hash: codec.Hash(&plain.World)}, end)
	}
}

func TestTrafficDoesNotGrowWithTheUnits(t *testing.T) {
	link := simnet.Faults{Delay: 40 * time.Millisecond}
	_, few := playOver(t, link, 2, 10, 90)
	_, many := playOver(t, link, 2, 1000, 90)
	assert.InEpsilon(t, few, many, 0.02)
}
