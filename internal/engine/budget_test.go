package engine_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/framelock-go/framelock/internal/testkit/rig"
	"github.com/framelock-go/framelock/match"
)

// mostSteps watches a peer, and returns where it keeps the most new frames of one Update.
func mostSteps(p *rig.Peer) *int {
	most, before := new(int), p.Steps
	p.Updated = func() {
		*most = max(*most, p.Steps-before-p.Session.Corrected())
		before = p.Steps
	}
	return most
}

func TestAnUpdateStepsNoMoreThanItsBudgetAndThePeerStillCatchesUp(t *testing.T) {
	inBothModes(t, func(t *testing.T, mode rig.Mode) {
		for _, c := range []struct {
			name      string
			authority match.Authority
			slow      int
		}{
			{"mesh", match.Authority{}, 0},
			{"authority", match.AuthorityAt(0), 0},
			{"client", match.AuthorityAt(0), 1},
			{"watcher", match.Authority{}, 2},
		} {
			for budget, want := range []int{5, 1, 2} {
				m := rig.New(t, 1, mode, 2, link(60*ms, 0.01))
				m.Config.TickRate, m.Config.Authority, m.Config.Watchers = 20, c.authority, []match.Peer{2}
				equip := func(p *rig.Peer) { p.Loop, p.Config.MaxSteps = second/60, budget }
				m.AddAll(equip)
				m.Add(2, equip)
				m.Start()
				m.Run(2 * second)

				p := m.Peers[c.slow]
				most := mostSteps(p)
				p.StepTime = 1.6 // 80 ms
				m.Run(3 * second)
				assert.Equal(t, want, *most, "%s, budget %d", c.name, budget)

				p.StepTime = 0
				m.Run(5 * second)
				assert.InDelta(t, m.Peers[0].Session.Frame(), p.Session.Frame(), 15, "%s, budget %d", c.name, budget)
				assert.Greater(t, slowest(m, 10*second, m.Peers...), 19.0, "%s, budget %d", c.name, budget)
				finish(t, m, m.Peers...)
			}
		}
	})
}
