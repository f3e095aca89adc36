package replay_test

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/replay"
)

func TestAReaderFollowsAFileThatGrowsByAnyAmount(t *testing.T) {
	file := golden(t, "format2.replay")
	whole := opened(t, meadowGame, file)
	require.NoError(t, whole.SeekTo(620))
	for _, piece := range []int{1, 7, 1000} {
		const start = 300
		src := bytes.NewReader(file[:start])
		r, err := replay.New(meadowGame, src, start)
		require.NoError(t, err)
		steps := 0
		for size := start; r.Info().Cut; {
			size = min(size+piece, len(file))
			src.Reset(file[:size])
			require.NoError(t, r.Refresh())
			for _, err := r.Step(); !errors.Is(err, io.EOF); _, err = r.Step() {
				require.NoError(t, err)
				steps++
			}
		}
		assert.Equal(t, 620, steps)
		assert.Equal(t, whole.Hash(), r.Hash())
		assert.Equal(t, whole.Info(), r.Info())
	}
}

func TestRefreshSeesAFileOnDiskGrowOrBeReplaced(t *testing.T) {
	file, path := golden(t, "format2.replay"), filepath.Join(t.TempDir(), "live.replay")
	require.NoError(t, os.WriteFile(path, file[:300], 0o600))
	r, err := replay.Open(meadowGame, path)
	require.NoError(t, err)
	defer r.Close()

	require.NoError(t, os.WriteFile(path, file[:len(file)-1], 0o600))
	require.NoError(t, r.Refresh())
	assert.EqualValues(t, 620, r.Info().Last)

	require.NoError(t, os.WriteFile(path, file[:300], 0o600))
	require.ErrorContains(t, r.Refresh(), "it has shrunk")
}
