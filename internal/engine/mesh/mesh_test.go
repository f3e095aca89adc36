package mesh

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/internal/engine/peers"
	"github.com/framelock-go/framelock/internal/network/link"
	"github.com/framelock-go/framelock/internal/network/wire"
	"github.com/framelock-go/framelock/internal/testkit/partstest"
	"github.com/framelock-go/framelock/match"
)

// founded returns a mesh of three in which peer 1 has sent one number of frames, and peer 2 another.
func founded(t *testing.T, fromOne, fromTwo int) (b *partstest.Bench, m *Mesh, one, two *peers.Remote) {
	b = partstest.New(t, match.Config{Players: []match.Peer{0, 1, 2}})
	others := b.Found()
	m = Found(b.Parts)
	b.Install(m)
	for i, frames := range []int{fromOne, fromTwo} {
		require.Equal(t, link.Taken, m.Receive(others[i], partstest.FirstRow(7)))
		for range frames - 1 {
			m.Receive(others[i], &wire.Frame{})
		}
	}
	for range 20 {
		b.Step(m)
	}
	return b, m, others[0], others[1]
}

func TestTheMatchWaitsForTheShortestLane(t *testing.T) {
	b, m, _, _ := founded(t, 10, 3)
	assert.EqualValues(t, 3, b.Ledger.Confirmed())
	assert.Equal(t, []match.Peer{2}, m.WaitingFor())
}

func TestALeaversLaneEndsWhereTheLongestCopyDoes(t *testing.T) {
	b, m, one, two := founded(t, 10, 3)
	b.SayGoodbye(two, wire.Goodbye{})
	b.Step(m)
	assert.Contains(t, b.Sent(one), &wire.Leavers{Held: []wire.HeldLane{{Member: 2, End: 3, Reason: match.ReasonQuit}}})

	m.Receive(one, &wire.Leavers{Held: []wire.HeldLane{{Member: 2, End: 4}}})
	b.Step(m)
	require.EqualValues(t, 3, b.Ledger.Final(), "the frame that only peer 1 holds is still awaited")
	m.Receive(one, &wire.Forward{Member: 2, Frame: 3, Seats: 1, Row: partstest.FirstRow(9).Row})
	b.Step(m)
	b.Step(m)
	assert.Contains(t, b.Out.Events(), match.Left{Player: 2, Frame: 4})
}

func TestASurvivorIsForwardedWhatItLacks(t *testing.T) {
	b, m, one, two := founded(t, 10, 3)
	m.Receive(one, &wire.Leavers{Held: []wire.HeldLane{{Member: 2, End: 2}}})
	b.Step(m)
	assert.Equal(t, wire.Dropped, b.Goodbye(two).Reason)
	assert.Contains(t, b.Sent(one), &wire.Forward{Member: 2, Frame: 2, Seats: 1, Row: partstest.FirstRow(7).Row})
}

func TestASilentMemberIsGivenUpAtTheTimeoutUnlessItIsExtended(t *testing.T) {
	b, m, one, two := founded(t, 100, 3)
	b.Peers.Extend(2, 20*time.Second)
	b.Pass(15*time.Second, one)
	m.Update()
	require.False(t, two.Closed())
	b.Pass(6*time.Second, one)
	m.Update()
	assert.True(t, two.Closed())
	assert.False(t, one.Closed())
}

func TestAPeerEndsOnlyOnceEveryOtherHasDroppedIt(t *testing.T) {
	b, m, one, two := founded(t, 100, 100)
	b.SayGoodbye(one, wire.Goodbye{Reason: wire.Dropped, Text: "why"})
	b.Step(m)
	require.NoError(t, b.Out.Err())
	b.SayGoodbye(two, wire.Goodbye{Reason: wire.Dropped, Text: secondHand})
	b.Step(m)
	assert.ErrorContains(t, b.Out.Err(), "dropped from the match by peer 1: why")
}
