//go:build unix

package replay_test

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/internal/testkit/rig"
	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/replay"
)

const victimsFile = "FRAMELOCK_TEST_RECORD_TO"

func TestAKilledProcessLeavesAllButItsLastTwoSeconds(t *testing.T) {
	game := rig.Rules{Frames: 3600}.Game()
	if path := os.Getenv(victimsFile); path != "" {
		w, err := replay.Create(path)
		require.NoError(t, err)
		ticker := time.Tick(time.Second / 60)
		playLocally(t, game, match.Config{Record: w}, pad, func(s match.Session[rig.World, rig.Pad]) {
			fmt.Println(s.Frame())
			<-ticker
		})
		return
	}
	t.Parallel()
	path := filepath.Join(t.TempDir(), "killed.replay")
	victim := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	victim.Env = append(os.Environ(), victimsFile+"="+path)
	stdout, err := victim.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, victim.Start())
	var reached int64
	for lines := bufio.NewScanner(stdout); lines.Scan(); {
		reached, err = strconv.ParseInt(lines.Text(), 10, 64)
		require.NoError(t, err)
		if reached == 200 {
			require.NoError(t, victim.Process.Kill())
		}
	}
	require.EqualError(t, victim.Wait(), "signal: killed")

	r, err := replay.Open(game, path)
	require.NoError(t, err)
	defer r.Close()
	require.NoError(t, r.Verify())
	t.Logf("killed at frame %d; the file holds %d", reached, r.Frame())
	assert.True(t, r.Info().Cut)
	assert.Greater(t, r.Frame(), reached-2*60)
}
