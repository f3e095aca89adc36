package engine_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/internal/testkit/rig"
	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/p2p/simnet"
)

// inEveryShape runs a test in both modes, as a mesh and with peer 0 as the authority.
func inEveryShape(t *testing.T, test func(t *testing.T, mode rig.Mode, shape func(*rig.Match))) {
	inBothModes(t, func(t *testing.T, mode rig.Mode) {
		t.Run("mesh", func(t *testing.T) { test(t, mode, func(*rig.Match) {}) })
		t.Run("star", func(t *testing.T) { test(t, mode, func(m *rig.Match) { m.Config.Authority = match.AuthorityAt(0) }) })
	})
}

func TestALargeCommandStallsNobodyAndKeepsItsTurn(t *testing.T) {
	inEveryShape(t, func(t *testing.T, mode rig.Mode, shape func(*rig.Match)) {
		m := playing(t, mode, 3, simnet.Faults{Delay: 40 * ms, Loss: 0.02, Bandwidth: 250_000}, shape)
		m.Run(3 * second)
		for serial, size := range []int{1, match.MaxCommand - 64, 1} {
			require.NoError(t, m.Peers[1].Session.Send(1, rig.Order{Serial: serial, Data: make([]byte, size)}))
		}
		assert.GreaterOrEqual(t, slowest(m, 5*second, m.Peers...), 59.0)
		for _, p := range m.Peers {
			assert.Equal(t, 3, p.Orders(1))
		}
		finish(t, m, m.Peers...)
	})
}

func TestACommandThatCannotBeSentIsAnError(t *testing.T) {
	inEveryShape(t, func(t *testing.T, mode rig.Mode, shape func(*rig.Match)) {
		m := playing(t, mode, 2, link(60*ms, 0.1), shape)
		s := m.Peers[1].Session
		require.ErrorIs(t, s.Send(1, rig.Order{Data: make([]byte, match.MaxCommand)}), match.ErrTooLarge)
		require.ErrorContains(t, s.Send(1, "hello"), "Game.Commands")
		require.ErrorContains(t, s.Send(1, &rig.Stop{}), "pass the value")
		require.ErrorContains(t, s.Send(1, nil), "Game.Commands")
		require.ErrorContains(t, s.Send(0, rig.Stop{}), "player 0 does not play at this peer")

		sent := 0
		for s.Send(1, rig.Order{Serial: sent}) == nil {
			sent++
		}
		require.ErrorIs(t, s.Send(1, rig.Order{Serial: sent}), match.ErrQueueFull)
		m.Await(10*second, "all that was queued", func() bool { return m.Peers[0].Orders(1) == sent && m.Peers[1].Orders(1) == sent })
		require.NoError(t, s.Send(1, rig.Order{Serial: sent}))
		finish(t, m, m.Peers...)
		require.ErrorContains(t, s.Send(1, rig.Stop{}), "finished")
	})
}

func TestACommandSentBeforeTheStartWaitsForIt(t *testing.T) {
	inEveryShape(t, func(t *testing.T, mode rig.Mode, shape func(*rig.Match)) {
		m := rig.New(t, 1, mode, 2, link(60*ms, 0))
		shape(m)
		m.AddAll()
		require.NoError(t, m.Peers[1].Session.Send(1, rig.Order{}))
		m.Start()
		m.Run(second)
		assert.Equal(t, 1, m.Peers[0].Orders(1))
	})
}
