//go:build slow

package play_test

import (
	"context"
	"fmt"
	"io"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/examples/internal/loopback"
	"github.com/framelock-go/framelock/examples/internal/play"
	"github.com/framelock-go/framelock/examples/internal/process"
	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/p2p"
)

func TestMain(m *testing.M) { process.Main(m, func() { play.Main("peer", playOneOfFour) }) }

const framesAfterLoss = 60

// tally depends on every input and absence. It ends a while after a player is lost, so the kill
// never comes too late.
type tally struct {
	Sum    uint64
	Absent int64
}

var tallyGame = match.Game[tally, uint8]{
	Name: "tally/1",
	Step: func(s *tally, t *match.Tick[uint8]) {
		for player, input := range t.Inputs {
			if s.Sum = s.Sum*257 + uint64(input); !t.Present(player) {
				s.Absent++
			}
		}
		if s.Absent >= framesAfterLoss {
			t.Finish()
		}
	},
}

// playOneOfFour takes a server and a mode. Loss leaves the survivors with unequal amounts of the
// killed player's input.
func playOneOfFour(ctx context.Context, args []string, stdout, _ io.Writer) error {
	room, err := p2p.Join(ctx, p2p.Config{URL: args[0], Room: "four", Size: 4, ConnectTimeout: time.Minute})
	if err != nil {
		return err
	}
	defer room.Close()
	transport, err := play.Link{Lag: 10 * time.Millisecond, Loss: 0.2}.Over(room, uint64(room.Self()))
	if err != nil {
		return err
	}
	session, err := play.New(play.Mode(args[1]), tallyGame, match.Config{Transport: transport, Players: room.Peers(), Timeout: 4 * time.Second, StartTimeout: time.Minute})
	if err != nil {
		return err
	}
	side := play.Side[tally, uint8]{Session: session}
	side.Read = func(player int, frame int64) uint8 {
		if frame == 60 {
			fmt.Fprintf(stdout, "player %d is under way\n", player)
		}
		return uint8(frame/3) * uint8(2*player+1)
	}
	side.After = func(events []match.Event) {
		for _, event := range events {
			fmt.Fprintln(stdout, event)
		}
	}
	end, err := side.Run(ctx)
	if err != nil {
		return err
	}
	return play.Agreed(stdout, end)
}

func TestWhenOneOfFourProcessesIsKilledTheRestNameOneFrameAndAgree(t *testing.T) {
	for _, mode := range []string{"rollback", "lockstep"} {
		t.Run(mode, func(t *testing.T) {
			t.Parallel()
			url, stop, err := loopback.Serve()
			require.NoError(t, err)
			defer stop()
			var peers [4]*process.Process
			for i := range peers {
				peers[i] = process.Start(t, url, mode)
			}
			victim := peers[0].Await(`player (\d) is under way`)[1]
			peers[0].Kill()

			left := peers[1].Await(`frame (\d+): player ` + victim + ` left\n`)
			frame, err := strconv.Atoi(left[1])
			require.NoError(t, err)
			agreed := peers[1].Agreed()
			assert.Contains(t, agreed, fmt.Sprintf("frame %d hash", frame+framesAfterLoss))
			for _, peer := range peers[2:] {
				assert.Equal(t, agreed, peer.Agreed())
				peer.Await(left[0])
			}
		})
	}
}
