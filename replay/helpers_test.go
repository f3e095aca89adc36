package replay_test

import (
	"bytes"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/internal/testkit/rig"
	"github.com/framelock-go/framelock/lockstep"
	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/replay"
	"github.com/framelock-go/framelock/snapshot"
)

type (
	testGame   = match.Game[rig.World, rig.Pad]
	testTick   = match.Tick[rig.Pad]
	testReplay = replay.Replay[rig.World, rig.Pad]
)

func pad(player int, frame int64) rig.Pad { return rig.PadAt(7, player, frame) }

// playLocally plays a game of two to its finish, and calls each, if set, before every Update.
func playLocally[S, I any](t testing.TB, game match.Game[S, I], config match.Config, read func(int, int64) I, each func(match.Session[S, I])) (events []match.Event) {
	t.Helper()
	config.Players, config.Seed = []match.Peer{0, 0}, 42
	session, err := lockstep.New(game, config)
	require.NoError(t, err)
	defer session.Close()
	for now := time.Unix(0, 0); ; now = now.Add(time.Second / 60) {
		if each != nil {
			each(session)
		}
		news, err := session.Update(now, read)
		require.NoError(t, err)
		for _, event := range news {
			switch event.(type) {
			case match.Effect:
			case match.Finished:
				return append(events, event)
			default:
				events = append(events, event)
			}
		}
	}
}

// recorded returns the replay of a local game, and the hash of each of its states.
func recorded(t testing.TB, game testGame, config match.Config) (file []byte, hashes []snapshot.Hash) {
	t.Helper()
	codec, err := snapshot.NewCodec[rig.World]()
	require.NoError(t, err)
	var out bytes.Buffer
	config.Record = &out
	playLocally(t, after(game, func(w *rig.World, _ *testTick) { hashes = append(hashes, codec.Hash(w)) }), config, pad, func(s match.Session[rig.World, rig.Pad]) {
		if s.Frame() == 0 && len(hashes) == 0 {
			hashes = append(hashes, codec.Hash(s.State()))
		}
	})
	return out.Bytes(), hashes
}

// after returns the game with more to do after each step.
func after(game testGame, more func(*rig.World, *testTick)) testGame {
	step := game.Step
	game.Step = func(w *rig.World, t *testTick) {
		step(w, t)
		more(w, t)
	}
	return game
}

func read[S, I any](game match.Game[S, I], file []byte) (*replay.Replay[S, I], error) {
	return replay.New(game, bytes.NewReader(file), int64(len(file)))
}

func opened[S, I any](t testing.TB, game match.Game[S, I], file []byte) *replay.Replay[S, I] {
	t.Helper()
	r, err := read(game, file)
	require.NoError(t, err)
	return r
}
