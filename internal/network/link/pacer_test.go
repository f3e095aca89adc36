package link

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/internal/network/wire"
	"github.com/framelock-go/framelock/p2p/simnet"
)

const tenMegabits = 1_250_000

// shareOfTheLink sends a state of 5 MB, beside an endless map or alone, and returns its speed over the link's.
func shareOfTheLink(t *testing.T, loop time.Duration, besideAMap bool) float64 {
	p := newPair(t, 1, simnet.Faults{Delay: 40 * time.Millisecond, Bandwidth: tenMegabits})
	from, to := p.links[0], p.links[1]
	run := func() {
		for i, table := range p.tables {
			p.network.Advance(loop / 2)
			table.Receive(p.network.Elapsed())
			for besideAMap && i == 0 && from.SideHasRoom() {
				from.Side.Hurry = true
				from.Side.Write(1, make([]byte, wire.MaxPart))
			}
			p.links[i].Flush(p.network.Elapsed(), &Heartbeat{Interval: period, LoopTime: loop})
		}
		drain(&to.Side)
	}
	for p.network.Elapsed() < 3*time.Second {
		run()
	}
	state := make([]byte, 5_000_000)
	_, _ = rand.NewChaCha8([32]byte{}).Read(state) // never fails
	began, mapBefore := p.network.Elapsed(), to.Side.in.have
	sender, receiver := SendState(&from.Bulk, State{Bytes: state}), ExpectState(0, len(state))
	for !receiver.Done() {
		require.Less(t, p.network.Elapsed(), time.Minute)
		sender.Pump(&from.Bulk)
		run()
		for _, message := range drain(&to.Bulk) {
			require.NoError(t, receiver.Take(wire.Kind(message[0]), message[1:]))
		}
	}
	if besideAMap {
		assert.Greater(t, to.Side.in.have-mapBefore, int64(300_000), "the side stream goes on meanwhile")
	}
	return float64(len(state)) / tenMegabits / (p.network.Elapsed() - began).Seconds()
}

func TestAStateFillsTheLinkAtAnyRateOfUpdates(t *testing.T) {
	for _, rate := range []time.Duration{20, 60, 144} {
		share := shareOfTheLink(t, time.Second/rate, false)
		t.Logf("%d Hz: %.0f %%", rate, 100*share)
		assert.GreaterOrEqual(t, share, 0.7, "%d Hz", rate)
	}
}

func TestAMapYieldsToAState(t *testing.T) {
	assert.GreaterOrEqual(t, shareOfTheLink(t, period, true), 0.7)
}
