package lobby

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/internal/engine/peers"
	"github.com/framelock-go/framelock/internal/engine/role"
	"github.com/framelock-go/framelock/internal/network/wire"
	"github.com/framelock-go/framelock/internal/testkit/partstest"
	"github.com/framelock-go/framelock/match"
)

func newLobby(t *testing.T, config match.Config) (*partstest.Bench, *Lobby) {
	b := partstest.New(t, config)
	l := New(b.Parts)
	b.Install(l)
	return b, l
}

func TestAMeshStartsOnceAllAreReadyWithOneLineup(t *testing.T) {
	b, l := newLobby(t, match.Config{Players: []match.Peer{0, 1, 2}})
	one := b.Link(1)
	require.Nil(t, l.Update())
	assert.Empty(t, b.Sent(one), "it is not ready while a founder is absent")
	assert.Equal(t, []match.Peer{2}, l.WaitingFor())

	two := b.Link(2)
	require.Nil(t, l.Update())
	ready := b.Sent(one)[0].(*wire.Ready)
	l.Receive(one, ready)
	l.Receive(two, &wire.Ready{Lineup: ready.Lineup + 2})
	require.Nil(t, l.Update())
	l.Receive(two, ready)
	assert.Equal(t, role.FoundMesh{}, l.Update())
	assert.Len(t, b.Ledger.Roster.Members(), 3)
}

func TestANewSessionTakesThePlaceOfASilentOne(t *testing.T) {
	b, l := newLobby(t, match.Config{Players: []match.Peer{0, 1, 2}})
	old := b.Link(1)
	l.Update()
	b.Pass(time.Second)
	restarted := b.Link(1)
	l.Update()
	assert.Equal(t, peers.Founder, restarted.State())
	assert.Equal(t, peers.Stranger, old.State())
	assert.True(t, old.Closed())
}

func TestAnAuthorityStartsOnceAllHaveAskedForRows(t *testing.T) {
	b, l := newLobby(t, match.Config{Players: []match.Peer{1}, Authority: match.AuthorityAt(0)})
	require.Nil(t, l.Update())
	client := b.Link(1)
	require.Nil(t, l.Update())
	assert.Equal(t, []match.Peer{1}, l.WaitingFor())
	client.Asked()
	assert.Equal(t, role.Host{}, l.Update())
}

func TestAPeerThatMayJoinLeavesTheLobbyForARunningMatch(t *testing.T) {
	b, l := newLobby(t, match.Config{Players: []match.Peer{0, 1}, Join: true})
	b.Link(1).Terms.Running = true
	assert.Equal(t, role.Join{}, l.Update())
}

func TestAMismatchEndsTheLobbyAndIsNamed(t *testing.T) {
	b, l := newLobby(t, match.Config{Players: []match.Peer{0, 1}})
	b.Link(1).Terms.Values[0] = "other"
	l.Update()
	b.Pass(3 * time.Second)
	l.Update()
	require.ErrorIs(t, b.Out.Err(), match.ErrMismatch)
	assert.ErrorContains(t, b.Out.Err(), `Game.Name is "sum" at peer 0 and "other" at peer 1`)
}
