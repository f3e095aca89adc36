package simnet_test

import (
	"encoding/binary"
	"io"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/p2p/simnet"
)

const ms = time.Millisecond

var stormy = simnet.Faults{Delay: 20 * ms, Jitter: 10 * ms, Loss: 0.2, Burst: 3, Repeat: 0.1, Reorder: 0.1, Bandwidth: 1 << 20}

func network(t testing.TB, seed uint64, faults simnet.Faults) *simnet.Network {
	net, err := simnet.New(seed, faults)
	require.NoError(t, err)
	return net
}

func send(t testing.TB, from match.Transport, to match.Peer, id, size int) {
	packet := make([]byte, size)
	binary.LittleEndian.PutUint32(packet, uint32(id))
	require.NoError(t, from.Send(to, packet))
}

func drain(t testing.TB, at match.Transport) (ids []int) {
	var buf [match.MaxPacket]byte
	for {
		n, _, err := at.Receive(buf[:])
		require.NoError(t, err)
		if n == 0 {
			return ids
		}
		ids = append(ids, int(binary.LittleEndian.Uint32(buf[:])))
	}
}

// stream sends packet i from peer 0 to peer 1 at i ms, and returns what arrived, and at which ms.
func stream(t testing.TB, net *simnet.Network, packets, size int) (ids, times []int) {
	a, b := net.Transport(0), net.Transport(1)
	for i := range packets + 1000 {
		if i < packets {
			send(t, a, 1, i, size)
		}
		for _, id := range drain(t, b) {
			ids, times = append(ids, id), append(times, i)
		}
		net.Advance(ms)
	}
	return ids, times
}

func reaches(t testing.TB, net *simnet.Network, from, to match.Peer) bool {
	target := net.Transport(to)
	send(t, net.Transport(from), to, 0, 4)
	return len(drain(t, target)) == 1
}

func TestAPacketArrivesExactlyWhenDue(t *testing.T) {
	net := network(t, 1, simnet.Faults{Delay: 30 * ms})
	a, b := net.Transport(7), net.Transport(0)
	packet := []byte("hello")
	require.NoError(t, a.Send(0, packet))
	packet[0] = 'j'
	net.Advance(30*ms - 1)
	assert.Empty(t, drain(t, b))
	net.Advance(1)
	buf := make([]byte, 16)
	n, from, err := b.Receive(buf)
	require.NoError(t, err)
	assert.Equal(t, "hello", string(buf[:n]))
	assert.Equal(t, match.Peer(7), from)
}

func TestASeedRepeatsWhateverOtherLinksCarry(t *testing.T) {
	ids, times := stream(t, network(t, 5, stormy), 500, 4)
	busy := network(t, 5, stormy)
	send(t, busy.Transport(0), 2, 0, 4)
	againIDs, againTimes := stream(t, busy, 500, 4)
	assert.Equal(t, ids, againIDs)
	assert.Equal(t, times, againTimes)
	otherIDs, _ := stream(t, network(t, 6, stormy), 500, 4)
	assert.NotEqual(t, ids, otherIDs)
}

func TestLossHasItsShareAndItsBursts(t *testing.T) {
	for _, c := range []struct{ loss, burst, run float64 }{{0.2, 0, 1.25}, {0.2, 5, 5}, {0.2, 1, 1}, {0.8, 2, 5}} {
		const sent = 30000
		ids, _ := stream(t, network(t, 1, simnet.Faults{Loss: c.loss, Burst: c.burst}), sent, 4)
		runs := 0.0
		for i := 1; i < len(ids); i++ {
			if ids[i] != ids[i-1]+1 {
				runs++
			}
		}
		lost := float64(sent - len(ids))
		assert.InDelta(t, c.loss, lost/sent, 0.02, "%+v", c)
		assert.InEpsilon(t, c.run, lost/runs, 0.1, "%+v", c)
	}
}

func TestJitterKeepsOrderAndItsBounds(t *testing.T) {
	ids, times := stream(t, network(t, 1, simnet.Faults{Delay: 20 * ms, Jitter: 10 * ms}), 2000, 4)
	require.Len(t, ids, 2000)
	assert.True(t, slices.IsSorted(ids))
	for i := range times {
		times[i] -= ids[i]
	}
	assert.GreaterOrEqual(t, slices.Min(times), 20)
	assert.Less(t, slices.Min(times), 25)
	assert.Equal(t, 30, slices.Max(times))
}

func TestReorderingAndRepeatsLoseNothing(t *testing.T) {
	ids, _ := stream(t, network(t, 1, simnet.Faults{Reorder: 0.1}), 2000, 4)
	assert.Len(t, ids, 2000)
	assert.False(t, slices.IsSorted(ids))

	ids, _ = stream(t, network(t, 1, simnet.Faults{Repeat: 0.25}), 2000, 4)
	assert.InDelta(t, 2500, len(ids), 80)
	slices.Sort(ids)
	assert.Len(t, slices.Compact(ids), 2000)
}

func TestANarrowLinkQueuesAndThenDrops(t *testing.T) {
	narrow := simnet.Faults{Bandwidth: 100_000, Queue: 5000, Overhead: 100}
	ids, times := stream(t, network(t, 1, narrow), 1000, 900)
	assert.Equal(t, []int{10, 20, 30}, times[:3])
	assert.Len(t, ids, 104, "a second's capacity, and the queue")
	assert.Equal(t, 50, times[50]-ids[50], "a full queue's wait")
}

func TestAFallingDelayIsNotHeldUpByOldPackets(t *testing.T) {
	net := network(t, 1, simnet.Faults{Delay: time.Hour})
	assert.False(t, reaches(t, net, 0, 1))
	require.NoError(t, net.SetFaults(simnet.Faults{}))
	assert.True(t, reaches(t, net, 0, 1))
}

func TestOneDirectionKeepsItsOwnFaults(t *testing.T) {
	net := network(t, 1, simnet.Faults{})
	require.NoError(t, net.SetLink(0, 1, simnet.Faults{Loss: 1, Burst: 4}))
	require.NoError(t, net.SetFaults(simnet.Faults{}))
	assert.False(t, reaches(t, net, 0, 1))
	assert.True(t, reaches(t, net, 1, 0))
	net.ResetLinks()
	assert.True(t, reaches(t, net, 0, 1))
}

func TestCutsAndPartitionsHoldUntilHealed(t *testing.T) {
	net := network(t, 1, simnet.Faults{})
	assert.True(t, reaches(t, net, 0, 2))
	net.Cut(0, 1)
	net.Partition(2, 3)
	open := map[[2]match.Peer]bool{{1, 0}: true, {2, 3}: true, {3, 2}: true}
	for _, healed := range []bool{false, true} {
		for pair := range match.Peer(16) {
			if from, to := pair/4, pair%4; from != to {
				assert.Equal(t, healed || open[[2]match.Peer{from, to}], reaches(t, net, from, to), "%d to %d", from, to)
			}
		}
		net.Heal()
	}
}

func TestAFullInboxDropsTheNewest(t *testing.T) {
	net := network(t, 1, simnet.Faults{})
	net.Transport(1).SetInbox(3)
	for id := range 10 {
		send(t, net.Transport(0), 1, id, 4)
	}
	assert.Equal(t, []int{0, 1, 2}, drain(t, net.Transport(1)))
	assert.True(t, reaches(t, net, 0, 1))
}

func TestARestartedPeerGetsOnlyWhatIsStillOnItsWay(t *testing.T) {
	net := network(t, 1, simnet.Faults{Delay: 10 * ms})
	a, old := net.Transport(0), net.Transport(1)
	for id := range 3 {
		net.Advance(10 * ms)
		send(t, a, 1, id, 4)
		if id == 1 {
			require.NoError(t, old.Close())
		}
	}
	restarted := net.Transport(1)
	net.Advance(10 * ms)
	assert.Equal(t, []int{2}, drain(t, restarted))
	assert.ErrorContains(t, old.Send(0, []byte{1}), "closed")
}

func TestMisuseIsNamed(t *testing.T) {
	for want, faults := range map[string]simnet.Faults{
		"Loss is 10; use 0 to 1": {Loss: 10},
		"Delay is -1ms":          {Delay: -ms},
		"Repeat is NaN":          {Repeat: math.NaN()},
		"ParseTrace":             {Trace: &simnet.Trace{}},
		"one or the other":       {Trace: &simnet.Trace{}, Bandwidth: 1},
	} {
		_, err := simnet.New(1, faults)
		require.ErrorContains(t, err, want)
	}
	self := network(t, 1, simnet.Faults{}).Transport(0)
	require.ErrorContains(t, self.Send(0, make([]byte, match.MaxPacket+1)), "MaxPacket")
	send(t, self, 0, 0, 8)
	_, _, err := self.Receive(make([]byte, 4))
	assert.ErrorIs(t, err, io.ErrShortBuffer)
}

// star returns one frame of a host's traffic with its clients, of which the last never reads.
func star(t testing.TB, clients int) func() {
	net := network(t, 1, stormy)
	ends := make([]match.Transport, clients+1)
	for peer := range ends {
		ends[peer] = net.Transport(match.Peer(peer))
	}
	buf := make([]byte, match.MaxPacket)
	return func() {
		net.Advance(16 * ms)
		for _, client := range ends[1:] {
			_, _ = ends[0].Send(client.Self(), buf[:200]), client.Send(0, buf[:20])
		}
		for _, end := range ends[:clients] {
			for n := 1; n > 0; {
				n, _, _ = end.Receive(buf)
			}
		}
	}
}

func TestSteadyTrafficAllocatesNothing(t *testing.T) {
	frame := star(t, 8)
	for range 3000 {
		frame()
	}
	assert.Zero(t, testing.AllocsPerRun(1000, frame))
}

func BenchmarkAFrameOf128Clients(b *testing.B) {
	frame := star(b, 128)
	for b.Loop() {
		frame()
	}
}
