package engine_test

import (
	"bytes"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/internal/testkit/rig"
	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/p2p/simnet"
)

// restless changes both bytes of the input on every frame.
func restless(player int, frame int64) rig.Pad {
	return rig.Pad{Stick: int8(frame*7) + int8(player), Fire: frame%2 == 0}
}

func thin(bytesASecond int) simnet.Faults {
	return simnet.Faults{Delay: 30 * ms, Bandwidth: bytesASecond, Overhead: 60}
}

func inBothShapes(t *testing.T, test func(t *testing.T, shape match.Authority)) {
	t.Parallel()
	t.Run("mesh", func(t *testing.T) { test(t, match.Authority{}) })
	t.Run("authority", func(t *testing.T) { test(t, match.AuthorityAt(0)) })
}

func TestTwoPeersHoldFullSpeedAt64Kilobits(t *testing.T) {
	inBothShapes(t, func(t *testing.T, shape match.Authority) {
		for _, mode := range rig.Modes {
			m := playing(t, mode, 2, thin(8000), func(m *rig.Match) { m.Config.Authority, m.Pad = shape, restless })
			m.Run(5 * second)
			speed := slowest(m, time.Minute, m.Peers...)
			t.Logf("%s: %.2f frames a second", mode, speed)
			assert.GreaterOrEqual(t, speed, 59.0, mode)
		}
	})
}

func TestAThinnerLinkGetsFewerPacketsAndTheSameSpeed(t *testing.T) {
	m := playing(t, rig.Lockstep, 2, thin(3000), func(m *rig.Match) { m.Pad = restless })
	m.Run(time.Minute)
	before := m.Peers[0].Session.Stats().PacketsSent
	assert.GreaterOrEqual(t, slowest(m, time.Minute, m.Peers...), 58.0)
	assert.Less(t, m.Peers[0].Session.Stats().PacketsSent-before, int64(35*60))
}

// At this speed one of the throttle's levels just fills the link, so that a queue neither grows nor drains.
func TestAQueueTheOtherWayIsNoReasonToFloodAThinLink(t *testing.T) {
	m := playing(t, rig.Lockstep, 2, thin(2250), func(m *rig.Match) { m.Pad = restless })
	m.Run(time.Minute)
	assert.GreaterOrEqual(t, slowest(m, time.Minute, m.Peers...), 57.0)
}

func TestABurstOfCommandsLeavesNoQueueBehind(t *testing.T) {
	inBothShapes(t, func(t *testing.T, shape match.Authority) {
		m := playing(t, rig.Lockstep, 2, thin(16_000), func(m *rig.Match) { m.Config.Authority = shape })
		m.Run(10 * second)
		p := m.Peers[1]
		before := p.Session.Stats()
		for serial := range 20 {
			require.NoError(t, p.Session.Send(1, rig.Order{Serial: serial, Data: bytes.Repeat([]byte{1}, 800)}))
		}
		m.Run(8 * second)
		assert.Less(t, p.Session.Stats().Peers[0].RoundTrip, before.Peers[0].RoundTrip*3/2)
		m.Run(20 * second)
		assert.LessOrEqual(t, p.Session.Stats().Delay, before.Delay+2)
	})
}

func TestALossyLinkWithRoomKeepsAPacketAFrame(t *testing.T) {
	m := playing(t, rig.Rollback, 2, simnet.Faults{Delay: 50 * ms, Jitter: 10 * ms, Loss: 0.25, Burst: 2}, nil)
	p := m.Peers[0]
	frames, packets := p.Session.Frame(), p.Session.Stats().PacketsSent
	m.Run(time.Minute)
	assert.GreaterOrEqual(t, p.Session.Stats().PacketsSent-packets, p.Session.Frame()-frames)
}

func TestALongerPathIsNotTakenForAQueue(t *testing.T) {
	m := playing(t, rig.Lockstep, 2, link(20*ms, 0), nil)
	require.NoError(t, m.Net.SetFaults(link(400*ms, 0)))
	m.Run(6 * second)
	before := m.Peers[0].Session.Stats().PacketsSent
	m.Run(second)
	assert.GreaterOrEqual(t, m.Peers[0].Session.Stats().PacketsSent-before, int64(58))
}

func TestMemoryComesBackAfterAThinLinkHasHeldCommandsUp(t *testing.T) {
	m := rig.New(t, 1, rig.Lockstep, 2, thin(100_000))
	m.AddAll(func(p *rig.Peer) { p.Forgetful = true })
	m.Run(time.Minute)
	before := heap()
	for range 9 {
		require.NoError(t, m.Peers[0].Session.Send(0, rig.Order{Data: make([]byte, 100_000)}))
	}
	arrived := 0
	m.Peers[1].Tamper = func(_ *rig.World, tick *match.Tick[rig.Pad]) { arrived += len(tick.Commands) }
	m.Await(time.Minute, "the commands", func() bool { return arrived == 9 })
	t.Logf("the link needs 9 s, and they took %v", m.Net.Elapsed()-time.Minute)
	m.Run(30 * second)
	assert.Less(t, heap(), before+256<<10)
	runtime.KeepAlive(m)
}

func TestAStateIsNotSentOnAndOnToAGuestThatHasDied(t *testing.T) {
	m := playing(t, rig.Lockstep, 1, link(40*ms, 0), func(m *rig.Match) {
		m.Config.Players, m.Rules.Terrain = []match.Peer{0, match.OpenSeat}, 500_000
	})
	guest, source := m.Add(1, late(0, 1)), m.Peers[0].Session
	m.Await(second, "the first piece", func() bool { return len(rig.EventsOf[match.Receiving](guest)) > 0 })
	guest.Crash()
	m.Run(4 * second)
	before := source.Stats().BytesSent
	m.Run(10 * second)
	assert.Less(t, source.Stats().BytesSent-before, int64(5000))
}
