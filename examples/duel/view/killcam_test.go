package view_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/examples/duel/fight"
	"github.com/framelock-go/framelock/examples/duel/view"
	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/rollback"
)

func TestTheKillCamShowsAKnockOutAgainAtHalfSpeed(t *testing.T) {
	session, err := rollback.New(fight.Game, match.Config{Players: []match.Peer{0, 0}, KeepLast: view.KillCamTime})
	require.NoError(t, err)
	bots := []*fight.Bot{fight.NewBot(1, 0), fight.NewBot(1, 1)}
	var cam view.KillCam
	var shown []*view.Picture
	for now := time.Unix(0, 0); session.Frame() < 10_000; now = now.Add(time.Second / 60) {
		events, err := session.Update(now, func(player int, _ int64) fight.Pad { return bots[player].Pad(session.State()) })
		require.NoError(t, err)
		for _, event := range events {
			cam.Hear(event)
		}
		picture, err := cam.Take(now, session)
		require.NoError(t, err)
		if picture != nil {
			shown = append(shown, picture)
		} else if len(shown) > 0 {
			break
		}
	}
	require.InDelta(t, 150, len(shown), 3)
	assert.Equal(t, "fighting", shown[0].Phase)
	last := shown[len(shown)-1]
	assert.Zero(t, last.Fighters[1-last.Winner].Health)
}
