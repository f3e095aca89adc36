package view

import (
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/examples/duel/fight"
	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/p2p/simnet"
	"github.com/framelock-go/framelock/rollback"
	"github.com/framelock-go/framelock/snapshot"
)

type (
	session = match.Session[fight.World, fight.Pad]
	pads    = func(player int, frame int64) fight.Pad
)

// fightOver plays a match in virtual time at a 150 ms round trip, and calls draw after each Update
// of player 0's peer. Both peers must end on the plain loop's hash.
func fightOver(t *testing.T, frames int64, delay match.Delay, read pads, draw func(time.Time, session, []match.Event)) {
	network, err := simnet.New(1, simnet.Faults{Delay: 75 * time.Millisecond})
	require.NoError(t, err)
	players := []match.Peer{0, 1}
	var sessions [2]session
	for _, peer := range players {
		sessions[peer], err = rollback.New(fight.Game, match.Config{Transport: network.Transport(peer), Players: players, Settings: fight.Settings(frames), InputDelay: delay})
		require.NoError(t, err)
	}
	codec, err := snapshot.NewCodec[fight.World]()
	require.NoError(t, err)
	want := match.Finished{Frame: frames, Hash: codec.Hash(fight.Play(frames, read))}

	for finished := 0; finished < 2; network.Advance(time.Second / 60) {
		require.Less(t, network.Elapsed(), time.Hour)
		for peer, s := range sessions {
			events, err := s.Update(network.Now(), read)
			require.NoError(t, err)
			if peer == 0 && s.Frame() >= 0 {
				draw(network.Now(), s, events)
			}
			for _, event := range events {
				if end, ok := event.(match.Finished); ok {
					require.Equal(t, want, end)
					finished++
				}
			}
		}
	}
}

// largestJumps returns the furthest that the opponent moves from one picture to the next, without
// smoothing and with it. It checks that smoothing is over 200 ms after the last rollback.
func largestJumps(t *testing.T, frames int64, delay match.Delay, read pads) (plain, smoothed float64) {
	var (
		cameras   [2]Camera
		last      [2]*Picture
		largest   [2]float64
		corrected time.Time
		settled   int
	)
	fightOver(t, frames, delay, read, func(now time.Time, s session, _ []match.Event) {
		for i := range cameras {
			p := cameras[i].Take(now, s, i == 1)
			if last[i] != nil && last[i].Round == p.Round { // a new round is a cut, and is meant to be
				from, to := last[i].Fighters[1].At, p.Fighters[1].At
				largest[i] = max(largest[i], math.Hypot(to.X-from.X, to.Y-from.Y))
			}
			last[i] = p
		}
		if s.Corrected() > 0 {
			corrected = now
		}
		if now.Sub(corrected) >= 200*time.Millisecond {
			settled++
			require.Equal(t, Of(s.State(), s.Frame()), last[1], "with no correction under way")
		}
	})
	assert.Greater(t, settled, 100)
	t.Logf("the largest jump is %.1f pixels, and %.1f with smoothing; %d pictures had settled", largest[0], largest[1], settled)
	return largest[0], largest[1]
}

func TestSmoothingCutsTheLargestJumpOfABotToAThird(t *testing.T) {
	plain, smoothed := largestJumps(t, 5000, match.Delay{}, fight.Bots(1))
	assert.LessOrEqual(t, smoothed, plain/3)
}
