//go:build slow

package main

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/examples/internal/loopback"
	"github.com/framelock-go/framelock/examples/internal/process"
)

const (
	firstFifth = `frame \d+ of`
	agreed     = `(agreed: frame \d+ hash [0-9a-f]{64})\n`
)

// threePlayers starts a race among three processes. Each call of startHost runs the host's command.
func threePlayers(t *testing.T, flags string) (startHost func() *process.Process, host *process.Process, clients []*process.Process) {
	url, stop, err := loopback.Serve()
	require.NoError(t, err)
	t.Cleanup(stop)
	args := strings.Fields(fmt.Sprintf("-server %s -players 3 %s", url, flags))
	seat := filepath.Join(t.TempDir(), "seat")
	startHost = func() *process.Process {
		return process.Start(t, append([]string{"-host", "-seat", seat}, args...)...)
	}
	host = startHost()
	host.Await("in room") // so it is peer 0
	return startHost, host, []*process.Process{process.Start(t, args...), process.Start(t, args...)}
}

func TestTheRaceOutlivesItsKilledHost(t *testing.T) {
	t.Parallel()
	for _, mode := range []string{"rollback", "lockstep"} {
		t.Run(mode, func(t *testing.T) {
			t.Parallel()
			_, host, clients := threePlayers(t, "-frames 400 -mode "+mode)
			host.Await(firstFifth)
			host.Kill()
			assert.Equal(t, clients[0].Agreed(), clients[1].Agreed())
			const takeover = `frame \d+: peer 1 is the authority`
			assert.Equal(t, clients[0].Await(takeover), clients[1].Await(takeover))
			clients[0].Await(`player 0 left`)
		})
	}
}

func TestAKilledHostComesBackAsAClientAndTheRoomPlaysAgain(t *testing.T) {
	t.Parallel()
	startHost, host, clients := threePlayers(t, "-frames 900 -rematch")
	host.Await(firstFifth)
	host.Kill()
	clients[0].Await(`peer 1 is the authority`)
	host = startHost()

	const twoMatches = `(?s)player 0 joined.*past 50\n` + agreed + `.*` + agreed
	ends := host.Await(twoMatches)[1:]
	for _, client := range clients {
		assert.Equal(t, ends, client.Await(twoMatches)[1:])
	}
}
