//go:build slow && linux

package lab

import (
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/p2p/internal/nettest"
)

// BenchmarkTakeover ends the host of the example race, and gives the longest time for which a survivor's
// confirmed frame stood still. The three are behind NATs, 100 ms from each other and from the server.
func BenchmarkTakeover(b *testing.B) {
	for name, signal := range map[string]syscall.Signal{"crash": syscall.SIGKILL, "goodbye": syscall.SIGTERM} {
		b.Run(name, func(b *testing.B) {
			var pauses []time.Duration
			for b.Loop() {
				n := newInternet(b, weather{roundTrip: 100 * time.Millisecond})
				flags := []string{"-server", n.public().serve().url, "-players", "3", "-frames", "400"}
				host := n.home(ordinary).run(hostGame(b), append(flags, "-host")...)
				clients := []*process{n.home(ordinary).run(hostGame(b), flags...), n.home(ordinary).run(hostGame(b), flags...)}
				nettest.Until(b, "the race is under way", func() bool { return host.said("of 400") })
				require.NoError(b, host.Process.Signal(signal))
				examplesAgree(b, clients...)
				pauses = append(pauses, max(longestPause(b, clients[0]), longestPause(b, clients[1])))
			}
			milliseconds(b, "ms-paused", pauses)
		})
	}
}

func longestPause(tb testing.TB, racer *process) time.Duration {
	const prefix = "the longest pause was "
	pause, err := time.ParseDuration(strings.TrimPrefix(racer.find(prefix), prefix))
	require.NoError(tb, err)
	return pause
}
