package engine_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/internal/testkit/rig"
	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/p2p/simnet"
)

func TestAnAuthorityKeepsItsSeatThoughItsHandoverWasOvertaken(t *testing.T) {
	m := succeeded(t, rig.Lockstep, 3)
	m.Net.Cut(0, 2)
	require.NoError(t, m.Peers[0].Session.HandOver())
	m.Run(170 * ms)
	m.Peers[1].Close()
	m.Run(300 * ms)
	m.Net.Heal()
	m.Run(5 * second)
	changedTo(t, []match.Peer{2}, m.Peers[0], m.Peers[2])
}

func TestAClientThatMissedAHandoverCanTurnToItsOldAuthorityAgain(t *testing.T) {
	m := succeeded(t, rig.Lockstep, 3, func(m *rig.Match) { m.Config.Successors = []match.Peer{1, 0} })
	m.Net.Cut(0, 2)
	require.NoError(t, m.Peers[0].Session.HandOver())
	m.Run(second)
	m.Net.Heal()
	m.Run(second)
	m.Peers[1].Close()
	m.Run(5 * second)
	changedTo(t, []match.Peer{1, 0}, m.Peers[0], m.Peers[2])
}

func TestAHandoverWaitsForAThinLinkToDrain(t *testing.T) {
	m := succeeded(t, rig.Lockstep, 3)
	require.NoError(t, m.Net.SetFaults(simnet.Faults{Delay: 30 * ms, Bandwidth: 10_000, Overhead: 60, Queue: 64 << 10}))
	require.NoError(t, m.Peers[0].Session.Send(0, rig.Order{Data: make([]byte, 30_000)}))
	m.Run(500 * ms)
	require.NoError(t, m.Peers[0].Session.HandOver())
	m.Run(second)
	assert.Empty(t, rig.EventsOf[match.AuthorityChanged](m.Peers[1]))
	m.Run(20 * second)
	changedTo(t, []match.Peer{1}, m.Peers...)
	finish(t, m, m.Peers...)
}
