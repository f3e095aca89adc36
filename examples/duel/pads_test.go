//go:build slow

package main

import (
	"flag"
	"fmt"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/examples/duel/padfile"
	"github.com/framelock-go/framelock/examples/internal/process"
	"github.com/framelock-go/framelock/internal/testkit/need"
)

var padFrames = flag.Int("pad-frames", 600, "how many frames of each recording of real pads to play")

func TestRealPadsGiveThePlainLoopsHashOverWebRTC(t *testing.T) {
	want := map[*process.Process]string{}
	for _, name := range []string{"melee-a.csv", "melee-b.csv"} {
		path := need.Data(t, name)
		file, err := os.Open(path)
		require.NoError(t, err)
		pads, err := padfile.Read(file)
		require.NoError(t, err)
		require.NoError(t, file.Close())
		agreed := plainLoop(t, int64(min(*padFrames, len(pads))), pads.At)

		for _, mode := range []string{"rollback", "lockstep"} {
			for _, link := range []string{"", "-lag 50ms -loss 0.1"} {
				flags := fmt.Sprintf("-rate 120 -frames %d -mode %s %s -inputs", *padFrames, mode, link)
				room := serve(t)
				for _, where := range []string{"", room, room} {
					want[duel(t, where+flags, path)] = agreed
				}
			}
		}
	}
	for run, agreed := range want {
		assert.Equal(t, agreed, run.Agreed(), run)
	}
}
