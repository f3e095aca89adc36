//go:build slow

package bench

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestEachOf128ClientsKeepsFullSpeedOnUnder32KBASecond(t *testing.T) {
	s := newStar(t, 128)
	stop := s.meter()
	s.play(600)
	worst := stop()
	assert.GreaterOrEqual(t, worst.frames, 59.5)
	assert.Less(t, worst.bytesDown+worst.bytesUp, 32000.0)
	assert.InDelta(t, 60, worst.packetsDown, 1)
	t.Logf("%+v", worst)
}

func TestAPeerOfWorkloadCHoldsAtMostSixStates(t *testing.T) {
	for name, setup := range map[string]colonySetup{
		"lockstep":                 {},
		"rollback":                 {predict: true},
		"every 200th frame hashed": {hashEvery: 200},
	} {
		t.Run(name, func(t *testing.T) {
			empty := liveHeap()
			m := newColonyMatch(t, 7, setup)
			m.warm()
			m.play(measured)
			m.takeCosts(measured)
			states := m.statesHeld(empty)
			assert.LessOrEqual(t, states, 6.0)
			t.Logf("a peer holds %.2f times the state", states)
		})
	}
}
