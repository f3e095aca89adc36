package engine_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/internal/testkit/rig"
	"github.com/framelock-go/framelock/match"
)

// reconnecting returns a running match whose peers give up after two seconds, and try for a minute to come back.
func reconnecting(t *testing.T, mode rig.Mode, players int, changes ...func(*rig.Match)) *rig.Match {
	return playing(t, mode, players, link(100*ms, 0.02), func(m *rig.Match) {
		m.Config.Timeout, m.Config.Reconnect, m.Config.HoldSeats = 2*second, time.Minute, time.Hour
		for _, change := range changes {
			change(m)
		}
	})
}

// awaitReunion returns how long it takes until every player steps its own inputs in one match.
func awaitReunion(m *rig.Match) time.Duration {
	began := m.Net.Elapsed()
	m.Await(20*second, "all to play again", func() bool {
		return !slices.ContainsFunc(m.Peers, func(p *rig.Peer) bool {
			return p.Running() && (p.Away || p.Confirmed <= p.First || len(p.Tick(p.Confirmed-1).Absent) > 0)
		})
	})
	return m.Net.Elapsed() - began
}

func TestAPeerWhoseNetworkWasAwayPlaysAgainWithinThreeSeconds(t *testing.T) {
	inEveryShape(t, func(t *testing.T, mode rig.Mode, shape func(*rig.Match)) {
		for _, players := range []int{2, 3} {
			for away := range match.Peer(players) {
				m := reconnecting(t, mode, players, shape)
				m.Net.Partition(away)
				m.Run(30 * second)
				m.Net.Heal()
				took := awaitReunion(m)
				t.Logf("peer %d of %d played again after %v", away, players, took)
				assert.Less(t, took, 3*second)
				require.NoError(t, m.Peers[away].Err)
				finish(t, m, m.Peers...)
			}
		}
	})
}
