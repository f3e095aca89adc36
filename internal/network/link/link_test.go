package link

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/internal/ledger"
	"github.com/framelock-go/framelock/internal/network/wire"
	"github.com/framelock-go/framelock/internal/testkit/fuzzing"
	"github.com/framelock-go/framelock/match"
	"github.com/framelock-go/framelock/p2p/simnet"
)

const period = time.Second / 60

// pair is two linked sessions.
type pair struct {
	network *simnet.Network
	tables  [2]*Table
	links   [2]*Link
}

func newPair(t *testing.T, seed uint64, faults simnet.Faults) *pair {
	network, err := simnet.New(seed, faults)
	require.NoError(t, err)
	p := &pair{network: network}
	for i := range p.tables {
		table := NewTable(network.Transport(match.Peer(i)), uint64(i+1), false)
		table.MayOpen, table.Opened, table.OtherVersion = func(ledger.Identity, bool, bool) bool { return true }, func(l *Link) { p.links[i] = l }, func(match.Peer, int) {}
		p.tables[i] = table
	}
	for p.links[0] == nil || p.links[1] == nil {
		p.tables[0].Call(network.Elapsed(), 1)
		p.tick()
	}
	return p
}

func (p *pair) tick() {
	p.network.Advance(period)
	for i, table := range p.tables {
		if table.Receive(p.network.Elapsed()); p.links[i] != nil && !p.links[i].Closed() {
			p.links[i].Flush(p.network.Elapsed(), &Heartbeat{Interval: period})
		}
	}
}

func drain(s *Stream) (messages [][]byte) {
	for kind, payload, ok := s.Peek(); ok; kind, payload, ok = s.Peek() {
		messages = append(messages, append([]byte{byte(kind)}, payload...))
		s.Pop()
	}
	return messages
}

func TestMessagesArriveOnceAndInOrder(t *testing.T) {
	for seed := range uint64(20) {
		random := rand.New(rand.NewPCG(seed, 0))
		p := newPair(t, seed, simnet.Faults{Delay: 30 * time.Millisecond, Loss: 0.3, Repeat: 0.2, Reorder: 0.3})
		p.links[0].RepeatsAsNeeded = seed%2 == 0
		from, to := &p.links[0].Urgent, &p.links[1].Urgent
		if seed%4 >= 2 {
			from, to = &p.links[0].Bulk, &p.links[1].Bulk
		}
		var sent, got [][]byte
		for len(sent) < 200 || len(got) < len(sent) {
			require.Less(t, p.network.Elapsed(), time.Minute, "seed %d", seed)
			if len(sent) < 200 {
				message := make([]byte, 1+random.IntN(1<<random.IntN(14)))
				for i := range message {
					message[i] = byte(random.IntN(3))
				}
				from.Write(wire.Kind(message[0]), message[1:])
				sent = append(sent, message)
			}
			p.tick()
			got = append(got, drain(to)...)
		}
		require.True(t, slices.EqualFunc(sent, got, slices.Equal), "seed %d", seed)
	}
}

func TestBulkUsesMostOfANarrowLinkAndKeepsItsQueueShort(t *testing.T) {
	const bandwidth = 200_000
	p := newPair(t, 1, simnet.Faults{Delay: 40 * time.Millisecond, Bandwidth: bandwidth})
	for range 20 {
		p.links[0].Bulk.Write(1, make([]byte, 100_000))
	}
	var worst time.Duration
	for p.links[0].Bulk.Backlog() > 0 {
		p.tick()
		drain(&p.links[1].Bulk)
		worst = max(worst, p.links[0].RoundTrip)
	}
	assert.Less(t, p.network.Elapsed(), 15*time.Second, "the link needs ten")
	assert.Less(t, worst, 170*time.Millisecond, "100 ms with no queue")
}

func TestAGoodbyeIsRepeatedUntilItIsHeard(t *testing.T) {
	p := newPair(t, 1, simnet.Faults{})
	p.network.Cut(0, 1)
	goodbye := wire.Goodbye{Reason: wire.Desync, Frame: 7, Text: "why"}
	p.links[0].Close(goodbye)
	p.tick()
	require.Nil(t, p.links[1].Goodbye)
	p.network.Heal()
	for range 4 {
		p.tick()
	}
	assert.Equal(t, &goodbye, p.links[1].Goodbye)
}

// FuzzPackets seals any bytes as a linked peer would, so that they reach the parsers.
func FuzzPackets(f *testing.F) {
	tick := wire.Tick{Flags: 0x7F, Seq: 9, Spans: []wire.Span{{From: 1, To: 2}}, Offset: 2, Segment: []byte{4, 0, 1}}
	for _, packet := range [][]byte{
		tick.Append(nil), wire.Hello{Nonce: 9, Heard: 2}.Append(nil), wire.Goodbye{Text: "bye"}.Append(nil),
		{wire.KindBulk, 200, 200, 20, 3, 1, 1}, {wire.KindBulkAck, 5, 1, 2, 3},
		{wire.KindSide, 200, 200, 20, 3, 1, 1}, {wire.KindSideAck, 5, 1, 2, 3},
	} {
		f.Add(append([]byte{byte(len(packet))}, packet...))
	}
	f.Fuzz(func(t *testing.T, script []byte) {
		fuzzing.Bound(t)
		p := newPair(t, 1, simnet.Faults{})
		victim := p.links[1]
		victim.Urgent.Write(1, make([]byte, 3000))
		victim.Bulk.Write(1, make([]byte, 3000))
		victim.Side.Write(1, make([]byte, 3000))
		for len(script) > 1 {
			size := max(1, min(int(script[0]), len(script)-1))
			packet, key := slices.Clone(script[1:1+size]), victim.keyIn
			if script = script[1+size:]; packet[0] == wire.KindHello {
				key = 0
			}
			require.NoError(t, p.network.Transport(0).Send(1, wire.Seal(packet, key)))
			p.tick()
			drain(&victim.Urgent)
			drain(&victim.Bulk)
			drain(&victim.Side)
			require.LessOrEqual(t, victim.Side.in.bytes.len(), MaxMessage+2*bulkWindow)
			require.LessOrEqual(t, victim.Urgent.in.bytes.len(), MaxMessage+2*urgentWindow)
			require.LessOrEqual(t, victim.Bulk.in.bytes.len(), MaxMessage+2*bulkWindow)
			require.LessOrEqual(t, len(p.tables[1].open), linksPerPeer)
		}
	})
}
