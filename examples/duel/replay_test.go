//go:build slow

package main

import (
	"bytes"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/examples/duel/fight"
	"github.com/framelock-go/framelock/examples/duel/padfile"
	"github.com/framelock-go/framelock/internal/testkit/need"
	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/replay"
	"github.com/framelock-go/framelock/rollback"
)

// It plays at 60 frames a second, in virtual time: a faster match would write fewer blocks.
func TestTheReplayOfARealMatchIsUnder80KB(t *testing.T) {
	text, err := os.ReadFile(need.Data(t, "melee-a.csv"))
	require.NoError(t, err)
	pads, err := padfile.Read(bytes.NewReader(text))
	require.NoError(t, err)

	var file bytes.Buffer
	frames := int64(len(pads))
	session, err := rollback.New(fight.Game, match.Config{Players: []match.Peer{0, 0}, Settings: fight.Settings(frames), Record: &file})
	require.NoError(t, err)
	for now := time.Unix(0, 0); session.Frame() < frames; now = now.Add(time.Second / 60) {
		_, err := session.Update(now, pads.At)
		require.NoError(t, err)
	}
	require.NoError(t, session.Close())
	t.Logf("%d frames in %d bytes", frames, file.Len())
	assert.Less(t, file.Len(), 80_000)

	r, err := replay.New(fight.Game, bytes.NewReader(file.Bytes()), int64(file.Len()))
	require.NoError(t, err)
	require.NoError(t, r.Verify())
	assert.Equal(t, frames, r.Frame())
}
