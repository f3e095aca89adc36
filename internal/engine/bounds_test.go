package engine_test

import (
	"io"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/internal/network/wire"
	"github.com/framelock-go/framelock/internal/testkit/fuzzing"
	"github.com/framelock-go/framelock/internal/testkit/rig"
	"github.com/framelock-go/framelock/match"
)

func heap() int64 {
	runtime.GC()
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

// keepsItsHeap plays a recorded match with a watcher and commands. It must not run in parallel.
func keepsItsHeap(t *testing.T, length time.Duration) {
	for _, shape := range []match.Authority{{}, match.AuthorityAt(0)} {
		m := rig.New(t, 1, rig.Rollback, 2, link(100*ms, 0.05))
		m.Config.Authority, m.Config.Watchers, m.Config.Record = shape, []match.Peer{2}, io.Discard
		forgetful := func(p *rig.Peer) { p.Forgetful = true }
		m.AddAll(forgetful)
		m.Add(2, forgetful)
		m.Start()
		play := func(d time.Duration) int64 {
			for range d / second {
				require.NoError(t, m.Peers[1].Session.Send(1, rig.Order{Data: make([]byte, 20)}))
				m.Run(second)
			}
			return heap()
		}
		// Snapshots keep the memory of their longest wait so far, for the watcher's check. Loss brings none as long as this.
		m.Run(second)
		m.Net.Partition(2)
		m.Run(second)
		m.Net.Heal()
		early, late := play(time.Minute), play(length)
		t.Logf("the heap is %d bytes after a minute and %d after %v more", early, late, length)
		assert.Less(t, late, early+16<<10)
		for _, p := range m.Peers {
			assert.Greater(t, p.Session.Stats().Agreed, int64(length.Seconds()*59))
		}
	}
}

func TestALongMatchKeepsItsHeap(t *testing.T) {
	keepsItsHeap(t, time.Duration(times(20))*time.Minute) // twenty minutes pass every 16-bit counter's end
}

// flood is a transport at which a packet is always waiting.
type flood struct {
	match.Transport
	taken *int
}

func (f flood) Receive(buf []byte) (int, match.Peer, error) {
	if n, from, err := f.Transport.Receive(buf); n > 0 || err != nil {
		return n, from, err
	}
	*f.taken++
	return copy(buf, "\x40 not a packet at all"), match.Peer(*f.taken % 3), nil
}

func TestAFloodTakesABoundedPartOfEachUpdate(t *testing.T) {
	m := rig.New(t, 1, rig.Rollback, 2, link(40*ms, 0))
	m.Rules.Frames = 100
	taken := 0
	m.Add(0, func(p *rig.Peer) {
		p.Config.Transport = flood{p.Config.Transport, &taken}
		p.Updated = func() {
			m.Must(taken <= 4096, "one Update took %d packets", taken)
			taken = 0
		}
	})
	m.Add(1)
	before := heap()
	equalsPlainLoop(t, m)
	assert.Less(t, heap(), before+1<<20)
}

func TestFramesFarInTheFutureCostTheirSenderItsSeat(t *testing.T) {
	inBothModes(t, func(t *testing.T, mode rig.Mode) {
		m := playing(t, mode, 3, link(40*ms, 0), nil)
		for _, p := range m.Peers {
			p.Pad = m.Pad // the forged frames are no inputs that were read
		}
		for range 1_000_000 {
			m.Peers[2].Session.(forger).Forge(false, 0, nil)
		}
		m.Run(second)
		require.ErrorContains(t, m.Peers[2].Err, "far in the future")
		m.Await(60*second, "the departure", func() bool { return len(leavers(m.Peers[0])) > 0 })
		assert.Less(t, leavers(m.Peers[0])[0].Frame, int64(2200))
		finish(t, m, m.Peers[:2]...)
	})
}

func TestBodiesThatNoRowClaimsFillOnlyABoundedSpace(t *testing.T) {
	m := playing(t, rig.Rollback, 2, link(10*ms, 0), nil)
	for range 60 {
		m.Peers[1].Session.(forger).Forge(true, 1, make([]byte, 100_000))
	}
	m.Run(10 * second)
	m.Peers[1].Crash()
	m.Peers = m.Peers[:1]
	holding := heap()
	m.Run(11 * second)
	assert.Less(t, holding-heap(), int64(10<<20))
	finish(t, m, m.Peers[0])
}

func TestConfirmedRunsOnlySoFarAheadOfAgreed(t *testing.T) {
	m := playing(t, rig.Lockstep, 2, link(40*ms, 0), nil)
	m.Peers[1].Session.(forger).HideHashes()
	p := m.Peers[0]
	p.Updated = func() { m.Must(p.Confirmed <= p.Session.Stats().Agreed+256, "confirmed ran away") }
	m.Await(20*second, "the departure", func() bool { return len(leavers(p)) > 0 })
}

// FuzzMessages has one peer of a running match send any messages at all. Nobody may panic, step
// without bound or wait for ever.
func FuzzMessages(f *testing.F) {
	const onSide, thenRun, onBulk = 32, 64, 128 // beside a message's kind, in its first byte
	liars := []int{0, 0, 1, 3}
	for kind := range byte(28) {
		for shape := range byte(6) {
			f.Add(shape, []byte{kind, 3, 1, 40, 1, kind + 1, 0, onBulk | kind, 2, 1, 1})
		}
		f.Add(byte(0x54), []byte{kind, 3, 2, 1, 1, thenRun | kind, 1, 1})
	}
	for shape := range byte(8) {
		liar := match.Peer(liars[shape/2])
		envelope := wire.Envelope{From: liar, To: 2, Session: 5}
		var script []byte
		for i, payload := range [][]byte{
			wire.AppendRoutes(nil, []wire.Route{{Peer: liar, Session: 5}, {Peer: 7, Hops: 1}}),
			wire.Part{Size: 2, Data: []byte("gg")}.Append(envelope.Append(nil)),
			wire.Receipt{Number: 1, Bytes: 3}.Append(envelope.Append(nil)),
			wire.Download{Bytes: 1 << 20}.Append(nil),
		} {
			script = append(append(script, onSide|thenRun|byte(wire.KindRoutes)+byte(i), byte(len(payload))), payload...)
		}
		f.Add(0x50|shape, script)
	}
	f.Fuzz(func(t *testing.T, shape byte, script []byte) {
		fuzzing.Bound(t)
		m := rig.New(t, 1, rig.Modes[shape%2], 3, link(20*ms, 0))
		m.Config.TickRate, m.Config.Timeout, m.Config.StartTimeout, m.Rules.Frames = 20, second, 2*second, 40
		m.Config.Watchers, m.Config.Messages = []match.Peer{3}, true
		if shape&8 != 0 {
			m.Config.Repair = match.RepairFromMajority(1)
		}
		if shape/2%4 != 0 {
			m.Config.Authority = match.AuthorityAt(0)
		}
		if shape/2%4 != 0 && shape&16 != 0 {
			m.Config.Successors = []match.Peer{2, 1}
		}
		forgetful := func(p *rig.Peer) { p.Forgetful = true }
		m.AddAll(forgetful)
		m.Add(3, forgetful)
		m.Run(time.Duration(shape>>4) * 100 * ms)
		liar := m.Peers[liars[shape/2%4]]
		require.NoError(t, m.Peers[2].Session.SendMessage([]match.Peer{0, 1, 3}, 0, make([]byte, 3*wire.MaxPart)))
		for len(script) >= 2 {
			size := min(int(script[1]), len(script)-2)
			if kind, payload := script[0]&31, script[2:2+size]; script[0]&onSide != 0 {
				liar.Session.(forger).ForgeSide(wire.Kind(kind), payload)
			} else {
				liar.Session.(forger).Forge(script[0]&onBulk != 0, kind, payload)
			}
			if script[0]&thenRun != 0 {
				m.Run(50 * ms)
			}
			script = script[2+size:]
		}
		m.Run(second)
		liar.Crash()
		m.End(11 * time.Minute) // a peer may ask for ten minutes' patience
		for _, p := range m.Peers {
			if p.Err != nil {
				require.NotContains(t, p.Err.Error(), "panicked")
			}
		}
	})
}
