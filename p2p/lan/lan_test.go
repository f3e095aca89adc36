//go:build slow && linux

package lan_test

import (
	"os"
	"os/exec"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/internal/testkit/need"
	"github.com/framelock-go/framelock/p2p"
	"github.com/framelock-go/framelock/p2p/internal/nettest"
	"github.com/framelock-go/framelock/p2p/lan"
)

// isolated reports whether this process has a network namespace of its own. If not, it runs the
// test in one that has, so that no multicast reaches a real network.
func isolated(t *testing.T) bool {
	const inside = "FRAMELOCK_TEST_IN_NAMESPACE"
	if os.Getenv(inside) != "" {
		return true
	}
	if os.Geteuid() != 0 {
		need.Lacking(t, "root, to make a network namespace")
	}
	cmd := exec.Command(os.Args[0], "-test.run", "^"+t.Name()+"$")
	cmd.Env = append(os.Environ(), inside+"=1", "NO_PROXY=*")
	cmd.SysProcAttr = &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWNET}
	output, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", output)
	return false
}

func sh(t *testing.T, script string) {
	need.Program(t, "ip")
	output, err := exec.Command("sh", "-ec", script).CombinedOutput()
	require.NoError(t, err, "%s", output)
}

func TestAHostOnTwoNetworksIsListedOnceForItsGameUntilItCloses(t *testing.T) {
	if !isolated(t) {
		return
	}
	ctx, config := nettest.Context(t), p2p.Config{Size: 2, Public: p2p.Listing{Game: "duel", Name: "Ann's", Text: "forest"}}
	config.ConnectTimeout = nettest.Patience
	sh(t, "ip link set lo up")
	_, err := lan.Host(ctx, config)
	require.ErrorContains(t, err, "on no network")
	_, err = lan.List(ctx, "duel")
	require.ErrorContains(t, err, "on no network")

	sh(t, `for n in 1 2; do
		ip link add lan$n type veth peer name far$n; ip addr add 192.168.$n.2/24 dev lan$n; ip link set lan$n up; ip link set far$n up
	done`)
	host, err := lan.Host(ctx, config)
	require.NoError(t, err)
	other, err := lan.Host(ctx, p2p.Config{Size: 2, Public: p2p.Listing{Game: "chess"}})
	require.NoError(t, err)
	defer other.Close()
	var found []p2p.PublicRoom
	nettest.Until(t, "the room is found", func() bool {
		found, err = lan.List(ctx, "duel")
		require.NoError(t, err)
		return found != nil
	})
	require.Len(t, found, 1)
	assert.Equal(t, config.Public, found[0].Listing)

	guest := nettest.Enter(t, found[0].Config())
	nettest.Wait(t, guest, host.Room)
	nettest.Deliver(t, guest, host.Room, "hello")
	require.ErrorContains(t, nettest.Refused(t, p2p.Config{URL: found[0].URL, Room: "mine", Size: 2}), "this server has one room")

	require.NoError(t, host.Close())
	found, err = lan.List(ctx, "duel")
	require.NoError(t, err)
	assert.Empty(t, found)
}

func TestBadArgumentsAreNamed(t *testing.T) {
	if !isolated(t) {
		return
	}
	_, err := lan.Host(t.Context(), p2p.Config{Size: 2})
	require.ErrorContains(t, err, "set Public.Game")
	_, err = lan.Host(t.Context(), p2p.Config{Room: "mine", Size: 2})
	require.ErrorContains(t, err, "name the room in Public")
	_, err = lan.List(t.Context(), "")
	assert.ErrorContains(t, err, "needs the game")
}
