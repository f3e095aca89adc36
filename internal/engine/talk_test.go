package engine_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/internal/network/wire"
	"github.com/framelock-go/framelock/internal/testkit/rig"
	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/p2p/simnet"
)

const (
	chatChannel, mapChannel = 0, 1
	tenMegabits             = 1_250_000
)

func talking(m *rig.Match) { m.Config.Messages = true }

func talkingUnderAHost(m *rig.Match) {
	m.Config.Messages, m.Config.Authority = true, match.AuthorityAt(0)
}

func mapOf(size int) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data) // never fails
	return data
}

func say(t *testing.T, p *rig.Peer, text string, to ...match.Peer) {
	t.Helper()
	require.NoError(t, p.Session.SendMessage(to, chatChannel, []byte(text)))
}

// chatAt returns the lines that a peer has been sent.
func chatAt(p *rig.Peer) (lines []string) {
	for _, m := range rig.EventsOf[match.Message](p) {
		if m.Channel == chatChannel {
			lines = append(lines, fmt.Sprintf("%d: %s", m.From, m.Data))
		}
	}
	return lines
}

func mapAt(p *rig.Peer) []byte {
	for _, event := range slices.Backward(p.Events) {
		if m, ok := event.(match.Message); ok && m.Channel == mapChannel {
			return m.Data
		}
	}
	return nil
}

func TestTeamChatReachesNoEnemyAndWatchersTalk(t *testing.T) {
	for name, shape := range map[string]func(*rig.Match){"mesh": talking, "authority": talkingUnderAHost} {
		t.Run(name, func(t *testing.T) {
			m := rig.New(t, 1, rig.Lockstep, 4, link(60*ms, 0.1))
			shape(m)
			m.Config.Watchers = []match.Peer{8, 9}
			m.AddAll()
			m.Add(8)
			m.Add(9, func(p *rig.Peer) { p.Config.Sources = []match.Peer{8} })
			say(t, m.Peers[1], "early", 1, 2, 2, match.OpenSeat)
			m.Start()
			m.Run(second)
			assert.Equal(t, []match.Peer{0, 1, 2, 3, 8}, m.Peers[5].Session.Stats().Reachable)
			assert.Equal(t, []match.Peer{0, 1, 2, 8, 9}, m.Peers[3].Session.Stats().Reachable)

			say(t, m.Peers[1], "rush", 2)
			say(t, m.Peers[1], "to nobody")
			say(t, m.Peers[5], "nice", 3, 8)
			say(t, m.Peers[3], "", 9)
			m.Run(2 * second)
			for i, want := range [][]string{nil, {"1: early"}, {"1: early", "1: rush"}, {"9: nice"}, {"9: nice"}, {"3: "}} {
				assert.Equal(t, want, chatAt(m.Peers[i]), "at peer %d", m.Peers[i].ID)
			}
		})
	}
}

func TestMessagesFlowBeforeTheStartInAStallAndAfterTheFinish(t *testing.T) {
	m := rig.New(t, 1, rig.Lockstep, 3, link(60*ms, 0))
	talking(m)
	var recording bytes.Buffer
	a, b := m.Add(0, func(p *rig.Peer) { p.Config.Record = &recording }), m.Add(1)
	say(t, a, "where is he?", 1)
	m.Run(second)
	require.EqualValues(t, -1, b.Session.Frame())
	require.Len(t, chatAt(b), 1)

	late := m.Add(2)
	m.Run(2 * second)
	late.Sleep(3 * second)
	m.Run(second)
	frame := b.Session.Frame()
	say(t, a, "lag!", 1)
	m.Run(100 * ms)
	require.Equal(t, frame, b.Session.Frame())
	require.Len(t, chatAt(b), 2)

	finish(t, m, m.Peers...)
	say(t, a, "good game", 1)
	a.Close()
	m.Run(second)
	assert.Equal(t, []string{"0: where is he?", "0: lag!", "0: good game"}, chatAt(b))
	assert.NotContains(t, recording.String(), "where is he?")
	require.ErrorIs(t, a.Session.SendMessage(nil, 0, nil), match.ErrClosed)
}

func TestAMapFillsTheLinkWhileTheMatchHoldsItsSpeed(t *testing.T) {
	data := mapOf(5_000_000)
	for _, rate := range []time.Duration{20, 60, 144} {
		// A buffer of most of a second hides the link's speed until the first queue has formed.
		for queue, leastSpeed := range map[int]float64{64 << 10: 59.5, 1 << 20: 55} {
			least, slowestSpeed := 1.0, 60.0
			for seed := range uint64(2) {
				m := rig.New(t, seed, rig.Modes[seed%2], 2, simnet.Faults{Delay: 50 * ms, Bandwidth: tenMegabits, Queue: queue})
				talking(m)
				m.AddAll(outOfPhase(m), func(p *rig.Peer) { p.Loop = second / rate })
				m.Run(5 * second)
				from, to := m.Peers[0], m.Peers[1]
				began, frame := m.Net.Elapsed(), from.Session.Frame()
				to.Events = nil
				require.NoError(t, from.Session.SendMessage([]match.Peer{1}, mapChannel, data))
				m.Await(time.Minute, "the map", func() bool { return mapAt(to) != nil })
				took := (m.Net.Elapsed() - began).Seconds()
				least = min(least, float64(len(data))/tenMegabits/took)
				slowestSpeed = min(slowestSpeed, float64(from.Session.Frame()-frame)/took)
				require.True(t, bytes.Equal(data, mapAt(to)))
			}
			t.Logf("Update at %d Hz, a buffer of %d KiB: %.0f %% of the link, %.1f frames a second", rate, queue>>10, 100*least, slowestSpeed)
			assert.GreaterOrEqual(t, least, 0.7)
			assert.GreaterOrEqual(t, slowestSpeed, leastSpeed)
		}
	}
}

func TestAMapHoldsUpNeitherChatNorALargeCommand(t *testing.T) {
	m := playing(t, rig.Lockstep, 3, simnet.Faults{Delay: 25 * ms, Bandwidth: tenMegabits}, talkingUnderAHost)
	from, to := m.Peers[1], m.Peers[2]
	require.NoError(t, m.Net.SetLink(0, 2, simnet.Faults{Delay: 25 * ms, Bandwidth: tenMegabits / 5}))
	require.NoError(t, from.Session.SendMessage([]match.Peer{2}, mapChannel, mapOf(5_000_000)))
	m.Run(3 * second)

	say(t, from, "nearly there", 2)
	m.Await(400*ms, "the chat", func() bool { return chatAt(to) != nil })
	require.NoError(t, from.Session.Send(1, rig.Order{Data: mapOf(100_000)}))
	m.Await(1500*ms, "the command", func() bool { return to.Orders(1) == 1 })
	require.Nil(t, mapAt(to))

	for _, p := range []*rig.Peer{from, to} {
		progress := slices.DeleteFunc(rig.EventsOf[match.MessageProgress](p), func(e match.MessageProgress) bool { return e.Channel != mapChannel })
		require.Greater(t, len(progress), 10)
		assert.True(t, slices.IsSortedFunc(progress, func(a, b match.MessageProgress) int { return a.Bytes - b.Bytes }))
		assert.Equal(t, match.MessageProgress{From: 1, To: 2, Channel: mapChannel, Bytes: progress[0].Bytes, Total: 5_000_000}, progress[0])
	}
	assert.Empty(t, rig.EventsOf[match.MessageProgress](m.Peers[0]))
}

func TestTheStartWaitsForAMapThatIsOnItsWay(t *testing.T) {
	data := mapOf(1_000_000)
	for name, c := range map[string]struct {
		shape    func(*rig.Match)
		from, to match.Peer
	}{
		"mesh": {talking, 0, 1}, "to a client": {talkingUnderAHost, 0, 1}, "to the host": {talkingUnderAHost, 1, 0}, "between clients": {talkingUnderAHost, 1, 2},
	} {
		t.Run(name, func(t *testing.T) {
			m := rig.New(t, 1, rig.Lockstep, 3, simnet.Faults{Delay: 25 * ms, Bandwidth: 125_000})
			c.shape(m)
			m.Config.Timeout, m.Config.StartTimeout = second, 2*second
			m.AddAll(func(p *rig.Peer) { p.Config.Ready = func() bool { return p.ID != c.to || mapAt(p) != nil } })
			require.NoError(t, m.Peers[c.from].Session.SendMessage([]match.Peer{c.to}, mapChannel, data))
			m.Run(7 * second)
			require.EqualValues(t, -1, m.Peers[c.to].Session.Frame())
			m.Run(6 * second)
			for _, p := range m.Peers {
				require.NoError(t, p.Err)
				assert.Positive(t, p.Confirmed)
				assert.Empty(t, rig.EventsOf[match.Left](p))
				if p.ID != c.to && p.ID != 0 {
					assert.Less(t, p.Session.Stats().BytesReceived, int64(100_000), "peer %d did not lack the map", p.ID)
				}
			}
		})
	}
}

func TestAPeerThatIsNeverReadyIsNamed(t *testing.T) {
	m := rig.New(t, 1, rig.Lockstep, 2, link(20*ms, 0))
	m.Config.StartTimeout = second
	m.AddAll(func(p *rig.Peer) { p.Config.Ready = func() bool { return p.ID == 0 } })
	m.Run(2 * second)
	require.ErrorContains(t, m.Peers[0].Err, "peers [1]")
	require.ErrorContains(t, m.Peers[1].Err, "Config.Ready did not return true within 1s")
}

func TestAMessageOutlastsThePeerThatWasPassingItOn(t *testing.T) {
	m := playing(t, rig.Lockstep, 3, simnet.Faults{Delay: 25 * ms, Bandwidth: 250_000}, func(m *rig.Match) {
		m.Config.Messages, m.Config.Watchers = true, []match.Peer{9}
	})
	watcher, data := m.Add(9), mapOf(1_000_000)
	m.Run(second)
	require.NoError(t, m.Peers[2].Session.SendMessage([]match.Peer{9}, mapChannel, data))
	m.Run(2 * second)
	say(t, watcher, "one", 2)
	m.Peers[0].Crash()
	say(t, watcher, "two", 2)
	require.Nil(t, mapAt(watcher))
	m.Run(10 * second)
	assert.True(t, bytes.Equal(data, mapAt(watcher)))
	assert.Len(t, rig.EventsOf[match.Message](watcher), 1)
	assert.Equal(t, []string{"9: one", "9: two"}, chatAt(m.Peers[2]))
}

func TestAMessageForAPeerThatHasGoneIsGivenBack(t *testing.T) {
	m := playing(t, rig.Lockstep, 3, link(50*ms, 0), func(m *rig.Match) {
		talkingUnderAHost(m)
		m.Config.Timeout = second
	})
	m.Peers[2].Crash()
	say(t, m.Peers[1], "hello?", 0, 2)
	m.Run(4 * second)
	assert.Equal(t, []match.MessageLost{{To: 2, Data: []byte("hello?")}}, rig.EventsOf[match.MessageLost](m.Peers[1]))
	assert.Equal(t, []match.MessageProgress{{From: 1, To: 0, Bytes: 6, Total: 6}}, rig.EventsOf[match.MessageProgress](m.Peers[1]))
}

func TestMessagesHaveLimitsWithClearErrors(t *testing.T) {
	m := rig.New(t, 1, rig.Lockstep, 3, link(20*ms, 0))
	s, other := m.Add(0, func(p *rig.Peer) { p.Config.Messages = true }).Session, []match.Peer{1}
	require.ErrorContains(t, m.Add(1).Session.SendMessage(other, 0, nil), "needs Config.Messages")
	require.ErrorContains(t, s.SendMessage(other, match.MaxChannels, nil), "channel 16 is out of range; it must be 0 to 15")
	require.ErrorContains(t, s.SendMessage(other, -1, nil), "out of range")
	huge := make([]byte, match.MaxMessage+1)
	err := s.SendMessage(other, 0, huge)
	require.ErrorIs(t, err, match.ErrTooLarge)
	require.EqualError(t, err, "match: the message is 16777217 bytes, over the limit of 16777216")

	require.NoError(t, s.SendMessage(other, 0, huge[1:]))
	require.NoError(t, s.SendMessage(other, 1, huge[1:]))
	err = s.SendMessage([]match.Peer{0, 1}, 2, huge[:1])
	require.ErrorIs(t, err, match.ErrQueueFull)
	require.ErrorContains(t, err, "waiting for peer 1")
	for range 1024 {
		require.NoError(t, s.SendMessage([]match.Peer{2}, 0, nil))
	}
	require.ErrorIs(t, s.SendMessage([]match.Peer{2}, 0, nil), match.ErrQueueFull)
	m.Run(second)
	assert.Empty(t, rig.EventsOf[match.Message](m.Peers[0]), "a refused message is queued for nobody")
	assert.Empty(t, rig.EventsOf[match.Message](m.Peers[1]), "it has not asked for messages")
}

func TestNoPlayerSpeaksOrListensInAnothersName(t *testing.T) {
	for name, shape := range map[string]func(*rig.Match){"mesh": talking, "authority": talkingUnderAHost} {
		t.Run(name, func(t *testing.T) {
			m := playing(t, rig.Lockstep, 4, link(20*ms, 0), shape)
			liar := m.Peers[3].Session.(forger)
			liar.ForgeSide(wire.KindRoutes, wire.AppendRoutes(nil, []wire.Route{{Peer: 3}, {Peer: 2}, {Peer: 1, Hops: 1}}))
			for _, from := range []match.Peer{0, 2, 3} {
				envelope := wire.Envelope{From: from, To: 1, Session: 5}
				liar.ForgeSide(wire.KindPart, wire.Part{Size: 6, Data: []byte("resign")}.Append(envelope.Append(nil)))
			}
			m.Run(second)
			say(t, m.Peers[1], "secret", 2)
			m.Run(second)
			assert.Equal(t, []string{"3: resign"}, chatAt(m.Peers[1]))
			assert.Equal(t, []string{"1: secret"}, chatAt(m.Peers[2]))

			liar.ForgeSide(wire.KindPart, []byte{1})
			m.Run(2 * second)
			require.ErrorContains(t, m.Peers[3].Err, "malformed")
		})
	}
}

func TestAWatcherThatIsRefusedCannotTalk(t *testing.T) {
	m := rig.New(t, 1, rig.Lockstep, 2, link(20*ms, 0))
	talking(m)
	host := m.Add(0)
	say(t, m.Add(9, func(p *rig.Peer) { p.Config.Watchers = []match.Peer{9} }), "let me in", 0)
	m.Run(second)
	m.Add(1)
	m.Run(second)
	assert.Empty(t, chatAt(host))
	assert.Equal(t, []match.Peer{1}, host.Session.Stats().Reachable)
}
