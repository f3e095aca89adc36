//go:build !js

package p2p

import (
	"net"
	"strconv"
	"testing"
	"time"

	"github.com/pion/stun/v4"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/match"
)

func TestAFloodFillsOnlyItsSendersQueue(t *testing.T) {
	b := newInbox()
	for i := range 10 * maxQueued {
		b.put(1, []byte(strconv.Itoa(i)))
	}
	b.put(2, []byte("honest"))
	b.put(2, make([]byte, match.MaxPacket+1))
	b.put(2, nil)

	var got []string
	for buf := make([]byte, match.MaxPacket); ; {
		n, _ := b.take(buf)
		if n == 0 {
			break
		}
		got = append(got, string(buf[:n]))
	}
	assert.Len(t, got, maxQueued+1)
	assert.Equal(t, []string{strconv.Itoa(9 * maxQueued), "honest"}, got[:2], "the oldest go, and the senders take turns")
	assert.Equal(t, strconv.Itoa(10*maxQueued-1), got[maxQueued])
}

func TestAPingerMeasuresAnswersAndCountsSilenceInPings(t *testing.T) {
	now := time.Unix(0, 0)
	here, there := newPinger(now), newPinger(now.Add(-time.Hour))
	here.receive(there.receive(here.ping(now), now), now.Add(80*time.Millisecond))
	silent, roundTrip := here.status()
	assert.False(t, silent)
	assert.Equal(t, 80*time.Millisecond, roundTrip)

	now = now.Add(time.Hour) // asleep
	var pings [][]byte
	for range silentAfter + 1 {
		silent, _ = here.status()
		assert.False(t, silent)
		pings = append(pings, here.ping(now))
	}
	here.receive([]byte{pongTag, 0x7f, 0, 0, 0, 0, 0, 0, 0}, now) // from the future
	here.receive([]byte{pongTag}, now)
	silent, _ = here.status()
	assert.True(t, silent)

	here.receive(there.receive(pings[0], now), now.Add(5*time.Second))
	silent, roundTrip = here.status()
	assert.False(t, silent)
	assert.Equal(t, 80*time.Millisecond, roundTrip, "an outage is not a round trip")
}

func TestThePickerLeavesARelayForADirectPathAndNeverTheReverse(t *testing.T) {
	const relayed, direct, answered, connected = true, false, true, true
	now, p := time.Unix(0, 0), picker{}
	assert.True(t, p.take(now, relayed, !answered, !connected))
	assert.False(t, p.take(now, relayed, answered, !connected), "another relay is no better")
	assert.True(t, p.take(now, direct, !answered, connected))
	assert.False(t, p.take(now, relayed, answered, !connected), "ICE has only not said yet that it is connected")
	now = now.Add(time.Minute)
	assert.False(t, p.take(now, direct, answered, connected))
	assert.True(t, p.take(now, relayed, answered, !connected), "after a restart any path will do")

	p = picker{offers: true}
	assert.False(t, p.take(now, direct, !answered, !connected), "the answerer may not have heard this end yet")
	assert.True(t, p.take(now, direct, answered, !connected))
}

func TestOnlyAPublicRelayIsSparedQuestionsAboutPrivateAddresses(t *testing.T) {
	ask := func(method stun.Method, relay, peer string) bool {
		message := stun.MustBuild(stun.TransactionID, stun.NewType(method, stun.ClassRequest))
		require.NoError(t, stun.XORMappedAddress{IP: net.ParseIP(peer)}.AddToAs(message, stun.AttrXORPeerAddress))
		return asksForPrivatePeer(message.Raw, &net.UDPAddr{IP: net.ParseIP(relay)})
	}
	assert.True(t, ask(stun.MethodCreatePermission, "203.0.113.1", "192.168.1.2"))
	assert.False(t, ask(stun.MethodCreatePermission, "203.0.113.1", "203.0.113.2"))
	assert.False(t, ask(stun.MethodCreatePermission, "192.168.1.1", "192.168.1.2"))
	assert.False(t, ask(stun.MethodSend, "203.0.113.1", "192.168.1.2"))
}
