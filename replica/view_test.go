package replica

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/internal/ledger/field"
	"github.com/framelock-go/framelock/internal/testkit/allocations"
	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/p2p/simnet"
	"github.com/framelock-go/framelock/smooth"
)

// Things keep entering and leaving each view, so slots are reused while old updates are still on their way.
func TestEveryViewEqualsTheHostsASecondAfterThingsStop(t *testing.T) {
	for seed := range uint64(40) {
		s := newStage(t, seed, 3, 60, rough)
		s.stillAt, s.thin.Watchers = 300, []match.Peer{9}
		s.alsoStep(func(w *world, _ *match.Tick[pad]) {
			for i := range w.Things {
				w.Things[i].Tag = uint32(i)
			}
		})
		s.priority = func(w *world, v Viewer, thing int) int {
			spell := (min(w.Frame, s.stillAt) + int64(thing*7)) / int64(20+thing*4)
			return int(field.Mix(uint64(spell), uint64(thing)<<32|uint64(v.Peer)) % 3)
		}
		s.open()
		for peer := range match.Peer(3) {
			s.join(peer).read = func() pad {
				if s.host.Frame() > s.stillAt-10 {
					return pad{}
				}
				return pad{X: int8(s.host.Frame() % 9), Y: -3}
			}
		}
		s.join(9, watching)
		s.each = func() {
			for _, a := range s.clients {
				for id, thing := range a.Things() {
					whole := thing.Tag == uint32(id) && thing.Y == thing.X*int16(id%7)
					if id < firstPlayer && !whole {
						t.Fatalf("seed %d: thing %d never was %+v", seed, id, thing)
					}
				}
			}
		}
		for s.host.Frame() < s.stillAt+60 {
			s.frame()
		}
		for _, a := range s.clients {
			s.requireView(a)
			require.NotEmpty(t, eventsOf[Vanished](a.events))
		}
	}
}

// copies is a transport that receives what a test puts in, and sends nowhere.
type copies struct{ waiting [][]byte }

func (*copies) Self() match.Peer              { return 0 }
func (*copies) Send(match.Peer, []byte) error { return nil }

func (c *copies) Receive(buf []byte) (n int, from match.Peer, err error) {
	if len(c.waiting) > 0 {
		n, c.waiting = copy(buf, c.waiting[0]), c.waiting[1:]
	}
	return n, hostPeer, nil
}

// A second client with the same nonce decodes every datagram, also those that the first one loses.
func TestWhatIsNotListedIsNeverSent(t *testing.T) {
	const secret = 0xC0FFEE77
	leaks := func(reveal bool) (found bool) {
		s := newStage(t, 1, 1, 20, rough)
		s.alsoStep(func(w *world, tick *match.Tick[pad]) {
			// Thing 3 is in view except while it holds the secret.
			w.Things[3].Tag = uint32(w.Frame/20%2) * secret
			tick.Emit(chime{Tag: secret})
		})
		s.priority = func(w *world, _ Viewer, thing int) int {
			if w.Things[thing].Tag == secret && !reveal {
				return 0
			}
			return 1
		}
		needle, wire := binary.LittleEndian.AppendUint32(nil, secret), &copies{}
		s.config.Transport = tap{s.config.Transport, func(_ match.Peer, datagram []byte) {
			wire.waiting = append(wire.waiting, slices.Clone(datagram))
			found = found || !reveal && bytes.Contains(datagram, needle)
		}}
		s.open().join(0, func(c *ClientConfig) { c.Rand = entropy(7) })
		spy := s.join(0, func(c *ClientConfig) { c.Rand, c.Transport = entropy(7), wire })
		s.each = func() {
			for _, thing := range spy.scene.byID {
				found = found || bytes.Contains(thing.versions, needle)
			}
		}
		s.run(10 * time.Second)
		require.NoError(t, spy.err)
		require.Greater(t, len(eventsOf[Appeared](spy.events)), 20)
		return found || len(eventsOf[match.Effect](spy.events)) > 0
	}
	assert.False(t, leaks(false))
	assert.True(t, leaks(true), "the search finds nothing even when the game lists the value")
}

func TestTwoThousandThingsFitFortyFiveKilobits(t *testing.T) {
	const things, budget = 2000, 45_000 / 8
	for _, c := range []struct {
		name      string
		faults    simnet.Faults
		important int
		bound     time.Duration
	}{
		{"clean", clean, 1000, 7 * time.Second},
		{"barely more important", clean, 2, 7 * time.Second},
		{"lossy", simnet.Faults{Delay: clean.Delay, Loss: 0.1}, 1000, 7 * time.Second},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := newStage(t, 1, 1, things, c.faults)
			s.priority = func(_ *world, _ Viewer, thing int) int {
				if thing%200 == 199 {
					return c.important
				}
				return 1
			}
			perFrame := []int{0}
			s.config.Transport = tap{s.config.Transport, func(_ match.Peer, datagram []byte) { perFrame[len(perFrame)-1] += len(datagram) }}
			a := s.open().join(0)
			var oldestImportant, oldestOther int64
			var loaded time.Duration
			var seq, sentAt int64
			s.each = func() {
				perFrame = append(perFrame, 0)
				if g := s.host.byPeer[0]; g != nil && g.seq > seq {
					seq, sentAt = g.seq, s.host.Frame()
				}
				if loaded == 0 && len(a.scene.byID) > things {
					loaded = s.net.Elapsed()
				}
				for id, thing := range a.Things() {
					switch {
					case id >= firstPlayer || s.net.Elapsed() < 2*time.Second:
					case id%200 == 199 && c.faults.Loss == 0:
						oldestImportant = max(oldestImportant, s.host.Frame()-int64(thing.X)-int64(c.faults.Delay/frameTime))
					case id%200 == 199: // a lossy link allows no more than the newest update that it has brought
						oldestImportant = max(oldestImportant, a.Frame()-int64(thing.X)+s.host.Frame()-sentAt)
					case loaded > 0 && s.net.Elapsed() > loaded+10*time.Second:
						oldestOther = max(oldestOther, s.host.Frame()-int64(thing.X))
					}
				}
			}
			s.run(60 * time.Second)

			total, worstSecond := 0, 0
			for i, bytes := range perFrame {
				total += bytes
				second := 0
				for _, bytes := range perFrame[max(0, i-59) : i+1] {
					second += bytes
				}
				worstSecond = max(worstSecond, second)
			}
			t.Logf("%d bytes a second, %d in the worst; all appeared in %v; the ten %v old at most, the others %v",
				total/60, worstSecond, loaded, time.Duration(oldestImportant)*frameTime, time.Duration(oldestOther)*frameTime)
			assert.LessOrEqual(t, total, 60*budget)
			assert.LessOrEqual(t, worstSecond, budget*11/10)
			assert.NotZero(t, oldestOther)
			assert.LessOrEqual(t, time.Duration(oldestOther)*frameTime, c.bound)
			assert.LessOrEqual(t, time.Duration(oldestImportant)*frameTime, 100*time.Millisecond)
		})
	}
}

func TestALargeBudgetSendsSeveralDatagramsAnUpdate(t *testing.T) {
	s := newStage(t, 1, 1, 1000, rough)
	s.thin.Budget, s.stillAt = 250_000, 240
	a := s.open().join(0)
	s.run(5 * time.Second)
	s.requireView(a)
}

func TestEffectsArriveOnceAndInOrder(t *testing.T) {
	s := newStage(t, 2, 1, 100, rough)
	s.alsoStep(func(w *world, tick *match.Tick[pad]) {
		if w.Frame > 120 && w.Frame <= 420 {
			tick.Emit(chime{Serial: w.Frame - 121})
			tick.Emit("not declared")
		}
	})
	a := s.open().join(0)
	s.run(10 * time.Second)
	effects := eventsOf[match.Effect](a.events)
	require.Len(t, effects, 300)
	for i, effect := range effects {
		require.Equal(t, match.Effect{Frame: int64(120 + i), Value: chime{Serial: int64(i)}}, effect)
	}
}

func TestOthersAreDrawnEvenlyALittleInThePast(t *testing.T) {
	s := newStage(t, 3, 1, 5, simnet.Faults{Delay: clean.Delay, Jitter: 15 * time.Millisecond, Loss: 0.03})
	a := s.open().join(0)
	s.run(3 * time.Second)
	var follower smooth.Follower[float64]
	last := -1.0
	s.each = func() {
		sample, inView := Read(a.Client, 2, func(d *dot) float64 { return float64(d.X) })
		require.True(t, inView)
		drawn := follower.Draw(s.net.Now(), sample)
		require.InDelta(t, 11.5, float64(s.host.Frame())-drawn, 2, "the link's 5 frames and the delay's 6")
		if last >= 0 {
			require.InDelta(t, 1, drawn-last, 0.11)
		}
		last = drawn
	}
	s.run(5 * time.Second)
	_, inView := Read(a.Client, 77, func(d *dot) float64 { return float64(d.X) })
	assert.False(t, inView)
}

func TestTheHostFinishesOnceItsClientsHoldTheLastView(t *testing.T) {
	for seed := range uint64(10) {
		s := newStage(t, seed, 2, 100, rough)
		s.finishAt = 200
		s.open().join(0).read = func() pad { return pad{X: 1} }
		s.join(1)
		for len(eventsOf[match.Finished](s.events)) == 0 {
			s.frame()
			require.Less(t, s.net.Elapsed(), 7*time.Second, "seed %d", seed)
		}
		require.NoError(t, s.host.Close())
		s.net.Advance(time.Second)
		s.updateClients()
		for _, a := range s.clients {
			s.requireView(a)
			assert.Equal(t, eventsOf[match.Finished](s.events), eventsOf[match.Finished](a.events))
		}
	}
}

// crowd returns a warm match in which every thing moves on every frame, and is in every view.
func crowd(t testing.TB, clients, things, updateRate int) *stage {
	s := newStage(t, 1, clients, things, simnet.Faults{Delay: 20 * time.Millisecond})
	s.thin.UpdateRate = updateRate
	s.priority = func(_ *world, v Viewer, thing int) int { return 1 + (thing+v.Player)%16 }
	s.open()
	for peer := range match.Peer(clients) {
		s.join(peer).read = func() pad { return pad{X: int8(s.host.Frame() % 8)} }
	}
	s.run(time.Duration(4+things/50) * time.Second)
	for _, a := range s.clients {
		require.Len(t, a.scene.byID, things+1)
	}
	return s
}

func TestAWarmHostAndItsClientsAllocateNothing(t *testing.T) {
	s := crowd(t, 4, 200, 30)
	s.run(10 * time.Second)
	assert.Zero(t, allocations.InSecondRun(func() { s.run(time.Second) }))
}

// BenchmarkHost times Host.Update alone: the session, the game's View, and sending into the simulated network.
func BenchmarkHost(b *testing.B) {
	for _, c := range [][3]int{{128, 200, 30}, {64, 200, 30}, {32, 200, 30}, {128, 100, 30}, {128, 400, 30}, {128, 200, 60}} {
		b.Run(fmt.Sprintf("clients=%d/things=%d/updates=%d", c[0], c[1], c[2]), func(b *testing.B) {
			s := crowd(b, c[0], c[1], c[2])
			b.ReportAllocs()
			for b.Loop() {
				s.updateHost()
				b.StopTimer()
				s.updateClients()
				s.net.Advance(frameTime)
				b.StartTimer()
			}
		})
	}
}
