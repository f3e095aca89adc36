//go:build slow && linux

package lab

import (
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/internal/testkit/need"
	"github.com/framelock-go/framelock/p2p/internal/nettest"
)

// firstRelease is the commit whose clients every later server must serve.
const firstRelease = "ebd2d6d"

// examplesAgree waits for runs of an example, which must all end on one hash.
func examplesAgree(tb testing.TB, sides ...*process) {
	for _, side := range sides {
		nettest.Until(tb, "the match ends", side.ended.Load)
		require.NoError(tb, side.exited())
		assert.Regexp(tb, `^agreed: frame \d+ hash [0-9a-f]{64}$`, side.find("agreed:"))
		assert.Equal(tb, sides[0].find("agreed:"), side.find("agreed:"))
	}
}

func TestTwoDuelsFindEachOtherOnALANWithNoServerAndNoGateway(t *testing.T) {
	t.Parallel()
	for name, together := range map[string]bool{"one after the other": false, "started together": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			program, here, there := duelGame(t), newHost(t), newHost(t)
			here.sh("ip link add name lan type veth peer name lan netns %d; ip addr add 192.168.1.2/24 dev lan; ip link set lan up", there.thread)
			there.sh("ip addr add 192.168.1.3/24 dev lan; ip link set lan up")
			first := here.run(program, "-lan", "-frames", "120")
			if !together {
				nettest.Until(t, "the first one hosts", func() bool { return first.said("hosting it") })
			}
			examplesAgree(t, first, there.run(program, "-lan", "-frames", "120"))
		})
	}
}

func TestTheReleasedDuelPlaysThroughThisServerAndItsRelay(t *testing.T) {
	t.Parallel()
	if exec.Command("git", "cat-file", "-e", firstRelease).Run() != nil {
		need.Lacking(t, "a clone with the commit "+firstRelease)
	}
	source := t.TempDir()
	build := exec.Command("sh", "-ec", `git -C ../../.. archive "$0" | tar -x -C "$1"; go -C "$1" build -o duel ./examples/duel`, firstRelease, source)
	output, err := build.CombinedOutput()
	require.NoError(t, err, "%s", output)

	n := newInternet(t, nearby)
	server := n.public()
	n.addIPv6(server)
	c := server.certify()
	server.serve(append(c.flags(), "-listen", ":443")...)
	var sides []*process
	for range 2 {
		sides = append(sides, n.home(symmetric).trusting(c).run(filepath.Join(source, "duel"), "-server", "wss://"+server.addr.String(), "-frames", "120"))
	}
	examplesAgree(t, sides...)
}
