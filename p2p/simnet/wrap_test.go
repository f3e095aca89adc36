package simnet_test

import (
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/p2p/simnet"
)

func TestAWrapperDelaysEachDirectionByItsOwnFaults(t *testing.T) {
	synctest.Test(t, func(t *testing.T) { // Sleep moves a fake clock here
		net := network(t, 1, simnet.Faults{})
		a, b := simnet.Wrap(net.Transport(0), 1), net.Transport(1)
		require.NoError(t, a.SetFaults(simnet.Faults{Delay: 10 * ms}, simnet.Faults{Delay: 30 * ms}))
		send(t, a, 1, 1, 4)
		send(t, b, 0, 2, 4)
		arrived := map[int]int{}
		for at := range 50 {
			for _, id := range append(drain(t, a), drain(t, b)...) {
				arrived[id] = at
			}
			time.Sleep(ms)
		}
		assert.Equal(t, map[int]int{1: 10, 2: 30}, arrived)
	})
}

func TestAWrapperMayBeChangedDuringPlay(t *testing.T) {
	net := network(t, 1, simnet.Faults{})
	a := simnet.Wrap(net.Transport(0), 1)
	var changer sync.WaitGroup
	changer.Go(func() { assert.NoError(t, a.SetFaults(simnet.Faults{}, simnet.Faults{Loss: 1})) })
	for id := range 100 {
		send(t, a, 0, id, 4)
		drain(t, a)
	}
	changer.Wait()
	send(t, a, 0, 0, 4)
	assert.Empty(t, drain(t, a))
	assert.ErrorContains(t, a.SetFaults(simnet.Faults{Loss: 2}, simnet.Faults{}), "Loss")
}

func TestAWrapperPassesOnTheEndOfItsTransport(t *testing.T) {
	inner := network(t, 1, simnet.Faults{}).Transport(0)
	a := simnet.Wrap(inner, 1)
	require.NoError(t, inner.Close())
	require.ErrorContains(t, a.Send(1, []byte{1}), "closed")
	_, _, err := a.Receive(make([]byte, 8))
	assert.ErrorContains(t, err, "closed")
}

func TestFlushSendsWhatIsStillHeld(t *testing.T) {
	net := network(t, 1, simnet.Faults{})
	a, b := simnet.Wrap(net.Transport(0), 1), net.Transport(1)
	require.NoError(t, a.SetFaults(simnet.Faults{Delay: time.Hour}, simnet.Faults{}))
	send(t, a, 1, 7, 4)
	assert.Empty(t, drain(t, b))
	require.NoError(t, a.Flush())
	assert.Equal(t, []int{7}, drain(t, b))
}
