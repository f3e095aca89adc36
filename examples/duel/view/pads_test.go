//go:build slow

package view

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/examples/duel/padfile"
	"github.com/framelock-go/framelock/internal/testkit/need"
	"github.com/framelock-go/framelock/match"
)

func TestRealPadsJumpAThirdAsFarWithSmoothing(t *testing.T) {
	for _, name := range []string{"melee-a.csv", "melee-b.csv"} {
		file, err := os.Open(need.Data(t, name))
		require.NoError(t, err)
		recorded, err := padfile.Read(file)
		require.NoError(t, err)
		require.NoError(t, file.Close())
		for _, delay := range []match.Delay{{}, match.FixedDelay(0)} {
			plain, smoothed := largestJumps(t, int64(len(recorded)), delay, recorded.At)
			assert.LessOrEqual(t, smoothed, plain/3, name)
		}
	}
}
