package replay_test

import (
	"bytes"
	"io"
	"io/fs"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/internal/testkit/rig"
	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/replay"
)

// stuckDisk takes nothing until it is let go.
type stuckDisk struct {
	bytes.Buffer
	letGo  chan struct{}
	closed int
}

func (d *stuckDisk) Write(p []byte) (int, error) {
	<-d.letGo
	return d.Buffer.Write(p)
}

func (d *stuckDisk) Close() error {
	d.closed++
	return nil
}

func TestAStuckDiskStallsNothingAndLosesNothing(t *testing.T) {
	game, disk := rig.Rules{Frames: 1300}.Game(), &stuckDisk{letGo: make(chan struct{})}
	w := replay.NewWriter(disk)
	assert.Len(t, playLocally(t, game, match.Config{Record: w}, pad, nil), 2, "Started and Finished")

	close(disk.letGo)
	require.NoError(t, w.Close())
	require.NoError(t, w.Close())
	want, _ := recorded(t, game, match.Config{})
	assert.Equal(t, want, disk.Bytes())
	assert.Equal(t, 1, disk.closed)
	_, err := w.Write([]byte("late"))
	assert.ErrorIs(t, err, fs.ErrClosed)
}

func TestAWriterGivesUpAtItsBoundAndLeavesNoGap(t *testing.T) {
	disk := &stuckDisk{letGo: make(chan struct{})}
	w := replay.NewWriter(disk)
	piece := make([]byte, 33<<20)
	for range 2 {
		_, err := w.Write(piece)
		require.NoError(t, err)
	}
	_, err := w.Write([]byte{1})
	require.ErrorIs(t, err, replay.ErrBehind)

	close(disk.letGo)
	require.ErrorIs(t, w.Close(), replay.ErrBehind)
	assert.Equal(t, 2*len(piece), disk.Len())
}

func TestAWriterPassesOnItsDestinationsError(t *testing.T) {
	w := replay.NewWriter(&fullDisk{room: 3})
	var err error
	for err == nil {
		_, err = w.Write([]byte("more"))
		runtime.Gosched()
	}
	require.ErrorIs(t, err, errFull)
	require.ErrorIs(t, w.Close(), errFull)

	require.ErrorIs(t, replay.NewWriter(failsToClose{}).Close(), errFull)
	_, err = replay.Create(filepath.Join(t.TempDir(), "no folder", "match.replay"))
	require.ErrorIs(t, err, fs.ErrNotExist)
}

type failsToClose struct{ io.Writer }

func (failsToClose) Close() error { return errFull }

func TestAWriterThatWasNotMadeIsAnError(t *testing.T) {
	for _, w := range []*replay.Writer{nil, {}} {
		_, err := w.Write([]byte{1})
		require.ErrorContains(t, err, "not from Create or NewWriter")
		require.ErrorContains(t, w.Close(), "not from Create or NewWriter")
	}
}
